"""Searches for the subsets of columns with the least residual sum of squares (Miller, 2002, chapter 3).

Each takes a square triangular factor of [X, y] whose columns had unit length. Subsets in which one column is
determined by the others are passed over.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from rlearn.arrays import Booleans, Floats, Integers
from rlearn.engines.least_squares import TOLERANCE

_CELLS_PER_BATCH = 2**18


class Leaders:
    """The best `count` subsets found so far of each size up to `largest`, as tuples of columns with their RSS."""

    def __init__(self, largest: int, count: int) -> None:
        self.largest, self.count = largest, count
        self.found: list[dict[tuple[int, ...], float]] = [{} for _ in range(largest + 1)]
        # What a subset of each size has to beat. Nothing beats the last, which stands for all larger sizes.
        self._bounds = np.r_[np.full(largest + 1, np.inf), -np.inf]

    def bound(self, sizes: Integers) -> Floats:
        return self._bounds[np.minimum(sizes, self.largest + 1)]

    def offer(self, columns: Integers, rss: float) -> None:
        size = len(columns)
        if size <= self.largest and rss < self._bounds[size]:
            found = self.found[size]
            found.setdefault(tuple(sorted(columns.tolist())), rss)
            if len(found) > self.count:
                del found[max(found, key=found.__getitem__)]
            if len(found) == self.count:
                self._bounds[size] = max(found.values())

    def offer_leading(self, columns: Integers, factor: Floats) -> None:
        """Offer the first column, the first two, and so on."""
        for size, rss in enumerate(_leading_rss(factor)[: self.largest], 1):
            self.offer(columns[:size], rss)

    def subsets(self) -> list[tuple[int, ...]]:
        """By size, and within a size from the best."""
        return [subset for found in self.found for subset in sorted(found, key=found.__getitem__)]


def triangular(matrices: Floats) -> Floats:
    """R of the QR decomposition of a matrix, or of each in a stack."""
    return np.asarray(np.linalg.qr(matrices, mode="r"))


def _leading_rss(factors: Floats) -> Floats:
    """The RSS on the first 1, 2, ... columns of each factor; infinite from the first dependent column on."""
    rss = np.cumsum(factors[..., :0:-1, -1] ** 2, axis=-1)[..., ::-1]
    dependent = np.abs(np.diagonal(factors, axis1=-2, axis2=-1)[..., :-1]) <= TOLERANCE
    return np.where(np.logical_or.accumulate(dependent, axis=-1), np.inf, rss)


def _drop_costs(factors: Floats) -> Floats:
    """The rise in RSS from dropping each column. For a singular factor it is only a guide."""
    r, at = factors[..., :-1, :-1].copy(), np.arange(factors.shape[-1] - 1)
    r[..., at, at] = np.where(np.abs(r[..., at, at]) > TOLERANCE, r[..., at, at], TOLERANCE)
    with np.errstate(all="ignore"):
        inverse = np.linalg.inv(r)
        return (inverse @ factors[..., :-1, -1:])[..., 0] ** 2 / (inverse**2).sum(axis=-1)


def forward(factor: Floats, leaders: Leaders) -> None:
    """Add the most useful column at each step. As in R, the leading columns compete too if several are kept."""
    if leaders.count > 1:
        leaders.offer_leading(np.arange(len(factor) - 1), factor)
    rest, chosen = factor.copy(), np.empty(0, np.intp)
    for _ in range(leaders.largest):
        lengths = np.linalg.norm(rest[:, :-1], axis=0)
        if not len(free := np.flatnonzero(lengths > TOLERANCE)):
            return
        directions, y = rest[:, free] / lengths[free], rest[:, -1:]
        rss = ((y - directions * (y.T @ directions)) ** 2).sum(axis=0)
        ranked = np.argsort(rss, kind="stable")[: leaders.count]
        for at in ranked:
            leaders.offer(np.append(chosen, free[at]), rss[at])
        chosen, direction = np.append(chosen, free[ranked[0]]), directions[:, ranked[0]]
        rest -= np.outer(direction, direction @ rest)
        rest[:, chosen] = 0


def backward(factor: Floats, leaders: Leaders) -> None:
    """Drop the least useful column at each step. As in R, leading columns compete too if several are kept."""
    columns = np.arange(len(factor) - 1)
    while len(columns):
        if leaders.count > 1:
            leaders.offer_leading(columns, factor)
        rss = _leading_rss(factor)
        leaders.offer(columns, rss[-1])
        dependent = np.isinf(rss)
        worst = dependent.argmax() if dependent.any() else _drop_costs(factor).argmin()
        columns, factor = np.delete(columns, worst), triangular(np.delete(factor, worst, axis=1))


class _Nodes(NamedTuple):
    """A stack of problems: add some `free` columns to the `fixed` ones. `factors` has the fixed ones projected out."""

    fixed: Booleans
    free: Integers
    factors: Floats


def exhaustive(factor: Floats, leaders: Leaders, most_nodes: float = np.inf) -> bool:
    """Branch and bound (Furnival and Wilson, 1974) on the column-dropping tree of Hofmann, Gatu and Kontoghiorghes
    (2007). Nodes of one width are worked on together. Returns False if it gave up after `most_nodes`.
    """
    width = len(factor) - 1
    waiting: dict[int, list[_Nodes]] = defaultdict(list)
    waiting[width].append(_Nodes(np.zeros((1, width), bool), np.arange(width)[None], factor[None]))
    cells: dict[int, int] = defaultdict(int)
    while waiting:
        # Widest first makes large batches; a full batch goes at once, which bounds the memory.
        width = min((w for w in waiting if cells[w] > _CELLS_PER_BATCH), default=max(waiting))
        nodes, cells[width] = _Nodes(*map(np.concatenate, zip(*waiting.pop(width), strict=True))), 0
        most_nodes -= len(nodes.free)
        if most_nodes < 0:
            return False
        for children in _expand(nodes, leaders):
            waiting[children.free.shape[1]].append(children)
            cells[children.free.shape[1]] += children.factors.size
    return True


def _expand(nodes: _Nodes, leaders: Leaders) -> list[_Nodes]:
    """Offer each node's leading subsets. Its child j fixes the first j columns and drops the next."""
    fixed, free, factors = nodes
    width = free.shape[1]
    costs = _drop_costs(factors)
    order = np.argsort(-costs, axis=1, kind="stable")  # strong columns first: the largest branches then lack them
    free, costs = np.take_along_axis(free, order, 1), np.take_along_axis(costs, order, 1)
    with_response = np.column_stack([order, np.full(len(order), width)])
    factors = triangular(np.take_along_axis(factors, with_response[:, None, :], 2))

    rss, sizes = _leading_rss(factors), fixed.sum(axis=1)[:, None] + np.arange(1, width + 1)
    rows, lasts = np.nonzero(rss < leaders.bound(sizes))
    for at in np.argsort(rss[rows, lasts], kind="stable"):
        row, last = rows[at], lasts[at]
        if rss[row, last] < leaders.bound(sizes[row, last]):
            leaders.offer(np.append(np.flatnonzero(fixed[row]), free[row, : last + 1]), rss[row, last])

    least = factors[:, -1, -1:] ** 2 + np.where(np.isfinite(rss[:, -1:]), costs * (1 - 1e-6), 0)
    bounds = np.maximum.accumulate(leaders.bound(sizes)[:, -2::-1], axis=1)[:, ::-1]
    promising = least[:, :-1] < bounds[:, : width - 1]
    promising[:, 1:] &= np.isfinite(rss[:, :-2])
    children = []
    for j in np.flatnonzero(promising.any(axis=0)):
        rows = np.flatnonzero(promising[:, j])
        held = fixed[rows]
        np.put_along_axis(held, free[rows, :j], True, 1)
        children.append(_Nodes(held, free[rows, j + 1 :], triangular(factors[rows, j:, j + 1 :])))
    return children
