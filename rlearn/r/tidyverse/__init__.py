"""The tidyverse: dplyr, tidyr, tibble, stringr, forcats, purrr, lubridate, readr and scales."""
