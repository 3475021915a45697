"""Power and sample size. The ranges of the searches were fitted to R's output, whose last digits show them."""

import math
from collections.abc import Callable, Iterator
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arguments import Positive, checked
from rlearn.arrays import Column
from rlearn.describe import inputs
from rlearn.engines.roots import EPSILON, find_root
from rlearn.errors import ArgumentError, listing
from rlearn.report.base import Block, Report, record
from rlearn.report.numbers import format_numbers

Sides: TypeAlias = Literal["two.sided", "one.sided"]
Quantity: TypeAlias = float | Column | None
Known: TypeAlias = dict[str, float]

TOLERANCE = EPSILON**0.25
_LEVELS = [(1e-10, 1 - 1e-10), *((10.0 ** -(k + 1), 10.0**-k) for k in range(10, 100))]
_EACH_GROUP = "n is number in *each* group"
_DESIGNS = {
    "two.sample": ("Two-sample", _EACH_GROUP),
    "one.sample": ("One-sample", None),
    "paired": ("Paired", "n is number of *pairs*, sd is std.dev. of *differences* within pairs"),
}


@record
class PowerCalculation(Report):
    """R's `power.htest`. Each quantity is a number, or an array if several were given."""

    method: str
    n: Any
    sig_level: Any
    power: Any
    alternative: str
    note: str | None

    def _effect(self) -> dict[str, Any]:
        raise NotImplementedError

    def _quantities(self) -> dict[str, Any]:
        return {"n": self.n, **self._effect(), "sig.level": self.sig_level, "power": self.power}

    def blocks(self) -> Iterator[Block]:
        yield f"\n     {self.method} \n"
        for name, value in self._quantities().items():
            yield f"{name:>15} = {', '.join(cell.strip() for cell in format_numbers(np.ravel(value)))}"
        yield f"    alternative = {self.alternative}\n"
        if self.note:
            yield f"NOTE: {self.note}\n"

    def tidy(self) -> pd.DataFrame:
        """A row for each calculation."""
        quantities = self._quantities()
        columns = np.broadcast_arrays(*map(np.ravel, quantities.values()))
        return pd.DataFrame(dict(zip(quantities, columns, strict=True)))


@record
class MeansPower(PowerCalculation):
    """A power calculation for a t test.

    Attributes
    ----------
    n, delta, sd, sig_level, power
        The four that you gave, and the one that was worked out.
    """

    delta: Any
    sd: Any

    def _effect(self) -> dict[str, Any]:
        return {"delta": self.delta, "sd": self.sd}


@record
class ProportionsPower(PowerCalculation):
    """A power calculation for two proportions.

    Attributes
    ----------
    n, p1, p2, sig_level, power
        The four that you gave, and the one that was worked out.
    """

    p1: Any
    p2: Any

    def _effect(self) -> dict[str, Any]:
        return {"p1": self.p1, "p2": self.p2}

    def tidy(self) -> pd.DataFrame:
        """A row for each calculation."""
        return super().tidy()[["n", "sig.level", "power", "p1", "p2"]]


def _read(name: str, value: Quantity) -> np.ndarray:
    values = inputs.numbers(value, name)
    if name in ("sig_level", "power"):
        valid, rule = (values > 0) & (values < 1), "strictly between 0 and 1"
    elif name in ("p1", "p2"):
        valid, rule = (values >= 0) & (values <= 1), "from 0 to 1"
    elif name == "delta":
        valid, rule = np.isfinite(values), "that is finite"
    else:
        valid, rule = np.isfinite(values) & (values > 0), "above 0"
    if not len(values) or not valid.all():
        raise ArgumentError(f"{name} must be a number {rule}.")
    return values


def _solve(
    given: dict[str, Quantity],
    power_of: Callable[..., float],
    ranges: Callable[[str, Known], list[tuple[float, float]]],
    tolerance: float,
) -> dict[str, Any]:
    """All the quantities, with the one that is None worked out. `ranges` gives where to look for it, in turn."""
    unknowns = [name for name, value in given.items() if value is None]
    if len(unknowns) != 1:
        state = f"{listing(unknowns)} are" if unknowns else "none is"
        raise ArgumentError(f"Exactly one of {listing(given)} must be None, to be worked out, but {state}.")
    unknown = unknowns[0]
    columns = {name: _read(name, value) for name, value in given.items() if value is not None}
    inputs.same_length(**{name: values for name, values in columns.items() if len(values) > 1})

    def answer(known: Known) -> float:
        if unknown == "power":
            return power_of(**known)
        target = known.pop("power")

        def excess(value: float) -> float:
            return power_of(**known, **{unknown: value}) - target

        for low, high in ranges(unknown, known):
            if excess(low) * excess(high) <= 0:
                return find_root(excess, low, high, min(tolerance, (high - low) / 1000))
        raise ArgumentError(f"No value of {unknown} gives a power of {target:g}. Change the power or the other values.")

    rows = np.column_stack(np.broadcast_arrays(*columns.values())).tolist()
    columns[unknown] = np.array([answer(dict(zip(columns, row, strict=True))) for row in rows])
    return {name: float(values[0]) if len(values) == 1 else values for name, values in columns.items()}


def _beyond(critical: float, df: float, shift: float) -> float:
    """The upper tail of the noncentral t distribution."""
    from scipy.special import nctdtr

    tail = float(nctdtr(df, -shift, -critical))
    return float(shift > critical) if math.isnan(tail) else tail  # scipy gives up far out in the tails


