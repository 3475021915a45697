"""Exact nearest neighbours (Cover and Hart, 1967), a block at a time. Ties follow R's observed output.

Equal rows are searched once. A cheap search narrows each query to a few candidates, and only those are measured in
double precision.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import TypeAlias

import numpy as np
import pandas as pd

from rlearn.arrays import Booleans, Floats, Integers
from rlearn.kernels import kernel
from rlearn.running import each

Candidates: TypeAlias = Callable[[Floats], tuple[Integers, Integers]]  # from queries to pairs of a query and a row
TIE = 1 + 1e-4  # class::knn counts squared distances this close as equal
_GROUP, _TILE, _PAIRS_IN_A_BLOCK = 16, 2048, 8_000_000
_QUERIES_WORTH_A_TREE, _COURSE_SIZED = 1_000, 2_000


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Pairs of a query and a set of equal training rows, sorted by query and then by squared distance.

    Each query `starts` a run. A set has its first `row`, a `count` of rows, and the `total` of their response.
    """

    query: Integers
    row: Integers
    distance: Floats
    count: Floats
    total: Floats
    starts: Integers
    recounted: Callable[["Neighbours", Integers, int], "Neighbours"]  # by the rows that R keeps, for some queries

    def _kth(self, k: int) -> Floats:
        """For each pair, the distance to its query's k-th nearest row."""
        so_far = self.count.cumsum()
        before = so_far[self.starts] - self.count[self.starts]
        return self.distance[so_far.searchsorted(before + k)][self.query]

    def _sums(self, values: Floats) -> Floats:
        return np.bincount(self.query, values, len(self.starts)).astype(float, copy=False)

    def only(self, kept: Booleans) -> "Neighbours":
        query = self.query[kept]
        starts = query.searchsorted(np.arange(len(self.starts)))
        pairs = self.row[kept], self.distance[kept], self.count[kept], self.total[kept]
        return Neighbours(query, *pairs, starts, self.recounted)

    def within(self, k: int) -> "Neighbours":
        """The k nearest rows, and all that tie with the k-th."""
        return self.only(self.distance <= self._kth(k) * TIE)

    def as_in_r(self, k: int) -> "Neighbours":
        """The same, without the near ties that class::knn and caret have no room for."""
        kth = self._kth(k)
        near = self.distance <= kth * TIE
        sure_of_room = np.maximum(self._sums(self.count * (self.distance <= kth)), 2 * k - 1)
        crowded = np.flatnonzero(self._sums(self.count * near) > sure_of_room)
        return self.recounted(self.only(near), crowded, k) if len(crowded) else self.only(near)

    def votes(self, codes: Integers, classes: int) -> Integers:
        cells = self.query * classes + codes[self.row]
        return np.bincount(cells, self.count, len(self.starts) * classes).astype(np.intp).reshape(-1, classes)

    def means(self) -> Floats:
        return self._sums(self.total) / self._sums(self.count)

    def closest(self, codes: Integers, classes: int) -> Floats:
        """The distance to the nearest of these rows in each class."""
        least = np.full(len(self.starts) * classes, np.inf)
        np.minimum.at(least, self.query * classes + codes[self.row], self.distance)
        return least.reshape(-1, classes)


def equal_rows(x: Floats, labels: Integers | None = None) -> tuple[Integers, Integers]:
    """Sets of rows with equal values and labels: the first row of each set, and the set of each row."""
    with np.errstate(over="ignore", invalid="ignore"):
        keys = x @ np.exp(np.sin(np.arange(1, x.shape[1] + 1)))  # weights of which no whole multiples cancel
    sets = pd.factorize(keys, use_na_sentinel=False)[0]
    if sets.max(initial=-1) + 1 == len(x):
        return sets, sets
    if labels is not None:
        sets = pd.factorize(sets * (int(labels.max()) + 1) + labels)[0]
    first = _first_rows(sets)
    unlike = np.flatnonzero((x != x[first][sets]).any(axis=1))  # rows that share a key by chance stand alone
    sets[unlike] = len(first) + np.arange(len(unlike))
    return np.append(first, unlike), sets


