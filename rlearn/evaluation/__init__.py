"""Honest evaluation: splits, resampling, tuning, metrics and the comparison of models."""
