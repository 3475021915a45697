"""Several regressions side by side."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arguments import Level, Range, checked, unpaired
from rlearn.arrays import Floats
from rlearn.errors import ArgumentError, suggest
from rlearn.models.inference.columns import Column, columns_of
from rlearn.models.inference.sandwich import covariance_of, vcov_cl
from rlearn.report.numbers import format_number, number_text
from rlearn.report.paper import Cell, Number, PaperTable, Row

_STARS = {0.001: "***", 0.01: "**", 0.05: "*"}
_FIGURES = {
    "r.squared": "R-squared",
    "adj.r.squared": "Adj. R-squared",
    "concordance": "Concordance",
    "theta": "Theta",
    "AIC": "AIC",
    "BIC": "BIC",
}
_Cells: TypeAlias = dict[tuple[str, Any], Cell]  # by a row's label, and what tells it from others of that label


def _text(value: float, digits: int) -> str:
    """Decimals, or significant digits where those would show too little."""
    if 0.1 <= abs(value) < 1e9 or value == 0:
        return f"{value:.{digits}f}"
    if 1e-4 <= abs(value) < 0.1:
        return f"{value:#.{digits}g}"
    return format_number(value, digits)


def _errors(column: Column, vcov: Any, cluster: Any) -> tuple[Floats, Floats, str]:
    """Standard errors, their degrees of freedom, and what to call them."""
    model, _, estimates = column
    if column.has_strata and (vcov is not None or cluster is not None):
        raise ArgumentError("A model with Error() takes its errors from its strata. Give it None for vcov and cluster.")
    if cluster is not None:
        if not isinstance(vcov, str | None):
            raise ArgumentError('With cluster, vcov can only name a type, such as "HC1".')
        kind = f"by {cluster.removeprefix('~').strip()}" if isinstance(cluster, str) else "clustered"
        kind, vcov = f"{kind}, {vcov}" if vcov else kind, vcov_cl(model, cluster, vcov)  # type: ignore[arg-type]
    elif vcov is None:
        kind = "default"
    else:
        kind = vcov if isinstance(vcov, str) else "supplied"
    errors = np.sqrt(covariance_of(model, estimates, vcov).diagonal())
    if vcov is not None:  # as in coeftest
        return errors, np.full(len(errors), math.inf if estimates.is_asymptotic else estimates.df), kind
    df = np.full(len(errors), math.nan)
    df[estimates.kept] = [estimates.df_of(unit) for unit in np.eye(len(errors))[estimates.kept]]
    return errors, df, kind


def _coefficient_cells(
    values: pd.Series, errors: Floats, df: Floats, *, digits: int, level: float | None, as_ratios: bool, stars: bool
) -> _Cells:
    """Each estimate, and below it its standard error or, given a `level`, its interval."""
    from scipy.special import stdtr, stdtrit

    shown = values.to_numpy()
    with np.errstate(all="ignore"):
        p_values = 2 * stdtr(df, -np.abs(shown / errors))
        limits = shown[:, None] + np.outer(errors * stdtrit(df, (1 + (level or 0)) / 2), [-1, 1])
        if as_ratios:
            shown, limits = np.exp(shown), np.exp(limits)
            errors = errors * shown
    cells: _Cells = {}
    seen = Counter[str]()
    for name, value, error, p, (low, high) in zip(values.index, shown, errors, p_values, limits, strict=True):
        seen[name] += 1
        if math.isnan(value):
            continue
        marks = next((mark for cut, mark in _STARS.items() if stars and p < cut), "")
        cells[name, seen[name]] = Number.of(_text(value, digits), marks)
        if math.isnan(error):
            cells["", (name, seen[name])] = ""
        elif level is None:
            cells["", (name, seen[name])] = Number.of(f"({_text(error, digits)})")
        else:
            cells["", (name, seen[name])] = f"[{_text(low, digits)}, {_text(high, digits)}]"
    return cells


def _random_cells(model: Any, digits: int) -> _Cells:
    """The standard deviations and correlations of a mixed model."""
    cells: _Cells = {}
    if hasattr(type(model), "var_corr"):
        for group, first, second, value in model.var_corr().tidy()[["grp", "var1", "var2", "sdcor"]].to_numpy():
            label = f"SD {first}" if pd.isna(second) else f"Cor {first}, {second}"
            cells[f"SD {group}" if pd.isna(first) else f"{label} | {group}", 0] = Number.of(_text(value, digits))
    return cells


def _fit_cells(model: Any, digits: int) -> tuple[_Cells, _Cells]:
    """What the model counts, and its measures of fit."""
    glance = model.glance().iloc[0].dropna().to_dict()
    counts = {"Observations": glance.get("n", model.nobs())}
    if "nevent" in glance:
        counts["Events"] = glance["nevent"]
        glance.pop("r.squared", None)  # which is not a share of variance
    if hasattr(type(model), "ngrps"):
        counts |= {f"Groups: {name}": count for name, count in model.ngrps().items()}
    measures: _Cells = {
        (title, 0): Number.of(_text(glance[name], digits)) for name, title in _FIGURES.items() if name in glance
    }
    return {(title, 0): Number.of(f"{count:.0f}") for title, count in counts.items()}, measures


def _rows(columns: Sequence[_Cells], labels: Mapping[str, str]) -> tuple[Row, ...]:
    """A row that only a later model has goes before the next one that it shares with those before."""
    keys: list[tuple[str, Any]] = []
    for cells in columns:
        known, waiting = set(keys), []
        for key in cells:
            if key not in known:
                waiting.append(key)
            elif waiting:
                place = keys.index(key)
                keys[place:place], waiting = waiting, []
        keys += waiting
    rows = ((labels.get(key[0], key[0]), *(cells.get(key, "") for cells in columns)) for key in keys)
    return tuple(row for row in rows if any(row))


def _for_each(name: str, given: Any, count: int) -> list[Any]:
    """One choice for all models, or a list with one for each."""
    if not isinstance(given, list | tuple):
        return [given] * count
    if len(given) != count:
        raise ArgumentError(f"A list for {name} needs one entry for each of the {count} models, not {len(given):,}.")
    return list(given)


def _named(models: tuple[Any, ...], names: Sequence[str] | None) -> tuple[list[Any], list[str]]:
    given: Any = models[0] if len(models) == 1 and isinstance(models[0], Mapping | list | tuple) else models
    if not given:
        raise ArgumentError("regression_table needs at least one model.")
    if names is not None and len(names) != len(given):
        raise ArgumentError(f"names needs one for each of the {len(given)} models.")
    if isinstance(given, Mapping):
        return list(given.values()), [str(name) for name in names or given]
    return list(given), list(names or (f"({number})" for number in range(1, len(given) + 1)))


def _columns(fits: list[Any], headings: list[str], vcov: Any, cluster: Any) -> list[tuple[Column, str, Any, Any]]:
    """Each column with its heading, vcov and cluster. The responses of one model share them."""
    found = []
    choices = _for_each("vcov", vcov, len(fits)), _for_each("cluster", cluster, len(fits))
    for model, heading, own_vcov, own_cluster in zip(fits, headings, *choices, strict=True):
        columns = columns_of(model)
        if len(columns) > 1 and isinstance(own_vcov, pd.DataFrame | np.ndarray):
            raise ArgumentError('One matrix cannot serve several responses. Give vcov a type, such as "HC3".')
        found += [(column, heading, own_vcov, own_cluster) for column in columns]
    return found


def _notes(columns: Sequence[Column], level: float | None, stars: bool) -> tuple[str, ...]:
    note = "Standard errors" if level is None else f"{number_text(round(100 * level, 6))}% Wald intervals"
    legend = " *** p < 0.001, ** p < 0.01, * p < 0.05" if stars else ""
    notes = [f"{note} in brackets.{legend}"]
    if (stars or level) and any(each.estimates.contrast_df and not each.has_strata for each in columns):
        notes.append("Linear mixed models use Satterthwaite's degrees of freedom.")
    if any(each.has_strata for each in columns):
        notes.append("With Error(), each coefficient has the error and degrees of freedom of its stratum.")
    return tuple(notes)


@checked
@unpaired("vcov", "cluster")
def regression_table(
    *models: Any,
    names: Sequence[str] | None = None,
    digits: Annotated[int, Range(1, 15)] = 3,
    conf_int: bool | None = None,
    conf_level: Level = 0.95,
    exponentiate: bool = False,
    vcov: Any = None,
    cluster: Any = None,
    labels: Mapping[str, str] | None = None,
    stars: bool = True,
) -> PaperTable:
    """Models in columns, with their coefficients and measures of fit, as R's stargazer and modelsummary set them.

    Parameters
    ----------
    *models
        Models with coefficients and a covariance; or one list of them; or a dict of them by name. A
        model of several responses takes a column for each.
    names
        A heading for each model.
    digits
        The number of decimals; below 0.1, of significant digits.
    conf_int, conf_level
        Whether Wald intervals replace the standard errors, and their level. By default they do with
        `exponentiate`.
    exponentiate
        Show odds, rate or hazard ratios for the models that have them.
    vcov
        Robust errors: a type such as "HC3", a matrix or a function, as for `coeftest`. A list has
        one for each model, with None for the model's own.
    cluster
        Clustered errors: a column's name, a formula or a Series, as for `vcov_cl`. A list has one
        for each model.
    labels
        Text to show in place of the names of coefficients or responses.
    stars
        Whether to mark small p-values.

    Returns
    -------
    PaperTable
        A table that prints as text, and has `to_html`, `to_markdown` and `to_latex`.

    Notes
    -----
    In R: `stargazer` or `modelsummary`, of the packages of those names.

    See Also
    --------
    tidy : One model's coefficients as a frame.

    References
    ----------
    Arel-Bundock (2022), modelsummary: data and model summaries in R, Journal of Statistical
    Software 103(1).

    Examples
    --------
    >>> mtcars = data("mtcars")
    >>> table = regression_table(lm("mpg ~ wt", mtcars), lm("mpg ~ wt + hp", mtcars), vcov="HC1")
    >>> print(table.to_markdown())
    |  | (1) | (2) |...
    """
    columns, headings, vcovs, clusters = zip(*_columns(*_named(models, names), vcov, cluster), strict=True)
    fits = [column.model for column in columns]
    if exponentiate and not any(column.estimates.ratio for column in columns):
        raise ArgumentError("exponentiate needs a model with a logit or log link, or a Cox model.")
    has_intervals = exponentiate if conf_int is None else conf_int
    level = conf_level if has_intervals else None
    labels = labels or {}

    coefficients, descriptions, known = [], [], []
    for column, *choice in zip(columns, vcovs, clusters, strict=True):
        _, response, each = column
        errors, df, kind = _errors(column, *choice)
        ratio = each.ratio if exponentiate else None
        coefficients.append(
            _coefficient_cells(each.values, errors, df, digits=digits, level=level, as_ratios=bool(ratio), stars=stars)
        )
        description: _Cells = {("Response", 0): labels.get(response, response)}
        if exponentiate:
            description["Estimate", 0] = ratio or "Coefficient"
        if vcov is not None or cluster is not None:
            description["Std. errors", 0] = kind
        descriptions.append(description)
        known += [*each.names, response]
    if unknown := [name for name in labels if name not in known]:
        raise ArgumentError(f"labels has {unknown[0]!r}, which no model has.{suggest(unknown[0], known)}")

    counts, measures = zip(*(_fit_cells(model, digits) for model in fits), strict=True)
    sections = (
        (("", *headings),),
        _rows(coefficients, labels),
        _rows([_random_cells(model, digits) for model in fits], {}),
        _rows(descriptions, {}) + _rows(counts, {}) + _rows(measures, {}),
    )
    return PaperTable(sections=tuple(filter(None, sections)), notes=_notes(columns, level, stars))
