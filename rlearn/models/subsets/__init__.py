"""The best subsets of the predictors of a linear regression."""
