"""Fitting generalized additive models: `gam`, and the method "gam" of `fit`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias

import numpy as np

from rlearn.arguments import Count, Positive, Range, checked
from rlearn.arrays import Data, PerRow
from rlearn.core.method import ByDoor, Method
from rlearn.core.request import SUPERVISED, Training
from rlearn.core.tuning import Tuning
from rlearn.errors import ArgumentError, DataError, FormulaError, counted, warn
from rlearn.formula.evaluate import naming
from rlearn.formula.frame import ModelFrame
from rlearn.formula.smooths import LocalTerm, SplineTerm, smooth_terms
from rlearn.models.additive.model import AdditiveModel, columns_of
from rlearn.models.generalized.families import binomial, gaussian, read_family
from rlearn.models.generalized.glm import warn_of_trouble, with_settled_task
from rlearn.models.generalized.model import GeneralizedModel
from rlearn.models.generalized.response import Response
from rlearn.models.linear.base import report_aliased
from rlearn.running import one_blas_thread

if TYPE_CHECKING:
    from rlearn.engines.smoothers import Term

Df: TypeAlias = Annotated[float, Range(1, 1000)]
_USUAL_DF, _USUAL_SPAN = 4, 0.5


def _marked(frame: ModelFrame) -> dict[str, SplineTerm | LocalTerm]:
    """The smooth terms, in the order that R fits them: splines first."""
    source = frame.blueprint.source
    marked = smooth_terms(source.memory.learned)
    for label in marked:
        if label in frame.terms.labels:
            continue
        if any(label in predictor for predictor in source.terms.predictors):
            raise FormulaError(f"{label} must be a term of its own, not only part of another, and not pre-processed.")
    labels = [label for label in frame.terms.labels if label in marked]
    return {label: marked[label] for label in sorted(labels, key=lambda label: isinstance(marked[label], LocalTerm))}


def _open_settings(frame: ModelFrame) -> set[str]:
    """Which of df and span some term leaves to the model."""
    marks = _marked(frame).values()
    names = {"df" for mark in marks if mark == SplineTerm(None, None)}
    return names | {"span" for mark in marks if isinstance(mark, LocalTerm) and mark.span is None}


def _term(frame: ModelFrame, label: str, mark: SplineTerm | LocalTerm, df: float, span: float) -> "Term":
    from rlearn.engines.smoothers import Local, Spline

    columns = columns_of(frame, label)
    with naming(label):
        if isinstance(mark, LocalTerm):
            return Local(columns, len(mark.names), mark.span or span, mark.degree)
        return Spline(columns, df if mark == SplineTerm(None, None) else mark.df, mark.spar)


def _learn(
    training: Training,
    *,
    family: Any = None,
    df: Df = _USUAL_DF,
    span: Positive = _USUAL_SPAN,
    epsilon: Positive = 1e-7,
    bf_epsilon: Positive = 1e-7,
    maxit: Count = 30,
    bf_maxit: Count = 30,
) -> AdditiveModel:
    from rlearn.engines.backfitting import local_scoring

    frame = training.frame
    for name, function in (("df", "s"), ("span", "lo")):
        if name in training.request.arguments and name not in _open_settings(frame):
            raise ArgumentError(
                f"{name} is for the terms {function}(x) that name none, but the formula has no such term."
            )
    if family is None and training.task == "classification":
        family = ByDoor(r=None, fit=binomial).of(training)
    chosen, spelled = (gaussian(), None) if family is None else read_family(family)
    response = Response.read(training, chosen, epsilon, maxit)
    training = with_settled_task(training, chosen)
    response.warn_of_fractions()
    terms = {label: _term(frame, label, mark, df, span) for label, mark in _marked(frame).items()}
    with one_blas_thread():
        fit = local_scoring(
            response.problem, frame.matrix(), list(terms.values()), response.starting_eta(), bf_epsilon, bf_maxit
        )
    solution = fit.scoring.solution
    report_aliased(frame, solution, singular_ok=True)
    linear = GeneralizedModel(
        training=training, solution=solution, response=response, scoring=fit.scoring, spelled_family=spelled
    )
    smooths = dict(zip(terms, fit.smooths, strict=True))
    model = AdditiveModel(training=training, linear=linear, smooths=smooths, passes=fit.passes)
    if model.df_residual <= 0:
        used = model.nobs() - model.df_residual
        raise DataError(f"The terms use {used:.1f} degrees of freedom, but there are {counted(model.nobs(), 'row')}.")
    _warn_of_unreached_df(model, df)
    warn_of_trouble(linear)
    return model


def _warn_of_unreached_df(model: AdditiveModel, usual: float) -> None:
    for label, mark in _marked(model.frame).items():
        if isinstance(mark, SplineTerm) and (mark.df or mark.spar is None):
            reached = model.smooths[label].df + 1
            if abs(reached / (mark.df or usual) - 1) > 0.02:
                warn(f"{label} has {reached:.2f} degrees of freedom, the nearest that these values allow.")


def _grid(training: Training, length: int) -> dict[str, Any]:
    grids = {"df": np.arange(1.0, length + 1), "span": np.linspace(0.75, 0.3, length)}
    return {name: values for name, values in grids.items() if name in _open_settings(training.frame)}


GAM = Method(
    "gam",
    "Generalized additive model",
    _learn,
    SUPERVISED,
    ("weights", "offset", "contrasts", "smooths"),
    call_order=("formula", "family", "data", "weights", "subset", "na_action"),
    matrix_response=True,
    tuning=Tuning(_grid, ("span",)),
)


@checked
def gam(
    formula: str,
    family: Any = None,
    data: Data | None = None,
    weights: PerRow | None = None,
    subset: PerRow | None = None,
    na_action: Literal["omit", "exclude", "fail"] = "omit",
    *,
    offset: PerRow | None = None,
    df: Df = _USUAL_DF,
    span: Positive = _USUAL_SPAN,
    epsilon: Positive = 1e-7,
    bf_epsilon: Positive = 1e-7,
    maxit: Count = 30,
    bf_maxit: Count = 30,
    contrasts: Mapping[str, Any] | None = None,
    env: Mapping[str, Any] | None = None,
) -> AdditiveModel:
    """A generalized additive model: a sum of smooth curves, fitted by backfitting.

    The `gam` of R's mgcv package is another method, which chooses each curve's smoothness and gives
    other numbers.

    Parameters
    ----------
    formula
        As for `glm`, with two more kinds of term. `s(x, df)` is a smoothing spline, which is
        straight at df = 1. `lo(x, span=, degree=)` is a local regression, and `lo(x, z)` a surface.
    family
        As for `glm`, such as `binomial` or "poisson". The default is gaussian.
    df, span
        The smoothness of each `s` and each `lo` that names none. `tune` and `train` can choose
        them.
    epsilon, maxit
        Local scoring stops when the deviance changes by less than this share, or after this many
        iterations.
    bf_epsilon, bf_maxit
        The same for the backfitting within each iteration.

    Returns
    -------
    AdditiveModel
        `summary` tests each term, `anova` compares models, and `plot` draws each term with its
        band.

    Notes
    -----
    In R: `gam`, of the gam package.

    See Also
    --------
    plot_terms : Draws the curves.
    smooth_spline, loess : A single curve.

    References
    ----------
    Hastie and Tibshirani (1990), Generalized Additive Models.

    Examples
    --------
    >>> model = gam("mpg ~ s(wt, 4) + s(hp, 3) + factor(am)", data=data("mtcars"))
    >>> round(deviance(model), 1), round(model.df_residual)
    (106.2, 23)
    """
    if family is not None:
        read_family(family)  # data in the place of the family would otherwise show as missing variables
    return GAM.fit(**locals())
