"""Random tables of counts, in batches, as R draws them for a simulated p-value."""

import math
from collections.abc import Iterator

import numpy as np

from rlearn.arrays import Floats, Integers
from rlearn.kernels import kernel
from rlearn.random.stream import Stream

_BATCH = 10**6
MAX_SINGLE_DRAWS = 10**8


def with_total(random: Stream, count: int, total: int, shares: Floats) -> Iterator[Integers]:
    """Rows of counts. R draws every individual; where they are too many for that, whole rows are drawn instead."""
    if count * total > MAX_SINGLE_DRAWS:
        generator = np.random.default_rng(random.integer_seed())
        for size in _batches(count, len(shares)):
            yield generator.multinomial(total, shares, size)
        return
    for size in _batches(count, max(total, len(shares))):
        picks = random.positions(len(shares), size * total, True, shares).reshape(size, total)
        cells = picks + len(shares) * np.arange(size)[:, None]
        yield np.bincount(cells.ravel(), minlength=size * len(shares)).reshape(size, -1)


def with_margins(random: Stream, count: int, rows: Integers, columns: Integers) -> Iterator[Integers]:
    """Tables with these totals, by Patefield's (1981) algorithm AS 159."""
    free = (len(rows) - 1) * (len(columns) - 1)
    spread = math.sqrt(rows.sum() / (len(rows) * len(columns)))
    fill = _fill.sized(count * free * (10 + 3 * spread))
    for size in _batches(count, len(rows) * len(columns)):
        tables = np.zeros((size, len(rows), len(columns)), dtype=np.int64)
        with random.lock:
            random.skip(fill(random.peek(size * free), tables, rows, columns))
        yield tables


def _batches(count: int, cost: int) -> Iterator[int]:
    size = max(1, _BATCH // cost)
    return (min(size, count - start) for start in range(0, count, size))


@kernel
def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


@kernel
def _cell(u: float, row: int, column: int, total: int) -> int:
    """A hypergeometric count, by inversion. The search starts at the mean, and steps up and down in turn."""
    up = down = int(row * (column / total) + 0.5)
    others = total - row - column
    mass = math.exp(_log_choose(column, up) + _log_choose(total - column, row - up) - _log_choose(total, row))
    mass_up = mass_down = mass
    last = up
    while mass < u and mass_up + mass_down > 0:
        mass_up *= (row - up) * (column - up) / ((up + 1) * (others + up + 1))
        if mass_up > 0:
            last = up = up + 1
            mass += mass_up
        if mass >= u:
            break
        mass_down *= down * (others + down) / ((row - down + 1) * (column - down + 1))
        if mass_down > 0:
            last = down = down - 1
            mass += mass_down
    return last


@kernel
def _fill(u: Floats, tables: Integers, rows: Integers, columns: Integers) -> int:
    """Fill each table row by row, and return how many uniforms that took."""
    used = 0
    for table in tables:
        left = table[-1]  # the last row takes what the others leave
        left[:] = columns
        for i in range(len(rows) - 1):
            row, total = int(rows[i]), int(left.sum())
            for j in range(len(columns) - 1):
                if total == 0:
                    break
                column = int(left[j])
                cell = _cell(float(u[used]), row, column, total)
                used += 1
                table[i, j] = cell
                left[j] -= cell
                row -= cell
                total -= column
            table[i, -1] = row
            left[-1] -= row
    return used
