"""Bootstrap confidence intervals (Davison and Hinkley, 1997, chapter 5), laid out as R's `boot.ci` is observed to."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arguments import checked, choose
from rlearn.arrays import Floats
from rlearn.core.call import variable_name
from rlearn.describe.inputs import numbers
from rlearn.errors import ArgumentError, DataError, listing, warn
from rlearn.evaluation.bootstrap import Bootstrap
from rlearn.report.base import Block, Report, record
from rlearn.report.numbers import format_number, number_text, round_decimals
from rlearn.syntax.deparse import deparse, quote_name
from rlearn.syntax.parser import parse

# For each type: its heading, and its name in a note.
_TYPES = {
    "norm": ("      Normal        ", "normal"),
    "basic": ("      Basic         ", "basic"),
    "stud": ("    Studentized     ", "studentized"),
    "perc": ("     Percentile     ", "percentile"),
    "bca": ("       BCa          ", "BCa"),
}


@record
class BootstrapIntervals(Report):
    """Bootstrap confidence intervals.

    Attributes
    ----------
    normal, basic, student, percent, bca
        A frame with a row for each level, which ends with the two limits; or None, for a type that
        was not worked out.
    """

    call: str
    r: int
    t0: float
    normal: pd.DataFrame | None
    basic: pd.DataFrame | None
    student: pd.DataFrame | None
    percent: pd.DataFrame | None
    bca: pd.DataFrame | None

    def _tables(self) -> dict[str, pd.DataFrame]:
        tables = self.normal, self.basic, self.student, self.percent, self.bca
        return {kind: table for kind, table in zip(_TYPES, tables, strict=True) if table is not None}

    def tidy(self) -> pd.DataFrame:
        """A row for each type and level."""
        table = pd.concat(self._tables(), names=["type", None]).reset_index("type").reset_index(drop=True)
        return table[["type", "conf", "conf.low", "conf.high"]]

    def blocks(self) -> Iterator[Block]:
        yield f"BOOTSTRAP CONFIDENCE INTERVAL CALCULATIONS\nBased on {self.r} bootstrap replicates\n"
        yield f"CALL : \n{self.call}\n\nIntervals : "
        yield "\n".join(self._interval_lines())
        yield "Calculations and Intervals on Original Scale"
        for kind, table in self._tables().items():
            ranks, name = table.filter(like="rank").to_numpy(), _TYPES[kind][1]
            if ((ranks <= 1) | (ranks >= self.r)).any():
                yield f"Warning : {name[0].upper()}{name[1:]} Intervals used Extreme Quantiles"
            if ((ranks <= 10) | (ranks >= self.r - 9)).any():
                yield f"Some {name} intervals may be unstable"

    def _interval_lines(self) -> Iterator[str]:
        limits = {kind: table[["conf.low", "conf.high"]].to_numpy() for kind, table in self._tables().items()}
        levels = 100 * next(iter(self._tables().values()))["conf"].to_numpy()
        values = np.ravel(list(limits.values()))
        decimals = int(np.clip(4 - math.ceil(math.log10(abs(self.t0) or 1)), 0, 4))
        width = max(len(f"{value:.{decimals}f}") for value in [*values, *levels])
        kinds = list(limits)
        split = len(kinds) if len(kinds) < 4 else len(kinds) - 2
        for part in filter(None, (kinds[:split], kinds[split:])):
            if part[0] != kinds[0]:
                yield ""
            yield "Level" + "".join(_TYPES[kind][0] for kind in part)
            for row, level in enumerate(levels):
                pairs = [limits[kind][row] for kind in part]
                cells = [f"({low:{width}.{decimals}f}, {high:{width}.{decimals}f} )" for low, high in pairs]
                yield f"{format_number(level)}%   {'   '.join(cells)}  "


def _order_statistics(draws: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """The ranks and values at these shares, interpolated on the normal scale."""
    from scipy.special import ndtri

    count = len(draws)
    ranks = (count + 1) * shares
    if ((ranks <= 1) | (ranks >= count)).any():
        warn("An interval ends at the most extreme sample, so it is not reliable. Raise r in boot.")
    scores = ndtri(np.arange(1, count + 1) / (count + 1))
    return round_decimals(ranks, 2), np.interp(ndtri(shares), scores, np.sort(draws))


def _acceleration(result: Bootstrap, draws: Floats, column: int) -> float:
    given = getattr(result, "influence", None)
    influence = _regression_influence(result, draws) if given is None else given[:, column]
    return float((influence**3).sum() / (6 * (influence**2).sum() ** 1.5))


def _regression_influence(result: Bootstrap, draws: Floats) -> Floats:
    """Each row's influence, found by regressing the statistic on how often the row was drawn."""
    known = np.isfinite(draws)
    if result.frequencies is None or known.sum() < result.frequencies.shape[1]:
        raise DataError('A BCa interval needs more samples than the data have rows. Raise r, or use type="perc".')
    counts = result.frequencies[known, 1:].astype(float)
    counts -= counts.mean(axis=0)
    slopes = np.linalg.lstsq(counts.T @ counts, counts.T @ (draws[known] - draws[known].mean()), rcond=None)[0]
    return np.append(0, slopes) - slopes.sum() / (len(slopes) + 1)


