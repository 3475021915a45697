"""R's functions that draw random values. Each takes `seed=` to leave the shared stream alone.

Parameters
----------
n
    How many values to draw.
"""

import functools
import numbers
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rlearn.arguments import NonNegative, checked
from rlearn.arrays import Floats, Integers
from rlearn.errors import ArgumentError, LimitError
from rlearn.pairing import in_order_of
from rlearn.random import variates
from rlearn.random.stream import Seed, stream

MAX_DRAWS = 1_000_000_000
_PLAIN = (int, float, np.float64)
F = TypeVar("F", bound=Callable[..., Any])


def _count(n: float) -> int:
    if n > MAX_DRAWS:
        raise LimitError(f"{n:,.0f} draws were asked for; the limit is {MAX_DRAWS:,}.")
    return int(n)  # R drops the fraction, as in sample(150, 0.7 * 151)


def _parameter(name: str, value: ArrayLike, n: float, low: float = -np.inf, high: float = np.inf) -> Floats:
    """A parameter's value for each draw, recycled as in R."""
    try:
        values = np.asarray(value, dtype=float).ravel()
    except (TypeError, ValueError):
        values = np.empty(0)
    if not len(values) or not (np.isfinite(values) & (values >= low) & (values <= high)).all():
        bounds = f" from {low:g} up" if high == np.inf else f" from {low:g} to {high:g}"
        raise ArgumentError(f"{name} must be finite numbers{bounds if low > -np.inf else ''}.")
    return np.broadcast_to(values, _count(n)) if len(values) == 1 else np.resize(values, _count(n))


def _shifted(draw: Callable[[int], Floats], origin: Floats, scale: Floats) -> Floats:
    """origin + scale * draws. As in R, a value with no spread uses none."""
    if scale[: None if scale.strides[0] else 1].all():  # a single value is broadcast, and needs one look
        values = draw(len(scale))
    else:
        values = np.zeros(len(scale))
        values[scale != 0] = draw(int(np.count_nonzero(scale)))
    values *= scale
    values += origin
    return values


def _singly(standard: Callable[..., float | None]) -> Callable[[F], F]:
    """A short way to one draw with plain parameters, as loops ask for. None leaves the call to the long way."""

    def decorate(draw: F) -> F:
        @functools.wraps(draw)
        def quick(*arguments: Any, **named: Any) -> Any:
            is_single = not named and arguments[:1] and type(arguments[0]) is int and arguments[0] == 1
            if is_single and len(arguments) <= 3 and all(type(x) in _PLAIN and abs(x) < 1e300 for x in arguments):
                value = standard(*arguments[1:])
                if value is not None:
                    return np.array([value])
            return draw(*arguments, **named)

        return cast(F, quick)

    return decorate


def _one_uniform(low: float = 0, high: float = 1) -> float | None:
    return stream().next_uniforms(1)[0] * (high - low) + low if high > low else None


def _one_normal(mean: float = 0, sd: float = 1) -> float | None:
    return variates.normal(*stream().next_uniforms(2)) * sd + mean if sd > 0 else None


@_singly(_one_uniform)
@checked
def runif(n: NonNegative, min: ArrayLike = 0, max: ArrayLike = 1, *, seed: Seed | None = None) -> Floats:
    """Draw random values from the uniform distribution.

    Every part of the range is as likely as any other of the same length.

    Parameters
    ----------
    min, max : number or array
        The ends of the range.

    Returns
    -------
    array
        `n` numbers: those that R draws from the same seed.

    Notes
    -----
    In R: `runif`.

    See Also
    --------
    sample : Draws whole numbers, or members of a list.
    set_seed : Makes draws repeatable.

    Examples
    --------
    >>> runif(2, 0, 10, seed=1).round(3).tolist()
    [2.655, 3.721]
    """
    low, high = _parameter("min", min, n), _parameter("max", max, n)
    if not len(low):
        return np.empty(0)
    width = high[:1] - low[:1] if np.size(min) == np.size(max) == 1 else high - low
    return _shifted(stream(seed).uniform, low, _parameter("max - min", width, n, low=0))


@_singly(_one_normal)
@checked
def rnorm(n: NonNegative, mean: ArrayLike = 0, sd: ArrayLike = 1, *, seed: Seed | None = None) -> Floats:
    """Draw random values from the normal distribution.

    It is the usual noise in a simulation. About 95% of the values lie within two `sd` of the mean.

    Returns
    -------
    array
        `n` numbers: those that R draws from the same seed.

    Notes
    -----
    In R: `rnorm`.

    See Also
    --------
    pnorm : The distribution's probabilities.
    set_seed : Makes draws repeatable.

    Examples
    --------
    >>> rnorm(2, seed=1).round(4).tolist()
    [-0.6265, 0.1836]
    """
    return _shifted(stream(seed).normal, _parameter("mean", mean, n), _parameter("sd", sd, n, low=0))


