"""The exact search for a boosted tree's splits, by Friedman's (2001) gain with a branch for missing values.

Each numeric predictor is sorted once into a line of keys: a value's rank (0 if missing) above its row number. On small
data, numpy scores every cut. On large data, a kernel sums the rows by bins of the line, bounds what a cut within each
bin could gain, and scores the cuts of only those bins that may hold the best.
"""

import math
from typing import NamedTuple

import numpy as np

from rlearn.arrays import Booleans, Floats, Integers
from rlearn.engines.ranks import dense_ranks
from rlearn.kernels import kernel

_RANK_SHIFT = 32
_ROW_MASK = 2**_RANK_SHIFT - 1
TIE = 1 + 1e-10  # gains within this ratio differ by rounding alone, so the first is taken
_MARGIN = 1 + 1e-6  # a bound must fall short by more than rounding and ties can explain


class Predictors(NamedTuple):
    """`x` has a line for each predictor, with levels counted from 1.

    For each of the `unordered`, `codes` holds every row's level, and `sizes` how many codes there are.
    For each of the `ordered`, `bins` holds every row's bin, and bin b lies from `edges[b]` to `edges[b + 1]` in `keys`.
    """

    x: Floats
    ordered: Integers
    unordered: Integers
    codes: Integers
    sizes: list[int]
    keys: Integers
    bins: Integers
    edges: Integers

    @classmethod
    def sort(cls, x: Floats, unordered: Booleans) -> "Predictors":
        ranks, count = dense_ranks(x[~unordered]), x.shape[1]
        keys = ranks.astype(np.int64) << _RANK_SHIFT | np.arange(count)
        keys.sort(axis=1)
        width = 1 + max(
            math.isqrt(count) // 3, count >> 14
        )  # narrower bins cost more to bound, and wider ones to score
        bins, edges = np.empty(ranks.shape, np.uint16), np.empty((len(ranks), 2 * (count // width) + 4), np.int64)
        for j, line in enumerate(ranks):
            bins[j] = _bins_of_ranks(np.bincount(line), width).take(line)
            edges[j] = np.bincount(bins[j] + 1, minlength=edges.shape[1]).cumsum()
        codes = codes_of(x[unordered]).astype(np.uint16)
        sizes = (codes.max(axis=1) + 1).tolist()
        return cls(x, np.flatnonzero(~unordered), np.flatnonzero(unordered), codes, sizes, keys, bins, edges)

    def threshold(self, variable: int, neighbours: Integers) -> float:
        """Midway between the values of two keys."""
        low, high = self.x[variable, neighbours & _ROW_MASK].tolist()
        middle = low / 2 + high / 2
        return middle if middle > low else high


def codes_of(levels: Floats) -> Integers:
    """Levels as integers, with 0 for a missing one."""
    return np.fmax(levels, 0).astype(np.intp)


def _bins_of_ranks(counts: Integers, width: int) -> Integers:
    """Bins of at most `width` rows, or of one value. Missing values alone take bin 0."""
    ends = counts.cumsum()
    blocks = (ends - counts) // width + (ends - 1) // width
    blocks[0] = -1
    return (np.diff(blocks, prepend=-1) > 0).cumsum()


def best_cuts(
    data: Predictors, inside: Booleans, rows: Integers, pairs: Floats, least: int, compiled: bool
) -> tuple[Floats, Integers]:
    """Each line's greatest gain on the `rows` that are `inside`, and the keys on both sides of that cut.

    `pairs` holds each row's weighted gradient and weight. A line that cannot be the best may be given less.
    """
    if compiled:
        return _search_bins.compiled(data.keys, data.bins, data.edges, inside, rows, pairs, least)
    own = pairs.take(rows, axis=0)
    total, mass = own[:, 0].sum(), own[:, 1].sum()
    keys = data.keys.compress(inside.take(data.keys & _ROW_MASK).ravel()).reshape(len(data.keys), len(rows))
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
    return gains, keys[np.arange(len(keys))[:, None], places[:, None] + (0, 1)]


@kernel
def _gain(score: float, known_total: float, known_mass: float, absent_total: float, absent_mass: float) -> float:
    """The sum of squares between the left, the right and the missing values."""
    gain = score * known_mass
    if absent_mass > 0:
        gap = known_total / known_mass - absent_total / absent_mass
        gain += gap * gap * known_mass * absent_mass / (known_mass + absent_mass)
    return gain


@kernel
def _search_bins(
    keys: Integers, bins: Integers, edges: Integers, inside: Booleans, rows: Integers, pairs: Floats, least: int
) -> tuple[Floats, Integers]:
    gains, neighbours = np.zeros(len(keys)), np.zeros((len(keys), 2), np.int64)
    own, rises = np.empty((len(rows), 2)), np.empty(len(rows), np.uint8)
    total, mass, weighted = 0.0, 0.0, False
    for i, row in enumerate(rows):
        own[i, 0], own[i, 1] = pairs[np.uint64(row), 0], pairs[np.uint64(row), 1]
        total, mass = total + own[i, 0], mass + own[i, 1]
        weighted |= own[i, 1] != 1
    for i in range(len(rows)):
        rises[i] = own[i, 0] > total / mass * own[i, 1]
    sums = np.empty(4 * edges.shape[1])  # by bin: the total and mass of the rows up to the mean, then of the rest
    counts, before = np.empty(edges.shape[1]), np.empty((edges.shape[1], 3))
    floor = 0.0  # a gain that some cut is known to reach
    for j in range(len(keys)):
        line, used = bins[j], bins[j, keys[j, -1] & _ROW_MASK] + 1
        sums[: 4 * used] = 0
        for i in range(len(rows)):
            at = np.uint64(4 * line[np.uint64(rows[i])] + 2 * rises[i])
            sums[at] += own[i, 0]
            sums[at + np.uint64(1)] += own[i, 1]
        for b in range(used):
            counts[b] = 0 if weighted else sums[4 * b + 1] + sums[4 * b + 3]
        for i in range(len(rows) if weighted else 0):
            counts[line[np.uint64(rows[i])]] += 1
        if len(rows) - counts[0] < 2 * least:
            continue
        edge_score = _accumulate(sums, counts[:used], least, before)
        known_total, known_mass = before[used, 0], before[used, 1]
        base = _gain(0.0, known_total, known_mass, sums[0] + sums[2], sums[1] + sums[3])
        if edge_score >= 0:
            floor = max(floor, base + edge_score * known_mass)
        wanted = (floor / _MARGIN - base) / known_mass
        score, place = _refine(keys[j], edges[j], inside, pairs, least, sums, before[: used + 1], total / mass, wanted)
        if score >= max(wanted, 0):
            gains[j] = base + score * known_mass
            floor = max(floor, gains[j])
            for side, step in enumerate((-1, 1)):
                near = place + side
                while not inside[keys[j, near] & _ROW_MASK]:
                    near += step
                neighbours[j, side] = keys[j, near]
    return gains, neighbours


@kernel
def _accumulate(sums: Floats, counts: Floats, least: int, before: Floats) -> float:
    """Put the total, mass and count of the known rows `before` each bin. Gives the best score of a cut between bins."""
    total, mass, count = 0.0, 0.0, 0.0
    before[1] = 0
    for b in range(1, len(counts)):
        total += sums[4 * b] + sums[4 * b + 2]
        mass += sums[4 * b + 1] + sums[4 * b + 3]
        count += counts[b]
        before[b + 1, 0], before[b + 1, 1], before[b + 1, 2] = total, mass, count
    mean, best = total / mass, -1.0
    for b in range(2, len(counts)):
        if least <= before[b, 2] <= count - least:
            excess = before[b, 0] - before[b, 1] * mean
            best = max(best, excess * excess / (before[b, 1] * (mass - before[b, 1])))
    return best


@kernel
def _refine(
    line: Integers,
    edges: Integers,
    inside: Booleans,
    pairs: Floats,
    least: int,
    sums: Floats,
    before: Floats,
    centre: float,
    wanted: float,
) -> tuple[float, int]:
    """The best score in the bins that may reach `wanted`, and the place of the last key left of that cut.

    A score is a squared excess over a balance. Within a bin, the excess strays no further than the rows on one side of
    the `centre` can take it, and the balance, being concave, is least at an end.
    """
    known_mass, known_count = before[-1, 1], before[-1, 2]
    mean = before[-1, 0] / known_mass
    best, place = -1.0, 0
    for b in range(1, len(before) - 1):
        total, mass, count = before[b, 0], before[b, 1], before[b, 2]
        end_mass, excess = before[b + 1, 1], total - mass * mean
        fall, rise = sums[4 * b] - centre * sums[4 * b + 1], sums[4 * b + 2] - centre * sums[4 * b + 3]
        reach = max(excess + rise, -excess - fall) + abs(centre - mean) * (end_mass - mass)
        balance = min(mass * (known_mass - mass), end_mass * (known_mass - end_mass))
        if reach * reach < max(wanted, best) * balance or before[b + 1, 2] == count:
            continue
        first, last = edges[b], edges[b + 1] - 1
        if line[first] >> _RANK_SHIFT == line[last] >> _RANK_SHIFT:
            first = last
        for i in range(first, last + 1):
            row = np.uint64(line[i] & _ROW_MASK)
            total += pairs[row, 0] * inside[row]
            mass += pairs[row, 1] * inside[row]
            count += inside[row]
            if i == last:
                total, mass, count = before[b + 1, 0], before[b + 1, 1], before[b + 1, 2]
            excess, balance = total - mass * mean, mass * (known_mass - mass)
            if excess * excess <= max(wanted, best * TIE) * balance or not least <= count <= known_count - least:
                continue
            if line[i] >> _RANK_SHIFT != line[i + 1] >> _RANK_SHIFT:
                best, place = excess * excess / balance, i
    return best, place


def tally(codes: Integers, rows: Integers, pairs: Floats, size: int, compiled: bool) -> Floats:
    """For each of `size` codes, the count, total and mass of those `rows` that have it."""
    if compiled:
        return _tally.compiled(codes, rows, pairs, size)
    codes, own = codes.take(rows), pairs.take(rows, axis=0)
    return np.array([np.bincount(codes, values, size) for values in (None, own[:, 0], own[:, 1])], float)


@kernel
def _tally(codes: Integers, rows: Integers, pairs: Floats, size: int) -> Floats:
    sums = np.zeros((size, 3))
    for i in range(len(rows)):
        row = np.uint64(rows[i])
        code = np.uint64(codes[row])
        sums[code, 0] += 1
        sums[code, 1] += pairs[row, 0]
        sums[code, 2] += pairs[row, 1]
    return sums.T


def best_levels(sums: Floats, least: int) -> tuple[float, Integers]:
    """A factor's greatest gain, and the codes to send left: a run of the levels in the order of their means."""
    counts, totals, masses = sums
    present: Integers = 1 + counts[1:].nonzero()[0]
    order = present[(totals[present] / masses[present]).argsort(kind="stable")]
    left_count, left_total, left_mass = sums.take(order, axis=1).cumsum(axis=1)
    (cuts,) = (np.minimum(left_count, left_count[-1:] - left_count) >= least).nonzero()
    if not len(cuts):
        return 0.0, cuts
    known_total, known_mass = left_total[-1], left_mass[-1]
    excess = left_total[cuts] - left_mass[cuts] * (known_total / known_mass)
    scores = excess * excess / (left_mass[cuts] * (known_mass - left_mass[cuts]))
    best = first_best(scores)
    return _gain(scores[best], known_total, known_mass, totals[0], masses[0]), order[: cuts[best] + 1]


def first_best(gains: Floats) -> int:
    return int((gains * TIE >= gains.max()).argmax())
