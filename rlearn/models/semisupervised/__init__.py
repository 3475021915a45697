"""Classifiers that also learn from rows whose response is missing."""
