"""Base graphics and ggplot2, drawn by plotnine."""
