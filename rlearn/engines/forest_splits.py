"""The best split of every node on one level of a forest: all nodes at once in numpy, or one by one when compiled.

Targets are integers, so their sums are exact, and both searches choose the very same splits. The compiled one counts a
node's rows by rank where the ranks are few, and otherwise sorts them.
"""

from typing import NamedTuple

import numpy as np

from rlearn.arrays import Booleans, Floats, Integers
from rlearn.kernels import kernel

FIELD = 21  # a node, a rank and a position share one 63-bit sorting key
_MASK = 2**FIELD - 1
_FEW_ROWS = 64  # up to here, comparing all pairs is quicker than a radix sort
_DIGIT_BITS = 11
_EXACT_ROOT = 2**26  # up to this mass, floats hold sums of squares exactly, so running sums give the same scores


class Rows(NamedTuple):
    """The training data. `targets` has each row's mass, its amount, and the line of the totals that the amount joins.

    Line 0 sums the masses. A regression has one more line, and a classification one for each class.
    """

    ranks: Integers
    unordered: Booleans
    targets: Integers


class Nodes(NamedTuple):
    """The nodes to split. Each has a run of `rows`, drawn `weights` times, and a column of `totals`.

    It tries its row of the variables in `tried`, and orders a factor's levels by their mean in its `guide` line.
    """

    rows: Integers
    weights: Integers
    starts: Integers
    sizes: Integers
    totals: Integers
    tried: Integers
    guide: Integers


class Splits(NamedTuple):
    """Each node's best `score`, or -1 if it has no split, and the size and totals of its left side.

    `order` lists the positions of the nodes' rows, node after node, each sorted by its `variable` if it splits.
    """

    score: Floats
    variable: Integers
    left_sizes: Integers
    left_totals: Integers
    order: Integers


def best_splits(data: Rows, nodes: Nodes, compiled: bool) -> Splits:
    count = len(nodes.sizes)
    variable, left_sizes, order = np.zeros(count, int), np.zeros(count, int), np.empty(nodes.sizes.sum(), int)
    found = Splits(np.full(count, -1.0), variable, left_sizes, np.zeros_like(nodes.totals), order)
    if compiled:
        _search_each.compiled(*data, *nodes, *found)
    else:
        _search_all(data, nodes, found)
    return found


def weighted_sums(data: Rows, rows: Integers, weights: Integers, lines: int) -> Integers:
    """What each row adds to the totals of its node."""
    mass, amount, line = data.targets.take(rows, axis=0).T
    sums = (line == np.arange(lines)[:, None]) * (amount * weights)
    sums[0] = mass * weights
    return sums


def squares(totals: Integers) -> Floats:
    """The sum of the squared totals, line after line, without the mass."""
    total = np.square(totals[1], dtype=float)
    for line in totals[2:]:
        total += np.square(line, dtype=float)
    return total


def _search_all(data: Rows, nodes: Nodes, found: Splits) -> None:
    sizes, totals = nodes.sizes, nodes.totals
    starts, node = sizes.cumsum() - sizes, np.arange(len(sizes)).repeat(sizes)
    positions = np.arange(len(node))
    kept = positions + (nodes.starts - starts).take(node)
    rows = nodes.rows.take(kept)
    sums = weighted_sums(data, rows, nodes.weights.take(kept), len(totals))
    whole, unranked = totals.repeat(sizes, axis=1), node << 2 * FIELD | positions

    def sorted_keys(variables: Integers) -> Integers:
        ranks = data.ranks.take((variables * len(data.targets)).take(node) + rows).astype(np.int64)
        if data.unordered[variables].any():
            at = np.flatnonzero(data.unordered[variables][node])
            pairs, pair = np.unique(node[at] << FIELD | ranks[at], return_inverse=True)
            means = np.bincount(pair, sums[nodes.guide[node[at]], at]) / np.bincount(pair, sums[0, at])
            ranks[at] = np.lexsort((means, pairs >> FIELD)).argsort()[pair]
        return np.sort(ranks << FIELD | unranked)

    for variables in nodes.tried.T:
        keys = sorted_keys(variables)
        left = sums.take(keys & _MASK, axis=1)
        left[:, starts[1:]] -= totals[:, :-1]
        left.cumsum(axis=1, out=left)
        right = whole - left
        scores = squares(left) / left[0] + squares(right) / np.maximum(right[0], 1)
        scores[:-1][np.diff(keys >> FIELD) == 0] = -1
        scores[starts + sizes - 1] = -1
        best = np.maximum.reduceat(scores, starts)
        winners = np.flatnonzero(scores == best.repeat(sizes))
        better = np.flatnonzero(best > found.score)
        cuts = winners[winners.searchsorted(starts[better])]
        found.score[better], found.variable[better] = best[better], variables[better]
        found.left_sizes[better], found.left_totals[:, better] = cuts + 1 - starts[better], left[:, cuts]
    found.order[:] = kept.take(sorted_keys(found.variable) & _MASK)


