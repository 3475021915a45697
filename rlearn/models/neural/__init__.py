"""The perceptron, and networks of them.

Parameters
----------
formula : str or DataFrame
    The model in R's notation, such as "y ~ .", or a table of predictors.
data : DataFrame or values
    The table that holds the formula's variables or, after a table of predictors, the response.
hidden : int or list of int
    The number of hidden units in one layer, or in each of several. More can follow more intricate
    shapes, and noise.
"""
