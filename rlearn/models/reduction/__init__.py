"""Dimension reduction: principal components and embeddings.

Parameters
----------
x : DataFrame or matrix
    The rows to map, with numeric columns.
k
    The number of dimensions of the map.
scale
    Whether to standardise the columns first, so that their units do not matter.
metric
    How the distance between two rows is measured, as in `dist`.

References
----------
James, Witten, Hastie and Tibshirani (2021), An Introduction to Statistical Learning, chapter 12.
"""
