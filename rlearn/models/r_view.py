"""R's generic functions of models."""

from typing import Any

import pandas as pd

from rlearn.arrays import TEXT
from rlearn.core.r_values import from_rlearn
from rlearn.core.r_view import Link
from rlearn.language.frames import row_labels
from rlearn.language.registry import normal
from rlearn.language.values import Vector


def _tibble(frame: pd.DataFrame) -> pd.DataFrame:
    frame.attrs = {"tibble": True}
    return normal(frame)


def _with_row_names(frame: pd.DataFrame) -> pd.DataFrame:
    """A tibble has none, so broom keeps them in a column, unless they only count the rows."""
    if not frame.index.equals(pd.RangeIndex(len(frame))):
        frame.insert(0, ".rownames", pd.Series(row_labels(frame), frame.index, dtype=TEXT))
    return _tibble(frame.reset_index(drop=True))


def _log_likelihood(value: Any) -> Vector:
    extras = {name: normal(float(getattr(value, name))) for name in ("nobs", "df")}
    return Vector([value], classes=("logLik",), extras=extras)


FUNCTIONS = [
    Link("update", "stats", "object formula data subset weights family"),
    Link("tidy glance", "broom", "x conf.int conf.level exponentiate", unnamed=1, result=_tibble),
    Link("augment", "broom", "x conf.int conf.level exponentiate", unnamed=1, result=_with_row_names),
    Link("residuals resid", "stats", "object type", unnamed=1, target="residuals", result=from_rlearn),
    Link("vcov deviance nobs sigma", "stats", "object", result=from_rlearn),
    Link("confint", "stats", "object parm level method oldNames adjust side type", unnamed=1, result=from_rlearn),
    Link("logLik", "stats", "object REML", unnamed=1, result=_log_likelihood),
    Link("AIC BIC", "stats", "... k", result=normal),
]
