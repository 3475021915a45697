"""Functions of dates inside `aes`, against what ggplot2's `layer_data` gives in R."""

import pytest

import rlearn

SCRIPT = """
library(tidyverse)
d <- data.frame(day = ymd("2023-11-30") + 40 * (1:4), v = c(3, 1, 4, 2))
p <- ggplot(d, aes({}, v)) + geom_point()
"""


@pytest.mark.parametrize(
    ("mapping", "places"),
    [
        ("year(day) + 1", [2025, 2025, 2025, 2025]),
        ("month(day)", [1, 2, 3, 5]),
        ("wday(day, label = TRUE)", [2, 1, 4, 3]),
        ('format(day, "%d")', [2, 3, 4, 1]),
        ("factor(quarter(day))", [1, 1, 1, 2]),
        ('floor_date(day, "month")', [19723, 19754, 19783, 19844]),
        ("fct_rev(factor(v))", [2, 4, 1, 3]),
        ("desc(v)", [-3, -1, -4, -2]),
    ],
)
def test_a_mapping_gives_rs_positions(mapping, places):
    variables = {"__name__": "__main__"}
    exec(rlearn.port(SCRIPT.format(mapping), literal=True), variables)
    assert variables["p"].layer_data()["x"].tolist() == places
