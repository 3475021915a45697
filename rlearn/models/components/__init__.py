"""Regression on a few components of the predictors: principal components and partial least squares."""