@kernel
def _search_each(
    ranks: Integers,
    unordered: Booleans,
    targets: Integers,
    rows: Integers,
    weights: Integers,
    starts: Integers,
    sizes: Integers,
    totals: Integers,
    tried: Integers,
    guide: Integers,
    score: Floats,
    variable: Integers,
    left_sizes: Integers,
    left_totals: Integers,
    order: Integers,
) -> None:
    """Takes the fields of `Rows`, `Nodes` and `Splits`. Indices are unsigned, so that none is checked for its sign."""
    most = len(targets)
    own, merged = np.empty((most, 3), np.int64), np.empty((most, 3), np.int64)  # weighted targets, and their sums
    keys, best_keys, spare = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.int64)
    counts, left = np.empty(2**_DIGIT_BITS, np.int32), np.empty(len(totals), np.int64)
    done = 0
    for node in range(len(sizes)):
        start, size = starts[node], sizes[node]
        for i in range(size):
            row, weight = np.uint64(rows[start + i]), weights[start + i]
            own[i, 0], own[i, 1], own[i, 2] = targets[row, 0] * weight, targets[row, 1] * weight, targets[row, 2]
        left_mass, is_sorted = 0, True
        for attempt in range(tried.shape[1]):
            j = tried[node, attempt]
            bound = _gather(ranks, j, rows, start, size, keys)
            is_counted = 2 * bound * (len(totals) - 1) < size
            if is_counted:
                length, source = _merge(keys, size, own, bound, len(totals) - 1, merged), merged
            else:
                _sort(keys, spare, counts, size, bound)
                length, source = size, own
            if unordered[j]:
                _order_levels(keys, spare, length, source, guide[node])
            best, mass = _scan(keys, length, source, totals, node, left)
            if best > score[node]:
                score[node], variable[node], left_mass, is_sorted = best, j, mass, not is_counted
                keys, best_keys = best_keys, keys
        if not is_sorted:
            bound = _gather(ranks, variable[node], rows, start, size, best_keys)
            _sort(best_keys, spare, counts, size, bound)
            if unordered[variable[node]]:
                _order_levels(best_keys, spare, size, own, guide[node])
        for i in range(size):
            order[np.uint64(done + i)] = start + (best_keys[i] & _MASK)
        left_sizes[node] = _sum_left(best_keys, own, left_mass, left_totals, node)
        done += size


@kernel
def _sum_left(keys: Integers, own: Integers, left_mass: int, left_totals: Integers, node: int) -> int:
    """Total the first rows, which weigh `left_mass` together. Returns how many they are."""
    size, mass = 0, 0
    while mass < left_mass:
        at = np.uint64(keys[size] & _MASK)
        left_totals[np.uint64(own[at, 2]), node] += own[at, 1]
        size, mass = size + 1, mass + own[at, 0]
    left_totals[0, node] = mass
    return size


@kernel
def _gather(ranks: Integers, variable: int, rows: Integers, start: int, size: int, keys: Integers) -> int:
    """Give each of the node's rows a key: its rank above its position. Returns a bound that no rank reaches."""
    bits = 0
    for i in range(size):
        rank = ranks[np.uint64(variable), np.uint64(rows[np.uint64(start + i)])]
        keys[i] = np.int64(rank) << FIELD | i
        bits |= rank
    return bits + 1


@kernel
def _merge(keys: Integers, size: int, own: Integers, bound: int, classes: int, merged: Integers) -> int:
    """Sum the rows of one rank and class into one, and put the sums' keys in place of theirs. Returns how many."""
    for cell in range(bound * classes):
        merged[cell, 0], merged[cell, 1] = 0, 0
    for i in range(size):
        at = np.uint64((keys[i] >> FIELD) * classes + own[i, 2] - 1)
        merged[at, 0] += own[i, 0]
        merged[at, 1] += own[i, 1]
    length = 0
    for rank in range(bound):
        for k in range(classes):
            cell = rank * classes + k
            merged[cell, 2], keys[length] = k + 1, rank << FIELD | cell
            length += int(merged[cell, 0] > 0)
    return length


