"""P-values and critical values for a family of estimates.

Tukey's, Sidak's and Scheffe's methods follow Hsu (1996), "Multiple Comparisons". "mvt" integrates over directions, as
in Genz and Bretz (2009), "Computation of Multivariate Normal and t Probabilities", chapter 4. "dunnettx" is emmeans'
approximation to Dunnett's test: a mixture of Tukey's and Sidak's p-values, whose weights match R's observed output.
"""

import functools
import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from scipy import special

from rlearn.arrays import Floats
from rlearn.describe.hypotheses.multiple import p_adjust
from rlearn.errors import LimitError
from rlearn.random import studentized_range

_STEPWISE = ("holm", "hochberg", "hommel", "BH", "BY", "fdr")
_NEARLY_INFINITE = 1e10
_MOST_FOR_MVT = 500


Adjust: TypeAlias = Literal[
    "tukey",
    "dunnettx",
    "sidak",
    "bonferroni",
    "scheffe",
    "mvt",
    "holm",
    "hochberg",
    "hommel",
    "BH",
    "BY",
    "fdr",
    "none",
]


def for_intervals(method: str) -> str:
    """Stepwise methods have no intervals of their own."""
    return "bonferroni" if method in _STEPWISE else method


@dataclass(frozen=True, eq=False)
class Comparisons:
    """Estimates that are judged together. Rows of `roots` have their covariances as inner products.

    `side` is 0 for two-sided tests, 1 for the right tail and -1 for the left.
    """

    roots: Floats
    side: int

    @property
    def size(self) -> int:
        return len(self.roots)

    @property
    def means(self) -> float:
        """How many means have this many pairs."""
        return (1 + math.sqrt(1 + 8 * self.size)) / 2

    @functools.cached_property
    def rank(self) -> int:
        return int(np.linalg.matrix_rank(self._unit_roots, 1e-7))

    @property
    def _unit_roots(self) -> Floats:
        lengths = np.linalg.norm(self.roots, axis=1, keepdims=True)
        return self.roots / np.where(lengths > 0, lengths, 1)

    def p_values(self, method: str, statistics: Floats, df: Floats) -> Floats:
        t = self.side * statistics if self.side else np.abs(statistics)
        if method in _STEPWISE:
            return np.asarray(p_adjust(self._tail("none", t, df), method))  # type: ignore[arg-type]
        return self._tail(method, t, df)

    def critical_values(self, method: str, level: float, df: Floats) -> Floats:
        distinct, places = np.unique(df, return_inverse=True)
        return np.array([self._critical_value(method, 1 - level, one) for one in distinct])[places]

    def _critical_value(self, method: str, alpha: float, df: float) -> float:
        tails = 1 if self.side else 2
        single = {"none": alpha, "bonferroni": alpha / self.size, "sidak": 1 - (1 - alpha) ** (1 / self.size)}
        if method in single or not df > 0:
            return float(-special.stdtrit(df, single.get(method, alpha) / tails))

        from scipy.optimize import brentq

        def excess(t: float) -> float:
            return float(self._tail(method, np.array([t]), np.array([df]))[0]) - alpha

        low = -special.stdtrit(df, alpha / tails) - 0.1
        high = 2 * abs(low) + 1
        while excess(high) > 0:
            high *= 2
        return float(brentq(excess, low if self.side else max(low, 0), high, xtol=1e-10))

    def _tail(self, method: str, t: Floats, df: Floats) -> Floats:
        """The chance that the family's most extreme statistic exceeds `t`."""
        single = special.stdtr(df, -t) * (1 if self.side else 2)
        df = np.minimum(df, _NEARLY_INFINITE)
        if method == "none" or self.size == 1:
            return single
        if method == "bonferroni":
            return np.minimum(1, self.size * single)
        if method == "sidak":
            return -special.expm1(self.size * special.log1p(-single))
        if method == "scheffe":
            return special.fdtrc(self.rank, df, np.maximum(t, 0) ** 2 / self.rank)
        if method == "dunnettx":
            return (self._tail("sidak", t, df) + (self.size - 1) * self._tail("tukey", t, df)) / self.size
        tail = self._range_tail if method == "tukey" else self._largest_tail
        return np.array([tail(one, own) if own > 0 else np.nan for one, own in zip(t, df, strict=True)])

    def _range_tail(self, t: float, df: float) -> float:
        return 1 - float(studentized_range.cdf(math.sqrt(2) * t, self.means, df))  # type: ignore[arg-type]

    @functools.cached_property
    def _reaches(self) -> Floats:
        """The largest statistic at unit distance along each of many evenly spread directions."""
        from scipy.stats import qmc

        if self.size > _MOST_FOR_MVT:
            raise LimitError(f'adjust="mvt" takes {_MOST_FOR_MVT} estimates, not {self.size:,}. Use "sidak".')
        vectors, lengths, _ = np.linalg.svd(self._unit_roots, full_matrices=False)
        directions = special.ndtri(qmc.Sobol(self.rank, seed=0, bits=52).random_base2(14))
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        statistics = directions @ (vectors * lengths)[:, : self.rank].T
        return (statistics if self.side else np.abs(statistics)).max(axis=1)

    def _largest_tail(self, t: float, df: float) -> float:
        """Along each direction, the squared distance has an F distribution."""
        farther = special.fdtrc(self.rank, df, (t / self._reaches) ** 2 / self.rank)
        if t > 0:
            return float(np.mean(farther * (self._reaches > 0)))
        return float(1 - np.mean(farther * (self._reaches < 0)))


def adjustment_note(method: str, families: list[Comparisons], noun: str) -> str:
    """R's description of a method, for "tests" or "estimates"."""
    if method == "scheffe":
        return f"scheffe method with rank {max(family.rank for family in families)}"
    first = families[0]
    varies = any(family.size != first.size for family in families)
    if method == "tukey" and varies:
        return "tukey method for varying family sizes"
    if method == "tukey":
        return f"tukey method for comparing a family of {round(first.means, 2):g} estimates"
    return f"{method} method for {'varying numbers of' if varies else first.size} {noun}"
