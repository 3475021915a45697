"""Negative binomial regression, for counts that vary more than a Poisson model allows."""
