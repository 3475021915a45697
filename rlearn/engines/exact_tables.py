"""Fisher's exact test on a table of any shape, through Mehta and Patel's (1983) network.

Columns are filled in turn. A node is the row totals still to place, and a path to it is a way to fill the columns so
far. Paths that reach a node with one probability are merged, and a bound on what lies ahead settles most of them early.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from rlearn.arrays import Floats, Integers
from rlearn.errors import LimitError

MAX_TABLE_WORK = 100_000_000
_TIE = 3.5e-7  # log probabilities this close count as equal; fitted to R's observed output
_BATCH = 200_000
_PATH_COST = 10  # a path that is kept must be stored and sorted, where a step is only looked at


class _Paths(NamedTuple):
    """Bundles of paths: their node, the log probability of each path, and the probability of the whole bundle."""

    node: Integers
    weight: Floats
    mass: Floats


def table_tail(counts: Integers) -> float:
    """The probability of the tables with these margins that are no likelier than this one."""
    return _Network(counts if len(counts) <= counts.shape[1] else counts.T).tail()


class _Network:
    def __init__(self, counts: Integers) -> None:
        from scipy.special import gammaln

        self.work = 0
        self.spend(_PATH_COST * int(counts.sum()))
        self.rows = np.sort(counts.sum(axis=1))
        self.columns = np.sort(counts.sum(axis=0))
        self.log_factorial = gammaln(np.arange(counts.sum() + 1) + 1)
        margins = self.log_factorial[self.rows].sum() + self.log_factorial[self.columns].sum()
        self.observed = margins - self.log_factorial[-1] - self.log_factorial[counts].sum() + _TIE

    def spend(self, amount: int) -> None:
        self.work += amount
        if self.work > MAX_TABLE_WORK:
            raise LimitError(
                "The table is too large for the exact test. Pass simulate_p_value=True, or use chisq_test."
            )

    def tail(self) -> float:
        nodes = self.rows[None, :]
        paths = _Paths(np.zeros(1, dtype=np.int64), np.zeros(1), np.ones(1))
        p = 0.0
        for stage, size in enumerate(self.columns[:-1]):
            ahead = self.columns[stage + 1 :]
            likeliest = self.likeliest(ahead)
            keys = paths.node + 1j * paths.weight  # complex numbers sort by one part, then the other
            starts = np.searchsorted(paths.node, np.arange(len(nodes) + 1))
            below = pd.Series(paths.mass).groupby(paths.node).cumsum().to_numpy()
            kept = []
            for node, rest, step in self.steps(nodes, size):
                limit = self.observed - step - likeliest[rest].sum(axis=0)
                cut = np.searchsorted(keys, node + 1j * limit, "right")
                settled = cut > starts[node]
                p += (below[cut[settled] - 1] * np.exp(step[settled])).sum()
                if len(ahead) > 1:
                    left = starts[node + 1] - cut
                    self.spend(_PATH_COST * int(left.sum()))
                    live = left > 0
                    kept.append((np.sort(rest[:, live].T, axis=1), step[live], cut[live], left[live]))
            if not any(len(part[0]) for part in kept):
                break
            nodes, paths = _extended(paths, *map(np.concatenate, zip(*kept, strict=True)))
        return min(1.0, float(p))

    def likeliest(self, columns: Integers) -> Floats:
        """For each row total, its share of a bound on the log probability of any way to fill these columns.

        Freed of the margins, the cells are Poisson counts, and none is likelier than its mode.
        """
        from scipy.special import xlogy

        totals = np.arange(self.rows[-1] + 1)
        if len(columns) == 1:
            return np.zeros(len(totals))
        n = columns.sum()
        bound = self.log_factorial[totals] - xlogy(totals, totals)
        for size in columns:
            mode = totals * size // n
            bound += xlogy(mode, totals * size / n) - self.log_factorial[mode]
        shared = (self.log_factorial[columns] - xlogy(columns, columns / n)).sum() - self.log_factorial[n]
        return bound + shared / len(self.rows)

    def steps(self, nodes: Integers, size: int) -> Iterator[tuple[Integers, Integers, Floats]]:
        """In batches, each way to fill a column: its node, what is left of each row, and its log probability."""
        log_factorial = self.log_factorial
        n = nodes[0].sum()
        choices = log_factorial[n] - log_factorial[size] - log_factorial[n - size]
        start = log_factorial[nodes].sum(axis=1) - choices
        later = n - nodes.cumsum(axis=1)
        at_most = np.prod(np.minimum(nodes[:, :-1], size) + 1.0, axis=1)
        breaks = np.flatnonzero(np.diff(at_most.cumsum() // _BATCH)) + 1
        for node in np.split(np.arange(len(nodes)), breaks):
            step = start[node]
            unplaced = np.full(len(node), size)
            rest: list[Integers] = []
            for row in range(nodes.shape[1] - 1):
                least = np.maximum(0, unplaced - later[node, row])
                options = np.minimum(unplaced, nodes[node, row]) - least + 1
                self.spend(int(options.sum()) * (1 if options.sum() < 20 * _BATCH else _PATH_COST))
                parent, cell = _ranges(least, options)
                node = node[parent]
                unplaced = unplaced[parent] - cell
                rest = [*(totals[parent] for totals in rest), nodes[node, row] - cell]
                step = step[parent] - log_factorial[cell] - log_factorial[rest[-1]]
            rest.append(nodes[node, -1] - unplaced)
            yield node, np.array(rest), step - log_factorial[unplaced] - log_factorial[rest[-1]]


def _ranges(starts: Integers, lengths: Integers) -> tuple[Integers, Integers]:
    """Ranges laid end to end: which range each member is from, and its value."""
    source = np.repeat(np.arange(len(starts)), lengths)
    return source, np.arange(len(source)) + (starts + lengths - lengths.cumsum())[source]


def _extended(paths: _Paths, rest: Integers, step: Floats, first: Integers, count: Integers) -> tuple[Integers, _Paths]:
    """The next nodes and paths, after each step extends `count` bundles from `first` on. Both come sorted."""
    order = np.lexsort(rest.T)
    is_new = np.append(True, np.diff(rest[order], axis=0).any(axis=1))
    source, bundle = _ranges(first[order], count[order])
    node = (is_new.cumsum() - 1)[source]
    steps = step[order][source]
    weight = paths.weight[bundle] + steps
    mass = paths.mass[bundle] * np.exp(steps)
    rank = np.argsort(node + 1j * weight, kind="stable")
    node, weight = node[rank], weight[rank]
    distinct = np.flatnonzero(np.append(True, (np.diff(node) > 0) | (np.diff(weight) > 1e-10)))
    return rest[order[is_new]], _Paths(node[distinct], weight[distinct], np.add.reduceat(mass[rank], distinct))
