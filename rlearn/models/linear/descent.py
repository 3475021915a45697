"""Gradient descent on a least squares fit, for teaching."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np

from rlearn.arguments import Range, checked
from rlearn.arrays import Floats
from rlearn.errors import ArgumentError
from rlearn.models.linear.ordinary import LinearModel

if TYPE_CHECKING:
    from plotnine import ggplot

_MOST_RATES = 9
_SHARES_OF_THE_LIMIT = np.array([0.02, 0.25, 0.9, 1.05])
_FARTHEST = 10  # times the loss that there was to lose; a path past it is not followed


def _excess(offsets: Floats, curvature: Floats) -> Floats:
    """How far the loss lies above its minimum, at these offsets from the best coefficients."""
    return np.sum(offsets @ curvature * offsets, axis=-1) / 2


def _offsets(first: Floats, curvature: Floats, rate: float, steps: int) -> Floats:
    """The loss is quadratic, so its gradient is the curvature times the offset."""
    path = [first]
    while len(path) <= steps and _excess(path[-1], curvature) <= _FARTHEST * _excess(first, curvature):
        path.append(path[-1] - rate * curvature @ path[-1])
    return np.array(path)


@checked
def plot_descent(
    model: LinearModel,
    learning_rate: float | Sequence[float] | None = None,
    *,
    steps: Annotated[int, Range(1, 10_000)] = 20,
    start: Sequence[float] | None = None,
    which: Literal["path", "loss"] = "path",
) -> "ggplot":
    """Draw gradient descent's way to a linear model's coefficients, for several learning rates.

    Each step moves the coefficients against the gradient of the mean squared error, by the
    learning rate times that gradient. A small rate crawls, a large one zigzags, and one that is
    too large diverges. An unscaled predictor makes a narrow valley, in which every rate is slow.

    Parameters
    ----------
    model : fitted lm
        Its path can be drawn if it has two coefficients, such as an intercept and a slope.
    learning_rate : number or list of numbers
        Up to nine rates. By default four are chosen, from too small to too large for these data.
    steps
        The number of steps to take at each rate.
    start : list of numbers
        The coefficients to start from. By default they are all 0.
    which
        "path" draws the steps over the contours of the error, in a panel for each rate. "loss"
        draws the error after each step, for any number of coefficients.

    Returns
    -------
    ggplot
        A plotnine plot.

    Notes
    -----
    In R: no function does this; it is a loop, drawn over `contour`.

    See Also
    --------
    lm : Finds the same minimum exactly, in one step.

    References
    ----------
    James, Witten, Hastie and Tibshirani (2021). An Introduction to Statistical Learning, 2nd
    edition, section 10.7.

    Examples
    --------
    >>> model = lm("mpg ~ I(wt - 2.5)", data("mtcars"))
    >>> picture = plot_descent(model, [0.02, 0.2, 0.47, 0.53])
    >>> picture = plot_descent(lm("mpg ~ wt", data("mtcars")), which="loss")
    """
    from rlearn.plots.processes import descent_loss_plot, descent_plot

    best = model.coef()
    if not model.training.has_rows or best.empty or best.isna().any():
        raise ArgumentError("plot_descent needs a model that kept its rows, and has coefficients of which none is NA.")
    if which == "path" and len(best) != 2:
        raise ArgumentError(f'A path can be drawn for two coefficients, not {len(best)}. Use which="loss".')
    x = model.frame.matrix()
    weights = np.ones(len(x)) if model.frame.weights is None else model.frame.weights
    curvature = 2 * (x.T * weights) @ x / weights.sum()
    limit = 2 / np.linalg.eigvalsh(curvature)[-1]  # any larger rate diverges
    usual = [float(f"{rate:.2g}") for rate in limit * _SHARES_OF_THE_LIMIT]
    rates = np.ravel(usual if learning_rate is None else learning_rate).astype(float)
    if not 1 <= len(rates) <= _MOST_RATES or not (np.isfinite(rates) & (rates > 0)).all():
        raise ArgumentError(f"learning_rate must be from 1 to {_MOST_RATES} positive numbers.")
    origin = np.zeros(len(best)) if start is None else np.asarray(start, dtype=float)
    if origin.shape != best.shape or not np.isfinite(origin).all() or (origin == best).all():
        raise ArgumentError(f"start needs a number for each of the {len(best)} coefficients, away from the minimum.")
    runs = {}
    for rate in rates:
        label = f"{rate:g}: diverges" if rate > limit * (1 + 1e-12) else f"{rate:g}"
        runs[label] = _offsets(origin - best.to_numpy(), curvature, rate, steps)
    if which == "loss":
        least = float(np.average(model.errors**2, weights=weights))
        return descent_loss_plot({label: least + _excess(run, curvature) for label, run in runs.items()}, least)
    paths = {f"Rate {label}": best.to_numpy() + run for label, run in runs.items()}
    return descent_plot(paths, best.to_numpy(), curvature, list(best.index))
