"""Decision trees, as R's rpart."""
