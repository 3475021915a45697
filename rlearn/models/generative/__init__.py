"""Classifiers that model the predictors within each class.

Parameters
----------
formula : str or DataFrame
    The model in R's notation, such as "y ~ .", or a table of predictors.
data : DataFrame or values
    The table that holds the formula's variables or, after a table of predictors, their classes.
prior : values
    The probability of each class before the predictors are seen, in the order of the levels. By
    default, its share of the rows.
cv
    Whether to give, instead of a model, each row's `class_` and `posterior` when it is left out of
    the fit.

References
----------
James, Witten, Hastie and Tibshirani (2021), An Introduction to Statistical Learning, chapter 4.
"""
