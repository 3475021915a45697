"""Agglomerative clustering by a list of nearest neighbours (Murtagh, 1985). Among ties the lowest rows merge first.

Single linkage of many rows, if no two heights tie, follows Sibson (1973).
"""

import math
from typing import Any

import numpy as np

from rlearn.arrays import Booleans, Floats, Integers
from rlearn.engines.distances import blocks, offsets
from rlearn.errors import DataError
from rlearn.kernels import kernel
from rlearn.running import progress

Merges = tuple[list[tuple[int, int]], list[float]]  # the first rows of the two clusters, in order; and the heights
_METHODS = ("ward.D", "single", "complete", "average", "mcquitty", "median", "centroid")
_WARD, _SINGLE, _COMPLETE, _AVERAGE, _MCQUITTY, _MEDIAN, _CENTROID = range(len(_METHODS))
_ROWS_WORTH_COMPILING = 2_000
_ROUNDING = 1e-6  # Ward's update cannot round to a tie with a distance that is this much above the merge


def agglomerate(d: Floats, count: int, method: str, masses: Floats | None = None) -> tuple[Integers, Floats]:
    """R's `merge` and `height`, from condensed distances, which are overwritten. `masses` weigh the rows."""
    squared, number = method == "ward.D2", _METHODS.index(method.removesuffix("2"))
    if squared:
        np.square(d, out=d)
    sizes = np.ones(count) if masses is None else np.array(masses, float)
    merges = _by_pointers(d, count) if number == _SINGLE and count > _ROWS_WORTH_COMPILING else None
    pairs, height = merges or _by_partners(d, sizes, number)
    merge, names = [], list(range(-1, -count - 1, -1))
    for step, (i, j) in enumerate(pairs, 1):
        merge.append(sorted((names[i], names[j]), key=lambda name: (name > 0, abs(name))))
        names[i] = step
    return np.array(merge), np.sqrt(height) if squared else np.array(height)


def _by_partners(d: Floats, sizes: Floats, method: int) -> Merges:
    """Each cluster keeps its `partner`, the nearest later one, which is `least` away.

    One that has lost its partner has -1, and looks for another once the merges reach the height that is `due`.
    """
    count = len(sizes)
    large = count > _ROWS_WORTH_COMPILING
    join = _join_by_loop.compiled if large else _join_by_arrays
    revise = _revise.compiled if large else _revise.function
    bases, alive, dead = offsets(count), np.arange(count), np.zeros(count)
    partner, least, tied = np.full(count, -1), np.full(count, math.inf), np.zeros(count, bool)
    due = np.append(np.full(count - 1, -math.inf), math.inf)
    starts, pairs, heights = bases.tolist(), [], []
    with progress(count - 1, "Merging") as advance:
        for _ in range(1, count):
            i = int(least.argmin())
            height = least.item(i)
            k = int(due.argmin())
            while due.item(k) < math.nextafter(height + _ROUNDING * abs(height), math.inf):
                later = d[starts[k] + k + 1 : starts[k] + count] + dead[k + 1 :]
                nearest = int(later.argmin())
                distance = later.item(nearest)
                partner[k], least[k], tied[k], due[k] = k + 1 + nearest, distance, False, math.inf
                height, i = min((height, i), (distance, k))
                k = int(due.argmin())
            if not math.isfinite(height):
                raise DataError("The distances are too large to cluster. Scale the columns.")
            j = partner.item(i)
            gone = alive.searchsorted(j)
            alive[gone:-1] = alive[gone + 1 :]
            alive = alive[:-1]
            partner[i] = partner[j] = -1
            least[i] = least[j] = due[j] = dead[j] = math.inf
            due[i] = -math.inf
            touched = join(d, bases, sizes, alive, method, i, j, partner, least)
            revise(d, bases, touched, method, i, j, partner, least, tied, due)
            sizes[i] += sizes[j]
            pairs.append((i, j))
            heights.append(height)
            advance(1)
    return pairs, heights


@kernel
def _joined(method: int, a: Any, b: Any, d: float, m: float, n: float, s: Any) -> Any:
    """Lance and Williams: the distance from a merged pair of sizes m and n, `d` apart, to others of sizes `s`."""
    if method == _WARD:
        return ((m + s) * a + (n + s) * b - s * d) / (m + n + s)
    if method == _SINGLE:
        return np.minimum(a, b)
    if method == _COMPLETE:
        return np.maximum(a, b)
    if method == _AVERAGE:
        return (m * a + n * b) / (m + n)
    if method == _MCQUITTY:
        return (a + b) / 2
    if method == _MEDIAN:
        return ((a + b) - d / 2) / 2
    return (m * a + n * b - m * n * d / (m + n)) / (m + n)


