"""rlearn's models and reports as R's objects."""
