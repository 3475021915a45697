"""Brent's root finder (Brent, 1973, chapter 4), which R's `uniroot` uses.

R stops it early, so printed odds ratios and limits show the path taken; scipy's variant takes another.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

EPSILON = 2.220446049250313e-16


class Root(NamedTuple):
    """`steps` counts the evaluations after those at the ends, and `precision` is the width of the last bracket."""

    at: float
    steps: int
    precision: float


def find_root(f: Callable[[float], float], a: float, b: float, tolerance: float = EPSILON**0.25) -> float:
    """A root between a and b, where f has opposite signs."""
    return close_in(f, (a, f(a)), (b, f(b)), tolerance).at


def close_in(
    f: Callable[[float], float], low: tuple[float, float], high: tuple[float, float], tolerance: float, most: int = 1000
) -> Root:
    """The same, from the ends with their values."""
    (a, fa), (b, fb) = low, high
    c, fc = a, fa
    steps = 0
    while steps <= most:
        last_step = b - a
        if abs(fc) < abs(fb):
            a, b, c, fa, fb, fc = b, c, b, fb, fc, fb
        least, step = 2 * EPSILON * abs(b) + tolerance / 2, (c - b) / 2
        if abs(step) <= least or fb == 0:
            break
        if abs(last_step) >= least and abs(fa) > abs(fb):
            s = fb / fa
            if a == c:  # linear interpolation
                p, q = (c - b) * s, 1 - s
            else:  # inverse quadratic interpolation
                q, r = fa / fc, fb / fc
                p, q = s * ((c - b) * q * (q - r) - (b - a) * (r - 1)), (q - 1) * (r - 1) * (s - 1)
            p, q = abs(p), -q if p > 0 else q
            if p < min(0.75 * (c - b) * q - abs(least * q) / 2, abs(last_step * q / 2)):
                step = p / q
        a, fa = b, fb
        b += step if abs(step) >= least else math.copysign(least, step)
        fb = f(b)
        steps += 1
        if fb * fc > 0:
            c, fc = a, fa
    return Root(b, steps, abs(c - b))