def _first_rows(sets: Integers) -> Integers:
    """Where each number first appears, if they appear in order."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(sets), prepend=-1))


class _Training:
    """The training rows in sets of equal ones."""

    def __init__(self, x: Floats, y: Floats | Integers, origin: Integers | None) -> None:
        self.first, self.sets = equal_rows(x, None if y.dtype.kind == "f" else np.asarray(y, np.intp))
        self.points = x if len(self.first) == len(x) else x[self.first]
        self.columns = np.ascontiguousarray(self.points.T)
        self.y = y.astype(float)
        self.counts = np.bincount(self.sets).astype(float)
        self.totals = np.bincount(self.sets, self.y).astype(float, copy=False)
        self.origin = np.zeros(len(x), np.intp) if origin is None else origin
        if origin is not None:  # what each original row and its copies add to each set
            self._shares, share = np.unique(origin * len(x) + self.sets, return_inverse=True)
            self._share_counts, self._share_totals = np.bincount(share), np.bincount(share, self.y)

    @cached_property
    def _stretches(self) -> tuple[Integers, int, Integers, Floats]:
        """Ever longer stretches of rows, each sorted by the widest column: their edges, that column, and the rows."""
        edges = np.unique(np.minimum([0, *32 * 4 ** np.arange(16)], len(self.sets)))
        widest = int(self.columns.var(axis=1).argmax())
        values = self.columns[widest, self.sets]
        rows = np.concatenate([start + values[start:stop].argsort() for start, stop in pairwise(edges)])
        return edges, widest, rows, self.columns.take(self.sets[rows], axis=1)

    def found(self, points: Floats, query: Integers, sets: Integers, barred: Integers | None) -> Neighbours:
        """The candidates, measured and sorted. A query finds no row whose origin is the one `barred` to it."""
        distance = np.zeros(len(sets))
        for column, coordinate in zip(self.columns, points.T, strict=True):
            distance += np.square(column.take(sets) - coordinate.take(query))
        order = distance.argsort()
        order = order[query.astype(np.int16)[order].argsort(kind="stable")]
        query, sets, distance = query[order], sets[order], distance[order]
        count, total = self.counts[sets], self.totals[sets]
        if barred is not None:
            keys = barred[query] * len(self.sets) + sets
            share = self._shares.searchsorted(keys).clip(max=len(self._shares) - 1)
            own = self._shares[share] == keys
            count[own] -= self._share_counts[share[own]]
            total[own] -= self._share_totals[share[own]]

        def recounted(found: Neighbours, crowded: Integers, k: int) -> Neighbours:
            keep = _kept_in_order.sized(len(crowded) * len(self.sets) / 2 if len(self.sets) > _COURSE_SIZED else 0)
            origins = np.full(len(points), -1) if barred is None else barred
            kept = [keep(*self._stretches, points[i].copy(), k, self.origin, origins[i]) for i in crowded.tolist()]
            rows, askers = np.concatenate(kept), crowded.repeat(list(map(len, kept)))
            places = pd.Index(found.query * len(self.sets) + self.sets[found.row])
            pairs = places.get_indexer(pd.Index(askers * len(self.sets) + self.sets[rows]))
            is_crowded = np.isin(found.query, crowded)
            count = np.where(is_crowded, np.bincount(pairs, minlength=len(places)), found.count)
            total = np.where(is_crowded, np.bincount(pairs, self.y[rows], len(places)), found.total)
            return replace(found, count=count, total=total).only(count > 0)

        starts = query.searchsorted(np.arange(len(points)))
        found = Neighbours(query, self.first[sets], distance, count, total, starts, recounted)
        return found if barred is None else found.only(count > 0)


@kernel
def _kept_in_order(
    edges: Integers, widest: int, rows: Integers, columns: Floats, query: Floats, k: int, origin: Integers, barred: int
) -> Integers:
    """The rows that vote in class::knn, which depend on their order. Fitted to R's observed output.

    Rows join a sorted list of 2k - 1 places, which gains a place only when a row that falls off equals the k-th.
    Of each stretch, only the rows that are within reach along the `widest` column are measured.
    """
    kept, distances = np.empty(len(rows), np.intp), np.empty(len(rows))
    size, room, reach = 0, 2 * k - 1, np.inf
    for stretch in range(len(edges) - 1):
        start, gap = edges[stretch], np.sqrt(reach) * TIE + 1e-150
        along = columns[widest, start : edges[stretch + 1]]
        low = start + np.searchsorted(along, query[widest] - gap)
        high = start + np.searchsorted(along, query[widest] + gap, side="right")
        apart = np.zeros(high - low)
        for j in range(len(query)):
            np.add(apart, np.square(columns[j, low:high] - query[j]), apart)
        near = np.flatnonzero(apart <= reach)
        for member in near[np.argsort(rows[low + near])]:
            row, distance, place = rows[low + member], apart[member], size
            if distance > reach or origin[row] == barred:
                continue
            while place and distances[place - 1] > distance:
                kept[place], distances[place] = kept[place - 1], distances[place - 1]
                place -= 1
            kept[place], distances[place] = row, distance
            if size == room and distances[size] <= distances[k - 1]:
                room += 1
            size = min(size + 1, room)
            if size >= k:
                reach = distances[k - 1] * TIE
    return kept[:size][distances[:size] <= reach]


def search(
    train: Floats,
    y: Floats | Integers,
    queries: Floats,
    k: int,
    summarise: Callable[[Neighbours], np.ndarray],
    origin: Integers | None = None,
) -> np.ndarray:
    """A row for each query: `summarise` of its neighbours, `within` k. `y` holds numbers, or the codes of classes.

    With `origin`, the queries are the training rows, and none finds itself or its copies, which share its origin.
    """
    training = _Training(train, y, origin)
    if origin is None:
        first, asked = equal_rows(queries)
        queries, wanted = queries[first], k
    else:
        asked, wanted = np.arange(len(queries)), k + int(np.bincount(origin).max())
    count, width = training.points.shape
    large = count * len(queries) > _PAIRS_IN_A_BLOCK
    if large and 6**width < len(train) and len(queries) > _QUERIES_WORTH_A_TREE:
        candidates, size = _by_tree(training.points, training.counts, wanted), 2048
    else:
        candidates, size = _by_products(training.points, min(wanted, count)), 256
    size = max(1, min(size, _PAIRS_IN_A_BLOCK * 4 // count))

    def block(start: int) -> np.ndarray:
        points = queries[start : start + size]
        barred = None if origin is None else origin[start : start + size]
        return summarise(training.found(points, *candidates(points), barred).within(k))

    return np.concatenate(each(block, range(0, len(queries), size), "Neighbours", parallel=large))[asked]


def nearest_rows(train: Floats, queries: Floats, k: int) -> Integers:
    """Exactly k rows for each query, from the nearest on. Of rows that are equally near, the earlier ones count."""
    sets = pd.Series(equal_rows(train)[1])
    rows = np.flatnonzero(sets.groupby(sets).cumcount() < k)

    def earliest(found: Neighbours) -> Integers:
        ranked = found.row[np.lexsort((found.row, found.distance, found.query))]
        return ranked[found.starts[:, None] + np.arange(k)]

    return rows[search(train[rows], rows, queries, k, earliest)]


def _by_tree(train: Floats, counts: Floats, k: int) -> Candidates:
    """Each of `train` stands for `counts` rows. A query whose last candidate ties with its k-th row asks for more."""
    from scipy.spatial import KDTree

    tree = KDTree(train, balanced_tree=False)

    def candidates(points: Floats) -> tuple[Integers, Integers]:
        waiting, asked, queries, found = np.arange(len(points)), k + 1, [], []
        while len(waiting):
            asked = min(asked, len(train))
            distances, rows = tree.query(points[waiting], np.arange(1, asked + 1))
            kth = (counts[rows[:, :-1]].cumsum(axis=1) < k).sum(axis=1)
            near = distances <= np.take_along_axis(distances, kth[:, None], axis=1) * TIE
            tied = near[:, -1] & (asked < len(train))
            near[tied] = False
            queries.append(waiting.repeat(near.sum(axis=1)))
            found.append(rows[near])
            waiting, asked = waiting[tied], 3 * asked
        return np.concatenate(queries), np.concatenate(found)

    return candidates


def _by_products(train: Floats, k: int) -> Candidates:
    """Single-precision products give the least distance in each small group of rows; the k-th is a bound."""
    count, width = train.shape
    group = max(1, min(_GROUP, count // (8 * k)))
    tile = min(_TILE // group, -(-count // group)) * group
    centre = train.mean(axis=0)
    unit = np.abs(train - centre).max() or 1.0
    # A row times (-2 q, 1) is its squared distance from q, less that of q from the centre. Padding lies far away.
    rows = np.zeros((-(-count // tile) * tile, width + 1), dtype=np.float32)
    rows[:count, :-1] = (train - centre) / unit
    rows[:count, -1], rows[count:, -1] = np.square(rows[:count, :-1]).sum(axis=1), 3e38
    widest, across = float(rows[:count, -1].max()), tile // group

    def candidates(points: Floats) -> tuple[Integers, Integers]:
        scaled = ((points - centre) / unit).clip(-1e15, 1e15)
        probes = np.vstack([-2 * scaled.T, np.ones(len(points))]).astype(np.float32)
        lengths = np.square(scaled).sum(axis=1)
        products = np.empty((tile, len(points)), dtype=np.float32)
        least = np.empty((len(rows) // tile, across, len(points)), dtype=np.float32)
        for part, out in zip(rows.reshape(-1, tile, width + 1), least, strict=True):
            np.matmul(part, probes, out=products).reshape(group, across, -1).min(axis=0, out=out)
        least = least.reshape(-1, len(points))
        # The least of k or more sets of groups are k distinct rows, so the k-th of them is a bound too, and cheaper.
        fold = max(1, len(least) // (32 * k))
        coarse = least[: len(least) // fold * fold].reshape(fold, -1, len(points)).min(axis=0)
        error = (width + 4) * 2.4e-7 * (widest + lengths)
        reach = (np.partition(coarse.T, k - 1)[:, k - 1] + lengths + error) * TIE - lengths + error
        groups, query = np.divmod(np.flatnonzero(least <= reach.astype(np.float32)), len(points))
        members = ((groups // across * tile + groups % across)[:, None] + across * np.arange(group)).ravel()
        query = query.repeat(group)
        near = np.einsum("ij,ij->i", rows.take(members, axis=0), np.ascontiguousarray(probes.T).take(query, axis=0))
        kept = np.flatnonzero((near <= reach.take(query)) & (members < count))
        return query[kept], members[kept]

    return candidates
