"""Estimated marginal means and their contrasts, for any model with coefficients and a covariance."""
