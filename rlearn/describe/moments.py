"""Standardising columns, and the shape of a distribution.

Parameters
----------
x : column or DataFrame
    Numbers. Each column of a frame is treated on its own.
na_rm
    Whether to leave out missing values, which otherwise give NaN.

References
----------
Joanes and Gill (1998), Comparing measures of sample skewness and kurtosis, The Statistician 47.
"""

import math
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import checked
from rlearn.arrays import Column, Data, Floats
from rlearn.describe.inputs import is_tabular, numeric_frame
from rlearn.errors import DataError
from rlearn.formula.columns import as_value
from rlearn.formula.variables import Matrix, to_vector
from rlearn.language import bases
from rlearn.language.bases import Scaling
from rlearn.language.strict import strictly
from rlearn.pairing import in_order_of


class _Numbers(list[float]):
    """A list that is quick to copy deeply, as pandas does with `attrs` at every step. It is saved as a plain list."""

    def __deepcopy__(self, memo: dict[int, object]) -> "_Numbers":
        return _Numbers(self)

    def __reduce__(self) -> tuple[type, tuple[list[float]]]:
        return list, (list(self),)


@checked
def scale(x: Data | Column, center: Any = True, scale: Any = True) -> Any:
    """Standardise each column: subtract its mean, and divide by its standard deviation.

    It puts columns on one footing, so that their units do not sway distances or clusters.

    Parameters
    ----------
    center
        True subtracts the means, and False nothing. Or give one number for each column.
    scale
        True divides by the standard deviations (without centring, by the root mean squares), and
        False by nothing. Or give one number for each column.

    Returns
    -------
    DataFrame or Series
        Its `attrs["center"]` and `attrs["scale"]` hold what was used, to pass on for test data.

    Notes
    -----
    In R: `scale`.

    See Also
    --------
    pre_process : Learns this and other steps, to replay on test data.

    References
    ----------
    R's help page for `scale`.

    Examples
    --------
    >>> scale(data("women")).round(2).head(1)
       height  weight
    0   -1.57    -1.4
    """
    frame = numeric_frame(x)
    matrix = Matrix(frame.to_numpy(), tuple(frame.columns))
    center, scale = in_order_of(frame.columns, center), in_order_of(frame.columns, scale)
    values = (matrix, as_value(center, "center"), as_value(scale, "scale"))
    with np.errstate(invalid="ignore"), strictly():
        scaled = bases.scale(*map(to_vector, values))
    result = pd.DataFrame(scaled.grid, frame.index, frame.columns, copy=False)
    if not is_tabular(x):
        result = result.iloc[:, 0].rename(getattr(x, "name", None))
    assert isinstance(scaled.recipe, Scaling)
    result.attrs["center"] = _Numbers(scaled.recipe.center.tolist())
    result.attrs["scale"] = _Numbers(scaled.recipe.scale.tolist())
    return result


def _shape(x: Data | Column, power: int, na_rm: bool, adjust: Callable[[float, int], float]) -> Any:
    """The standardised moment of each column, adjusted for the sample's size."""

    def statistic(values: Floats) -> float:
        values = values[~np.isnan(values)] if na_rm else values
        if len(values) < power:
            raise DataError(f"At least {power} values are needed, but there are {len(values)}.")
        with np.errstate(invalid="ignore"):
            centred = values - values.mean()
            squares = centred * centred
            moment = squares @ (centred if power == 3 else squares) / len(values) / squares.mean() ** (power / 2)
        return adjust(float(moment), len(values))

    frame = numeric_frame(x)
    results = [statistic(column) for column in frame.to_numpy().T]
    return pd.Series(results, frame.columns) if is_tabular(x) else results[0]


@checked
def skewness(x: Data | Column, na_rm: bool = False, type: Literal[1, 2, 3] = 3) -> float | pd.Series:
    """The skewness: how lopsided a distribution is.

    It is 0 for symmetric data, positive for a long tail to the right, and negative for one to the
    left.

    Parameters
    ----------
    type
        The correction for sample size. 3 is e1071's default, 2 is pandas', and 1 the moments
        package's.

    Returns
    -------
    float or Series
        A number, or one for each column.

    Notes
    -----
    In R: `skewness`, of the e1071 package.

    See Also
    --------
    kurtosis : Measures the tails.
    hist : Shows the shape.

    Examples
    --------
    >>> round(skewness(data("mtcars")["mpg"]), 4)
    0.6107
    """

    def adjust(g: float, n: int) -> float:
        return g * {1: 1, 2: math.sqrt(n * (n - 1)) / (n - 2), 3: (1 - 1 / n) ** 1.5}[type]

    return _shape(x, 3, na_rm, adjust)


@checked
def kurtosis(x: Data | Column, na_rm: bool = False, type: Literal[1, 2, 3] = 3) -> float | pd.Series:
    """The excess kurtosis: how heavy the tails of a distribution are.

    It is about 0 for normal data, positive if extreme values are commoner than that, and negative
    if they are rarer.

    Parameters
    ----------
    type
        The correction for sample size. 3 is e1071's default and 2 is pandas'. The moments package
        gives type 1 plus 3.

    Returns
    -------
    float or Series
        A number, or one for each column.

    Notes
    -----
    In R: `kurtosis`, of the e1071 package.

    See Also
    --------
    skewness : Measures asymmetry.
    shapiro_test : Tests normality.

    Examples
    --------
    >>> round(kurtosis(data("mtcars")["mpg"]), 4)
    -0.3728
    """

    def adjust(r: float, n: int) -> float:
        unbiased = ((n + 1) * (r - 3) + 6) * (n - 1) / ((n - 2) * (n - 3))
        return {1: r - 3, 2: unbiased, 3: r * (1 - 1 / n) ** 2 - 3}[type]

    return _shape(x, 4, na_rm, adjust)
