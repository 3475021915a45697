"""Generalized fits on any choice of a frame's columns."""

import functools
from collections.abc import Iterator, Sequence

import numpy as np

from rlearn.arrays import Floats, Integers
from rlearn.engines.least_squares import is_course_sized
from rlearn.engines.scoring import Chunks, Fit, Passes, fisher_scoring, score_statistic
from rlearn.formula.design import Design
from rlearn.formula.frame import ModelFrame
from rlearn.formula.terms import Term
from rlearn.models.generalized.response import Response
from rlearn.models.linear.submodels import Change, Score, Submodels, absorbed


def design_chunks(frame: ModelFrame, design: Design | None = None, columns: Integers | None = None) -> Chunks:
    """A design, or some of its columns, for repeated passes. A small one is filled only once."""
    design = design or frame.blueprint.design()
    design.check_size(len(frame))

    def chunks() -> Iterator[tuple[slice, Floats]]:
        for rows, chunk in frame.chunks(design, spare=1):
            yield rows, chunk if columns is None else np.asfortranarray(chunk[:, np.append(columns, -1)])

    if not is_course_sized(len(frame), design.width):
        return chunks
    kept = [(rows, chunk.copy("F")) for rows, chunk in chunks()]
    return lambda: ((rows, chunk.copy("F")) for rows, chunk in kept)


def scoring_design(frame: ModelFrame, design: Design | None = None, columns: Integers | None = None) -> Passes:
    """As `design_chunks`, but a factor of many levels is not written out."""
    compact = absorbed(frame, design or frame.blueprint.design())
    if compact is None:
        return design_chunks(frame, design, columns)
    return compact if columns is None else compact.take(columns)


def fit_columns(frame: ModelFrame, response: Response, columns: Integers, design: Design | None = None) -> Fit:
    passes = scoring_design(frame, design, columns)
    return fisher_scoring(response.problem, passes, len(columns), response.starting_eta())


@np.errstate(all="ignore")
def scaled_deviance(response: Response, deviance: Floats, dispersion: float, known: bool) -> Floats:
    """Minus twice the log-likelihood, up to a constant, on which R compares a model with its neighbours."""
    n = len(response.y)
    return n * np.log(deviance / n) if response.family.family == "gaussian" and not known else deviance / dispersion


class GeneralizedSubmodels(Submodels):
    """As in R, the AIC of a model's neighbours is taken at that model's dispersion, or at a known `scale`."""

    def __init__(self, frame: ModelFrame, response: Response, scale: float) -> None:
        super().__init__(frame)
        self.response, self.scale = response, scale
        self._known: dict[tuple[int, ...], tuple[Score, float]] = {}

    def _fit(self, columns: Integers) -> Fit:
        return fit_columns(self.frame, self.response, columns, self.pool)

    def _score_and_dispersion(self, columns: Integers) -> tuple[Score, float]:
        if (key := tuple(sorted(columns.tolist()))) not in self._known:
            fit = self._fit(columns)
            score = Score(fit.deviance, fit.solution.rank, self.response.misfit(fit))
            self._known[key] = score, self.response.dispersion(fit)
        return self._known[key]

    def score_columns(self, columns: Integers) -> Score:
        return self._score_and_dispersion(columns)[0]

    def _rao(self, *pair: Integers) -> float:
        smaller, larger = sorted(pair, key=len)
        return score_statistic(self._fit(smaller), design_chunks(self.frame, self.pool, larger), self.pool.intercept)

    def change(self, terms: Sequence[Term], sign: str, term: Term, groups: Sequence[list[int]]) -> Change:
        present, columns = self._joined(self.columns(terms)), self._joined(groups)
        (base, dispersion), after = self._score_and_dispersion(present), self.score_columns(columns)
        deviances = np.array([base.deviance, after.deviance])
        old, new = scaled_deviance(self.response, deviances, self.scale or dispersion, bool(self.scale)).tolist()
        rao = functools.partial(self._rao, present, columns)
        return Change(sign, term, after._replace(misfit=base.misfit + new - old, rao=rao))
