"""Summaries and mathematical functions."""

from rlearn.porter.plain.needs import numbers
from rlearn.porter.plain.table import row
from rlearn.porter.plain.values import ARRAY, SCALAR, SERIES

row("r.mean(X)", "X.mean()", SCALAR, "float", X=numbers(ARRAY | SERIES))
row("r.rnorm(N)", "rl.rnorm(N)", ARRAY, "float", N=numbers(SCALAR))