def _join_by_arrays(
    d: Floats,
    bases: Integers,
    sizes: Floats,
    alive: Integers,
    method: int,
    i: int,
    j: int,
    partner: Integers,
    least: Floats,
) -> list[int]:
    """Make i stand for j too, in its distances to those `alive`. Returns the clusters whose partner may change."""
    at, gone = alive.searchsorted((i, j)).tolist()
    starts, earlier = bases[alive[:gone]], alive[:at]
    to_i = np.concatenate([starts[:at] + i, alive[at:] + bases[i]])
    to_j = np.concatenate([starts + j, alive[gone:] + bases[j]])
    to_i[at] = to_j[at]  # a cluster has no distance to itself
    d[to_i] = new = _joined(method, d[to_i], d[to_j], d[to_j[at]], sizes[i], sizes[j], sizes[alive])
    touched = (partner == i) | (partner == j)
    touched[earlier[new[:at] <= least[earlier]]] = True
    return (touched & (partner >= 0)).nonzero()[0].tolist()


@kernel
def _join_by_loop(
    d: Floats,
    bases: Integers,
    sizes: Floats,
    alive: Integers,
    method: int,
    i: int,
    j: int,
    partner: Integers,
    least: Floats,
) -> Integers:
    """The same, to be compiled. The loops that wait for memory are kept short, so that many fetches overlap."""
    at, gone = np.searchsorted(alive, i), np.searchsorted(alive, j)
    apart, m, n, from_i, from_j = d[bases[i] + j], sizes[i], sizes[j], bases[i], bases[j]
    new = np.empty(at)
    for place in range(at):
        k = alive[place]
        new[place] = d[bases[k] + i] = _joined(method, d[bases[k] + i], d[bases[k] + j], apart, m, n, sizes[k])
    for k in alive[at + 1 : gone]:
        d[from_i + k] = _joined(method, d[from_i + k], d[bases[k] + j], apart, m, n, sizes[k])
    for k in alive[gone:]:
        d[from_i + k] = _joined(method, d[from_i + k], d[from_j + k], apart, m, n, sizes[k])
    touched, count = np.empty(gone, np.intp), 0
    for place in range(gone):
        k = alive[place]
        if partner[k] == i or partner[k] == j or (place < at and partner[k] >= 0 and new[place] <= least[k]):
            touched[count] = k
            count += 1
    return touched[:count]


@kernel
def _revise(
    d: Floats,
    bases: Integers,
    touched: Any,
    method: int,
    i: int,
    j: int,
    partner: Integers,
    least: Floats,
    tied: Booleans,
    due: Floats,
) -> None:
    """Partners, now that j has joined i. A cluster is `tied` if one before its partner has come as near."""
    for k in touched:
        old, lost = least[k], partner[k] == i or partner[k] == j
        new = d[bases[k] + i] if k < i else math.inf
        if new < old or (new == old and lost and not tied[k]):
            partner[k], least[k], tied[k] = i, new, False
        elif lost:
            can_wait = method in (_WARD, _COMPLETE)  # their merges bring nothing nearer, and make no new ties
            partner[k], least[k] = -1, math.inf
            due[k] = old if can_wait else -math.inf
        elif i < partner[k]:
            tied[k] = True


def _by_pointers(d: Floats, count: int) -> Merges | None:
    """Single linkage in one pass through the distances. None if heights tie, since R's order then needs the list."""
    bases, joins, heights = offsets(count), np.arange(count), np.full(count, math.inf)
    with progress(count, "Merging") as advance:
        for rows in reversed(blocks(count)):
            _add_rows.compiled(d, bases, rows.start, rows.stop, joins, heights)
            advance(rows.stop - rows.start)
            if not np.diff(np.sort(heights[rows.start + 1 :])).all():  # a tie among some rows seldom goes away
                return None
    order = heights.argsort()[:-1]
    return list(zip(joins[order].tolist(), order.tolist(), strict=True)), heights[order].tolist()


@kernel
def _add_rows(d: Floats, bases: Integers, start: int, stop: int, joins: Integers, heights: Floats) -> None:
    """From the last to the first. At its height, a row stops being first in its cluster, and the one it `joins` is."""
    count = len(joins)
    apart = np.empty(count)
    for new in range(stop - 1, start - 1, -1):
        for k in range(new + 1, count):
            apart[k] = d[bases[new] + k]
        for k in range(count - 1, new, -1):
            other, through = joins[k], max(heights[k], apart[k])
            if apart[k] <= heights[k]:
                joins[k], heights[k] = new, apart[k]
            if through < apart[other]:
                apart[other] = through
        for k in range(new + 1, count):
            if heights[k] >= heights[joins[k]]:
                joins[k] = new


def leaf_order(merge: Integers) -> Integers:
    order, waiting, pairs = [], [len(merge)], merge.tolist()
    while waiting:
        node = waiting.pop()
        if node < 0:
            order.append(-node - 1)
        else:
            waiting += pairs[node - 1][::-1]
    return np.array(order)


def cut(merge: Integers, k: int) -> Integers:
    """Labels from 0 for the k clusters that all but the last k - 1 merges leave, numbered by their first rows."""
    count = len(merge) + 1
    top = list(range(2 * count - 1))  # leaves, then merges
    nodes = np.where(merge < 0, -merge - 1, merge + count - 1)[: count - k].tolist()
    for step, (left, right) in reversed(list(enumerate(nodes, count))):
        top[left] = top[right] = top[step]
    numbers: dict[int, int] = {}
    return np.array([numbers.setdefault(root, len(numbers)) for root in top[:count]])
