"""Tests and tables after a fit, for any model with coefficients and a covariance."""
