"""Exploratory factor analyses in the French manner: PCA, CA and MCA, and clusters of their rows."""
