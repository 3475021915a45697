"""Brent's root finder (Brent, 1973, chapter 4), which R's `uniroot` uses.

R stops it early, so printed odds ratios and limits show the path taken; scipy's variant takes another.
"""

import math
from collections.abc import Callable

EPSILON = 2.220446049250313e-16


def find_root(f: Callable[[float], float], a: float, b: float, tolerance: float = EPSILON**0.25) -> float:
    """A root between a and b, where f has opposite signs."""
    fa, fb = f(a), f(b)
    c, fc = a, fa
    for _ in range(1000):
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
        if fb * fc > 0:
            c, fc = a, fa
    return b
