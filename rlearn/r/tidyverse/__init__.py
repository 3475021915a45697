"""dplyr, tidyr and tibble."""