def _interval(kind: str, result: Bootstrap, columns: list[int], levels: Floats) -> pd.DataFrame:
    from scipy.special import ndtr, ndtri

    every = result.t.to_numpy()[:, columns]
    known = every[np.isfinite(every[:, 0])]
    draws, original = known[:, 0], result.t0.to_numpy()[columns]
    shares = (1 + np.outer(levels, [-1, 1])) / 2
    if kind == "norm":
        low, high = (2 * original[0] - draws.mean() + draws.std(ddof=1) * ndtri(shares)).T
        return pd.DataFrame({"conf": levels, "conf.low": low, "conf.high": high})
    if kind == "basic":
        ranks, values = _order_statistics(draws, shares[:, ::-1])
        limits = 2 * original[0] - values
    elif kind == "stud":
        with np.errstate(divide="ignore", invalid="ignore"):
            scores = (draws - original[0]) / np.sqrt(known[:, 1])
        ranks, values = _order_statistics(scores[np.isfinite(scores)], shares[:, ::-1])
        limits = original[0] - math.sqrt(original[1]) * values
    else:
        if kind == "bca":
            bias = ndtri(np.mean(draws < original[0]))
            if not np.isfinite(bias):
                raise DataError('All samples lie on one side of the statistic, so BCa is undefined. Use type="perc".')
            z = bias + ndtri(shares)
            shares = ndtr(bias + z / (1 - _acceleration(result, every[:, 0], columns[0]) * z))
        ranks, limits = _order_statistics(draws, shares)
    names = ["conf", "rank.low", "rank.high", "conf.low", "conf.high"]
    return pd.DataFrame(np.column_stack([levels, ranks, limits]), columns=names)


def _columns(result: Bootstrap, index: Any) -> list[int]:
    """The positions of the statistic and, if given, of its variance."""
    names = list(result.t0.index)
    wanted = np.ravel(index).tolist()
    columns = [names.index(item) if item in names else item for item in wanted]
    if not 1 <= len(columns) <= 2 or not all(type(j) is int and 0 <= j < len(names) for j in columns):
        raise ArgumentError(f"index must be a position from 0 to {len(names) - 1}, or one of {listing(names)}.")
    draws = result.t.iloc[:, columns[0]]
    if draws[np.isfinite(draws)].nunique() < 2 or not np.isfinite(result.t0.iloc[columns[0]]):
        raise DataError(f"The statistic {names[columns[0]]} is missing or constant, so it has no interval.")
    if len(columns) == 2 and not (result.t0.iloc[columns[1]] > 0 and result.t.iloc[:, columns[1]].min() >= 0):
        raise DataError(f"A second index is the variance of the first, but {names[columns[1]]} is not positive.")
    return columns


@checked
def boot_ci(boot_out: Any, conf: Any = 0.95, type: Any = "all", index: Any = 0) -> BootstrapIntervals:
    """Confidence intervals from a bootstrap.

    The percentile interval is the middle of the bootstrap results, and the simplest to explain. BCa
    is usually more accurate for a skewed statistic.

    Parameters
    ----------
    boot_out
        The result of `boot`.
    conf
        One level, or several.
    type
        "all", or one or more of "norm", "basic", "stud" (studentized), "perc" (percentile) and
        "bca" (corrected for bias and skewness, which needs more samples than the data have rows).
    index
        The statistic, by its name or its position from 0. A second one is its estimated variance,
        which "stud" needs.

    Returns
    -------
    BootstrapIntervals
        `tidy` gives them all in one frame.

    Notes
    -----
    In R: `boot.ci`, of the boot package.

    See Also
    --------
    boot : Draws the samples.

    References
    ----------
    Davison and Hinkley (1997), Bootstrap Methods and Their Application, chapter 5.

    Examples
    --------
    >>> result = boot(data("cars")["dist"].to_numpy(), lambda x, rows: x[rows].mean(), 999, seed=1)
    >>> tidy(boot_ci(result, type="bca")).round(2)
      type  conf  conf.low  conf.high
    0  bca  0.95     36.54      50.34
    """
    if not isinstance(boot_out, Bootstrap):
        raise ArgumentError("boot_ci needs the result of boot.")
    levels, columns = numbers(conf, "conf"), _columns(boot_out, index)
    if not len(levels) or not ((levels > 0) & (levels < 1)).all():
        raise ArgumentError("conf must be strictly between 0 and 1.")
    asked = np.ravel(type).tolist()
    kinds = _kinds(asked, has_variance=len(columns) == 2)
    tables = {kind: _interval(kind, boot_out, columns, levels) for kind in kinds}
    return BootstrapIntervals(
        call=call_text(
            variable_name(boot_out),
            conf=None if levels.tolist() == [0.95] else levels,
            type=None if asked == ["all"] else asked,
            index=None if columns == [0] else np.add(columns, 1),
        ),
        r=int(np.isfinite(boot_out.t.iloc[:, columns[0]]).sum()),
        t0=float(boot_out.t0.iloc[columns[0]]),
        normal=tables.get("norm"),
        basic=tables.get("basic"),
        student=tables.get("stud"),
        percent=tables.get("perc"),
        bca=tables.get("bca"),
    )


def call_text(name: str | None, **arguments: Any) -> str:
    """The call as R spells it, without the arguments that are None."""
    parts = [f"boot.out = {quote_name(name or 'boot.out')}"]
    for label, values in arguments.items():
        if values is not None:
            cells = [f'"{item}"' if isinstance(item, str) else number_text(item) for item in np.ravel(values).tolist()]
            parts.append(f"{label} = {cells[0]}" if len(cells) == 1 else f"{label} = c({', '.join(cells)})")
    return deparse(parse(f"boot.ci({', '.join(parts)})"), 60)


def _kinds(asked: Sequence[str], has_variance: bool) -> list[str]:
    kinds = [choose("type", kind, ("all", *_TYPES)) for kind in asked or [""]]
    if "stud" in kinds and not has_variance:
        raise ArgumentError("A studentized interval needs the statistic's variance too, as in index=[0, 1].")
    if "all" in kinds:
        return [kind for kind in _TYPES if kind != "stud" or has_variance]
    return kinds
