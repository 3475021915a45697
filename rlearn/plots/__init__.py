"""plotnine figures from plain arrays and frames. Import these modules at the point of use: plotnine loads slowly.

Frames handed to plotnine have our own fixed column names, because plotnine evaluates its mappings as Python.
"""
