"""Factor analysis, and principal components by the covariance matrix.

Parameters
----------
x : DataFrame or str
    A frame of numeric columns, or a formula with no response, such as "~ a + b + c".
data : DataFrame
    The table that holds a formula's variables.
na_action
    "omit" leaves out the rows with missing values. "exclude" does too, but keeps their places in
    the scores. "fail" raises an error.
"""
