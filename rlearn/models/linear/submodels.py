"""Least squares on a model frame: one fit, or fits of many sets of terms for `drop1`, `add1` and `step`."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rlearn.arrays import Floats, Integers
from rlearn.engines.absorbed import Absorbed
from rlearn.engines.least_squares import (
    MANY_COLUMNS,
    MANY_ROWS,
    Solution,
    factor_of_many_rows,
    is_course_sized,
    solve,
    solve_with_residuals,
    triangular_factor,
    weighted,
)
from rlearn.formula.design import Block, Design
from rlearn.formula.frame import ModelFrame
from rlearn.formula.terms import Term
from rlearn.formula.variables import Factor, as_factor
from rlearn.running import one_blas_thread

_MANY_LEVELS = 50


class Score(NamedTuple):
    """How well a submodel fits. `rao` computes the score test of a change."""

    deviance: float
    rank: int
    misfit: float
    rao: Callable[[], float] | None = None

    def aic(self, k: float) -> float:
        return self.misfit + k * self.rank


class Change(NamedTuple):
    """A term that leaves ("-") or enters ("+"), and the score afterwards."""

    sign: str
    term: Term
    score: Score

    @property
    def label(self) -> str:
        return ":".join(self.term)


class Submodels:
    """A pool of design columns that grows as terms ask for them. A subclass scores any choice of those columns."""

    def __init__(self, frame: ModelFrame) -> None:
        self.frame = frame
        self.pool = Design(frame.terms.intercept, ())
        self._columns: dict[frozenset[tuple[str, int]], list[int]] = {}

    def columns(self, terms: Sequence[Term]) -> list[list[int]]:
        """For each term, where its columns are in the pool, coded as in the model that has just these terms."""
        found = []
        for parts, start, stop in self.frame.blueprint.design_for(terms).blocks:
            key = frozenset((part.label, len(part.suffixes)) for part in parts)
            if key not in self._columns:
                block = Block(parts, self.pool.width, self.pool.width + stop - start)
                self.pool = Design(self.pool.intercept, (*self.pool.blocks, block))
                self._columns[key] = list(range(block.start, block.stop))
            found.append(self._columns[key])
        return found

    def _joined(self, groups: Sequence[list[int]]) -> Integers:
        ones = [0] if self.pool.intercept else []
        return np.array(ones + [column for group in groups for column in group], dtype=np.intp)

    def score_columns(self, columns: Integers) -> Score:
        raise NotImplementedError

    def score(self, terms: Sequence[Term]) -> Score:
        return self.score_columns(self._joined(self.columns(terms)))

    def change(self, terms: Sequence[Term], sign: str, term: Term, groups: Sequence[list[int]]) -> Change:  # noqa: ARG002
        """A step from the model with these terms to the one with these groups of columns."""
        return Change(sign, term, self.score_columns(self._joined(groups)))

    def dropping(self, terms: Sequence[Term], candidates: Sequence[Term]) -> list[Change]:
        """The score without each candidate's columns."""
        groups = dict(zip(terms, self.columns(terms), strict=True))
        rests = {dropped: [groups[term] for term in terms if term != dropped] for dropped in candidates}
        return [self.change(terms, "-", dropped, rest) for dropped, rest in rests.items()]

    def adding(self, terms: Sequence[Term], candidates: Sequence[Term]) -> list[Change]:
        """The score with each candidate's columns. As in R, they are coded as in the model that has them all."""
        everything = sorted([*terms, *candidates], key=len)
        groups = dict(zip(everything, self.columns(everything), strict=True))
        present = [groups[term] for term in terms]
        return [self.change(terms, "+", added, [*present, groups[added]]) for added in candidates]


