"""Harrell's concordance of risk scores with survival times (Harrell et al., 1982), with its jackknife error."""

from typing import NamedTuple

import numpy as np

from rlearn.arrays import Floats, Integers
from rlearn.engines.risk_sets import RiskSets


class Concordance(NamedTuple):
    """Weighted counts of pairs, the share that agree, and its standard error. x is the score, and y the time."""

    concordant: float
    discordant: float
    tied_x: float
    tied_y: float
    tied_xy: float
    concordance: float
    std: float


def _compared(keys: Integers, ranks: Integers, weights: Floats, low: Integers, high: Integers, own: Integers) -> Floats:
    """For each query, the weight of the items with `low <= key < high` whose rank is below, above and at its `own`.

    All queries descend a wavelet matrix together (Claude and Navarro, 2012), one bit of the ranks at a time.
    """
    order = keys.argsort()
    ranks, weights = ranks[order], weights[order]
    ends = np.searchsorted(keys[order], [low, high])

    def between(values: Floats) -> Floats:
        sums = np.append(0, values.cumsum())
        return sums[ends[1]] - sums[ends[0]]

    total, below = between(weights), np.zeros(len(own))
    for bit in reversed(range(int(max(ranks.max(initial=0), own.max(initial=0))).bit_length())):
        is_low, goes_high = (ranks >> bit) & 1 == 0, (own >> bit) & 1 == 1
        below += goes_high * between(weights * is_low)
        lows = np.append(0, is_low.cumsum())
        lows_before = lows[ends]
        ends = np.where(goes_high, lows[-1] + ends - lows_before, lows_before)
        order = np.argsort(~is_low, kind="stable")
        ranks, weights = ranks[order], weights[order]
    equal = between(weights)
    return np.array([below, total - below - equal, equal])


def concordance(sets: RiskSets, risk: Floats, weights: Floats | None = None) -> Concordance:
    """Each event is paired with every row of its stratum that is then at risk and outlasts it."""
    weights = np.ones(len(risk)) if weights is None else weights
    ranks = np.unique(risk, return_inverse=True)[1]
    keys = 2 * sets.last + ~sets.is_event  # a row that is censored at an event's time outlasts it
    events = np.flatnonzero(sets.is_event)
    slots, own = sets.last[events], ranks[events]
    ends = np.searchsorted(sets.stratum, sets.stratum, side="right")[slots]

    as_event = _compared(keys, ranks, weights, 2 * slots + 1, 2 * ends, own)
    if len(sets.late):
        as_event -= _compared(sets.first[sets.late], ranks[sets.late], weights[sets.late], slots + 1, ends, own)
    agree, disagree, tied = as_event @ weights[events]
    by_row = _compared(keys[events], own, weights[events], 2 * sets.first, keys, ranks)[[1, 0, 2]]
    by_row[:, events] += as_event

    def pairs_within(groups: Integers) -> float:
        sizes = np.bincount(np.unique(groups, return_inverse=True)[1], weights[events])
        return float(sizes @ sizes - weights[events] @ weights[events]) / 2

    tied_both = pairs_within(slots * len(risk) + own)
    pairs = agree + disagree + tied or np.nan
    share = (agree + tied / 2) / pairs
    influence = weights * (by_row[0] + by_row[2] / 2 - share * by_row.sum(axis=0)) / pairs
    error = float(np.linalg.norm(influence))
    return Concordance(agree, disagree, tied, pairs_within(slots) - tied_both, tied_both, share, error)
