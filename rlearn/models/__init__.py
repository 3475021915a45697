"""The registry, a folder for each family of models, the generic functions, and `fit`."""
