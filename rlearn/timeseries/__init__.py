"""Features of signals, classical models of a series, and forecasts."""
