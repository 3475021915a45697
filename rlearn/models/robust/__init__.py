"""Linear regression that resists outliers."""
