"""Descriptive analysis: summaries, tables, correlations, classical tests and their charts."""
