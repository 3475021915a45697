"""The normal quantile plot."""

from typing import TYPE_CHECKING

import numpy as np

from rlearn.arguments import checked
from rlearn.arrays import Column, plotting_positions
from rlearn.describe.inputs import as_column, numbers
from rlearn.errors import DataError

if TYPE_CHECKING:
    from plotnine import ggplot

_QUARTILES = (0.25, 0.75)


@checked
def qqnorm(
    y: Column,
    *,
    line: bool = True,
    main: str = "Normal Q-Q Plot",
    xlab: str = "Theoretical Quantiles",
    ylab: str = "Sample Quantiles",
) -> "ggplot":
    """Plot the values against those that a normal sample of the same size would be expected to have.

    Normal data fall near a straight line. A bow shows skew, and ends that bend away from the line,
    downwards on the left and upwards on the right, show heavy tails.

    Parameters
    ----------
    y
        The numbers, such as a column or `residuals(model)`. Missing values are left out.
    line
        Whether to draw the line through the first and third quartiles.

    Returns
    -------
    plot
        A plotnine plot. Its `data` has the normal quantiles `x` and the values `y`.

    Notes
    -----
    In R: `qqnorm`, followed by `qqline`.

    See Also
    --------
    shapiro_test : Tests whether the values are normal.
    hist : Shows their shape directly.

    References
    ----------
    Wilk and Gnanadesikan (1968), Probability plotting methods for the analysis of data, Biometrika 55.

    Examples
    --------
    >>> picture = qqnorm(residuals(lm("mpg ~ wt", data("mtcars"))))
    >>> picture.data["x"].round(3).tolist()[:3]
    [-0.626, -0.197, -0.533]
    """
    import plotnine as p9
    from scipy.special import ndtri

    from rlearn.plots.distributions import scatter_plot
    from rlearn.plots.style import LINE

    values = numbers(as_column(y, "y"), "y")
    values = values[~np.isnan(values)]
    if not len(values) or np.isinf(values).any():
        raise DataError("y must have some numbers, and none that is infinite.")
    ranks = values.argsort(kind="stable").argsort()
    expected = ndtri(plotting_positions(len(values))[ranks])
    picture = scatter_plot(expected, values, {"title": main, "x": xlab, "y": ylab})
    if not line:
        return picture
    slope, intercept = np.polyfit(ndtri(_QUARTILES), np.quantile(values, _QUARTILES), 1)
    return picture + p9.geom_abline(intercept=intercept, slope=slope, color=LINE)
