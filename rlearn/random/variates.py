"""The published algorithms by which R turns uniforms into other distributions.

Each kernel reads uniforms from `u` at position `at`. The batch kernels stop `RESERVE` short of its end.
"""

import itertools
import math
from typing import Any

import numpy as np

from rlearn.arrays import Floats, Integers
from rlearn.kernels import kernel

RESERVE = 400

# Wichura (1988), algorithm AS 241: numerators and denominators, highest power first.
# fmt: off
_CENTRE = (
    (2509.0809287301226727, 33430.575583588128105, 67265.770927008700853, 45921.953931549871457,
     13731.693765509461125, 1971.5909503065514427, 133.14166789178437745, 3.387132872796366608),
    (5226.495278852854561, 28729.085735721942674, 39307.89580009271061, 21213.794301586595867,
     5394.1960214247511077, 687.1870074920579083, 42.313330701600911252, 1.0),
)
_TAIL = (
    (7.7454501427834140764e-4, 0.0227238449892691845833, 0.24178072517745061177, 1.27045825245236838258,
     3.64784832476320460504, 5.7694972214606914055, 4.6303378461565452959, 1.42343711074968357734),
    (1.05075007164441684324e-9, 5.475938084995344946e-4, 0.0151986665636164571966, 0.14810397642748007459,
     0.68976733498510000455, 1.6763848301838038494, 2.05319162663775882187, 1.0),
)
_FAR_TAIL = (
    (2.01033439929228813265e-7, 2.71155556874348757815e-5, 0.0012426609473880784386, 0.026532189526576123093,
     0.29656057182850489123, 1.7848265399172913358, 5.4637849111641143699, 6.6579046435011037772),
    (2.04426310338993978564e-15, 1.4215117583164458887e-7, 1.8463183175100546818e-5, 7.868691311456132591e-4,
     0.0148753612908506148525, 0.13692988092273580531, 0.59983220655588793769, 1.0),
)
# fmt: on
_LOG_SERIES = (0.125006, -0.1384794, 0.1421878, -0.1661269, 0.2000118, -0.2500068, 0.3333333, -0.5)
_LN2_SUMS = (*itertools.accumulate(math.log(2) ** k / math.factorial(k) for k in range(1, 16)), 1.0)
_ROOT_2PI = math.sqrt(2 * math.pi)


@kernel
def _horner(coefficients: tuple[float, ...], x: Any) -> Any:
    total = coefficients[0] * x + coefficients[1]
    for k in range(2, 8):
        total *= x
        total += coefficients[k]
    return total


@kernel
def _ratio(pair: Any, x: Any, factor: Any) -> Any:
    return factor * _horner(pair[0], x) / _horner(pair[1], x)


def normal(coarse: float, fine: float) -> float:
    """One of `normals`. The centre, where most fall, needs no array."""
    q = (int(2**27 * coarse) + fine) / 2**27 - 0.5
    if abs(q) > 0.425:
        return float(normals(np.array([coarse]), np.array([fine]))[0])
    return float(_ratio(_CENTRE, 0.180625 - q * q, q))


def normals(coarse: Floats, fine: Floats) -> Floats:
    """Normal quantiles of 53-bit probabilities, each made from two uniforms."""
    from scipy.special import xlogy  # C's logarithm, as in R; numpy's own can differ in the last bit

    p = (np.floor(2**27 * coarse) + fine) / 2**27
    q = p - 0.5
    values = _ratio(_CENTRE, 0.180625 - q * q, q)
    tails = np.flatnonzero(np.abs(q) > 0.425)
    r, sign = np.sqrt(-xlogy(1, np.minimum(p[tails], 1 - p[tails]))), np.sign(q[tails])
    values[tails] = _ratio(_TAIL, r - 1.6, sign)
    if (far := r > 5).any():
        values[tails[far]] = _ratio(_FAR_TAIL, r[far] - 5, sign[far])
    return values


@kernel
def _normal(coarse: float, fine: float) -> float:
    p = (math.floor(2**27 * coarse) + fine) / 2**27
    q = p - 0.5
    if abs(q) <= 0.425:
        return _ratio(_CENTRE, 0.180625 - q * q, q)
    r, sign = math.sqrt(-math.log(min(p, 1 - p))), math.copysign(1, q)
    return _ratio(_TAIL, r - 1.6, sign) if r <= 5 else _ratio(_FAR_TAIL, r - 5, sign)


