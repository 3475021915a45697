"""A surface interpolated over the cells of a k-d tree from its values and slopes at their corners.

See Cleveland and Grosse (1991), "Computational methods for local regression". Ties follow R's observed output.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import TypeAlias

import numpy as np

from rlearn.arrays import Floats, Integers

Point: TypeAlias = tuple[float, ...]
# For each corner, the weights of its value and its slopes (rows) at each of some points (columns).
Shares: TypeAlias = dict[Point, Floats]


@dataclass(frozen=True, eq=False)
class Cell:
    """A box. Unless it is a leaf, its `halves` meet where the coordinate `axis` is `cut`."""

    low: Floats
    high: Floats
    axis: int = 0
    cut: float = 0.0
    halves: tuple["Cell", ...] = ()

    @classmethod
    def around(cls, x: Floats, most: int) -> "Cell":
        """Halve a box around the rows of `x` until no cell has more than `most` of them."""
        margin = 0.005 * np.ptp(x, axis=0)
        return cls._divided(np.ascontiguousarray(x.T), x.min(axis=0) - margin, x.max(axis=0) + margin, most)

    @classmethod
    def _divided(cls, columns: Floats, low: Floats, high: Floats, most: int) -> "Cell":
        if columns.shape[1] <= max(most, 1):
            return cls(low, high)
        axis = int(np.ptp(columns, axis=1).argmax())
        order = columns[axis].argsort()
        count, cut = _split(columns[axis, order])
        if cut in (low[axis], high[axis]):
            return cls(low, high)
        along = np.arange(len(low)) == axis
        lower = cls._divided(columns.take(order[:count], axis=1), low, np.where(along, cut, high), most)
        upper = cls._divided(columns.take(order[count:], axis=1), np.where(along, cut, low), high, most)
        return cls(low, high, axis, cut, (lower, upper))

    def corners(self) -> list[Point]:
        return list(product(*zip(self.low.tolist(), self.high.tolist(), strict=True)))

    def shares(self, at: Floats) -> Iterator[tuple[Integers, Shares]]:
        """For each leaf, the positions of the points in it, and how the surface there is made from the corners."""
        for leaf, rows in self._leaves(at, np.arange(len(at))):
            points = at[rows]
            shares = leaf._tensor_shares(points)
            yield rows, self._blended(leaf, points, shares) if len(self.low) == 2 else shares

    def _leaves(self, at: Floats, rows: Integers) -> Iterator[tuple["Cell", Integers]]:
        if len(rows) and self.halves:
            left = at[rows, self.axis] <= self.cut
            yield from self.halves[0]._leaves(at, rows[left])
            yield from self.halves[1]._leaves(at, rows[~left])
        elif len(rows):
            yield self, rows

    def _tensor_shares(self, at: Floats) -> Shares:
        """Cubic Hermite interpolation along each axis in turn."""
        width = len(self.low)
        shares = np.ones((1, 1 + width, len(at)))
        for axis in range(width):
            values, slopes = hermite(at[:, axis], self.low[axis], self.high[axis])
            factors = np.repeat(values[:, None], 1 + width, axis=1)
            factors[:, 1 + axis] = slopes
            shares = (shares[:, None] * factors).reshape(-1, 1 + width, len(at))
        return dict(zip(self.corners(), shares, strict=True))

    def _blended(self, leaf: "Cell", at: Floats, tensor: Shares) -> Shares:
        """In the plane, the surface also passes through the corners of smaller neighbours, and so has no steps."""
        shares = {corner: -share for corner, share in tensor.items()}
        for along, across in ((0, 1), (1, 0)):
            blend, normal = hermite(at[:, across], leaf.low[across], leaf.high[across])
            for side, level in enumerate((leaf.low[across], leaf.high[across])):
                stops = np.array(sorted(self._stops(along, level, leaf.low[along], leaf.high[along])))
                piece = np.searchsorted(stops[1:-1], at[:, along])
                values, slopes = hermite(at[:, along], stops[piece], stops[piece + 1])
                for position, stop in enumerate(stops):
                    ends = np.array([piece == position, piece + 1 == position])
                    value, slope = (values * ends).sum(axis=0), (slopes * ends).sum(axis=0)
                    share = shares.setdefault((level, stop) if along else (stop, level), np.zeros((3, len(at))))
                    share[0] += blend[side] * value
                    share[1 + along] += blend[side] * slope
                    share[1 + across] += normal[side] * value
        return shares

    def _stops(self, along: int, level: float, start: float, end: float) -> set[float]:
        """The ends of an edge that runs along an axis, and the corners of other cells between them."""
        across = 1 - along
        if not self.low[across] <= level <= self.high[across] or self.high[along] <= start or self.low[along] >= end:
            return set()
        if self.halves:
            return self.halves[0]._stops(along, level, start, end) | self.halves[1]._stops(along, level, start, end)
        return {max(self.low[along], start), min(self.high[along], end)}


def _split(values: Floats) -> tuple[int, float]:
    """How many of these sorted values go to the lower half, and the cut: the gap nearest to the median."""
    middle = (len(values) - 1) // 2
    gaps = np.flatnonzero(np.diff(values))
    gaps = gaps[gaps >= len(values) % 2]  # among an odd number, R does not cut off the lowest value alone
    gap = int(gaps[np.abs(gaps - middle - 0.25).argmin()]) if len(gaps) else middle
    return gap + 1, float(values[gap])


def hermite(x: Floats, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """The weights in a cubic of the values at the two ends of an interval, and those of the slopes there."""
    u = (x - low) / (high - low)
    rise, bend = u * u * (3 - 2 * u), (x - low) * (1 - u)
    return np.array([1 - rise, rise]), np.array([bend * (1 - u), -bend * u])
