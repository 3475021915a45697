"""Regression for ordered classes."""
