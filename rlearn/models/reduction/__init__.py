"""Dimension reduction: principal components and embeddings."""
