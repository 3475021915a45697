"""R's rules for rounding numbers and turning them into text."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from rlearn.arrays import Floats
from rlearn.report.settings import settings

EPSILON = 2.220446049250313e-16


def round_decimals(x: ArrayLike, digits: int = 0) -> Floats:
    """R's `round`: the nearer of the two neighbours with that many decimals, and the even one on a tie."""
    x = np.asarray(x, dtype=float)
    if digits == 0:
        return np.rint(x)
    with np.errstate(all="ignore"):
        size, scale = np.abs(x), np.float64(10) ** digits
        floor = np.floor(size * scale)
        down, up = floor / scale, np.ceil(size * scale) / scale
        below, above = size - down, up - size
        nearest = np.where((below < above) | ((below == above) & (floor % 2 == 0)), down, up)
        return np.where(size * scale < 1e15, np.copysign(nearest, x), x)


def signif(x: ArrayLike, digits: int = 6) -> Floats:
    """R's `signif`."""
    x = np.asarray(x, dtype=float)
    with np.errstate(all="ignore"):
        shift = max(digits, 1) - 1 - np.floor(np.log10(np.abs(x)))
        scale = 10.0 ** np.abs(shift)
        rounded = np.where(shift > 0, np.rint(x * scale) / scale, np.rint(x / scale) * scale)
    return np.where(np.isfinite(rounded), rounded, x)


def zap_small(x: ArrayLike, digits: int | None = None) -> Floats:
    """R's `zapsmall`: round so that values negligible beside the largest become zero."""
    x = np.asarray(x, dtype=float)
    digits = settings.digits if digits is None else digits
    largest = np.abs(x[np.isfinite(x)]).max(initial=0)
    return round_decimals(x, math.floor(max(0, digits - math.log10(largest)) + 0.5) if largest else digits)


def format_numbers(
    values: ArrayLike, digits: int | None = None, *, nsmall: int = 0, na: str = "NA", scientific: bool | None = None
) -> list[str]:
    """R's `format` of a vector: one notation, the fewest decimals that show `digits` of each value, one width.

    >>> format_numbers([1.5, 100, 0.25])
    ['  1.50', '100.00', '  0.25']
    """
    numbers = np.asarray(values, dtype=float).ravel().tolist()
    style = _common_style([x for x in numbers if math.isfinite(x)], digits or settings.digits, nsmall, scientific)
    cells = [format(x + 0.0, style) if math.isfinite(x) else _non_finite(x, na) for x in numbers]
    width = max(map(len, cells), default=0)
    return [cell.rjust(width) for cell in cells]


def format_number(value: float, digits: int | None = None, *, nsmall: int = 0) -> str:
    """R's `format` of one number."""
    return format_numbers([value], digits, nsmall=nsmall)[0]


def number_text(value: float) -> str:
    """R's `as.character` of a number: up to 15 significant digits."""
    if isinstance(value, int | np.integer):
        return str(value)
    if not math.isfinite(value):
        return _non_finite(value, "NA")
    return format(value + 0.0, _common_style([value], 15, 0, None))


def format_c(value: float, digits: int) -> str:
    """R's `formatC(x, digits=)`: C's `%g`, padded as R pads it."""
    text = f"{value:.{digits}g}" if math.isfinite(value) else _non_finite(value, "NaN")
    return text.rjust(digits + 1)


def format_p_values(values: ArrayLike, digits: int | None = None, *, eps: float = EPSILON, na: str = "NA") -> list[str]:
    """R's `format.pval`: small values in scientific notation, and those below `eps` as a bound."""
    digits = digits or max(1, settings.digits - 2)
    p = np.asarray(values, dtype=float).ravel()
    cells = np.full(len(p), na, dtype=object)
    shown, fixed = p >= eps, (p >= (1e-4 if digits > 1 else 1e-3)) | (p == 0)
    for group in (shown & fixed, shown & ~fixed):
        cells[group] = format_numbers(p[group], digits)
    if (negligible := p < eps).any():
        digits = max(1, digits - 2)
        if shown.any():
            width = max(map(len, cells[shown]))
            if digits > 1 and digits + 6 > width:
                digits = max(1, width - 7)
            tight = digits == 1 and width <= 6
        else:
            tight = digits == 1
        cells[negligible] = ("<" if tight else "< ") + format_number(eps, digits)
    return cells.tolist()


def percent_labels(shares: Iterable[float]) -> list[str]:
    """Column names of a confidence interval, such as "2.5 %" and "97.5 %"."""
    return [f"{cell.strip()} %" for cell in format_numbers([100 * s for s in shares], 3, scientific=False)]


def _non_finite(value: float, na: str) -> str:
    return {math.inf: "Inf", -math.inf: "-Inf"}.get(value, na)


def _common_style(finite: list[float], digits: int, nsmall: int, scientific: bool | None) -> str:
    """The format code for a vector: fixed notation unless scientific is narrower."""
    most_significant, whole_width, decimals, exponent_width, sign = 1, 1, 0, 4, 0
    code = f".{digits - 1}e"
    for x in finite:
        mantissa, _, power = format(abs(x), code).partition("e")
        exponent, significant = int(power), max(1, len(mantissa.rstrip("0")) - 1)
        whole = exponent + 1
        if exponent > 0 and abs(x) < 10.0**exponent - 0.5 / 10 ** max(0, digits - exponent):
            whole -= 1  # 99999 rounds to 1e+05 in scientific notation, but keeps five digits in fixed
        if x < 0:
            sign = 1
        whole_width = max(whole_width, max(whole, 1) + (x < 0))
        decimals = max(decimals, significant - exponent - 1)
        most_significant = max(most_significant, significant)
        if abs(exponent) >= 100:
            exponent_width = 5
    if scientific is None:
        fixed_width = whole_width + decimals + (decimals > 0)
        scientific = fixed_width > sign + most_significant + (most_significant > 1) + exponent_width + settings.scipen
        if not scientific and len(finite) > 1:  # R leaves room for 99.984 to become 100, even where it does not
            return f"{fixed_width}.{max(decimals, nsmall)}f"
    return f".{most_significant - 1}e" if scientific else f".{max(decimals, nsmall)}f"
