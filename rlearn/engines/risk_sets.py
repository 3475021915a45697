"""Who is at risk at each time, and sums over those rows, by cumulative sums."""

from typing import Any

import numpy as np
import pandas as pd

from rlearn.arrays import Floats, Integers

TOLERANCE = 2.0**-26


def ranked_times(times: Floats) -> tuple[Floats, Integers]:
    """The distinct times, and the position of each time among them. Those that differ by rounding alone are tied."""
    distinct, positions = np.unique(times, return_inverse=True)
    is_new = np.diff(distinct, prepend=-np.inf) > TOLERANCE * np.abs(distinct).mean()
    return distinct[is_new], (is_new.cumsum() - 1)[positions].reshape(times.shape)


def totals(places: Integers, values: np.ndarray, count: int) -> Floats:
    """The sum of the values, or of each column of them, in each of `count` places."""
    if values.ndim == 1:
        return np.bincount(places, values, count).astype(float, copy=False)
    sums = np.empty((count, values.shape[1]), order="F")
    for column, target in zip(values.T, sums.T, strict=True):
        target[:] = np.bincount(places, column, count)
    return sums


def ratio(top: Any, bottom: Any) -> Floats:
    """A quotient that is zero where the divisor is not positive."""
    return np.divide(top, bottom, out=np.zeros(np.broadcast(top, bottom).shape), where=bottom > 0)


class RiskSets:
    """A slot for each stratum and time at which a row ends, in order. A row is at risk from slot `first` to `last`.

    `y` has the columns time and status, or start, stop and status.
    """

    def __init__(self, y: Floats, strata: Integers | None = None) -> None:
        times, ranks = ranked_times(y[:, :-1])
        offsets = 0 if strata is None else strata.astype(np.int64) * len(times)
        keys, self.last = np.unique(offsets + ranks[:, -1], return_inverse=True)
        self.size = len(keys)
        self.time = times[keys % len(times)]
        self.stratum = keys // len(times)
        self.is_event = y[:, -1] == 1
        self.first = np.searchsorted(self.stratum, self.stratum)[self.last]
        self.late = np.empty(0, np.intp)  # the rows that miss their stratum's first slot
        if y.shape[1] == 3:
            entry = np.searchsorted(keys, offsets + ranks[:, 0], side="right")
            self.late = np.flatnonzero(entry > self.first)
            self.first = entry

    def running(self, values: Floats, backward: bool = False) -> Floats:
        """Cumulative sums over slots. Each stratum starts afresh, so that none loses digits to another."""
        order = slice(None, None, -1 if backward else 1)
        if self.stratum[0] == self.stratum[-1]:
            return values[order].cumsum(axis=0)[order]
        sums = pd.DataFrame(values[order]).groupby(self.stratum[order], sort=False).cumsum(skipna=False)
        return sums.to_numpy().reshape(values.shape)[order]

    def ending(self, values: np.ndarray) -> Floats:
        """For each slot, the sum over the rows that end there."""
        return totals(self.last, values, self.size)

    def at_risk(self, values: Floats) -> Floats:
        """For each slot, the sum over the rows at risk."""
        changes = self.ending(values)
        if len(self.late):
            changes -= totals(self.first[self.late] - 1, values[self.late], self.size)
        return self.running(changes, backward=True)

    def while_at_risk(self, values: Floats) -> Floats:
        """For each row, the sum over the slots in which it is at risk."""
        cumulative = self.running(values)
        sums = cumulative[self.last]
        sums[self.late] -= cumulative[self.first[self.late] - 1]
        return sums

    def product_limit(self, weights: Floats) -> Floats:
        """Kaplan and Meier's (1958) estimate of survival at each slot."""
        at_risk = self.at_risk(weights)
        shares = (at_risk - self.ending(weights * self.is_event)) / at_risk
        shares[shares < 1e-12] = 0  # what rounding leaves of a risk set that has gone
        return pd.Series(shares).groupby(self.stratum).cumprod().to_numpy()

    def just_before(self, survival: Floats) -> Floats:
        """A survival curve's value before the events of each slot."""
        return np.where(np.diff(self.stratum, prepend=-1) > 0, 1, np.roll(survival, 1))

    def by_stratum(self) -> list[slice]:
        """The slots of each stratum that has any."""
        starts = np.flatnonzero(np.diff(self.stratum, prepend=-1)).tolist()
        return [slice(start, stop) for start, stop in zip(starts, [*starts[1:], self.size], strict=True)]