@checked
def power_t_test(
    n: Quantity = None,
    delta: Quantity = None,
    sd: Quantity = 1,
    sig_level: Quantity = 0.05,
    power: Quantity = None,
    type: Literal["two.sample", "one.sample", "paired"] = "two.sample",
    alternative: Sides = "two.sided",
    strict: bool = False,
    tol: Positive = TOLERANCE,
) -> MeansPower:
    """The power of a t test, or what it takes to reach a power.

    Exactly one of the first five parameters is None, and is worked out. The others may be lists, as
    for a power curve.

    Parameters
    ----------
    n
        The number of values in each group, or of pairs.
    delta, sd
        The true difference in means, and the standard deviation (for pairs, that of their
        differences).
    sig_level, power
        The chance of finding a difference if there is none, and if it is `delta`.
    type, alternative
        The kind of t test.
    strict
        Count a two-sided test's rejections in the wrong direction too.
    tol
        The accuracy of the search.

    Returns
    -------
    MeansPower
        Round `n` up.

    Notes
    -----
    In R: `power.t.test`.

    See Also
    --------
    t_test : The test itself.
    power_prop_test : The same for proportions.

    References
    ----------
    Cohen (1988), Statistical Power Analysis for the Behavioral Sciences, chapter 2.

    Examples
    --------
    >>> round(power_t_test(delta=0.5, power=0.8).n, 2)
    63.77
    """
    from scipy.special import stdtrit

    groups = 2 if type == "two.sample" else 1
    sides = 2 if alternative == "two.sided" else 1
    if delta is not None and sides == 2:
        delta = np.abs(_read("delta", delta))
    if n is not None and (_read("n", n) <= 1).any():
        raise ArgumentError("n must be above 1, or a t test has no degrees of freedom.")

    def power_of(n: float, delta: float, sd: float, sig_level: float) -> float:
        df, shift = groups * (n - 1), math.sqrt(n / groups) * delta / sd
        critical = -stdtrit(df, sig_level / sides)
        wrong_way = _beyond(critical, df, -shift) if strict and sides == 2 else 0
        return _beyond(critical, df, shift) + wrong_way

    def ranges(unknown: str, known: Known) -> list[tuple[float, float]]:
        if unknown == "n":
            return [(2, 1e7), (1.1, 2), (1e7, 1e15)]
        if unknown == "sig_level":
            return _LEVELS
        unit = abs(known["sd" if unknown == "delta" else "delta"]) or 1
        return [(1e-7 * unit, 1e7 * unit)]

    given = {"n": n, "delta": delta, "sd": sd, "sig_level": sig_level, "power": power}
    design, note = _DESIGNS[type]
    found = _solve(given, power_of, ranges, tol)
    return MeansPower(method=f"{design} t test power calculation", alternative=alternative, note=note, **found)


@checked
def power_prop_test(
    n: Quantity = None,
    p1: Quantity = None,
    p2: Quantity = None,
    sig_level: Quantity = 0.05,
    power: Quantity = None,
    alternative: Sides = "two.sided",
    strict: bool = False,
    tol: Positive = TOLERANCE,
) -> ProportionsPower:
    """The power of a test of two proportions, or what it takes to reach a power.

    Exactly one of the first five parameters is None, and is worked out. The others may be lists, as
    for a power curve.

    Parameters
    ----------
    n
        The number of trials in each group.
    p1, p2
        The true probabilities. If one is worked out, `p1` is the smaller.
    sig_level, power
        The chance of finding a difference if there is none, and if the probabilities are `p1` and
        `p2`.
    alternative
        Whether the test is one-sided.
    strict
        Count a two-sided test's rejections in the wrong direction too.
    tol
        The accuracy of the search.

    Returns
    -------
    ProportionsPower
        Round `n` up.

    Notes
    -----
    In R: `power.prop.test`.

    See Also
    --------
    prop_test : The test itself.
    power_t_test : The same for means.

    References
    ----------
    Fleiss (1981), Statistical Methods for Rates and Proportions, chapter 3.

    Examples
    --------
    >>> round(power_prop_test(p1=0.5, p2=0.75, power=0.9).n, 1)
    76.7
    """
    given = {"n": n, "p1": p1, "p2": p2, "sig_level": sig_level, "power": power}
    return proportions_power(given, alternative, strict, tol)


def proportions_power(
    given: dict[str, Quantity], alternative: Sides, strict: bool, tol: float, widely: bool = False
) -> ProportionsPower:
    """p1 is sought below p2, and p2 up to 1. `widely` looks above both, as R does where that fails."""
    from scipy.special import ndtr, ndtri

    sides = 2 if alternative == "two.sided" else 1

    def power_of(n: float, p1: float, p2: float, sig_level: float) -> float:
        gap = math.sqrt(n) * abs(p1 - p2)
        critical = -ndtri(sig_level / sides) * math.sqrt((p1 + p2) * (1 - (p1 + p2) / 2))
        spread = math.sqrt(p1 * (1 - p1) + p2 * (1 - p2)) or EPSILON
        wrong_way = ndtr((-gap - critical) / spread) if strict and sides == 2 else 0
        return float(ndtr((gap - critical) / spread) + wrong_way)

    def ranges(unknown: str, known: Known) -> list[tuple[float, float]]:
        if unknown == "n":
            return [(1, 1e7), (1e-7, 1), (1e7, 1e15)]
        if unknown == "sig_level":
            return _LEVELS
        if unknown == "p1":
            return [(0, known["p2"]), (known["p2"], 1)] if widely else [(0, known["p2"])]
        last = 0.5 + 0.999 * math.sqrt(0.25 + known["p1"] * (1 - known["p1"]))  # past it, the variance is negative
        return [(known["p1"], 1), (1, last)] if widely and last > 1 else [(known["p1"], 1)]

    found = _solve(given, power_of, ranges, tol)
    method = "Two-sample comparison of proportions power calculation"
    return ProportionsPower(method=method, alternative=alternative, note=_EACH_GROUP, **found)