@kernel
def _exponential(u: Floats, at: int) -> tuple[float, int]:
    """Ahrens and Dieter (1972), algorithm SA."""
    whole, rest = 0.0, 2 * u[at]
    while rest <= 1:
        whole += _LN2_SUMS[0]
        rest += rest
    rest -= 1
    if rest <= _LN2_SUMS[0]:
        return whole + rest, at + 1
    k, least = 1, min(u[at + 1], u[at + 2])
    while rest > _LN2_SUMS[k]:
        k += 1
        least = min(least, u[at + k + 1])
    return whole + least * _LN2_SUMS[0], at + k + 2


@kernel
def exponentials(u: Floats, out: Floats, done: int) -> tuple[int, int]:
    at = 0
    while done < len(out) and at <= len(u) - RESERVE:
        out[done], at = _exponential(u, at)
        done += 1
    return done, at


@kernel
def _stirling(x: float) -> float:
    square = x * x
    return (13860 - (462 - (132 - (99 - 140 / square) / square) / square) / square) / x / 166320


@kernel
def _binomial_accepts(v: float, x: int, n: int, p: float) -> bool:
    """Whether v lies below the probability of x relative to that of the mode."""
    q, mode = 1 - p, int(n * p + p)
    variance, k = n * p * q, abs(x - mode)
    if k <= 20 or k >= variance / 2 - 1:
        odds, ratio = p / q, 1.0
        for i in range(min(x, mode) + 1, max(x, mode) + 1):
            step = odds * (n + 1) / i - odds
            ratio = ratio * step if x > mode else ratio / step
        return v <= ratio
    log_v, centre = math.log(v), -k * k / (2 * variance)
    slack = (k / variance) * ((k * (k / 3 + 0.625) + 0.1666666666666) / variance + 0.5)
    if abs(log_v - centre) > slack:
        return log_v < centre
    a, b, c, d = mode + 1.0, x + 1.0, n + 1.0 - mode, n - x + 1.0
    bound = (mode + 0.5) * math.log(a / b) + (n - mode + 0.5) * math.log(c / d) + (x - mode) * math.log(d * p / (b * q))
    return log_v <= bound + _stirling(a) + _stirling(c) + _stirling(b) + _stirling(d)


@kernel
def _binomial_hat(n: int, p: float) -> tuple[float, ...]:
    """The centre, the parallelogram's height, the tails' rates, and the cumulative areas of the four regions."""
    q, peak = 1 - p, n * p + p
    centre, triangle = int(peak) + 0.5, int(2.195 * math.sqrt(n * p * q) - 4.6 * q) + 0.5
    left, right, height = centre - triangle, centre + triangle, 0.134 + 20.5 / (15.3 + int(peak))
    a, b = (peak - left) / (peak - left * p), (right - peak) / (right * q)
    left_rate, right_rate, body = a * (1 + 0.5 * a), b * (1 + 0.5 * b), triangle * (1 + height + height)
    with_left = body + height / left_rate
    return centre, height, left_rate, right_rate, triangle, body, with_left, with_left + height / right_rate


@kernel
def _binomial_by_rejection(u: Floats, at: int, n: int, p: float, hat: Any) -> tuple[int, int]:
    """Kachitvichyanukul and Schmeiser (1988), algorithm BTPE."""
    centre, height, left_rate, right_rate, triangle, body, with_left, whole = hat
    while True:
        place, v = u[at] * whole, u[at + 1]
        at += 2
        if place <= triangle:
            return int(centre - triangle * v + place), at
        if place <= body:
            position = centre - triangle + (place - triangle) / height
            x, v = int(position), v * height + 1 - abs(centre - position) / triangle
        elif place <= with_left:
            x, v = int(centre - triangle + math.log(v) / left_rate), v * (place - body) * left_rate
        else:
            x, v = int(centre + triangle - math.log(v) / right_rate), v * (place - with_left) * right_rate
        if 0 <= x <= n and 0 < v <= 1 and _binomial_accepts(v, x, n, p):
            return x, at


