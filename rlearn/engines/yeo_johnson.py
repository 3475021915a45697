"""The power transformation of Yeo and Johnson (2000), Biometrika 87. Its limits were fitted to caret's output."""

import numpy as np

from rlearn.arrays import Floats

_LIMIT, _NEAR = 3, 1e-3
_FEWEST_DISTINCT = 3


def transformed(x: Floats, power: float) -> Floats:
    result = np.empty(x.shape)
    negative = x < 0
    result[~negative] = _box_cox(np.log1p(x[~negative]), power)
    result[negative] = -_box_cox(np.log1p(-x[negative]), 2 - power)
    return result


def _box_cox(logs: Floats, power: float) -> Floats:
    return logs if abs(power) < _NEAR else np.expm1(power * logs) / power


def best_power(x: Floats) -> float | None:
    """The power of greatest normal likelihood. None if `x` has too few values, or the best lies beyond the limits."""
    from scipy.optimize import minimize_scalar

    x = x[~np.isnan(x)]
    if len(np.unique(x)) < _FEWEST_DISTINCT:
        return None
    above, below = np.log1p(x[x >= 0]), np.log1p(-x[x < 0])
    jacobian = above.sum() - below.sum()

    def deviance(power: float) -> float:
        variance = np.concatenate([_box_cox(above, power), -_box_cox(below, 2 - power)]).var()
        if not 0 < variance < np.inf:  # rounding has made all the values one, or they overflow
            return np.finfo(float).max
        return len(x) / 2 * np.log(variance) - (power - 1) * jacobian

    with np.errstate(all="ignore"):
        power = minimize_scalar(deviance, bounds=(-_LIMIT, _LIMIT), method="bounded", options={"xatol": 1e-4}).x
    return float(power) if _LIMIT - abs(power) > _NEAR else None
