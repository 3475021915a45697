"""The fixed table of R functions that an expression may call. Importing the modules below fills it."""

from rlearn.formula.functions import bases, factors, lags, vectors
from rlearn.formula.functions.table import FUNCTIONS, RFunction

__all__ = ["FUNCTIONS", "RFunction", "bases", "factors", "lags", "vectors"]
