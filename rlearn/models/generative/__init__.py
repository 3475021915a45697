"""Classifiers that model the predictors within each class."""
