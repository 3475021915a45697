"""Numbers as the scales package writes them. The default accuracy was fitted to R's observed output."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rlearn.language.registry import package
from rlearn.language.values import Vector, text

scales = package("scales")


def _accuracy(values: np.ndarray) -> float:
    """Enough digits to tell the two nearest values apart."""
    gaps = np.diff(np.unique(values[np.isfinite(values)]))
    if not len(gaps) or gaps.min() < 2**-26:
        return 1
    step = 10.0 ** (math.floor(math.log10(gaps.min())) - 1)
    has_spare_digit = not np.any(np.round(values[np.isfinite(values)] / step) % 10)
    return min(step * 10 if has_spare_digit else step, 1)


def _cents(values: np.ndarray) -> float:
    known = values[np.isfinite(values)]
    return 0.01 if np.any(known % 1) and np.abs(known).max() < 1e5 else 1


def _number(
    style: dict[str, Any],
    x: Vector,
    accuracy: float | None = None,
    scale: float | None = None,
    prefix: str | None = None,
    suffix: str | None = None,
    big_mark: str | None = None,
) -> Vector:
    given = {"scale": scale, "prefix": prefix, "suffix": suffix, "big_mark": big_mark}
    style = _PLAIN | style | {name: value for name, value in given.items() if value is not None}
    values = x.numbers() * style["scale"]
    accuracy = accuracy or style["accuracy"](values)
    values = np.round(values / accuracy) * accuracy
    decimals = max(0, -math.floor(math.log10(accuracy)))
    while not np.allclose(values.round(decimals), values, rtol=1e-7, atol=0, equal_nan=True):  # steps such as 0.25
        decimals += 1

    def written(value: float) -> str | None:
        if not math.isfinite(value):
            return None if math.isnan(value) else str(value).replace("inf", "Inf")
        digits = f"{abs(value):,.{decimals}f}".replace(",", style["big_mark"])
        return f"{'-' if value < 0 else ''}{style['prefix']}{digits}{style['suffix']}"

    return text(map(written, values.tolist()), names=x.names)


def _labeller(
    style: dict[str, Any],
    accuracy: float | None = None,
    scale: float | None = None,
    prefix: str | None = None,
    suffix: str | None = None,
    big_mark: str | None = None,
) -> Callable[[Any], Vector]:
    def label(x: Any) -> Vector:
        return _number(style, x if isinstance(x, Vector) else Vector(x), accuracy, scale, prefix, suffix, big_mark)

    return label


_PLAIN: dict[str, Any] = {"scale": 1, "prefix": "", "suffix": "", "big_mark": " ", "accuracy": _accuracy}
_STYLES: dict[str, dict[str, Any]] = {
    "number": {},
    "comma": {"big_mark": ","},
    "percent": {"scale": 100, "suffix": "%"},
    "dollar": {"prefix": "$", "big_mark": ",", "accuracy": _cents},
}
for _name, _style in _STYLES.items():
    scales(_name)(functools.partial(_number, _style))
    scales(f"label_{_name} {_name}_format")(functools.partial(_labeller, _style))
