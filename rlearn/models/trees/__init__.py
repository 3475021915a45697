"""Decision trees, as R's rpart and tree.

References
----------
Breiman, Friedman, Olshen and Stone (1984), Classification and Regression Trees.
"""
