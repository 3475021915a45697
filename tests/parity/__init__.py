"""Comparison with real R. README.md in this folder explains it."""
