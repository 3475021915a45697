"""Ridge, lasso and elastic-net models: paths, cross-validation, and the methods of `fit`."""
