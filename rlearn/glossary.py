"""The parameters that mean the same in many functions. `helping` adds them to the help pages.

Parameters
----------
formula : str
    The model in R's notation. "y ~ a + b" explains the column y by the columns a and b, "y ~ ." by all
    the others, and "y ~ a * b" adds their interaction. Text and categorical columns count as factors.
data : DataFrame
    The table that holds the variables. A Polars frame or a dict of columns will do. It is never changed.
model : fitted model
    What `fit`, or a function such as `lm`, returned.
newdata : DataFrame
    Other rows, with the columns that the model uses.
subset : str or values
    The rows to use: a condition on the columns in R's notation, such as "cyl > 4", or True or False for
    each row, or positions counted from 0.
weights : str or values
    How much each row counts: a column's name, an R expression such as "1 / n", or a number for each row.
offset : str or values
    A known part of the prediction, added with no coefficient, such as "log(exposure)".
na_action
    What to do with rows that have missing values. "omit" leaves them out. "exclude" does too, but keeps
    their places in residuals and fitted values. "fail" raises an error.
contrasts : dict
    How factors are coded, by column, such as {"dose": "sum"}. By default each level is compared with
    the first.
env : dict
    Values for names in the formula that are not columns. By default your own variables are used.
seed : int
    Makes the random draws repeatable. Without it they continue from `set_seed`.
positive : class label
    Which of two classes counts as the event of interest.
alternative
    What the test looks for: a difference in either direction ("two.sided"), or in one.
conf_level
    The confidence level of the interval.
maxit
    The greatest number of iterations before the fit gives up.
main : str
    The plot's title.
xlab, ylab : str
    The title of that axis.
"""
