"""Clustering: k-means, hierarchies, mixtures, graphs, and the judging of clusters.

Parameters
----------
x : DataFrame or matrix
    The rows to cluster, with numeric columns.
k
    The number of clusters.
scale
    Whether to standardise the columns first, so that their units do not matter.

References
----------
Hastie, Tibshirani and Friedman (2009), The Elements of Statistical Learning, chapter 14.
"""
