"""The search for a node's best split on each variable, which `rpart` and `tree` share."""

import numpy as np

from rlearn.arrays import Booleans, Floats, Integers
from rlearn.engines.cart import loops
from rlearn.engines.cart.criteria import Impurity, Means
from rlearn.engines.cart.nodes import LEFT, RIGHT, Split
from rlearn.running import each

_CELLS_WORTH_COMPILING, _ROWS_WORTH_COMPILING = 40_000, 1_000
_CELLS_PER_BLOCK = 2**16


class Search:
    """`x` has a line for each variable. `levels` is 0 for one that is cut, else its number of unordered levels.

    The variables are sorted once. A node holds `order`: for each cut variable its rows in order, missing ones last.
    """

    def __init__(self, x: Floats, levels: Integers, criterion: Means | Impurity, least: int) -> None:
        self.x, self.levels, self.criterion = x, levels, criterion
        self.weights, self.least = criterion.weights, least
        self.cuts, self.factors = np.flatnonzero(levels == 0), np.flatnonzero(levels).tolist()
        self.compiled = x.size > _CELLS_WORTH_COMPILING and x.shape[1] > _ROWS_WORTH_COMPILING
        self.incomplete = np.asarray(np.isnan(x).any(axis=1))
        self.weighty = None if self.weights.all() else self.weights > 0
        lines = each(self._sorted, self.cuts.tolist(), "Sorting", parallel=self.compiled)
        self.order: Integers = np.array(lines, np.uint32).reshape(len(lines), x.shape[1])

    def _sorted(self, variable: int) -> Integers:
        values = self.x[variable]
        order = np.argsort(values)  # much the faster, but its order of ties depends on the processor
        return order if (np.diff(values[order]) > 0).all() else np.argsort(values, kind="stable")

    def _select(self, order: Integers, wanted: Booleans, count: int) -> Integers:
        if self.compiled:
            return loops.select.compiled(order, wanted, count)
        return order[wanted[order]].reshape(len(order), count)

    def _blocks(self, order: Integers, width: int = 1) -> list[tuple[Integers, Integers, Floats]]:
        """Runs of variables that fit the cache, with their sorted rows and values."""
        step = max(1, _CELLS_PER_BLOCK // (order.shape[1] * width))
        runs = [(self.cuts[i : i + step], order[i : i + step].astype(np.intp)) for i in range(0, len(order), step)]
        return [(variables, rows, self.x.take(rows + variables[:, None] * self.x.shape[1])) for variables, rows in runs]

    def _cut(self, variable: int, rows: Integers, gain: float, place: int, low_left: bool) -> Split:
        low, high = self.x[variable, rows[place]], self.x[variable, rows[place + 1]]
        middle = (low + high) / 2
        return Split(int(variable), gain, len(rows), middle if low < middle <= high else high, bool(low_left))

    def _cut_splits(self, order: Integers, rivals: bool = True) -> list[Split]:
        """The best cut of each variable that has one. Without `rivals`, the best of all is enough."""
        if not self.compiled:
            return self._swept_splits(order)
        table = loops.scan_lines.compiled(self.x, self.cuts, order, self.least, *self.criterion.scanned).tolist()
        found, wanted = [], list(range(len(table)))
        if table and not rivals:
            wanted = [max(wanted, key=lambda i: table[i][0])]
        for i in wanted:
            gain, place, low_left, known = table[i]
            if gain > 0:
                found.append(self._cut(self.cuts[i], order[i, : int(known)], gain, int(place), low_left))
        return found

    def _swept_splits(self, order: Integers) -> list[Split]:
        found = []
        for variables, lines, values in self._blocks(order, self.criterion.width):
            present = ~np.isnan(values)
            counts, passed = present.sum(axis=1), np.arange(1, order.shape[1])
            gains, low_left = self.criterion.along(lines, present)
            roomy = (passed >= self.least) & (passed <= counts[:, None] - self.least)
            gains = np.where((values[:, :-1] < values[:, 1:]) & roomy & np.isfinite(gains[:, :-1]), gains[:, :-1], 0)
            for i, place in enumerate(gains.argmax(axis=1)):
                if gains[i, place] > 0:
                    rows = lines[i, : counts[i]]
                    found.append(self._cut(variables[i], rows, gains[i, place], place, low_left[i, place]))
        return found

    def _level_split(self, variable: int, rows: Integers, weighed: bool = False) -> Split | None:
        """The best set of a factor's levels. If `weighed`, the size of a side is its weight."""
        values = self.x[variable][rows]
        known = ~np.isnan(values)
        codes = values[known].astype(np.intp)
        sizes = np.bincount(codes, self.weights[rows[known]] if weighed else None, self.levels[variable])
        seen = sizes > 0
        if np.count_nonzero(seen) < 2:
            return None
        gain, left = self.criterion.subsets((np.cumsum(seen) - 1)[codes], rows[known], sizes[seen], self.least)
        sides = np.zeros(len(sizes), np.int8)
        sides[seen] = np.where(left, LEFT, RIGHT)
        return Split(int(variable), gain, len(codes), sides=sides)

    def _narrowed(self, order: Integers, rows: Integers) -> Integers:
        if len(rows) == order.shape[1]:
            return order
        wanted = np.zeros(len(self.weights), bool)
        wanted[rows] = True
        return self._select(order, wanted, len(rows))
