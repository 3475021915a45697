"""What every model with a table of coefficients needs: its tests and intervals, and checks before a comparison."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rlearn.arrays import Floats
from rlearn.core.model import Model
from rlearn.errors import ArgumentError, DataError, suggest
from rlearn.report.numbers import percent_labels


def quantile(level: float, df: float | None = None) -> float:
    """The half-width of an interval in standard errors: by Student's t on `df`, or by the normal if that is None."""
    from scipy.special import ndtri, stdtrit

    share = (1 + level) / 2
    return float(ndtri(share) if df is None else stdtrit(df or math.nan, share))


def wald_limits(estimates: ArrayLike, errors: ArrayLike, level: float, df: float | None = None) -> Floats:
    """A row for each estimate, with its lower and upper limit."""
    return np.asarray(estimates)[:, None] + np.outer(np.multiply(errors, quantile(level, df)), [-1, 1])


def wald_intervals(
    estimates: pd.Series, errors: ArrayLike, parm: str | Iterable[str] | None, level: float, df: float | None = None
) -> pd.DataFrame:
    """The `wald_limits` of the coefficients named in `parm`, as `confint` gives them."""
    limits = pd.DataFrame(wald_limits(estimates, errors, level, df), estimates.index, limit_labels(level))
    return limits.iloc[positions_of(parm, estimates.index.tolist())]


def chi_square_p(statistics: ArrayLike, df: ArrayLike) -> Floats:
    """The upper tail. A test without degrees of freedom has none, and a negative statistic counts as zero."""
    from scipy.special import chdtrc

    return np.where(np.greater(df, 0), chdtrc(df, np.maximum(statistics, 0)), math.nan)[()]


def limit_labels(level: float) -> list[str]:
    return percent_labels([(1 - level) / 2, (1 + level) / 2])


def positions_of(parm: str | Iterable[str] | None, names: Sequence[str], noun: str = "coefficient") -> list[int]:
    """Where the coefficients named in `parm` are. None names them all."""
    if parm is None:
        return list(range(len(names)))
    wanted = [parm] if isinstance(parm, str) else list(parm)
    if unknown := [name for name in wanted if name not in names]:
        raise ArgumentError(f"There is no {noun} {unknown[0]!r}.{suggest(unknown[0], names)}")
    return [names.index(name) for name in wanted]


def coefficient_table(estimates: pd.Series, errors: Floats, df: float | None) -> pd.DataFrame:
    """Estimates with their t tests on `df` degrees of freedom, or z tests if that is None."""
    from scipy.special import ndtr, stdtr

    with np.errstate(divide="ignore", invalid="ignore"):
        statistics = estimates.to_numpy() / errors
    tail = ndtr(-np.abs(statistics)) if df is None else stdtr(df or math.nan, -np.abs(statistics))
    letter = "z" if df is None else "t"
    names = ["Estimate", "Std. Error", f"{letter} value", f"Pr(>|{letter}|)"]
    return pd.DataFrame(np.column_stack([estimates, errors, statistics, 2 * tail]), estimates.index, names)


def tidy_coefficients(table: pd.DataFrame, limits: Floats | None, exponentiate: bool) -> pd.DataFrame:
    """A `coefficient_table` under broom's names, with its index as columns."""
    table = table.set_axis(["estimate", "std.error", "statistic", "p.value"], axis=1)
    if limits is not None:
        table[["conf.low", "conf.high"]] = limits
    if exponentiate:
        ratios = table.columns.intersection(["estimate", "conf.low", "conf.high"])
        with np.errstate(over="ignore"):
            table[ratios] = np.exp(table[ratios])
    return table.reset_index()


def check_comparable(models: Sequence[Model]) -> None:
    """An ANOVA compares models of one kind, response and number of rows."""
    first = models[0]
    for other in models[1:]:
        is_alike = isinstance(other, type(first)) or isinstance(first, type(other))
        is_bridged = any(getattr(model, "compares_with_linear", False) for model in (first, other))
        if not isinstance(other, Model) or not (is_alike or (is_bridged and hasattr(other, "dispersion"))):
            raise ArgumentError(f"anova compares models of one kind, but got a {type(other).__name__} too.")
        if other.frame.terms.response != first.frame.terms.response:
            responses = f"{first.frame.terms.response} and {other.frame.terms.response}"
            raise DataError(f"The models have different responses, {responses}, so they cannot be compared.")
        if len(other.frame) != len(first.frame):
            raise DataError(
                f"The models were fitted to different numbers of rows, {len(first.frame):,} and {len(other.frame):,}. "
                "Drop the rows with missing values first, and fit both again."
            )
