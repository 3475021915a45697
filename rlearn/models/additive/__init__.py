"""Smoothing splines and generalized additive models."""