def absorbed(frame: ModelFrame, design: Design) -> Absorbed | None:
    """The design without its widest factor written out, if that has many levels and a good share of the columns."""
    design.check_size(len(frame))
    factors = [block for block in design.blocks if len(block.parts) == 1 and block.parts[0].coding is not None]
    widest = max(factors, key=lambda block: block.stop - block.start, default=None)
    if widest is None or widest.stop - widest.start < max(_MANY_LEVELS, design.width / 3):
        return None
    label, _, coding = widest.parts[0]
    factor = as_factor(frame.columns[label])
    if coding is None or 2 * len(factor.levels) > len(frame):
        return None
    others, start = [], int(design.intercept)
    for block in design.blocks:
        if block is not widest:
            others.append(Block(block.parts, start, start + block.stop - block.start))
            start = others[-1].stop
    coded_places = np.arange(widest.start, widest.stop)
    return Absorbed(
        codes=factor.codes.astype(np.intp),
        coding=coding.columns(Factor(np.arange(len(factor.levels)), factor.levels)).T,
        coded_places=coded_places,
        dense=Design(design.intercept, tuple(others)).matrix(frame.columns, len(frame)),
        dense_places=np.delete(np.arange(design.width), coded_places),
    )


def weighted_factor(frame: ModelFrame, design: Design, y: Floats) -> Floats:
    """The triangular factor of [X, y], each row scaled by the root of its weight."""
    if (compact := absorbed(frame, design)) is not None:
        return compact.factor(y, frame.weights)

    def chunks() -> Iterator[Floats]:
        return weighted(frame.chunks(design, spare=1), y, frame.weights)

    is_narrow = design.width <= MANY_COLUMNS
    with one_blas_thread(is_narrow):
        return factor_of_many_rows(chunks) if is_narrow and len(frame) >= MANY_ROWS else triangular_factor(chunks())


def less_offset(frame: ModelFrame, y: Floats) -> Floats:
    return y if frame.offset is None else y - frame.offset


def least_squares(frame: ModelFrame, y: Floats) -> tuple[Solution, Floats]:
    """The fit of y on a frame's design, with its weights, and the residuals."""
    design, weights = frame.blueprint.design(), frame.weights
    if is_course_sized(len(frame), design.width) and (weights is None or weights.all()):
        matrix = design.matrix(frame.columns, len(frame), spare=1)
        solution, residuals = solve_with_residuals(*weighted([(slice(None), matrix)], y, weights))
        return solution, residuals if weights is None else residuals / np.sqrt(weights)
    compact = absorbed(frame, design)
    solution = solve(weighted_factor(frame, design, y) if compact is None else compact.factor(y, weights))
    return solution, y - (frame if compact is None else compact).times(np.nan_to_num(solution.coefficients))


class LeastSquaresSubmodels(Submodels):
    """Every submodel comes from one triangular factor of the pool. With a known `scale`, AIC is Mallows' Cp."""

    def __init__(self, frame: ModelFrame, y: Floats, scale: float) -> None:
        super().__init__(frame)
        self.y, self.scale = less_offset(frame, y), scale
        self._factor: Floats = np.empty((0, 0))

    def _solve(self, columns: Integers) -> Solution:
        if self._factor.shape[1] != self.pool.width + 1:
            self._factor = weighted_factor(self.frame, self.pool, self.y)
        return solve(self._factor, columns)

    def _score(self, rss: float, rank: int) -> Score:
        n = len(self.frame)
        if self.scale:
            return Score(rss, rank, rss / self.scale - n)
        return Score(rss, rank, n * math.log(rss / n) if rss > 0 else -math.inf)

    def score_columns(self, columns: Integers) -> Score:
        solution = self._solve(columns)
        return self._score(solution.rss, solution.rank)

    def dropping(self, terms: Sequence[Term], candidates: Sequence[Term]) -> list[Change]:
        """At full rank, dropping columns adds b' V^-1 b to the residual sum of squares, so nothing is refitted."""
        groups = self.columns(terms)
        solution = self._solve(self._joined(groups))
        if solution.rank < solution.width:
            return super().dropping(terms, candidates)
        b, inverse = solution.coefficients, solution.inverse
        alone = ((b / np.hypot.reduce(inverse, axis=1, initial=0)) ** 2).tolist()
        scores, start = {}, int(self.pool.intercept)
        for term, group in zip(terms, groups, strict=True):
            own = slice(start, start + len(group))
            start = own.stop
            if len(group) == 1:
                gain = alone[own.start]
            else:
                gain = float(np.sum(np.linalg.solve(triangular_factor([inverse[own].T.copy("F")]).T, b[own]) ** 2))
            scores[term] = self._score(solution.rss + gain, solution.rank - len(group))
        return [Change("-", term, scores[term]) for term in candidates]
