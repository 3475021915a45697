"""Base R's ways to build, pick from and group data frames."""
