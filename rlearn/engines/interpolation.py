"""R's default interpolating spline, from Forsythe, Malcolm and Moler (1977), chapter 4."""

import numpy as np

from rlearn.arrays import Floats


def spline_through(x: Floats, y: Floats, at: Floats) -> Floats:
    """The cubic spline through points in order of x. At each end it has the third derivative of the last four."""
    from scipy.linalg import solve_banded

    count = len(x)
    if count < 4:
        return np.polyval(np.polyfit(x - x[0], y, count - 1), at - x[0])
    gaps = np.diff(x)
    slopes = np.diff(y) / gaps
    second = np.diff(slopes) / (x[2:] - x[:-2])
    third = np.diff(second) / (x[3:] - x[:-3])
    bands = np.array([[0, 1, *gaps[1:]], [-1, *(2 * (gaps[:-1] + gaps[1:])), 1], [*gaps[:-1], -1, 0]])
    bends = solve_banded((1, 1), bands, 6 * np.r_[third[0] * gaps[0], np.diff(slopes), third[-1] * gaps[-1]])
    left = np.clip(np.searchsorted(x, at, side="right") - 1, 0, count - 2)
    after = (at - x[left]) / gaps[left]
    before = 1 - after
    curved = (before**3 - before) * bends[left] + (after**3 - after) * bends[left + 1]
    return before * y[left] + after * y[left + 1] + curved * gaps[left] ** 2 / 6
