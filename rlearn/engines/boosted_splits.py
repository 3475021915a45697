"""The exact search for a boosted tree's splits, by Friedman's (2001) gain with a branch for missing values.

Each numeric predictor is sorted once into a line of keys: a value's rank (0 if missing) above its row number. A node
keeps its own rows' keys, still in order. Large data run the kernels, and small data the same sums in numpy.
"""

from typing import NamedTuple

import numpy as np

from rlearn.arrays import Booleans, Floats, Integers
from rlearn.kernels import kernel

_RANK_SHIFT = 32
_ROW_MASK = 2**_RANK_SHIFT - 1
TIE = 1 + 1e-10  # gains within this ratio differ by rounding alone, so the first is taken


class Predictors(NamedTuple):
    """`x` has a line for each predictor, with levels counted from 1. `keys` has one for each of the `ordered`."""

    x: Floats
    ordered: Integers
    unordered: Integers
    keys: Integers

    @classmethod
    def sort(cls, x: Floats, unordered: Booleans) -> "Predictors":
        ordered = np.flatnonzero(~unordered)
        keys = np.empty((len(ordered), x.shape[1]), np.int64)
        for line, variable in zip(keys, ordered, strict=True):
            ranks = np.unique(x[variable], return_inverse=True)[1].astype(np.int64) + 1
            ranks[np.isnan(x[variable])] = 0
            line[:] = np.sort(ranks << _RANK_SHIFT | np.arange(len(ranks)))
        return cls(x, ordered, np.flatnonzero(unordered), keys)

    def threshold(self, variable: int, line: Integers, place: int) -> float:
        """Midway between the values at `place` and after it."""
        low, high = self.x[variable, line[place : place + 2] & _ROW_MASK].tolist()
        middle = low / 2 + high / 2
        return middle if middle > low else high


def select(keys: Integers, wanted: Booleans, count: int, compiled: bool) -> Integers:
    """The keys of the `count` rows that are `wanted`."""
    if compiled:
        kept: Integers = np.empty(len(keys) * count + 1, np.int64)
        _select.compiled(keys.ravel(), wanted, kept)
        return kept[:-1].reshape(len(keys), count)
    return keys.compress(wanted.take(keys & _ROW_MASK).ravel()).reshape(len(keys), count)


@kernel
def _select(keys: Integers, wanted: Booleans, kept: Integers) -> None:
    count = 0
    for key in keys:
        kept[np.uint64(count)] = key  # always written and only sometimes kept, which needs no branch
        count += int(wanted[key & _ROW_MASK])


def best_cuts(
    keys: Integers, pairs: Floats, total: float, mass: float, least: int, compiled: bool
) -> tuple[Floats, Integers]:
    """Each line's greatest gain, and the place of the last key left of that cut.

    `pairs` holds each row's weighted gradient and weight, which sum to `total` and `mass` over the node.
    """
    if compiled:
        return _scan.compiled(keys, pairs, total, mass, least)
    ranks = keys >> _RANK_SHIFT
    values = pairs.take(keys & _ROW_MASK, axis=0)
    allowed = ranks[:, :-1] != ranks[:, 1:]
    allowed[:, : least - 1] = False
    allowed[:, keys.shape[1] - least :] = False
    absent = np.zeros((len(keys), 2))
    for j in np.flatnonzero(ranks[:, 0] == 0).tolist():
        missing = np.count_nonzero(ranks[j] == 0)
        absent[j] = values[j, :missing].cumsum(axis=0)[-1]
        values[j, :missing] = 0
        allowed[j, : missing + least - 1] = False
    known_total, known_mass = total - absent[:, 0], mass - absent[:, 1]
    left = values.view(complex)[:, :-1, 0].cumsum(axis=1)  # both running sums in one pass
    with np.errstate(all="ignore"):
        excess = left.real - left.imag * (known_total / known_mass)[:, None]
        scores = np.where(allowed, excess * excess / (left.imag * (known_mass[:, None] - left.imag)), -1)
        places = (scores * TIE >= scores.max(axis=1, keepdims=True).clip(0)).argmax(axis=1)
    gains = np.zeros(len(keys))
    for j, score in enumerate(scores[np.arange(len(keys)), places].tolist()):
        if score >= 0:
            gains[j] = _gain(score, known_total[j], known_mass[j], absent[j, 0], absent[j, 1])
    return gains, places


@kernel
def _gain(score: float, known_total: float, known_mass: float, absent_total: float, absent_mass: float) -> float:
    """The sum of squares between the left, the right and the missing values."""
    gain = score * known_mass
    if absent_mass > 0:
        gap = known_total / known_mass - absent_total / absent_mass
        gain += gap * gap * known_mass * absent_mass / (known_mass + absent_mass)
    return gain


@kernel
def _scan(keys: Integers, pairs: Floats, total: float, mass: float, least: int) -> tuple[Floats, Integers]:
    gains = np.zeros(len(keys))
    places: Integers = np.zeros(len(keys), np.int64)
    for j in range(len(keys)):
        line = keys[j]
        missing, absent_total, absent_mass = 0, 0.0, 0.0
        while missing < len(line) and line[missing] >> _RANK_SHIFT == 0:
            absent_total += pairs[line[missing] & _ROW_MASK, 0]
            absent_mass += pairs[line[missing] & _ROW_MASK, 1]
            missing += 1
        if len(line) - missing < 2 * least:
            continue
        known_total, known_mass = total - absent_total, mass - absent_mass
        mean = known_total / known_mass
        known = line[missing:]
        left_total, left_mass, best, to_beat = 0.0, 0.0, -1.0, -1.0
        for i in range(len(known) - least):
            row = known[i] & _ROW_MASK
            left_total += pairs[row, 0]
            left_mass += pairs[row, 1]
            excess = left_total - left_mass * mean
            balance = left_mass * (known_mass - left_mass)
            if excess * excess <= to_beat * balance:
                continue
            if i >= least - 1 and known[i] >> _RANK_SHIFT != known[i + 1] >> _RANK_SHIFT:
                best = excess * excess / balance
                to_beat = best * TIE
                places[j] = missing + i
        if best >= 0:
            gains[j] = _gain(best, known_total, known_mass, absent_total, absent_mass)
    return gains, places


def best_levels(codes: Integers, pairs: Floats, least: int) -> tuple[float, Integers]:
    """A factor's greatest gain, and the codes to send left: a run of the levels in the order of their means."""
    counts = np.bincount(codes)
    totals, masses = np.bincount(codes, pairs[:, 0]), np.bincount(codes, pairs[:, 1])
    present: Integers = 1 + np.flatnonzero(counts[1:])
    order = present[np.argsort(totals[present] / masses[present], kind="stable")]
    left_count, left_total, left_mass = counts[order].cumsum(), totals[order].cumsum(), masses[order].cumsum()
    cuts = np.flatnonzero(np.minimum(left_count, len(codes) - counts[0] - left_count) >= least)
    if not len(cuts):
        return 0.0, cuts
    known_total, known_mass = left_total[-1], left_mass[-1]
    excess = left_total[cuts] - left_mass[cuts] * (known_total / known_mass)
    scores = excess * excess / (left_mass[cuts] * (known_mass - left_mass[cuts]))
    best = first_best(scores)
    return _gain(scores[best], known_total, known_mass, totals[0], masses[0]), order[: cuts[best] + 1]


def first_best(gains: Floats) -> int:
    return int((gains * TIE >= gains.max()).argmax())
