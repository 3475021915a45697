"""Exact nearest neighbours (Cover and Hart, 1967), a block at a time. Ties follow R's observed output.

A cheap search narrows each query to a few candidates, and only those are measured in double precision.
"""

import bisect
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from rlearn.arrays import Booleans, Floats, Integers
from rlearn.running import each

T = TypeVar("T")
TIE = 1 + 1e-4  # class::knn counts squared distances this close as equal
_GROUP, _TILE, _PAIRS_IN_A_BLOCK = 16, 2048, 8_000_000
_QUERIES_WORTH_A_TREE = 1_000


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Pairs of a query and a training row, sorted by query and then by squared distance. Each query `starts` a run."""

    query: Integers
    row: Integers
    distance: Floats
    starts: Integers
    voters: Callable[[int, int], Integers]  # the rows that R keeps, for a query and a k

    def within(self, k: int) -> Booleans:
        """The pairs of the k nearest rows, and of all that tie with the k-th."""
        return self.distance <= self.distance[self.starts + k - 1][self.query] * TIE

    def votes(self, k: int, codes: Integers, classes: int) -> Integers:
        near = self.within(k)
        cells = self.query[near] * classes + codes[self.row[near]]
        return np.bincount(cells, minlength=len(self.starts) * classes).reshape(-1, classes)

    def crowded(self, k: int) -> Booleans:
        """The queries with more near ties than `kept_in_order` is sure to have room for."""
        exact = self.distance <= self.distance[self.starts + k - 1][self.query]
        room = np.maximum(np.bincount(self.query[exact]), 2 * k - 1)
        return np.bincount(self.query[self.within(k)]) > room

    def as_in_r(self, k: int) -> "Neighbours":
        """Without the near ties that class::knn and caret have no room for."""
        crowded = np.flatnonzero(self.crowded(k))
        if not len(crowded):
            return self
        kept, ends = np.ones(len(self.row), dtype=bool), np.append(self.starts[1:], len(self.row))
        for query in crowded.tolist():
            run = slice(self.starts[query], ends[query])
            kept[run] = np.isin(self.row[run], self.voters(query, k))
        return self.only(kept)

    def only(self, kept: Booleans) -> "Neighbours":
        query = self.query[kept]
        starts = query.searchsorted(np.arange(len(self.starts)))
        return Neighbours(query, self.row[kept], self.distance[kept], starts, self.voters)

    def means(self, k: int, y: Floats) -> Floats:
        near = self.within(k)
        return np.bincount(self.query[near], y[self.row[near]]) / np.bincount(self.query[near])

    def closest(self, codes: Integers, classes: int) -> Floats:
        """The distance to the nearest of these rows in each class."""
        least = np.full((len(self.starts), classes), np.inf)
        np.minimum.at(least, (self.query, codes[self.row]), self.distance)
        return least


def kept_in_order(train: Floats, query: Floats, k: int) -> list[int]:
    """The rows that vote in class::knn, which depend on their order. Fitted to R's observed output.

    Rows join a sorted list of 2k - 1 places, which gains a place only when a row that falls off equals the k-th.
    """
    distances = np.zeros(len(train))
    for column, coordinate in zip(train.T, query, strict=True):
        distances += np.square(column - coordinate)
    kept: list[tuple[float, int]] = []
    room, reach, start = 2 * k - 1, np.inf, 0
    while start < len(train):
        stop = 4 * start + 8 * k  # ever longer stretches, of which few rows are within reach
        for row in (start + np.flatnonzero(distances[start:stop] <= reach)).tolist():
            if distances[row] > reach:
                continue
            bisect.insort(kept, (distances[row], row))
            if len(kept) > room and kept[-1][0] <= kept[k - 1][0]:
                room += 1
            del kept[room:]
            if len(kept) >= k:
                reach = kept[k - 1][0] * TIE
        start = stop
    return [row for distance, row in kept if distance <= reach]


def search(
    train: Floats,
    queries: Floats,
    k: int,
    summarise: Callable[[Neighbours], T],
    skip: Integers | None = None,
    origin: Integers | None = None,
) -> list[T]:
    """`summarise` of each block's neighbours. `skip` gives a training row that each query must not find: its own.

    Nor does it find the copies of that row, which share its `origin`.
    """
    origin = np.arange(len(train)) if origin is None else origin
    wanted = k if skip is None else k + int(np.bincount(origin).max())
    large = len(train) * len(queries) > _PAIRS_IN_A_BLOCK
    few_dimensions = large and 6 ** train.shape[1] < len(train) and len(queries) > _QUERIES_WORTH_A_TREE
    candidates = (_by_tree if few_dimensions else _by_products)(train, wanted)
    columns = np.ascontiguousarray(train.T)
    size = max(1, min(2048 if few_dimensions else 256, _PAIRS_IN_A_BLOCK * 4 // len(train)))

    def block(start: int) -> T:
        points = queries[start : start + size]
        query, row = candidates(points)
        if skip is not None:
            other = origin[row] != origin[skip[start + query]]
            query, row = query[other], row[other]
        distance = np.zeros(len(row))
        for column, coordinate in zip(columns, points.T, strict=True):
            distance += np.square(column.take(row) - coordinate.take(query))
        order = distance.argsort()
        order = order[query.astype(np.int16)[order].argsort(kind="stable")]

        def voters(number: int, count: int) -> Integers:
            if skip is None:
                return np.array(kept_in_order(columns.T, points[number], count))
            others = np.flatnonzero(origin != origin[skip[start + number]])
            return others[kept_in_order(train[others], points[number], count)]

        starts = query[order].searchsorted(np.arange(len(points)))
        found = Neighbours(query[order], row[order], distance[order], starts, voters)
        return summarise(found.only(found.within(k)))

    return each(block, range(0, len(queries), size), "Neighbours", parallel=large)


def _by_tree(train: Floats, k: int) -> Callable[[Floats], tuple[Integers, Integers]]:
    from scipy.spatial import KDTree

    tree, count = KDTree(train, balanced_tree=False), min(k + 1, len(train))

    def candidates(points: Floats) -> tuple[Integers, Integers]:
        distances, rows = tree.query(points, list(range(1, count + 1)))
        reach = distances[:, k - 1] * TIE
        tied, clear = np.flatnonzero(distances[:, -1] <= reach), np.flatnonzero(distances[:, -1] > reach)
        more = tree.query_ball_point(points[tied], reach[tied]) if len(tied) else []
        query = np.concatenate([clear.repeat(count), tied.repeat([len(found) for found in more])])
        return query, np.concatenate([rows[clear].ravel(), *more]).astype(np.intp)

    return candidates


def _by_products(train: Floats, k: int) -> Callable[[Floats], tuple[Integers, Integers]]:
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
