"""Tukey's stem-and-leaf display. The choice of stems was fitted to R's observed output."""

import math

import numpy as np

from rlearn.language.registry import package
from rlearn.language.values import RError, Vector, checked_length

_LEAVES_PER_STEM = (5, 10, 20)
_MARGIN = 12  # of the width, which leaves do not get


def _stems(values: np.ndarray, scale: float, atom: float) -> tuple[int, int]:
    """The power of ten of a leaf, and how many leaves' worth a stem spans. More values get narrower stems."""
    spread = values[-1] - values[0]
    if spread == 0:
        return math.floor(math.log10(atom + abs(values[0]) / scale)) - 1, 10
    spread = atom + spread / scale
    power = math.floor(math.log10(spread)) - 1
    step = min(int(spread / 10.0**power / 25), 2) - (len(values) > 25) - (len(values) > 100)
    return power + step // 3, _LEAVES_PER_STEM[step % 3]


def _rows(scaled: np.ndarray, span: int) -> list[tuple[str, np.ndarray]]:
    """Each stem's label and leaves. Stem k begins at k spans; one below zero ends at k + 1 spans."""
    rounded = np.trunc(scaled + np.where(scaled < 0, -0.5, 0.5))
    stems = np.where(scaled < 0, -1 - np.abs(rounded) // span, rounded // span)
    first = min(stems[0], math.floor(scaled[0] / span))
    checked_length(stems[-1] - first)
    numbers = np.arange(first, stems[-1] + 1).astype(int)
    labels = [str(k * span // 10) if k >= 0 else f"-{(-k - 1) * span // 10}" for k in numbers]
    leaves = np.split(np.abs(rounded) % 10, np.searchsorted(stems, numbers[1:]))
    return list(zip(labels, leaves, strict=True))


@package("graphics", shown="no")("stem")
def stem(x: Vector, scale: float = 1, width: int = 80, atom: float = 1e-8) -> None:
    values = np.sort(x.numbers()[np.isfinite(x.numbers())])
    if not len(values) or scale <= 0:
        raise RError("stem needs some finite numbers, and a positive scale.")
    power, span = _stems(values, scale, atom)
    rows = _rows(values * 10.0**-power, span)
    place = "at"
    if power != -1:
        place = f"{abs(power + 1)} digit(s) to the {'right' if power >= 0 else 'left'} of"
    lines = ["", f"  The decimal point is {place} the |", ""]
    digits = max(len(str(int(label))) for label, _ in rows)
    for label, leaves in rows:
        shown = "".join(str(int(leaf)) for leaf in leaves[: max(width - _MARGIN, 0)])
        more = f"+{len(leaves) - width}" if len(leaves) > width else ""
        lines.append(f"  {label:>{digits}} | {shown}{more}")
    print(*lines, "", sep="\n")
