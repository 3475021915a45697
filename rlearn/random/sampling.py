"""Sampling without replacement and with unequal probabilities, in the order in which R draws."""

import numpy as np

from rlearn.arrays import Floats, Integers
from rlearn.kernels import kernel


@kernel
def _attempt(u: Floats, at: int, bits: int) -> tuple[int, int]:
    """A number of so many bits, from the top 16 bits of as many uniforms as it takes."""
    number = 0
    for k in range(bits // 16 + 1):
        number = (number << 16 | int(u[at + k] * 65536)) & ((1 << bits) - 1)
    return number, at + bits // 16 + 1


@kernel
def shuffle(u: Floats, out: Integers, done: int, pool: Integers) -> tuple[int, int]:
    """Pick from the pool by rejection; the pool's last member then fills the gap."""
    at, bits = 0, 46
    while done < len(out) and at <= len(u) - 4:
        left = len(pool) - done
        while bits and (1 << (bits - 1)) >= left:
            bits -= 1
        pick, at = _attempt(u, at, bits)
        if pick < left:
            out[done], pool[pick] = pool[pick], pool[left - 1]
            done += 1
    return done, at


@kernel
def by_alias(u: Floats, out: Integers, done: int, bits: int, limits: Floats, aliases: Integers) -> tuple[int, int]:
    """Pick a cell of the alias table, then either the cell or its alias."""
    at = 0
    while done < len(out) and at <= len(u) - 5:
        cell, at = _attempt(u, at, bits)
        if cell < len(limits):
            out[done] = cell if u[at] < limits[cell] else aliases[cell]
            done, at = done + 1, at + 1
    return done, at


def by_cumulation(prob: Floats, uniforms: Floats, replace: bool) -> Integers:
    """A position for each uniform, searching from the most probable."""
    count = len(prob)
    order = _heapsort_descending.sized(50 * count)(prob)
    if replace:
        return order[np.searchsorted(np.cumsum(prob[order])[:-1], uniforms)]
    return _remove_in_turn.sized(count * len(uniforms))(prob[order], order, uniforms)


@kernel
def _heapsort_descending(values: Floats) -> Integers:
    """Williams's heapsort is not stable, and its order of equal probabilities decides what R picks."""
    order, start, end = np.arange(len(values)), len(values) // 2, len(values)
    while end > 1:
        if start:
            start -= 1
        else:
            end -= 1
            order[0], order[end] = order[end], order[0]
        parent = start
        while 2 * parent + 1 < end:
            child = 2 * parent + 1
            if child + 1 < end and values[order[child]] > values[order[child + 1]]:
                child += 1
            if values[order[parent]] <= values[order[child]]:
                break
            order[parent], order[child] = order[child], order[parent]
            parent = child
    return order


@kernel
def _remove_in_turn(prob: Floats, order: Integers, uniforms: Floats) -> Integers:
    out, total = np.empty(len(uniforms), dtype=np.int64), 1.0
    for i in range(len(uniforms)):
        last, pick, mass = len(prob) - i - 1, 0, prob[0]
        while pick < last and total * uniforms[i] > mass:
            pick += 1
            mass += prob[pick]
        out[i] = order[pick]
        total -= prob[pick]
        for j in range(pick, last):
            prob[j], order[j] = prob[j + 1], order[j + 1]
    return out


@kernel
def alias_table(shares: Floats) -> tuple[Floats, Integers]:
    """Walker's alias method (Ripley, 1987, algorithm 3.13B): each cell below 1 is topped up from one above."""
    aliases, small = np.arange(len(shares)), np.flatnonzero(shares < 1)
    queue, donor = np.concatenate((small, np.flatnonzero(shares >= 1)[::-1])), len(small)
    for k in range(len(shares) - 1 if len(small) else 0):
        if donor == len(shares):
            break
        aliases[queue[k]] = queue[donor]
        shares[queue[donor]] += shares[queue[k]] - 1
        if shares[queue[donor]] < 1:
            donor += 1
    return shares, aliases