@kernel
def binomials(u: Floats, out: Integers, done: int, sizes: Integers, probs: Floats) -> tuple[int, int]:
    at, n, prob, p, none, hat = 0, -1, -1.0, 0.0, 0.0, _binomial_hat(100, 0.5)
    while done < len(out) and at <= len(u) - RESERVE:
        if sizes[done] != n or probs[done] != prob:
            n, prob = sizes[done], probs[done]
            p = min(prob, 1 - prob)
            if n * p < 30:
                none = (1 - p) ** n
            else:
                hat = _binomial_hat(n, p)
        x = 0
        if n * p >= 30:
            x, at = _binomial_by_rejection(u, at, n, p, hat)
        elif n * p > 0:
            rest, mass, odds = u[at], none, p / (1 - p)
            at += 1
            while rest >= mass and x <= 111:
                rest -= mass
                x += 1
                mass *= odds * (n + 1) / x - odds
            if x > 111:
                continue
        out[done] = n - x if prob > 0.5 else x
        done += 1
    return done, at


@kernel
def _poisson_and_normal(k: float, mean: float) -> tuple[float, float, float, float]:
    """The Poisson probability of k and its discrete normal hat, each as an exponent and a factor."""
    gap, root = mean - k, math.sqrt(mean)
    if k < 10:
        exponent, factor = -mean, mean**k / math.gamma(k + 1)
    else:
        correction, v = 1 / (12 * k), gap / k
        main = k * v * v * _horner(_LOG_SERIES, v) if abs(v) <= 0.25 else k * math.log(1 + v) - gap
        exponent, factor = main - (correction - 4.8 * correction**3), 1 / (_ROOT_2PI * math.sqrt(k))
    b1 = 1 / (24 * mean)
    b2 = 0.3 * b1 * b1
    c3, x = b1 * b2 / 7, ((0.5 - gap) / root) ** 2
    hat = ((c3 * x + b2 - 15 * c3) * x + b1 - 6 * b2 + 45 * c3) * x + 1 - b1 + 3 * b2 - 15 * c3
    return exponent, factor, -0.5 * x, hat / (_ROOT_2PI * root)


@kernel
def _poisson_by_rejection(u: Floats, at: int, mean: float) -> tuple[float, int]:
    """Ahrens and Dieter (1982), algorithm PD."""
    root = math.sqrt(mean)
    k = np.floor(mean + root * _normal(u[at], u[at + 1]))
    at += 2
    if k >= np.floor(mean - 1.1484):
        return k, at
    if k >= 0:
        v = u[at]
        at += 1
        if 6 * mean * mean * v >= (mean - k) ** 3:
            return k, at
        exponent, factor, hat_exponent, hat_factor = _poisson_and_normal(k, mean)
        if hat_factor - v * hat_factor <= factor * math.exp(exponent - hat_exponent):
            return k, at
    while True:
        e, at = _exponential(u, at)
        v = 2 * u[at] - 1
        at += 1
        t = 1.8 + math.copysign(e, v)
        if t > -0.6744:
            k = np.floor(mean + root * t)
            exponent, factor, hat_exponent, hat_factor = _poisson_and_normal(k, mean)
            if 0.1069 / mean * abs(v) <= factor * math.exp(exponent + e) - hat_factor * math.exp(hat_exponent + e):
                return k, at


@kernel
def poissons(u: Floats, out: Integers, done: int, means: Floats) -> tuple[int, int]:
    at, mean, known, mass, cumulative = 0, -1.0, 0, 0.0, np.empty(36)
    while done < len(out) and at <= len(u) - RESERVE:
        if means[done] != mean:
            mean, known = means[done], 0
            cumulative[0] = mass = math.exp(-mean)
        k = 0
        if mean >= 10:
            drawn, at = _poisson_by_rejection(u, at, mean)
            k = int(drawn)
        elif mean > 0:
            while k <= 35 and u[at] > cumulative[k]:
                k += 1
                if known < k <= 35:
                    known, mass = k, mass * (mean / k)
                    cumulative[k] = cumulative[k - 1] + mass
            at += 1
            if k > 35:
                continue
        out[done] = k
        done += 1
    return done, at


