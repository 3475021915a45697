"""MASS's `loglm`: log-linear models of a table, by iterative proportional fitting (Haberman, 1972)."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arrays import Floats
from rlearn.core.r_list import RList
from rlearn.errors import suggest, warn
from rlearn.formula.terms import Formula
from rlearn.language.factors import codes_of, to_factor
from rlearn.language.host import host
from rlearn.language.registry import Labels, package
from rlearn.language.values import Integer, RError, Vector, checked_length, matrix_of, vec
from rlearn.report.base import Block, record
from rlearn.syntax.deparse import deparse


@record
class LogLinearFit(RList):
    CLASSES = "loglm"
    LACKING = "margin param call formula terms"

    call: str
    kept_fit: bool  # if R has not kept the fitted values, it says that it works them out again

    def blocks(self) -> Iterator[Block]:
        from scipy.special import chdtr

        df, statistics = int(self.parts["df"]), [self.parts["lrt"], self.parts["pearson"]]
        grid = np.array([[statistic, df, 1 - chdtr(df, statistic) if df > 0 else 1] for statistic in statistics])
        yield f"Call:\n{self.call}\n\nStatistics:"
        yield from host.lines(matrix_of(grid, rows=["Likelihood Ratio", "Pearson"], columns=["X^2", "df", "P(> X^2)"]))

    def summary(self) -> None:
        raise RError("rlearn has no summary of a loglm fit. Print it, and see fitted and residuals.")

    def fitted(self) -> Vector:
        if not self.kept_fit:
            print("Re-fitting to get fitted values")
        return self.parts["fitted"]

    def residuals(self) -> Vector:
        """Those of the deviance."""
        if not self.kept_fit:
            print("Re-fitting to get frequencies and fitted values")
        counts, means = self.parts["frequencies"], self.parts["fitted"].values
        deviances = 2 * (_log_ratios(counts.values, means) - (counts.values - means))
        return counts.but(np.sign(counts.values - means) * np.sqrt(np.abs(deviances)), "double", classes=())


def _log_ratios(counts: Floats, means: Floats) -> Floats:
    return np.where(counts > 0, counts * np.log(counts / means), 0)


def _tabulated(data: pd.DataFrame, response: str, names: list[str]) -> tuple[Vector, Floats]:
    """The table, and which of its cells have a row. The others cannot occur."""
    if absent := [name for name in (response, *names) if name not in data.columns]:
        raise RError(f"loglm needs a column of counts and columns of factors, and {absent[0]} is not a column.")
    factors = [to_factor(vec(data[name])) for name in names]
    if vec(data[response]).missing().any() or any(factor.missing().any() for factor in factors):
        raise RError("loglm needs complete rows. Use na.omit first.")
    shape = [len(factor.levels or ()) for factor in factors]
    checked_length(math.prod(shape))
    counts, possible, cells = np.zeros(shape), np.zeros(shape), tuple(map(codes_of, factors))
    np.add.at(counts, cells, vec(data[response]).numbers())
    possible[cells] = 1
    levels = [factor.levels for factor in factors]
    return Vector(counts, dim=counts.shape, dimnames=levels, titles=tuple(names)), possible


def _fitted(counts: Floats, start: Floats, margins: list[tuple[int, ...]], eps: float, rounds: int) -> Floats:
    means = start * counts.sum() / start.sum() if not margins else start.copy()
    for _ in range(rounds):
        worst = 0.0
        for margin in margins:
            others = tuple(axis for axis in range(counts.ndim) if axis not in margin)
            wanted, present = counts.sum(others, keepdims=True), means.sum(others, keepdims=True)
            worst = max(worst, float(np.abs(wanted - present).max()))
            means = means * np.where(present > 0, wanted / present, 0)
        if worst < eps:
            return means
    warn(f"The fit did not converge in {rounds} rounds. Raise iter.")
    return means


@package("MASS")("loglm", spelled="all")
def loglm(
    formula: Any, data: Any, *, fitted: bool = False, eps: float = 0.1, iter: int = 40, called: Labels = None
) -> LogLinearFit:
    is_frame = isinstance(data, pd.DataFrame)
    names = list(data.columns if is_frame else vec(data).titles or ())
    terms = Formula.read(formula).terms(names)
    if terms.offsets:
        raise RError("loglm takes no offset here. Use glm with family = poisson.")
    if is_frame:
        names = list(terms.variables)
        table, possible = _tabulated(data, str(terms.response), names)
    else:
        table, possible = vec(data), np.ones(vec(data).dim or ())
    if unknown := [name for name in terms.variables if name not in names]:
        raise RError(f"The table has no dimension {unknown[0]!r}.{suggest(unknown[0], names)}")
    sets = [tuple(sorted(map(names.index, term))) for term in terms.terms]
    margins = [margin for margin in sets if not any(set(margin) < set(other) for other in sets)]
    counts = table.grid
    means = _fitted(counts, possible, margins, eps, iter)
    effects = {part for margin in margins for n in range(len(margin)) for part in itertools.combinations(margin, n + 1)}
    used = 1 + sum(math.prod(counts.shape[axis] - 1 for axis in effect) for effect in effects)
    ratio = 2 * float(_log_ratios(counts, means).sum())
    parts = {
        "lrt": ratio,
        "pearson": float(np.sum((counts - means) ** 2 / means, where=means > 0)),
        "df": float(possible.sum() - used),
        "deviance": ratio,
        "nobs": Integer(possible.sum()),
        "fitted": table.but(means, "double", classes=(), extras={}),
        "frequencies": table,
    }
    source = called[1] if called and len(called) > 1 else "data"
    source += ", fitted = TRUE" if fitted else ""
    call = f"loglm(formula = {deparse(Formula.read(formula).node)}, data = {source})"
    return LogLinearFit(parts=parts, call=call, kept_fit=fitted)
