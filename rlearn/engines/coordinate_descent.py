"""Cyclical coordinate descent on a penalised quadratic (Friedman, Hastie and Tibshirani, 2010).

The order of the updates decides where a loose threshold stops them, and so the digits that R prints: sweeps of all
candidates alternate with sweeps of the active variables, in their order of entry.
"""

from typing import Any

import numpy as np

from rlearn.arrays import Floats
from rlearn.kernels import kernel

NO_COLUMNS = np.empty((0, 0))
_STEPS_PER_VARIABLE = 25_000  # about what a cross-validated path takes
_PASSES_PER_CALL = 2_000  # then back to Python, where Ctrl-C is heard


@kernel
def _sweeps(
    rows: Any,
    columns: Any,
    state: Any,
    curvature: Any,
    beta: Any,
    l1: Any,
    l2: Any,
    candidates: Any,
    active: Any,
    entered: Any,
    count: int,
    intercept: bool,
    everyone: bool,
    threshold: float,
    most: int,
) -> tuple[int, int, bool, bool]:
    """Returns the passes made, the active count, whether a full sweep is next, and whether it converged."""
    covariance, last = len(columns) == 0, len(beta) - 1
    for done in range(most):
        largest = 0.0
        order, size = (candidates, len(candidates)) if everyone else (active, count)
        for position in range(size + intercept):
            k = order[position] if position < size else last
            old, bend = beta[k], curvature[k]
            pull = float(state[k] if covariance else np.dot(columns[k], state)) + old * bend
            if pull > l1[k]:
                new = (pull - l1[k]) / (bend + l2[k])
            elif pull < -l1[k]:
                new = (pull + l1[k]) / (bend + l2[k])
            else:
                new = 0.0
            if new == old:
                continue
            if everyone and position < size and not entered[k]:
                entered[k], active[count] = True, k
                count += 1
            beta[k], step = new, new - old
            state -= step * rows[k]
            if bend * step * step > largest:
                largest = bend * step * step
        if everyone and largest < threshold:
            return done + 1, count, True, True
        everyone = largest < threshold
    return most, count, everyone, False


class Descent:
    """What lasts along a path: the candidates, the active set and the passes left.

    With `intercept`, the last of the `width` coordinates is never penalised, and ends every sweep.
    """

    def __init__(self, factors: Floats, alpha: float, intercept: bool, passes: int) -> None:
        self.factors, self.alpha, self.intercept, self.passes_left = factors, alpha, intercept, passes
        width = len(factors) + intercept
        self.strong = np.zeros(len(factors), dtype=bool)
        self.candidates = np.flatnonzero(self.strong)
        self.active, self.entered, self.count = np.zeros(width, dtype=np.intp), np.zeros(width, dtype=bool), 0
        self.l1, self.l2 = np.zeros(width), np.zeros(width)
        self.sweeps = _sweeps.sized(width * _STEPS_PER_VARIABLE)
        self.iterated = False

    def set_lambda(self, value: float) -> None:
        self.l1[: len(self.factors)] = value * self.alpha * self.factors
        self.l2[: len(self.factors)] = value * (1 - self.alpha) * self.factors

    def admit(self, gradient: Floats, level: float) -> bool:
        """Make candidates of the variables whose absolute gradient passes the penalty at `level`. Were there any?"""
        new = (gradient > level * self.alpha * self.factors) & ~self.strong
        if not new.any():
            return False
        self.strong |= new
        self.candidates = np.flatnonzero(self.strong)
        return True

    @property
    def all_admitted(self) -> bool:
        return len(self.candidates) == len(self.strong)

    def minimise(
        self,
        rows: Floats,
        columns: Floats,
        state: Floats,
        curvature: Floats,
        beta: Floats,
        threshold: float,
        active_first: bool = False,
    ) -> None:
        """Update `beta` and `state` in place, until no step changes the objective by `threshold`.

        Either `rows` is the Gram matrix, `columns` is `NO_COLUMNS` and `state` is the gradient; or `columns` holds the
        predictors, `rows` the same times the weights, and `state` the weighted residuals.
        """
        vectors: list[Any] = [curvature, beta, self.l1, self.l2, self.candidates, self.active, self.entered]
        interpreted = self.sweeps is _sweeps.function
        if interpreted:  # Python's own numbers are three times as fast as numpy's
            vectors = [vector.tolist() for vector in vectors]
        directions = list(rows) if interpreted else rows
        everyone, converged = not active_first, False
        while not converged and self.passes_left >= 0:
            most = min(self.passes_left + 1, _PASSES_PER_CALL)
            passes, self.count, everyone, converged = self.sweeps(
                directions, columns, state, *vectors, self.count, self.intercept, everyone, threshold, most
            )
            self.passes_left -= passes
            self.iterated |= passes > 1
        if interpreted:
            beta[:], self.active[:], self.entered[:] = vectors[1], vectors[5], vectors[6]
