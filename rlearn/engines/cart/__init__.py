"""Classification and regression trees, after Therneau and Atkinson, "An Introduction to Recursive Partitioning"."""
