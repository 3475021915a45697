"""Fitting robust regressions, as MASS's `rlm`."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from rlearn.arguments import Count, Positive, checked
from rlearn.arrays import Data, Floats, PerRow
from rlearn.core.method import Method
from rlearn.core.parameters import with_parameters_of
from rlearn.core.request import Training
from rlearn.core.tuning import Tuning
from rlearn.engines import m_estimation
from rlearn.engines.least_squares import solve
from rlearn.engines.m_estimation import NORMAL_MAD, Psi, Reweighted
from rlearn.errors import ArgumentError, DataError, FormulaError, counted, listing, warn
from rlearn.models.generalized.submodels import design_chunks
from rlearn.models.linear.base import report_aliased
from rlearn.models.linear.submodels import less_offset, weighted_factor
from rlearn.models.robust.model import RobustModel

_CONSTANTS = {"huber": {"k": 1.345}, "bisquare": {"c": 4.685}, "hampel": {"a": 2.0, "b": 4.0, "c": 8.0}}


@checked
def rlm(
    formula: str,
    data: Data | None = None,
    weights: PerRow | None = None,
    *,
    psi: Literal["huber", "bisquare", "hampel"] = "huber",
    k: Positive | None = None,
    a: Positive | None = None,
    b: Positive | None = None,
    c: Positive | None = None,
    init: Sequence[float] | None = None,
    scale_est: Literal["MAD", "Huber", "proposal 2"] = "MAD",
    k2: Positive = 1.345,
    wt_method: Literal["inv.var", "case"] = "inv.var",
    maxit: Count = 20,
    acc: Positive = 1e-4,
    subset: PerRow | None = None,
    na_action: Literal["omit", "exclude", "fail"] = "omit",
    contrasts: Mapping[str, Any] | None = None,
    env: Mapping[str, Any] | None = None,
) -> RobustModel:
    """Linear regression that gives less weight to rows with large residuals.

    Parameters
    ----------
    psi
        How the weights fall: "huber" limits an outlier's pull, and "bisquare" and "hampel" ignore a
        gross one.
    k, a, b, c
        Where they fall, in units of the scale. Huber's start at `k` (1.345). The bisquare's reach
        zero at `c` (4.685). Hampel's start at `a` (2), fall faster from `b` (4), and reach zero at
        `c` (8).
    init
        Coefficients to start from, instead of those of least squares.
    scale_est, k2
        The scale of the residuals: their median size, or Huber's proposal 2 with the constant `k2`.
    wt_method
        Whether `weights` are inverse variances or numbers of cases.
    maxit, acc
        The fit stops when the residuals change by less than the share `acc`, or after `maxit`
        rounds.

    Returns
    -------
    RobustModel
        `summary`, `predict` and `plot` work as for `lm`.

    Notes
    -----
    In R: `rlm`, of the MASS package.

    See Also
    --------
    lm, cooks_distance : Least squares, and the rows that sway it.

    References
    ----------
    Huber (1981), Robust Statistics, chapter 7.

    Examples
    --------
    >>> coef(rlm("dist ~ speed", data("cars"))).round(2).to_dict()
    {'(Intercept)': -16.53, 'speed': 3.77}
    """
    return RLM.fit(**locals())


def _psi(name: str, given: Mapping[str, Any]) -> Psi:
    usual = _CONSTANTS[name]
    for constant in "kabc":
        if given[constant] is not None and constant not in usual:
            raise ArgumentError(f'psi="{name}" has no constant {constant}. It has {listing(usual)}.')
    constants = tuple(given[constant] or value for constant, value in usual.items())
    if name == "hampel" and not constants[0] <= constants[1] < constants[2]:
        raise ArgumentError("Hampel's constants must rise: a <= b < c.")
    return Psi(name, constants)


@with_parameters_of(rlm)
def _learn(training: Training, **given: Any) -> RobustModel:
    frame, design, psi = training.frame, training.frame.blueprint.design(), _psi(given["psi"], given)
    if not design.width:
        raise FormulaError("The formula has neither a predictor nor an intercept, so there is nothing to estimate.")
    y, chunks = less_offset(frame, training.y), design_chunks(frame)
    solution = solve(weighted_factor(frame, design, y))
    report_aliased(frame, solution, singular_ok=False)
    first = solution.coefficients if given["init"] is None else np.array(given["init"], dtype=float)
    if first.shape != (design.width,) or not np.isfinite(first).all():
        raise ArgumentError(f"init needs {counted(design.width, 'number')}, for: {listing(design.names)}.")
    prior = 1.0 if frame.weights is None else frame.weights
    cases = frame.weights if given["wt_method"] == "case" else None
    units = np.sqrt(prior) if cases is None else 1.0
    df = (len(frame) if cases is None else cases.sum()) - design.width
    if df <= 0:
        raise DataError(f"rlm needs more rows than its {counted(design.width, 'coefficient')}.")

    def next_scale(residuals: Floats, scale: float) -> float:
        if given["scale_est"] == "MAD":
            return m_estimation.median_size(residuals, cases) / NORMAL_MAD
        return m_estimation.huber_scale(residuals, scale, given["k2"], df, cases)

    residuals = units * m_estimation.residuals_of(chunks, y, first)
    scale = 1.4826 * m_estimation.median_size(residuals, cases)
    start = Reweighted(solution, residuals, np.ones(len(y)), scale, [], converged=False)
    search = m_estimation.reweight(chunks, y, start, psi, next_scale, prior, units, (given["maxit"], given["acc"]))
    if search.solution.rank < design.width:
        lost = listing(np.delete(design.names, search.solution.kept).tolist(), 6)
        raise DataError(f'Every row that tells of {lost} counts as a gross outlier. Use psi="huber", or another init.')
    if not search.converged:
        warn(f"The fit did not converge in {counted(given['maxit'], 'round')}. Raise maxit.")
    return RobustModel(training=training, psi=psi, search=search, cases=cases)


RLM = Method(
    "rlm",
    "Robust linear regression",
    _learn,
    ("regression",),
    ("weights", "offset", "contrasts"),
    call_order=("formula", "data", "weights", "psi", "k", "a", "b", "c", "init", "scale_est", "k2", "maxit", "acc"),
    tuning=Tuning(caret_title="Robust Linear Model"),
)
