"""Agglomerative clustering by a list of nearest neighbours (Murtagh, 1985). Among ties the lowest rows merge first."""

from typing import Any

import numpy as np

from rlearn.arrays import Floats, Integers
from rlearn.engines.distances import offsets
from rlearn.running import progress

# Lance and Williams: the distance from a merged pair of sizes m and n, `d` apart, to others of sizes `s`.
UPDATES: dict[str, Any] = {
    "ward.D": lambda a, b, d, m, n, s: ((m + s) * a + (n + s) * b - s * d) / (m + n + s),
    "single": lambda a, b, *_: np.minimum(a, b),
    "complete": lambda a, b, *_: np.maximum(a, b),
    "average": lambda a, b, _d, m, n, _s: (m * a + n * b) / (m + n),
    "mcquitty": lambda a, b, *_: (a + b) / 2,
    "median": lambda a, b, d, *_: ((a + b) - d / 2) / 2,
    "centroid": lambda a, b, d, m, n, _s: (m * a + n * b - m * n * d / (m + n)) / (m + n),
}


def agglomerate(d: Floats, count: int, method: str, masses: Floats | None = None) -> tuple[Integers, Floats]:
    """R's `merge` and `height`, from condensed distances, which are overwritten. `masses` weigh the rows."""
    squared, update = method == "ward.D2", UPDATES[method.removesuffix("2")]
    if squared:
        np.square(d, out=d)
    first, names = offsets(count).tolist(), list(range(-1, -count - 1, -1))
    # Each row's nearest later cluster, and the step at which that was found; and the last step that changed each row.
    partner, least, found_at, changed_at = np.zeros(count, np.intp), np.full(count, np.inf), [0] * count, [0] * count
    alive, bases, dead = np.arange(count), offsets(count), np.zeros(count)
    sizes = np.ones(count) if masses is None else masses.copy()
    only_grows = method == "complete"  # if so, a stale partner can wait until it is needed
    merge, height = [], []

    def find_partner(row: int, step: int) -> None:
        later = d[first[row] + row + 1 : first[row] + count]
        later = later + dead[row + 1 :] if step else later
        nearest = int(later.argmin())
        partner[row], least[row], found_at[row] = row + 1 + nearest, later[nearest], step

    for row in range(count - 1):
        find_partner(row, 0)
    with progress(count - 1, "Merging") as advance:
        for step in range(1, count):
            i = int(least.argmin())
            while only_grows and changed_at[partner[i]] > found_at[i]:
                find_partner(i, step - 1)
                i = int(least.argmin())
            j = int(partner[i])
            distance = float(least[i])
            at, gone = alive.searchsorted((i, j)).tolist()
            alive[gone:-1], bases[gone:-1] = alive[gone + 1 :], bases[gone + 1 :]
            alive, bases = alive[:-1], bases[:-1]
            to_i, to_j = (np.concatenate([bases[:cut] + r, alive[cut:] + first[r]]) for r, cut in ((i, at), (j, gone)))
            to_i[at] = to_j[at]  # a cluster has no distance to itself
            others = sizes[alive] if method.startswith("ward") else None
            pair = d.take(to_i, mode="wrap"), d.take(to_j, mode="wrap")  # the mode with the cheapest check of bounds
            d[to_i] = new = update(*pair, distance, sizes[i], sizes[j], others)
            sizes[i] += sizes[j]
            least[j], dead[j], partner[j], changed_at[i], changed_at[j] = np.inf, np.inf, -1, step, step
            if not only_grows:
                stale = ((partner[:j] == i) | (partner[:j] == j)).nonzero()[0].tolist()
                closer = (new[:at] < least[alive[:at]]).nonzero()[0]
                partner[alive[closer]], least[alive[closer]] = i, new[closer]
                for row in stale:
                    find_partner(row, step)
            merge.append(sorted((names[i], names[j]), key=lambda name: (name > 0, abs(name))))
            height.append(distance)
            names[i] = step
            advance(1)
    return np.array(merge), np.sqrt(height) if squared else np.array(height)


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