@kernel
def _poisson(u: Floats, at: int, mean: float) -> tuple[float, int]:
    """One draw, for a mean that changes every time."""
    if mean >= 10:
        return _poisson_by_rejection(u, at, mean)
    if mean == 0:
        return 0.0, at
    k = 0.0
    mass = total = math.exp(-mean)
    while u[at] > total:
        k += 1
        mass *= mean / k
        total += mass
    return k, at + 1


@kernel
def _small_gamma(u: Floats, at: int, shape: float) -> tuple[float, int]:
    """Ahrens and Dieter (1974), algorithm GS."""
    whole = 1 + shape / math.e
    while True:
        place = whole * u[at]
        bound, at = _exponential(u, at + 1)
        x = -math.log((whole - place) / shape) if place >= 1 else math.exp(math.log(place) / shape)
        if bound >= ((1 - shape) * math.log(x) if place >= 1 else x):
            return x, at


@kernel
def _gamma_over_normal(t: float, shape: float) -> float:
    """The log of the ratio of the density of t, where (root + t / 2)^2 is the gamma variate, to the normal one."""
    square = shape - 0.5
    root = math.sqrt(square)
    at_zero = math.log(_ROOT_2PI) - math.lgamma(shape) - square + square * math.log(square)
    if shape > 1000:  # where those terms cancel
        at_zero = 1 / (24 * square)
    return at_zero - root * t + t * t / 4 + 2 * square * math.log1p(t / (2 * root))


@kernel
def _gamma(u: Floats, at: int, shape: float) -> tuple[float, int]:
    """Ahrens and Dieter (1982), algorithm GD."""
    if shape == 0:
        return 0.0, at
    if shape < 1:
        return _small_gamma(u, at, shape)
    root, t = math.sqrt(shape - 0.5), _normal(u[at], u[at + 1])
    x = root + t / 2
    if t >= 0:
        return x * x, at + 2
    v = u[at + 2]
    at += 3
    if (math.sqrt(32) - 12 * root) * v <= t**3 or (x > 0 and math.log(1 - v) <= _gamma_over_normal(t, shape)):
        return x * x, at
    centre, width, height = 1.77, 0.75, 0.1515 / root  # of a Laplace hat over what the normal leaves
    if shape <= 3.686:
        centre, width, height = 0.463 + root + 0.178 * (shape - 0.5), 1.235, 0.195 / root - 0.079 + 0.16 * root
    elif shape <= 13.022:
        centre, width, height = 1.654 + 0.0076 * (shape - 0.5), 1.68 / root + 0.275, 0.062 / root + 0.024
    while True:
        e, at = _exponential(u, at)
        v = 2 * u[at] - 1
        at += 1
        t = centre + math.copysign(width * e, v)
        if t > -0.71874483771719 and height * abs(v) <= math.expm1(_gamma_over_normal(t, shape)) * math.exp(
            e - t * t / 2
        ):
            return (root + t / 2) ** 2, at


@kernel
def _beta(u: Floats, at: int, first: float, second: float) -> tuple[float, int]:
    """Cheng (1978), algorithms BB and BC, less the shortcuts that only save logarithms."""
    total, least = first + second, min(first, second)
    spread, is_swapped = 1 / least, first <= second
    if least > 1:
        spread, is_swapped = math.sqrt((total - 2) / (2 * first * second - total)), first > second
    a, b = (second, first) if is_swapped else (first, second)
    while True:
        place, height = u[at], u[at + 1]
        at += 2
        v = spread * math.log(place / (1 - place))
        w = a * math.exp(min(v, 690))
        excess = (a + 1 / spread) * min(v, 690) + total * math.log(total / (b + w)) - math.log(4)
        if excess >= math.log(place * place * height):
            return (b if is_swapped else w) / (b + w), at


@kernel
def _log_ways(x: float, white: float, black: float, drawn: float) -> float:
    """The log of a hypergeometric probability, up to a constant."""
    return -sum([math.lgamma(count + 1) for count in (x, white - x, drawn - x, black - drawn + x)])


