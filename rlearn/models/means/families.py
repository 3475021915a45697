"""Families of contrasts: their names and weights, for means with given labels."""

import itertools
import math
import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rlearn.arguments import choose
from rlearn.arrays import Floats
from rlearn.errors import ArgumentError, DataError, LimitError, counted, listing, suggest
from rlearn.language.text import to_number
from rlearn.report.numbers import number_text

# Each family, with the adjustment that it gets by default.
ADJUSTMENTS = {
    "pairwise": "tukey",
    "revpairwise": "tukey",
    "tukey": "tukey",
    "trt.vs.ctrl": "dunnettx",
    "trt.vs.ctrl1": "dunnettx",
    "trt.vs.ctrlk": "dunnettx",
    "dunnett": "dunnettx",
    "consec": "mvt",
    "mean_chg": "mvt",
    "poly": "none",
    "helmert": "none",
    "eff": "fdr",
    "del.eff": "fdr",
}
_DEGREES = ("linear", "quadratic", "cubic", "quartic", "degree 5", "degree 6")
_MOST_FOR_PAIRS = 300


class Contrasts(NamedTuple):
    """`weights` has a row for each name, and a column for each mean."""

    names: list[str]
    weights: Floats


def level_texts(column: pd.Series) -> list[str]:
    if column.dtype.kind == "b":
        return [str(value).upper() for value in column]
    return [number_text(value) if isinstance(value, float) else str(value) for value in column]


def row_labels(levels: pd.DataFrame, prefixed: bool = True) -> list[str]:
    """A name for each mean. If `prefixed`, levels that are numbers follow their variable's name, as in cyl4."""
    parts = []
    for name, column in levels.items():
        texts = level_texts(column)
        are_numbers = not any(math.isnan(to_number(text)) for text in texts)
        parts.append([f"{name}{text}" for text in texts] if prefixed and are_numbers else texts)
    return [" ".join(words) for words in zip(*parts, strict=True)]


def family_name(method: str) -> str:
    return choose("method", method, ADJUSTMENTS)


def family(method: str, labels: list[str], ref: str | None, reverse: bool) -> Contrasts:
    """The contrasts of a family. `ref` is the label of the control."""
    count = len(labels)
    if count < 2:
        raise DataError(f"A contrast needs two or more means, but there is only {labels[0]!r}. Check specs and by.")
    shown = [f"({label})" if re.search(r"[-+*/]", label) else label for label in labels]
    if ref is not None and ADJUSTMENTS[method] != "dunnettx":
        raise ArgumentError(f'ref chooses the control of "trt.vs.ctrl", and means nothing for {method!r}.')
    compared = _compared(method, labels, ref, reverse)
    if compared:
        first, second = np.transpose(compared)
        return Contrasts(
            [f"{shown[i]} - {shown[j]}" for i, j in compared], np.eye(count)[first] - np.eye(count)[second]
        )
    if reverse and method != "mean_chg":
        raise ArgumentError(f"reverse turns differences round, and means nothing for {method!r}.")
    if method == "poly":
        return Contrasts(list(_DEGREES[: count - 1]), _whole_polynomials(count))
    if method == "helmert":
        weights = np.diag(np.arange(count)) - np.tri(count, k=-1)
        return Contrasts([f"{label} vs earlier" for label in shown[1:]], weights[1:])
    if method == "mean_chg":
        before = np.tri(count)[:-1]
        weights = (1 - before) / (1 - before).sum(axis=1, keepdims=True) - before / before.sum(axis=1, keepdims=True)
        return Contrasts([f"{a}|{b}" for a, b in itertools.pairwise(shown)], -weights if reverse else weights)
    weights = np.eye(count) - 1 / count
    return Contrasts([f"{label} effect" for label in shown], weights if method == "eff" else weights / weights[0, 0])


def _compared(method: str, labels: list[str], ref: str | None, reverse: bool) -> list[tuple[int, int]]:
    """The positions of the two means in each difference, if the family consists of differences."""
    count = len(labels)
    if ADJUSTMENTS[method] == "tukey":
        if count > _MOST_FOR_PAIRS:
            raise LimitError(f"All pairs are compared among at most {_MOST_FOR_PAIRS} means, not {count:,}. Use by=.")
        if reverse == (method == "revpairwise"):
            return list(itertools.combinations(range(count), 2))
        return [(later, earlier) for later in range(count) for earlier in range(later)]
    if method == "consec":
        compared = [(place + 1, place) for place in range(count - 1)]
    elif ADJUSTMENTS[method] == "dunnettx":
        control = count - 1 if method == "trt.vs.ctrlk" else 0
        if ref is not None:
            control = _position(ref, labels)
        compared = [(place, control) for place in range(count) if place != control]
    else:
        return []
    return [(second, first) for first, second in compared] if reverse else compared


def _position(label: str, labels: list[str]) -> int:
    if label not in labels:
        raise ArgumentError(f"There is no mean {label!r}.{suggest(label, labels)} They are: {listing(labels)}.")
    return labels.index(label)


def _whole_polynomials(count: int) -> Floats:
    """Orthogonal polynomials at equally spaced points, in the smallest whole numbers, by Gram's recurrence."""
    centred = np.array([Fraction(2 * point - count + 1, 2) for point in range(count)])
    rows = [centred**0, centred]
    for degree in range(1, min(count - 1, len(_DEGREES))):
        factor = Fraction(degree**2 * (count**2 - degree**2), 4 * (4 * degree**2 - 1))
        rows.append(centred * rows[-1] - factor * rows[-2])
    whole = [row * math.lcm(*(value.denominator for value in row)) for row in rows[1:]]
    return np.array([row / math.gcd(*map(int, row)) for row in whole], dtype=float)


def custom(given: Mapping[str, Any], labels: list[str]) -> Contrasts:
    """Contrasts whose weights are listed in the order of the means, or under their labels."""
    if not given:
        raise ArgumentError('method needs at least one contrast, such as {"a against b": [1, -1, 0]}.')
    return Contrasts(list(map(str, given)), np.array([_weights(name, row, labels) for name, row in given.items()]))


def _weights(name: str, given: Mapping[str, float] | Sequence[float], labels: list[str]) -> Floats:
    if isinstance(given, pd.Series) and given.index.isin(labels).all():
        given = given.to_dict()
    if isinstance(given, Mapping):
        placed = {_position(label, labels): weight for label, weight in given.items()}
        given = [placed.get(place, 0) for place in range(len(labels))]
    weights = np.asarray(given, dtype=object)
    if weights.shape != (len(labels),) or not all(isinstance(w, Real) and math.isfinite(w) for w in weights):
        raise ArgumentError(f"The contrast {name!r} needs {counted(len(labels), 'number')}, for: {listing(labels)}.")
    return weights.astype(float)
