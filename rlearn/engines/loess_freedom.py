"""The residual degrees of freedom of a loess, from the trace of its smoother matrix.

The approximations are those of Cleveland and Grosse (1991), section 4. Their constants were fitted to the observed
output of the netlib routines that R wraps, which they reproduce to about nine digits.
"""

import math

import numpy as np

from rlearn.engines.cells import hermite

# A piecewise cubic in z that all the formulas share: each knot, with the value and the slope there.
_KNOTS = np.array(
    [
        (0, -1.282362225, 4.191779105),
        (0.1204, -1.117670834, -0.7978),
        (0.2017, -1.187325834, -0.7286),
        (0.2815, -1.245403834, -0.4457),
        (0.3705, -1.267195834, -0.3495),
        (0.4536, -1.277647834, 0.032813),
        (0.5591, -1.271864834, 0.1611),
        (0.7132, -1.234113834, 0.335),
        (0.8751, -1.173305834, -0.04103199993),
        (1, -1.22054448, -0.742184838),
    ]
)
# By degree and number of predictors: the log factor and the powers of z and 1 - z, for each of the two deltas.
_POWERS = {
    (1, 1): ((0.0, 0.380266, 0.5886043), (-0.042382125, 0.2254512, 0.2914126)),
    (1, 2): ((0.361045549, 0.3346498, 0.6271053), (0.596110257, 0.251723, 0.389897)),
    (1, 3): ((0.56744284, 0.3484836, 0.6687687), (0.93946603, 0.2969113, 0.474013)),
    (1, 4): ((0.757581429, 0.4076457, 0.7207693), (1.179399301, 0.3629838, 0.5348889)),
    (2, 1): ((-0.611779889, 0.3091323, 0.4401023), (-0.358823266, 0.2822574, 0.2369957)),
    (2, 2): ((-0.010830679, 0.3580278, 0.5555741), (0.274830547, 0.2981154, 0.3623232)),
    (2, 3): ((0.29026067, 0.4171278, 0.6293196), (0.61725208, 0.3501989, 0.4371032)),
    (2, 4): ((0.453158909, 0.469907, 0.6674802), (0.857183818, 0.4291632, 0.493037)),
}
_TRACE_FACTORS = {1: 1.09875, 2: 0.985, 3: 0.70875, 4: 0.27}


def approximate_trace(span: float, degree: int, width: int) -> float:
    """The trace that the span alone suggests. Degree 0 counts as degree 1, as in R."""
    return math.comb(width + max(degree, 1), width) * max(1, _TRACE_FACTORS[width] / span)


def deltas(trace: float, rows: int, degree: int, width: int) -> tuple[float, float]:
    """The traces of (I - L)'(I - L) and of its square, where L is the smoother matrix."""
    degree = max(degree, 1)
    terms = math.comb(width + degree, width)
    least = math.sqrt(terms / rows)
    z = (math.sqrt(terms / trace) - least) / (1 - least)
    if not 0 < z < 1:
        return rows - trace, rows - trace
    piece = int(np.searchsorted(_KNOTS[:, 0], z))
    ends, values, slopes = _KNOTS[piece - 1 : piece + 1].T
    of_values, of_slopes = hermite(np.array(z), ends[0], ends[1])
    shared = of_values @ values + of_slopes @ slopes
    first, second = (math.exp(shared + level) * z**a * (1 - z) ** b for level, a, b in _POWERS[degree, width])
    return rows - trace * math.exp(first), rows - trace * math.exp(second)
