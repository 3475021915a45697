"""Fitting a cumulative link model to a frame, or to some of its columns."""

from dataclasses import replace

import numpy as np

from rlearn.arrays import Floats, Integers
from rlearn.core.request import Training
from rlearn.engines.least_squares import solve
from rlearn.engines.links import LINKS, VARIANCES
from rlearn.engines.ordinal import LATENTS, Likelihood, LogGaps, inverse_of, newton
from rlearn.engines.scoring import Problem, fisher_scoring
from rlearn.engines.variable_metric import Minimum
from rlearn.errors import DataError
from rlearn.formula.design import Design
from rlearn.models.generalized.submodels import design_chunks
from rlearn.models.linear.submodels import Score, Submodels, weighted_factor

_CLOSE_ENOUGH = 1e-3  # in log-likelihood, which is within a twentieth of a standard error


def free_columns(training: Training, design: Design, columns: Integers) -> Integers:
    """Those of these columns of a design that are not aliased, without the intercept."""
    factor = weighted_factor(training.frame, design, np.zeros(len(training.frame)))
    return columns[solve(factor, columns).kept][1:]


def likelihood_of(training: Training, link: str, design: Design, columns: Integers) -> Likelihood:
    frame = training.frame
    weights = np.ones(len(frame)) if frame.weights is None else frame.weights
    rows = slice(None) if weights.all() else weights > 0
    codes = training.outcome.codes[rows].astype(np.intp)
    counts = np.bincount(codes, minlength=len(training.outcome.levels))
    if not counts.all():
        empty = training.outcome.levels[int(counts.argmin())]
        raise DataError(f"No row that counts has the class {empty!r}. Merge it with a neighbour, or leave it out.")
    x = np.asfortranarray(design.matrix(frame.columns, len(frame))[:, columns][rows])
    return Likelihood(x, codes, weights[rows], 0.0 if frame.offset is None else frame.offset[rows], LATENTS[link])


def best_fit(likelihood: Likelihood, maxit: int = 100) -> Minimum:
    """Newton's method, from no slopes and the logits of the classes' cumulative shares."""
    totals = np.bincount(likelihood.codes, likelihood.weights).cumsum()
    thresholds = np.log(totals[:-1] / (totals[-1] - totals[:-1])) / 2 + np.mean(likelihood.offset)
    return newton(likelihood, np.concatenate([np.zeros(likelihood.width), thresholds]), maxit)


def r_start(training: Training, link: str, columns: Integers) -> Floats:
    """Where R is observed to start: a binary fit at the middle threshold, and the others at even probabilities."""
    frame, classes = training.frame, len(training.outcome.levels)
    middle = classes // 2
    above = (training.outcome.codes >= middle).astype(float)
    weights = np.ones(len(frame)) if frame.weights is None else frame.weights
    binary = LINKS[{"logistic": "logit", "cauchit": "cauchit"}.get(link, "probit")]
    problem = Problem(above, weights, frame.offset, binary, VARIANCES["mu(1-mu)"], 1e-8, 25)
    chunks = design_chunks(frame, columns=np.r_[0, columns])
    fit = fisher_scoring(problem, chunks, len(columns) + 1, binary.eta((weights * above + 0.5) / (weights + 1)))
    intercept, *slopes = np.nan_to_num(fit.solution.coefficients)
    spacing = LINKS["logit"].eta(np.arange(1, classes) / classes) / (1 if link == "logistic" else 1.7)
    return np.concatenate([slopes, spacing - spacing[middle - 1] - intercept])


def r_fit(likelihood: Likelihood, start: Floats, maxit: int) -> Minimum:
    """R's search, whose last printed digits depend on its path. If that stops short, the true maximum."""
    with np.errstate(all="ignore"):
        if not np.isfinite(likelihood.value(start)):
            return best_fit(likelihood, maxit)
    found = LogGaps(likelihood).search(start, maxit)
    best = newton(likelihood, found.point, maxit)
    if not best.converged:
        return best_fit(likelihood, maxit)
    return replace(found, converged=True) if found.value - best.value < _CLOSE_ENOUGH else best


@np.errstate(all="ignore")
def is_separated(likelihood: Likelihood, point: Floats) -> bool:
    """Whether some slope has next to no information, which is what remains of one on its way to infinity."""
    likelihood.value(newton(likelihood, point, 100).point)
    variances = inverse_of(likelihood.hessian()).diagonal()[: likelihood.width]
    return bool((variances * likelihood.x.var(axis=0) * likelihood.weights.sum() > 1e9).any())


class OrdinalSubmodels(Submodels):
    def __init__(self, training: Training, link: str) -> None:
        super().__init__(training.frame)
        self.training, self.link = training, link

    def score_columns(self, columns: Integers) -> Score:
        free = free_columns(self.training, self.pool, columns)
        found = best_fit(likelihood_of(self.training, self.link, self.pool, free))
        return Score(2 * found.value, len(found.point), 2 * found.value)