@checked
def rexp(n: NonNegative, rate: ArrayLike = 1, *, seed: Seed | None = None) -> Floats:
    """Draw random values from the exponential distribution.

    They are the waiting times between events that come independently, at a steady rate.

    Parameters
    ----------
    rate : number or array
        The events per unit of time. The mean wait is 1 / rate.

    Returns
    -------
    array
        `n` positive numbers: those that R draws from the same seed.

    Notes
    -----
    In R: `rexp`.

    See Also
    --------
    rpois : Counts such events.
    set_seed : Makes draws repeatable.

    Examples
    --------
    >>> rexp(2, seed=1).round(4).tolist()
    [0.7552, 1.1816]
    """
    scale = 1 / _parameter("rate", rate, n, low=1e-300)
    return stream(seed).consume(variates.exponentials, np.empty(len(scale))) * scale


@checked
def rbinom(n: NonNegative, size: ArrayLike, prob: ArrayLike, *, seed: Seed | None = None) -> Integers:
    """Draw random counts of successes in a fixed number of independent trials.

    With `size=1` each is a toss of a coin: 1 with the chance `prob`, and otherwise 0.

    Returns
    -------
    array
        `n` whole numbers from 0 to `size`: those that R draws from the same seed.

    Notes
    -----
    In R: `rbinom`.

    See Also
    --------
    dbinom : The chance of each count.
    set_seed : Makes draws repeatable.

    Examples
    --------
    >>> rbinom(5, 10, 0.5, seed=1).tolist()
    [4, 4, 5, 7, 4]
    """
    sizes, probs = _parameter("size", size, n, 0, 2**31 - 2), _parameter("prob", prob, n, 0, 1)
    if np.any(np.mod(size, 1)):
        raise ArgumentError("size must be whole numbers.")
    out = np.empty(len(sizes), dtype=np.int64)
    return stream(seed).consume(variates.binomials, out, sizes.astype(np.int64), probs.copy())


@checked
def rpois(n: NonNegative, lambda_: ArrayLike, *, seed: Seed | None = None) -> Integers:
    """Draw random counts from the Poisson distribution.

    They count the events in a fixed time, when events come independently, at a steady rate.

    Parameters
    ----------
    lambda_ : number or array
        The mean count, which is also the variance.

    Returns
    -------
    array
        `n` whole numbers: those that R draws from the same seed.

    Notes
    -----
    In R: `rpois`.

    See Also
    --------
    rexp : The waits between such events.
    set_seed : Makes draws repeatable.

    Examples
    --------
    >>> rpois(5, 3, seed=1).tolist()
    [2, 2, 3, 5, 2]
    """
    means = _parameter("lambda_", lambda_, n, 0, 1e15).copy()
    return stream(seed).consume(variates.poissons, np.empty(len(means), dtype=np.int64), means)


@checked
def sample(
    x: Any, size: NonNegative | None = None, replace: bool = False, prob: Any = None, *, seed: Seed | None = None
) -> Any:
    """Draw members of `x` at random, or shuffle them.

    `sample(range(150), 100)` gives the positions, ready for `.iloc`, of the rows that R's
    `sample(150, 100)` picks.

    Parameters
    ----------
    x : range, list, array or Series
        What to draw from. A single number is refused, since it could count from 0 or from 1.
    size
        How many to draw. By default as many as `x` has.
    replace
        Whether a member can be drawn more than once, as in a bootstrap.
    prob : values
        A weight for each member. They need not add up to 1. By default all are equally likely.

    Returns
    -------
    array or Series
        The members, in the order that R picks them. A Series stays a Series.

    Notes
    -----
    In R: `sample`.

    See Also
    --------
    split_data : Divides a frame's rows.
    set_seed : Makes draws repeatable.

    References
    ----------
    R's help page for `sample`.

    Examples
    --------
    >>> sample(range(1, 151), 5, seed=1).tolist()
    [68, 129, 43, 14, 51]
    """
    if isinstance(x, numbers.Number):
        raise ArgumentError(
            f"sample({x}) could count from 0 or from 1. For positions in .iloc, write sample(range({x}), ...); "
            f"for R's numbers 1 to {x}, write sample(range(1, {x} + 1), ...)."
        )
    if not isinstance(x, range | list | tuple | np.ndarray | pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        hint = " For rows, write data.iloc[sample(range(len(data)), size)]." if isinstance(x, pd.DataFrame) else ""
        raise ArgumentError(f"x must be a range, list, array or Series, not a {type(x).__name__}.{hint}")
    size, available = _count(len(x) if size is None else size), len(x)
    if isinstance(prob, pd.Series) and all(isinstance(member, str) for member in x):
        prob = in_order_of(x, prob)  # such as shares from value_counts
    if prob is not None:
        if np.size(prob) != len(x):
            raise ArgumentError(f"prob has {np.size(prob):,} values, but x has {len(x):,}.")
        prob = _parameter("prob", prob, len(x), low=0)
        available = int(np.count_nonzero(prob))
    if size > available and not (replace and available):
        hint = " Pass replace=True to draw with replacement." if available else ""
        raise ArgumentError(f"{size:,} values cannot be drawn from {available:,}.{hint}")
    picks = stream(seed).positions(len(x), size, replace, prob) if size else np.arange(0)
    if isinstance(x, range):
        return x.start + x.step * picks
    return (pd.Series(x).to_numpy() if isinstance(x, list | tuple) else x).take(picks, axis=0)
