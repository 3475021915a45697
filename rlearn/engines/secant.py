"""The quasi-Newton minimiser of R's `nlm`: Dennis and Schnabel (1983), algorithms A6.3.1, A7.2.1 and A9.4.1."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rlearn.arrays import Floats

FLAT, STILL, NO_DESCENT, EXHAUSTED, UNBOUNDED = range(1, 6)  # R's codes
_ROOT_EPSILON = 2**-26


class Result(NamedTuple):
    point: Floats
    value: float
    gradient: Floats
    code: int
    iterations: int


def _sizes(point: Floats) -> Floats:
    return np.maximum(np.abs(point), 1)


@dataclass
class SecantSearch:
    """Variables are scaled to be about 1. `noise` is the relative error of `objective`, and `scale` its usual size."""

    objective: Callable[[Floats], float]
    gradient: Callable[[Floats], Floats] | None
    noise: float
    scale: float
    gradtol: float
    steptol: float
    stepmax: float
    central: bool = False  # which differences stand in for a gradient

    def slope(self, point: Floats, value: float) -> Floats:
        if self.gradient is not None:
            return self.gradient(point)
        steps = self.noise ** (1 / 3 if self.central else 1 / 2) * _sizes(point)
        ahead = np.array([self.objective(point + step) for step in np.diag(steps)])
        if not self.central:
            return (ahead - value) / steps
        return (ahead - [self.objective(point - step) for step in np.diag(steps)]) / (2 * steps)

    def hessian(self, point: Floats, value: float) -> Floats:
        """By forward differences of the values."""
        steps = np.maximum(point, 1) * self.noise ** (1 / 3)
        moves = np.diag(steps)
        once = np.array([self.objective(point + move) for move in moves])
        twice = np.array([[self.objective(point + (first + second)) for second in moves] for first in moves])
        return (value - np.add.outer(once, once) + twice) / np.outer(steps, steps)

    def _is_flat(self, point: Floats, value: float, slope: Floats) -> bool:
        return bool((np.abs(slope) * _sizes(point)).max() / max(abs(value), self.scale) <= self.gradtol)

    def run(self, point: Floats, limit: int) -> Result:
        value = self.objective(point)
        slope, hessian = self.slope(point, value), np.eye(len(point))
        iteration = longest_steps = 0
        is_scaled = False
        code = FLAT if self._is_flat(point, value, slope) else 0
        while not code:
            found = self._line_search(point, value, slope, -np.linalg.solve(hessian, slope))
            if found is None and self.gradient is None and not self.central:
                self.central = True
                slope = self.slope(point, value)
                continue
            iteration += 1
            if found is None:
                return Result(point, value, slope, NO_DESCENT, iteration)
            step, (point, value) = found[0] - point, found
            before, slope = slope, self.slope(point, value)
            longest_steps = longest_steps + 1 if np.linalg.norm(step) > 0.99 * self.stepmax else 0
            endings = {
                FLAT: self._is_flat(point, value, slope),
                STILL: (np.abs(step) / _sizes(point)).max() <= self.steptol,
                EXHAUSTED: iteration >= limit,
                UNBOUNDED: longest_steps >= 5,
            }
            code = next((ending for ending, holds in endings.items() if holds), 0)
            is_scaled |= self._update(hessian, step, before, slope, is_scaled)
        return Result(point, value, slope, code, iteration)

    def _update(self, hessian: Floats, step: Floats, before: Floats, after: Floats, is_scaled: bool) -> bool:
        """The BFGS update, in place. The first also sets the scale (Shanno and Phua, 1978). False without curvature."""
        change = after - before
        curvature = step @ change
        if not curvature > _ROOT_EPSILON * np.linalg.norm(step) * np.linalg.norm(change):
            return False
        if not is_scaled:
            hessian *= curvature / (step @ hessian @ step)
        image = hessian @ step
        error = math.sqrt(self.noise) if self.gradient is None else self.noise
        if (np.abs(change - image) >= error * np.maximum(np.abs(before), np.abs(after))).any():
            hessian += np.outer(change, change) / curvature - np.outer(image, image) / (step @ image)
        return True

    def _line_search(self, point: Floats, value: float, slope: Floats, step: Floats) -> tuple[Floats, float] | None:
        """Backtrack to the least of a parabola, and then of cubics, through the values seen."""
        step = step / max(1, float(np.linalg.norm(step)) / self.stepmax)
        descent, reach = float(slope @ step), (np.abs(step) / _sizes(point)).max()
        length, earlier = 1.0, None
        while True:
            found = self.objective(point + length * step)
            if found <= value + 1e-4 * descent * length:
                return point + length * step, found
            if not length * reach >= self.steptol:
                return None
            if not math.isfinite(found):
                length, earlier = length / 10, None
                continue
            bend = (found - value - length * descent) / length**2
            least = -descent / (2 * bend)
            if earlier is not None:
                cubic = 3 * (bend - earlier[1]) / (length - earlier[0])
                square = bend - cubic * length / 3
                least = min(-descent / (square + np.sqrt(square**2 - cubic * descent)), length / 2)
            length, earlier = max(length / 10, least), (length, bend)
