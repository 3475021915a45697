"""Local polynomial regression."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arguments import Count, Positive, Range, checked
from rlearn.arrays import Data, Floats, PerRow
from rlearn.core.method import Method
from rlearn.core.model import SupervisedModel
from rlearn.core.request import Training
from rlearn.core.tuning import Tuning
from rlearn.errors import ArgumentError, DataError, FormulaError, listing, warn
from rlearn.formula.frame import ModelFrame
from rlearn.formula.variables import Factor, as_numbers
from rlearn.models.linear.inference import quantile
from rlearn.models.linear.tables import PredictionWithErrors
from rlearn.report.base import Block, Report, record
from rlearn.report.numbers import format_number, round_decimals, signif
from rlearn.report.settings import settings

if TYPE_CHECKING:
    from plotnine import ggplot

    from rlearn.engines.loess import Smoother

Family: TypeAlias = Literal["gaussian", "symmetric"]
Surface: TypeAlias = Literal["interpolate", "direct"]
Trace: TypeAlias = Literal["exact", "approximate"]
Degree: TypeAlias = Annotated[int, Range(0, 2)]


@record
class LoessPrediction(PredictionWithErrors):
    """Predictions with their standard errors. R's list has `df` last."""

    def blocks(self) -> Iterator[Block]:
        *vectors, df, scale = super().blocks()
        yield from (*vectors, scale, df)


@record
class LoessSummary(Report):
    """The printout of a loess, with the trace of its smoother matrix and its settings."""

    model: "Loess"

    def blocks(self) -> Iterator[Block]:
        model, smoother = self.model, self.model.smoother
        yield from model.blocks()
        yield f"Trace of smoother matrix: {_two_decimals(model.trace_hat)}  ({smoother.trace_hat})\n\nControl settings:"
        yield f"  span     :  {format_number(smoother.span)} \n  degree   :  {smoother.degree} "
        iterations = f"\t    iterations = {model.iterations}" if model.family == "symmetric" else ""
        cell = f"\t  cell = {format_number(smoother.cell)}" if smoother.surface == "interpolate" else ""
        yield f"  family   :  {model.family}{iterations}\n  surface  :  {smoother.surface}{cell}"
        flags = " FALSE" * len(model.divisor)
        yield f"  normalize:  {str(model.normalize).upper()}\n parametric: {flags}\ndrop.square: {flags} "


def _two_decimals(value: float) -> str:
    return format_number(float(round_decimals(value, 2)))


@record
class Loess(SupervisedModel):
    """A local regression, as `loess` returns it.

    Attributes
    ----------
    enp
        The equivalent number of parameters: how flexible the curve is.
    s
        The residual scale.
    divisor
        The scale of each predictor.
    """

    smoother: "Smoother"
    last_pass: "Smoother"
    family: Family
    iterations: int
    robust: Floats
    normalize: bool
    divisor: Floats
    enp: float
    s: float
    one_delta: float
    two_delta: float
    trace_hat: float

    @property
    def n(self) -> int:
        return len(self.frame)

    @property
    def df(self) -> float:
        """The degrees of freedom of the t distribution for intervals."""
        return self.one_delta**2 / self.two_delta

    def blocks(self) -> Iterator[Block]:
        yield f"Call:\n{self.call}\n"
        yield f"Number of Observations: {self.n} \nEquivalent Number of Parameters: {_two_decimals(self.enp)} "
        scale = "Standard Error" if self.family == "gaussian" else "Scale Estimate"
        yield f"Residual {scale}: {format_number(float(signif(self.s, settings.fewer_digits())))} "

    def summary(self) -> LoessSummary:
        """The size of the fit, its residual scale, and its settings."""
        return LoessSummary(model=self)

    def response_for(self, frame: ModelFrame) -> Floats:
        if frame is self.frame:
            return self.last_pass.fitted_values.copy()
        return self.last_pass.values(_predictors(frame) / self.divisor)

    def predict(self, newdata: Data | None = None, se: bool = False, type: Literal["response"] = "response") -> Any:  # type: ignore[override]
        """Predictions; with `se`, a record of fit, se_fit, residual_scale and df.

        Outside the range of the training data they are NaN, unless the model has surface="direct".
        """
        fit = self.predictions_for(type, newdata)
        if not se:
            return fit
        frame = self.frame_for(newdata)
        # As in R, only a direct surface lets the robustness weights into its errors.
        smoother = self.last_pass if self.smoother.surface == "direct" else self.smoother
        errors = self.s * smoother.unit_errors(_predictors(frame) / self.divisor, self.smoother.weights)
        return LoessPrediction(fit=fit, se_fit=frame.label(errors), residual_scale=self.s, df=self.df)

    def band_for(self, grid: pd.DataFrame, level: float) -> pd.DataFrame:
        found = self.predict(grid, se=True)
        margin = quantile(level, self.df) * found.se_fit
        return pd.DataFrame({"fit": found.fit, "lwr": found.fit - margin, "upr": found.fit + margin})

    def tidy(self) -> pd.DataFrame:
        """A row for each predictor: the range in which the surface is known, and what its distances are divided by."""
        x = _predictors(self.frame)
        columns = {"term": _names(self.frame), "min": x.min(axis=0), "max": x.max(axis=0), "divisor": self.divisor}
        return pd.DataFrame(columns)

    def _figures(self) -> dict[str, float]:
        row = {"span": self.smoother.span, "degree": self.smoother.degree}
        return row | {"enp": self.enp, "sigma": self.s, "df.residual": self.df}

    def augment(self, newdata: Data | None = None, se_fit: bool = False) -> pd.DataFrame:
        """The data with `.fitted`, `.resid` on the training rows, and `.se.fit` if asked for."""
        rows = super().augment(newdata)
        return rows.assign(**{".se.fit": self.predict(newdata, se=True).se_fit.array}) if se_fit else rows

    def plot(self) -> "ggplot":
        """The curve and its band over the data, as `plot_fit` draws them."""
        from rlearn.models.pictures import plot_fit

        return plot_fit(self)


