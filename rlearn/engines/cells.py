"""A surface interpolated over the cells of a k-d tree from its values and slopes at their corners.

See Cleveland and Grosse (1991), "Computational methods for local regression".
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np

from rlearn.arrays import Floats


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
        return cls._divided(x, x.min(axis=0) - margin, x.max(axis=0) + margin, most)

    @classmethod
    def _divided(cls, x: Floats, low: Floats, high: Floats, most: int) -> "Cell":
        axis = int(np.ptp(x, axis=0).argmax())
        if len(x) <= most or not len(gaps := np.flatnonzero(np.diff(values := np.sort(x[:, axis])))):
            return cls(low, high)
        gap = gaps[np.abs(gaps - (len(x) - 1) // 2 - 0.25).argmin()]  # the nearest to the median that splits no tie
        cut, left, along = values[gap], x[:, axis] <= values[gap], np.arange(len(low)) == axis
        lower = cls._divided(x[left], low, np.where(along, cut, high), most)
        return cls(low, high, axis, cut, (lower, cls._divided(x[~left], np.where(along, cut, low), high, most)))

    def interpolate(self, at: Floats, corner: Callable[[tuple[float, ...]], Floats]) -> Floats:
        """Cubic Hermite interpolation along each axis in turn. `corner` gives a value followed by its slopes."""
        found = np.empty(len(at))
        if not len(at):
            return found
        if self.halves:
            left = at[:, self.axis] <= self.cut
            for half, rows in zip(self.halves, (left, ~left), strict=True):
                found[rows] = half.interpolate(at[rows], corner)
            return found
        known = np.array([corner(point) for point in product(*zip(self.low, self.high, strict=True))])[..., None]
        for axis in reversed(range(at.shape[1])):
            width = self.high[axis] - self.low[axis]
            u, below, above = (at[:, axis] - self.low[axis]) / width, known[::2], known[1::2]
            known = below[:, : axis + 1] + (above - below)[:, : axis + 1] * (u**2 * (3 - 2 * u))
            known[:, 0] += width * u * (1 - u) * (below[:, axis + 1] * (1 - u) - above[:, axis + 1] * u)
        return known[0, 0]
