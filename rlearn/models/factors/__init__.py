"""Factor analysis, and principal components by the covariance matrix."""
