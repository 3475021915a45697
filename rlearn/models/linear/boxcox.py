"""The likelihood of each power of a linear model's response (Box and Cox, 1964)."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rlearn.arguments import Level, checked
from rlearn.arrays import Data, Floats
from rlearn.engines.interpolation import spline_through
from rlearn.errors import ArgumentError, DataError, counted, warn
from rlearn.models.linear.inference import limit_labels, quantile
from rlearn.models.linear.ordinary import LinearModel, lm
from rlearn.report.base import Block, Report, record
from rlearn.report.numbers import format_number

if TYPE_CHECKING:
    from plotnine import ggplot

_POINTS = 100


@record
class BoxCox(Report):
    """The log-likelihood `y` of each power `x`. `lambda_` is the likeliest power, and `conf_int` its interval.

    Attributes
    ----------
    lambda_
        The likeliest power.
    conf_int
        Its interval, with NaN for a limit beyond the powers tried.
    x, y
        The powers and their log-likelihoods.
    """

    formula: str
    x: Floats
    y: Floats
    lambda_: float
    conf_int: pd.Series
    level: float
    cutoff: float

    def blocks(self) -> Iterator[Block]:
        low, high = (format_number(limit, 3) for limit in self.conf_int)
        yield f"\nBox-Cox transformation of {self.formula}\n"
        yield f"Likeliest lambda: {format_number(self.lambda_, 3)}"
        yield f"{100 * self.level:g} percent confidence interval: {low} to {high}\n"

    def tidy(self) -> pd.DataFrame:
        """A row for each power."""
        return pd.DataFrame({"lambda": self.x, "logLik": self.y})

    def plot(self) -> "ggplot":
        """The log-likelihood against the power, with the likeliest power and its interval."""
        from rlearn.plots.regression import power_plot

        low, high = ("beyond the range" if np.isnan(limit) else f"{limit:.2f}" for limit in self.conf_int)
        note = f"Likeliest lambda {self.lambda_:.2f}; {100 * self.level:g}% interval from {low} to {high}"
        return power_plot(self.tidy(), self.lambda_, self.conf_int.dropna().tolist(), self.cutoff, self.formula, note)


def _log_likelihoods(model: LinearModel, powers: Floats) -> Floats:
    """Dividing the response by its geometric mean takes care of the Jacobian."""
    from scipy.special import exprel

    frame, y = model.frame, model.training.y
    roots = np.ones(len(y)) if frame.weights is None else np.sqrt(frame.weights)
    basis = np.linalg.qr(frame.matrix()[:, model.solution.kept] * roots[:, None])[0]
    logs = np.log(y) - np.log(y[roots > 0]).mean()

    def rss(power: float) -> float:
        transformed = roots * logs * exprel(power * logs)
        residuals = transformed - basis @ (transformed @ basis)
        return float(residuals @ residuals)

    with np.errstate(all="ignore"):
        return -model.nobs() / 2 * np.log([rss(power) for power in powers])


def _check(model: LinearModel) -> None:
    model.training.require_rows()
    name, refused = model.frame.terms.response, int((model.training.y <= 0).sum())
    if refused:
        raise DataError(
            f"boxcox needs a positive response, but {name} is zero or negative in {counted(refused, 'row')}. "
            f"Add a constant, as in I({name} + 1)."
        )
    if model.frame.offset is not None:
        raise ArgumentError("boxcox cannot use an offset, which is on the scale of the untransformed response.")
    if not model.df_residual:
        raise DataError("boxcox needs more rows than coefficients.")


@checked
def boxcox(
    model: LinearModel | str,
    lambda_: Sequence[float] | np.ndarray | None = None,
    *,
    data: Data | None = None,
    interp: bool | None = None,
    level: Level = 0.95,
) -> BoxCox:
    """Which power of the response suits a linear model best. The power 0 stands for the log.

    Parameters
    ----------
    model, data
        A model from `lm` or `aov`, or a formula and its data. The response must be positive.
    lambda_
        The powers to try; by default from -2 to 2 in steps of 0.1.
    interp
        Whether `x` and `y` are 100 points on a spline through those. By default they are, if there
        are fewer.
    level
        The confidence level of the interval.

    Returns
    -------
    BoxCox
        `plot` draws R's picture. Choose a round power inside the interval, and fit again.

    Notes
    -----
    In R: `boxcox`, of the MASS package.

    See Also
    --------
    update : Refits with a transformed response.

    References
    ----------
    Box and Cox (1964), An analysis of transformations. Journal of the Royal Statistical Society B 26.

    Examples
    --------
    >>> round(boxcox(lm("dist ~ speed", data("cars"))).lambda_, 2)
    0.43
    """
    if isinstance(model, str):
        model = lm(model, data)
    elif data is not None:
        raise ArgumentError("data goes with a formula. A model has its own.")
    if not isinstance(model, LinearModel):
        raise ArgumentError("boxcox needs a model of one response.")
    _check(model)
    x = np.arange(-20, 21) / 10 if lambda_ is None else np.unique(np.asarray(lambda_, dtype=float))
    if len(x) < 2 or not np.isfinite(x).all():
        raise ArgumentError("lambda_ needs two or more finite powers.")
    y = _log_likelihoods(model, x)
    if not np.isfinite(y).all():
        raise DataError("Some powers have no likelihood: the response is constant, or they are too extreme for it.")
    fine = np.linspace(x[0], x[-1], 20_001)
    curve = spline_through(x, y, fine)
    cutoff = float(curve.max()) - quantile(level) ** 2 / 2
    ends = np.flatnonzero(curve >= cutoff)[[0, -1]]
    limits = np.where(ends == [0, len(fine) - 1], np.nan, fine[ends])
    if curve.argmax() in (0, len(fine) - 1):
        warn("The likeliest power is at the end of those tried. Give a wider range as lambda_.")
    if interp or (interp is None and len(x) < _POINTS):
        points = np.linspace(x[0], x[-1], _POINTS)
        x, y = points, spline_through(x, y, points)
    return BoxCox(
        formula=model.formula,
        x=x,
        y=y,
        lambda_=float(fine[curve.argmax()]),
        conf_int=pd.Series(limits, limit_labels(level)),
        level=level,
        cutoff=cutoff,
    )
