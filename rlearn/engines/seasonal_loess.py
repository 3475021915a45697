"""STL: season and trend by loess (Cleveland, Cleveland, McRae and Terpenning, 1990)."""

import math
from typing import NamedTuple

import numpy as np

from rlearn.arrays import Floats, Integers

_BLOCK = 1_000_000  # weights computed at a time


class Smoother(NamedTuple):
    """A loess of an odd `span`, computed at every `jump`-th point and interpolated between."""

    span: int
    degree: int
    jump: int

    @classmethod
    def of(cls, span: int, degree: int, jump: int | None = None) -> "Smoother":
        return cls(max(3, span) | 1, degree, jump or math.ceil(span / 10))

    def at(self, y: Floats, weights: Floats, places: Integers) -> Floats:
        """The fit at positions from 0, which may lie outside the data. NaN where no neighbour has weight."""
        count = len(y)
        width = min(self.span, count)
        near = np.clip(places - self.span // 2, 0, count - width)[:, None] + np.arange(width)
        offsets = near - places[:, None]
        reach = np.abs(offsets).max(axis=1, keepdims=True) + (self.span - width) // 2
        distance = np.abs(offsets) / np.maximum(reach, 1)
        shares = np.where(distance > 0.001, (1 - distance**3) ** 3, 1) * (distance <= 0.999) * weights[near]
        with np.errstate(invalid="ignore", divide="ignore"):
            shares /= shares.sum(axis=1, keepdims=True)
            if self.degree:
                centre = (shares * offsets).sum(axis=1, keepdims=True)
                spread = (shares * (offsets - centre) ** 2).sum(axis=1, keepdims=True)
                has_slope = np.sqrt(spread) > 0.001 * (count - 1)
                shares *= np.where(has_slope, 1 - centre * (offsets - centre) / spread, 1)
        return (shares * y[near]).sum(axis=1)

    def smooth(self, y: Floats, weights: Floats) -> Floats:
        places = np.union1d(np.arange(0, len(y), self.jump), [len(y) - 1])
        blocks = np.array_split(places, 1 + len(places) * min(self.span, len(y)) // _BLOCK)
        fits = np.concatenate([self.at(y, weights, block) for block in blocks])
        return np.interp(np.arange(len(y)), places, np.where(np.isnan(fits), y[places], fits))


class Settings(NamedTuple):
    """The three smoothers, the passes of the inner loop, and the rounds of reweighting."""

    seasonal: Smoother
    trend: Smoother
    low_pass: Smoother
    inner: int
    outer: int
    is_periodic: bool


def usual_settings(count: int, period: int, s_window: int | None, robust: bool = False) -> Settings:
    """The defaults that R's help page states. Without `s_window` the season is the same throughout."""
    seasonal = s_window or 10 * count + 1
    trend = math.ceil(1.5 * period / (1 - 1.5 / seasonal)) | 1
    smoothers = Smoother.of(seasonal, 0), Smoother.of(trend, 1), Smoother.of(period | 1, 1)
    inner, outer = (1, 15) if robust else (2, 0)
    return Settings(*smoothers, inner, outer, s_window is None)


def _cycles(y: Floats, weights: Floats, period: int, smoother: Smoother) -> Floats:
    """Each phase's values smoothed, and carried one season beyond both ends."""
    cycles = np.empty(len(y) + 2 * period)
    for phase in range(period):
        values, shares = y[phase::period], weights[phase::period]
        within = smoother.smooth(values, shares)
        ends = smoother.at(values, shares, np.array([-1, len(values)]))
        before, after = np.where(np.isnan(ends), within[[0, -1]], ends)
        cycles[phase::period] = [before, *within, after]
    return cycles


def _bisquare(remainder: Floats) -> Floats:
    size = np.abs(remainder)
    scaled = size / max(6 * np.median(size), np.finfo(float).tiny)
    return np.where(scaled > 0.001, (1 - np.minimum(scaled, 1) ** 2) ** 2, 1) * (scaled <= 0.999)


def components(y: Floats, period: int, settings: Settings) -> tuple[Floats, Floats, Floats]:
    """The season, the trend, and each value's weight."""
    season: Floats = np.zeros(len(y))
    trend: Floats = np.zeros(len(y))
    equal: Floats = np.ones(len(y))
    weights = equal
    average = np.ones(period) / period
    low_pass = np.convolve(np.convolve(average, average), np.ones(3) / 3)
    for round_ in range(settings.outer + 1):
        if round_:
            weights = _bisquare(y - season - trend)
        for _ in range(settings.inner):
            cycles = _cycles(y - trend, weights, period, settings.seasonal)
            season = cycles[period:-period] - settings.low_pass.smooth(np.convolve(cycles, low_pass, "valid"), equal)
            trend = settings.trend.smooth(y - season, weights)
    if settings.is_periodic:
        phase = np.arange(len(y)) % period
        season = (np.bincount(phase, season) / np.bincount(phase))[phase]
    return season, trend, weights