def _predictors(frame: ModelFrame) -> Floats:
    return np.column_stack([as_numbers(frame.columns[label]) for label in frame.terms.predictors])


def _names(frame: ModelFrame) -> list[str]:
    return [str(name) for name in frame.take(np.arange(0)).to_pandas().columns[1:]]


def _learn(
    training: Training,
    *,
    span: Positive = 0.75,
    degree: Degree = 2,
    normalize: bool = True,
    family: Family = "gaussian",
    surface: Surface = "interpolate",
    trace_hat: Trace = "exact",
    cell: Positive = 0.2,
    iterations: Annotated[int, Range(1, 100)] = 4,
) -> Loess:
    from rlearn.engines.loess import Smoother, smooth, trimmed_deviations

    frame, labels = training.frame, training.frame.terms.predictors
    if factors := [label for label in labels if isinstance(frame.columns[label], Factor)]:
        raise DataError(
            f"The predictors of loess must all be numeric, unlike {listing(factors)}. Fit each group apart."
        )
    if not labels or (x := _predictors(frame)).shape[1] > 4:
        raise FormulaError("loess takes one to four numeric predictors.")
    if iterations != 4 and family == "gaussian":
        raise ArgumentError('iterations only matters with family="symmetric".')
    if cell > 100:
        raise ArgumentError("cell must be at most 100. Smaller cells follow the direct surface more closely.")
    if max(np.abs(x).max(), np.abs(training.y).max()) > 1e60:
        raise DataError("loess cannot work with values beyond 1e60. Rescale the variables.")
    divisor = trimmed_deviations(x) if normalize and x.shape[1] > 1 else np.ones(x.shape[1])
    if (flat := (np.ptp(x, axis=0) == 0) | (divisor == 0)).any():
        named = listing(np.array(_names(frame))[flat])
        raise DataError(f"There are too few distinct values of {named} for a local fit. Leave it out of the formula.")
    weights = np.ones(len(x)) if frame.weights is None else frame.weights
    smoother = Smoother(x / divisor, training.y, weights, span, degree, surface, trace_hat, cell)
    last, robust, scale = smooth(smoother, iterations if family == "symmetric" else 1)
    found = smoother.statistics
    if found.singular:
        warn(
            "Some local fits are singular, and used a pseudoinverse. A larger span or a lower degree would avoid that."
        )
    return Loess(
        training=training,
        smoother=smoother,
        last_pass=last,
        family=family,
        iterations=iterations,
        robust=robust,
        normalize=normalize,
        divisor=divisor,
        s=scale,
        enp=found.enp,
        one_delta=found.one_delta,
        two_delta=found.two_delta,
        trace_hat=found.trace_hat,
    )


def _grid(_: Training, length: int) -> dict[str, Any]:
    return {"span": np.linspace(0.75, 0.3, length)}


_CALL_ORDER = ("formula", "data", "weights", "subset", "na_action", "span", "degree", "normalize", "family")
LOESS = Method(
    "loess",
    "Local regression",
    _learn,
    ("regression",),
    ("weights",),
    call_order=_CALL_ORDER,
    tuning=Tuning(_grid, ("span",)),
)


@checked
def loess(
    formula: str,
    data: Data | None = None,
    weights: PerRow | None = None,
    subset: PerRow | None = None,
    na_action: Literal["omit", "exclude", "fail"] = "omit",
    *,
    span: Positive = 0.75,
    degree: Degree = 2,
    normalize: bool = True,
    family: Family = "gaussian",
    surface: Surface = "interpolate",
    trace_hat: Trace = "exact",
    cell: Positive = 0.2,
    iterations: Count = 4,
    env: Mapping[str, Any] | None = None,
) -> Loess:
    """Local regression on one to four numeric predictors.

    At each point it fits a small polynomial to the nearest rows, with most weight on the closest.
    The result is a smooth curve of no given form.

    Parameters
    ----------
    span
        The share of the rows that each local fit uses. A larger one gives a smoother curve.
    degree
        The degree of the local polynomials: 0 for means, 1 for lines, or 2 for parabolas.
    normalize
        Whether to put several predictors on a common scale first.
    family
        "gaussian" fits by least squares, and "symmetric" resists outliers.
    surface
        "interpolate" blends fits at a grid of points. "direct" is slower, but can extrapolate.
    trace_hat
        How the degrees of freedom are found. It affects `enp` and the residual scale, never the
        fitted values.
    cell
        How fine that grid is: a cell holds at most the share `span * cell` of the rows.
    iterations
        The number of passes for family="symmetric".

    Returns
    -------
    Loess
        `predict` gives the curve, with standard errors if `se=True`, and `plot` draws it.

    Notes
    -----
    In R: `loess`.

    See Also
    --------
    smooth_spline, gam : Other smooth curves.

    References
    ----------
    Cleveland, Grosse and Shyu (1992), Local regression models, in Statistical Models in S, chapter
    8.

    Examples
    --------
    >>> round(loess("dist ~ speed", data("cars")).enp, 2)
    4.78
    """
    return LOESS.fit(**locals())
