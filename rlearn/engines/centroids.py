"""k-means by Hartigan and Wong (1979), Lloyd (1957) and MacQueen (1967).

The loops index `x[i][j]`, so that small data can run uncompiled on lists.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from rlearn.arrays import Floats, Integers
from rlearn.kernels import kernel

CONVERGED, EMPTY_CLUSTER, OUT_OF_ITERATIONS, OUT_OF_TRANSFERS = 0, 1, 2, 4  # R's `ifault`
_ROWS_WORTH_MARGINS = 2_000


class Solution(NamedTuple):
    labels: Integers
    centres: Floats
    within: Floats
    iterations: int
    fault: int


def solve(x: Floats, start: Floats, algorithm: str, most: int, runs: int = 1) -> Solution:
    """One run from the centres `start`. `runs` is how many such will be made, which decides whether to compile."""
    transfers = algorithm == "Hartigan-Wong" and len(start) > 1
    loop = _hartigan_wong if transfers else _reassign
    run = loop.sized(runs * x.size * len(start) / 2)
    labels: Integers = np.zeros(len(x), np.int32)
    rows, centres = (x.tolist(), start.tolist()) if run is loop.function else (x, start.copy())
    if transfers:
        iterations, fault = run(rows, centres, labels, most)
    else:
        iterations, fault = run(rows, centres, labels, most, algorithm != "Lloyd" or len(start) == 1)
    sizes = np.bincount(labels, minlength=len(start))
    within = np.zeros(len(start))
    settle = _settle if run is loop.function else _settle.compiled
    settle(rows, centres, labels, within, transfers)
    return Solution(labels, np.array(centres), within, iterations, fault if sizes.all() else EMPTY_CLUSTER)


def nearest(x: Floats, centres: Floats) -> Integers:
    from scipy.spatial.distance import cdist

    parts = np.array_split(x, 1 + len(x) * len(centres) // 2**20)
    return np.concatenate([cdist(part, centres, "sqeuclidean").argmin(axis=1) for part in parts])


@kernel
def _squared(a: Any, b: Any) -> float:
    total = 0.0
    for j in range(len(a)):
        gap = a[j] - b[j]
        total += gap * gap
    return total


@kernel
def _average(x: Any, centres: Any, labels: Any) -> Any:
    """Put each centre at its rows' mean, and return the sizes. An empty cluster's centre stays."""
    sizes = [0.0] * len(centres)
    for i in range(len(x)):
        row, centre, first = x[i], centres[labels[i]], sizes[labels[i]] == 0
        sizes[labels[i]] += 1
        for j in range(len(row)):
            centre[j] = row[j] if first else centre[j] + row[j]
    for k in range(len(centres)):
        for j in range(len(centres[k]) if sizes[k] else 0):
            centres[k][j] /= sizes[k]
    return sizes


@kernel
def _settle(x: Any, centres: Any, labels: Any, within: Floats, afresh: bool) -> None:
    if afresh:
        _average(x, centres, labels)
    for i in range(len(x)):
        within[labels[i]] += _squared(x[i], centres[labels[i]])


@kernel
def _move(row: Any, centres: Any, sizes: Any, source: int, target: int) -> None:
    old, new, leaving, joining = centres[source], centres[target], sizes[source], sizes[target]
    for j in range(len(row)):
        old[j] = (old[j] * leaving - row[j]) / (leaving - 1)
        new[j] = (new[j] * joining + row[j]) / (joining + 1)
    sizes[source], sizes[target] = leaving - 1, joining + 1


@kernel
def _reassign(x: Any, centres: Any, labels: Any, most: int, at_once: bool) -> tuple[int, int]:
    """Give each row to its nearest centre. Centres follow after each pass (Lloyd), or `at_once` (MacQueen)."""
    sizes = [0.0] * len(centres)
    for done in range(most + at_once):
        changed = done == 0
        for i in range(len(x)):
            best, least = 0, math.inf
            for k in range(len(centres)):
                distance = _squared(x[i], centres[k])
                if distance < least:
                    best, least = k, distance
            if best != labels[i]:
                if at_once and done:
                    for moved, change in ((np.int64(labels[i]), -1.0), (np.int64(best), 1.0)):
                        sizes[moved] += change
                        for j in range(len(x[i]) if sizes[moved] else 0):
                            centres[moved][j] += change * (x[i][j] - centres[moved][j]) / sizes[moved]
                labels[i], changed = best, True
        if not changed:
            return done + 1 - at_once, CONVERGED
        if not at_once or not done:
            sizes = _average(x, centres, labels)
    return most + 1, OUT_OF_ITERATIONS


@kernel
def _two_nearest(x: Any, centres: Any, labels: Any) -> Any:
    """Label each row with its nearest centre, and return the second nearest."""
    second = labels.copy()
    for i in range(len(x)):
        least = runner_up = math.inf
        for k in range(len(centres)):
            distance = _squared(x[i], centres[k])
            if distance < least:
                second[i], labels[i], runner_up, least = labels[i], k, least, distance
            elif distance < runner_up:
                second[i], runner_up = k, distance
    return second


@kernel
def _hartigan_wong(x: Any, centres: Any, labels: Any, most: int) -> tuple[int, int]:
    """Move a row whenever that lowers the sum of squares, alternating a full search with quick transfers."""
    count, clusters = len(x), len(centres)
    second = _two_nearest(x, centres, labels)
    sizes = _average(x, centres, labels)
    if min(sizes) == 0:
        return 0, EMPTY_CLUSTER
    # A cluster is live, and worth trying for any row, until step `live` of the next full search.
    live, calm = [count + 1] * clusters, 0
    for iteration in range(1, most + 1):
        touched, changed = [0] * clusters, [False] * clusters
        calm = _full_search(x, centres, sizes, labels, second, touched, live, calm)
        if calm == count:
            return iteration, CONVERGED
        if not _quick_transfers(x, centres, sizes, labels, second, touched, changed):
            return iteration, OUT_OF_TRANSFERS
        if clusters == 2:
            return iteration, CONVERGED
        for k in range(clusters):
            live[k] = count + 1 if changed[k] else live[k] - count
        if max(changed):
            calm = 0
    return most + 1, OUT_OF_ITERATIONS


@kernel
def _full_search(x: Any, centres: Any, sizes: Any, labels: Any, second: Any, touched: Any, live: Any, calm: int) -> int:
    """Offer each row to every live cluster. `calm` counts the rows since the last move, and a full round ends it."""
    count = len(x)
    for i in range(count):
        calm += 1
        own, step = labels[i], i + 1
        if sizes[own] > 1:
            row, best = x[i], second[i]
            cost = _squared(row, centres[best]) * (sizes[best] / (sizes[best] + 1))
            for k in range(len(centres)):
                if k != own and k != second[i] and (step < live[own] or step < live[k]):
                    distance, share = _squared(row, centres[k]), sizes[k] / (sizes[k] + 1)
                    if distance < cost / share:
                        best, cost = k, distance * share
            second[i] = best
            if cost < _squared(row, centres[own]) * (sizes[own] / (sizes[own] - 1)):
                _move(row, centres, sizes, own, best)
                labels[i], second[i], calm = best, own, 0
                live[own] = live[best] = count + step
                touched[own] = touched[best] = step
        if calm == count:
            break
    return calm


@kernel
def _quick_transfers(x: Any, centres: Any, sizes: Any, labels: Any, second: Any, touched: Any, changed: Any) -> bool:
    """Swap rows between their two nearest clusters until none moves. False if R's 50 passes are not enough.

    A row is not measured again until its two centres may have moved as far as its margin: the result is the same.
    """
    count, clusters = len(x), len(centres)
    # Margins hold between clusters of over `large` rows, whose sizes favour a move by less than the factor `slack`.
    large = max(100.0, min(sizes) / 2) if count > _ROWS_WORTH_MARGINS else math.inf
    slack = 1 + 2 / large + 1e-9
    safe_until, anchors = np.zeros(count), np.zeros((clusters, len(centres[0])))
    banked, travelled, last_move = np.zeros(clusters), np.zeros(clusters), 0
    for passed in range(0, 50 * count, count):
        for k in range(clusters):
            banked[k] = travelled[k]
            for j in range(anchors.shape[1]):
                anchors[k, j] = centres[k][j]
        for i in range(count):
            own, other, step = labels[i], second[i], passed + i + 1
            if travelled[own] + travelled[other] < safe_until[i]:
                continue
            if step > last_move + count or step == 50 * count:
                break
            if sizes[own] == 1 or (step >= touched[own] and step >= touched[other]):
                continue
            near, far = _squared(x[i], centres[own]), _squared(x[i], centres[other])
            if far < near * (sizes[own] / (sizes[own] - 1)) / (sizes[other] / (sizes[other] + 1)):
                _move(x[i], centres, sizes, own, other)
                labels[i], second[i], last_move, safe_until[i] = other, own, step, 0
                for k in (own, other):
                    touched[k], changed[k] = step + count, True
                    travelled[k] = banked[k] + _drift(centres[k], anchors[k], sizes[k] > large)
            elif min(sizes[own], sizes[other]) > large and travelled[own] + travelled[other] < math.inf:
                margin = math.sqrt(far) / slack - math.sqrt(near)
                safe_until[i] = margin + 2 * (banked[own] + banked[other]) - travelled[own] - travelled[other]
        if last_move <= passed:
            return last_move + count < 50 * count
    return False


@kernel
def _drift(centre: Any, anchor: Floats, is_large: bool) -> float:
    """How far a centre is from where the pass found it. A small cluster's counts as beyond all margins."""
    return math.sqrt(_squared(centre, anchor)) if is_large else math.inf
