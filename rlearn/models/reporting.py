"""Several regressions side by side."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import pandas as pd

from rlearn.arguments import Range, checked
from rlearn.errors import ArgumentError
from rlearn.models.linear.base import LinearPredictorModel
from rlearn.report.base import Report, Text
from rlearn.report.layout import Grid
from rlearn.report.numbers import format_number

_STARS = {0.001: "***", 0.01: "** ", 0.05: "*  "}
_FIGURES = {"r.squared": "R-squared", "adj.r.squared": "Adj. R-squared", "AIC": "AIC", "BIC": "BIC"}


@checked
def regression_table(
    *models: Any, names: Sequence[str] | None = None, digits: Annotated[int, Range(1, 15)] = 3
) -> Report:
    """The coefficients of `lm` and `glm` models in columns, with standard errors below them and measures of fit.

    >>> mtcars = data("mtcars")
    >>> table = regression_table(lm("mpg ~ wt", mtcars), lm("mpg ~ wt + hp", mtcars))
    >>> print(table.to_markdown())
    |  | (1) | (2) |...
    """
    if len(models) == 1 and isinstance(models[0], Mapping | list | tuple):
        given = models[0]
        models = tuple(given)
        if isinstance(given, Mapping):
            names, models = names or list(given), tuple(given.values())
    if not models or not all(isinstance(model, LinearPredictorModel) for model in models):
        raise ArgumentError("regression_table needs models from lm or glm.")
    if names is not None and len(names) != len(models):
        raise ArgumentError(f"names needs one for each of the {len(models)} models.")

    def number(value: float) -> str:
        return f"{value:.{digits}f}" if abs(value) >= 0.1 or value == 0 else format_number(value, digits)

    estimates, figures = [], []
    for model in models:
        cells, fit = {}, model.glance().iloc[0]
        for term, estimate, error, _, p in model.summary().coefficients.itertuples():
            cells[term, ""] = number(estimate) + next((mark for cut, mark in _STARS.items() if p < cut), "   ")
            cells[term, "error"] = f"({number(error)})  "
        estimates.append(cells)
        measures = {title: number(fit[name]) for name, title in _FIGURES.items() if pd.notna(fit.get(name))}
        described = {"Response": model.frame.terms.response, "Observations": model.nobs()} | measures
        figures.append({(title, "fit"): f"{value}   " for title, value in described.items()})
    keys = list(dict.fromkeys(key for cells in (*estimates, *figures) for key in cells))
    columns = [[(a | b).get(key, "") for key in keys] for a, b in zip(estimates, figures, strict=True)]
    headers = [f"{name}   " for name in names or (f"({i + 1})" for i in range(len(models)))]
    grid = Grid(["" if kind == "error" else name for name, kind in keys], headers, columns)
    return Text(content=(grid, "Standard errors in brackets. *** p < 0.001, ** p < 0.01, * p < 0.05"))
