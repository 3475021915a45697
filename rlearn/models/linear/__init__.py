"""Models with a linear predictor: their inference, influence measures, tables of terms, and selection.

Parameters
----------
singular_ok
    Whether a column that earlier ones determine gets a coefficient of NaN, rather than being an
    error.

References
----------
James, Witten, Hastie and Tibshirani (2021), An Introduction to Statistical Learning, chapter 3.
"""
