"""Bandwidths by cross-validation (Scott and Terrell, 1987), and MASS's widths, each of which is four bandwidths."""

import functools
import math

import numpy as np

from rlearn.arguments import choose
from rlearn.errors import warn
from rlearn.language.registry import VOCABULARY, package, stats
from rlearn.language.values import RError, Vector

mass = package("MASS")
_BINS = 1000


def _varied(x: Vector) -> np.ndarray:
    values = x.numbers()
    if x.size < 2 or not np.isfinite(values).all() or not np.ptp(values):
        raise RError("A bandwidth needs finite values that are not all the same.")
    return values


def _cross_validated(biased: bool, factor: float, x: Vector) -> float:
    """The binning, the interval and the tolerance are fitted to R's observed output."""
    values, n = _varied(x), x.size
    gap = 1.01 * np.ptp(values) / _BINS
    bins = np.trunc(values / gap)
    counts = np.bincount((bins - bins.min()).astype(int))
    pairs = np.correlate(counts, counts, "full")[len(counts) - 1 :].astype(float)
    pairs[0] = (pairs[0] - n) / 2

    def error(bandwidth: float) -> float:
        squares = (gap * np.arange(len(pairs)) / float(bandwidth)) ** 2
        if biased:
            terms = np.exp(-squares / 4) * (squares**2 - 12 * squares + 12) / 64
        else:
            terms = np.exp(-squares / 4) - math.sqrt(8) * np.exp(-squares / 2)
        return float(0.5 + pairs @ terms / n) / (n * float(bandwidth) * math.sqrt(math.pi))

    widest = 1.144 * float(values.std(ddof=1)) * n**-0.2
    best = float(VOCABULARY["optimize"].function(error, Vector([widest / 10, widest]), tol=widest / 100).values[0])
    if not 0.11 * widest <= best <= 0.99 * widest:
        warn("The best bandwidth lies at one end of the range that was searched.")
    return factor * best


mass("ucv")(functools.partial(_cross_validated, False, 4))
mass("bcv")(functools.partial(_cross_validated, True, 4))
stats("bw.ucv")(functools.partial(_cross_validated, False, 1))
stats("bw.bcv")(functools.partial(_cross_validated, True, 1))


@mass("width.SJ")
def width_sj(x: Vector, *, method: str = "ste") -> float:
    from rlearn.engines.bandwidths import sheather_jones

    values = _varied(x)
    return 4 * sheather_jones(values, choose("method", method, ("ste", "dpi")) == "ste", float(values.std(ddof=1)))