@kernel
def _hypergeometric(u: Floats, at: int, white: float, black: float, drawn: float) -> tuple[float, int]:
    """Kachitvichyanukul and Schmeiser (1985), HIN and H2PE. White is the rarer, and at most half are drawn."""
    total, most = white + black, min(white, drawn)
    if most == 0:
        return 0.0, at
    mode = np.floor((drawn + 1) * (white + 1) / (total + 2))
    if mode < 10:
        x, rest = 0.0, u[at]
        mass = math.lgamma(black + 1) + math.lgamma(total - drawn + 1) - math.lgamma(total + 1)
        mass = math.exp(mass - math.lgamma(black - drawn + 1))
        while rest > mass and x < most:
            rest -= mass
            mass *= (white - x) * (drawn - x) / ((x + 1) * (black - drawn + x + 1))
            x += 1
        return x, at + 1
    half = np.floor(1.5 * math.sqrt((total - drawn) * drawn * white * black / (total - 1)) / total) + 0.5
    left, right, peak = mode + 0.5 - half, mode + 0.5 + half, _log_ways(mode, white, black, drawn)
    left_rate = -math.log(left * (black - drawn + left) / ((white - left + 1) * (drawn - left + 1)))
    right_rate = -math.log((white - right + 1) * (drawn - right + 1) / (right * (black - drawn + right)))
    with_left = 2 * half + math.exp(_log_ways(left, white, black, drawn) - peak) / left_rate
    whole = with_left + math.exp(_log_ways(right - 1, white, black, drawn) - peak) / right_rate
    while True:
        place, v = u[at] * whole, u[at + 1]
        at += 2
        x = np.floor(left + place)
        if place > with_left:
            x, v = np.floor(right - math.log(v) / right_rate), v * (place - with_left) * right_rate
        elif place >= 2 * half:
            x, v = np.trunc(left + math.log(v) / left_rate), v * (place - 2 * half) * left_rate
        if 0 <= x <= most and math.log(v) <= _log_ways(x, white, black, drawn) - peak:
            return x, at


@kernel
def _mean_square(u: Floats, at: int, df: float) -> tuple[float, int]:
    """Chi-squared, divided by its degrees of freedom."""
    if df == np.inf:
        return 1.0, at
    half, at = _gamma(u, at, df / 2)
    return 2 * half / df, at


GAMMA, BETA, CHI_SQUARED, STUDENT, FISHER, GEOMETRIC, NEGATIVE_BINOMIAL, HYPERGEOMETRIC = range(8)


@kernel
def _compound(u: Floats, at: int, law: int, a: float, b: float, c: float) -> tuple[float, int]:
    if law == GAMMA:
        return _gamma(u, at, a)
    if law == BETA:
        return _beta(u, at, a, b)
    if law == HYPERGEOMETRIC:
        return _hypergeometric(u, at, a, b, c)
    if law == CHI_SQUARED:  # with noncentrality b
        extra, at = _poisson(u, at, b / 2)
        x, at = _gamma(u, at, extra)
        y, at = _gamma(u, at, a / 2)
        return 2 * (x + y), at
    if law == STUDENT:
        y, after = _mean_square(u, at + 2, a)
        return _normal(u[at], u[at + 1]) / np.sqrt(y), after
    if law == FISHER:
        x, at = _mean_square(u, at, a)
        y, at = _mean_square(u, at, b)
        return np.divide(x, y), at
    x, at = _exponential(u, at) if law == GEOMETRIC else _gamma(u, at, a)
    return _poisson(u, at, x * b)


@kernel
def compounds(u: Floats, out: Floats, done: int, law: int, a: Floats, b: Floats, c: Floats) -> tuple[int, int]:
    """Draws that each take an unknown number of uniforms, often for several steps."""
    at = 0
    while done < len(out) and at <= len(u) - RESERVE:
        out[done], at = _compound(u, at, law, a[done], b[done], c[done])
        done += 1
    return done, at


@kernel
def multinomials(u: Floats, out: Integers, done: int, size: int, conditional: Floats) -> tuple[int, int]:
    """Each count is binomial, among those that the earlier classes left."""
    at, classes = 0, len(conditional)
    left = np.full(1, size - out[done - done % classes : done].sum())
    while done < len(out):
        place = done % classes
        if place == 0:
            left[0] = size
        finished, used = binomials(u[at:], out[done : done + 1], 0, left, conditional[place : place + 1])
        at += used
        if not finished:
            break
        left -= out[done]
        done += 1
    return done, at