@kernel
def _sort(keys: Integers, spare: Integers, counts: Integers, size: int, bound: int) -> None:
    if size <= _FEW_ROWS:
        _sort_few(keys, spare, counts, size)
    else:
        _sort_many(keys, spare, counts, size, bound)


@kernel
def _sort_few(keys: Integers, spare: Integers, short: Integers, size: int) -> None:
    """Sort the first `size` keys by counting the smaller ones, in 32 bits, which takes no branch."""
    padded = size if size < 8 else (size + 31) & -32  # whole vectors are compared at once
    for i in range(padded):
        short[i] = 2**31 - 1
    for i in range(size):
        spare[i] = keys[i]
        short[i] = (keys[i] >> FIELD) * _FEW_ROWS + i
    for i in range(size):
        mine, place = short[i], np.int32(0)
        for other in range(padded):
            place = np.int32(place + (short[other] < mine))
        keys[np.uint64(place)] = spare[i]


@kernel
def _sort_many(keys: Integers, spare: Integers, counts: Integers, size: int, bound: int) -> None:
    """A stable radix sort of the first `size` keys by their ranks, which are below `bound`."""
    bits = 1
    while 1 << bits < bound:
        bits += 1
    passes = 1
    while 1 << ((bits + passes - 1) // passes) > min(2 * size, len(counts)):
        passes += 1
    width = (bits + passes - 1) // passes
    digit = (1 << width) - 1
    for step in range(passes):
        shift = FIELD + step * width
        for i in range(digit + 1):
            counts[i] = 0
        for i in range(size):
            spare[i] = keys[i]
            counts[np.uint64(keys[i] >> shift & digit)] += 1
        before = 0
        for i in range(digit + 1):
            counts[i], before = before, before + counts[i]
        for i in range(size):
            bucket = np.uint64(spare[i] >> shift & digit)
            slot = counts[bucket]
            counts[bucket] = slot + 1
            keys[np.uint64(slot)] = spare[i]


@kernel
def _order_levels(keys: Integers, spare: Integers, size: int, own: Integers, guide: int) -> None:
    """Put the runs of equal ranks in the order of their means in the `guide` line."""
    bounds, means = np.empty(size + 1, np.int64), np.empty(size)
    bounds[0], levels, mass, amount = 0, 0, 0.0, 0.0
    for i in range(size):
        spare[i] = keys[i]
        at = np.uint64(keys[i] & _MASK)
        mass += own[at, 0]
        amount += own[at, 1] * (own[at, 2] == guide)
        if i == size - 1 or keys[i] >> FIELD != keys[i + 1] >> FIELD:
            means[levels], bounds[levels + 1] = amount / mass, i + 1
            levels, mass, amount = levels + 1, 0.0, 0.0
    done = 0
    for level in np.argsort(means[:levels], kind="mergesort"):
        for i in range(bounds[level], bounds[level + 1]):
            keys[done] = spare[i]
            done += 1


@kernel
def _scan(keys: Integers, size: int, own: Integers, totals: Integers, node: int, left: Integers) -> tuple[float, int]:
    """The best score of a cut between sorted keys, and the mass left of it."""
    whole, below, above = totals[0, node], 0.0, 0.0
    for k in range(1, len(totals)):
        left[k] = 0
        above += float(totals[k, node]) ** 2
    running = len(totals) > 2 and whole < _EXACT_ROOT
    mass, best, best_mass = 0, -1.0, 0
    for i in range(size - 1):
        at = np.uint64(keys[i] & _MASK)
        amount, line = own[at, 1], np.uint64(own[at, 2])
        mass += own[at, 0]
        reached = left[line] + amount
        left[line] = reached
        if running:
            below += amount * (2 * reached - amount)
            above -= amount * (2 * (totals[line, node] - reached) + amount)
        else:
            below, above = float(left[1]) ** 2, float(totals[1, node] - left[1]) ** 2
            for k in range(2, len(totals)):
                below += float(left[k]) ** 2
                above += float(totals[k, node] - left[k]) ** 2
        score = below / mass + above / (whole - mass)
        score = score if keys[i] >> FIELD != keys[i + 1] >> FIELD else -1.0
        best_mass = mass if score > best else best_mass
        best = max(best, score)
    return best, best_mass
