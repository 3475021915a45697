"""Times to an event, some of them censored: survival curves, the log-rank test and Cox regression."""
