"""Clustering: k-means, hierarchies, mixtures, graphs, and the judging of clusters."""
