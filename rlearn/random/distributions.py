"""R's density (`d`), probability (`p`) and quantile (`q`) functions. Arguments may be numbers or arrays."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rlearn.arguments import checked
from rlearn.arrays import Floats
from rlearn.errors import ArgumentError

_NOT_NEGATIVE = ("zero or more", lambda x: x >= 0)
_POSITIVE = ("positive", lambda x: x > 0)
_SHARE = ("between 0 and 1", lambda p: (p >= 0) & (p <= 1))
# What to tell the user about an argument, by its name, or by its family and name
_RULES = {
    "p": _SHARE,
    "log p": ("zero or less when log_p=True", lambda p: p <= 0),
    "prob": _SHARE,
    "sd": _NOT_NEGATIVE,
    "size": ("a count", lambda n: (n >= 0) & np.isclose(n, np.rint(n), rtol=1e-9, atol=1e-9)),
    "t df": _POSITIVE,
    "chisq df": _NOT_NEGATIVE,
    "chisq ncp": _NOT_NEGATIVE,
    "df1": _POSITIVE,
    "df2": _POSITIVE,
    "f ncp": _NOT_NEGATIVE,
}


def _numbers(name: str, value: Any, family: str, log: bool) -> Floats:
    if name == "ncp" and value is None:
        value = 0
    try:
        values = np.asarray(value, dtype=float)
    except (TypeError, ValueError):
        raise ArgumentError(f"{name} must be numbers.") from None
    key = "log p" if log and name == "p" else name
    if rule := _RULES.get(key) or _RULES.get(f"{family} {name}"):
        wording, holds = rule
        if not (holds(values) | np.isnan(values)).all():
            raise ArgumentError(f"{name} must be {wording}.")
    return values


def _compute(function: str, lower_tail: bool, log: bool, **arguments: Any) -> Any:
    from rlearn.random.edges import evaluate

    numbers = [_numbers(name, value, function[1:], log) for name, value in arguments.items()]
    try:
        arrays = np.broadcast_arrays(*numbers)
    except ValueError:
        raise ArgumentError("The arguments have different lengths.") from None
    values = evaluate(function, [array.reshape(-1) for array in arrays], lower_tail, log).reshape(arrays[0].shape)
    points = next(iter(arguments.values()))
    if isinstance(points, pd.Series) and values.shape == points.shape:
        return pd.Series(values, points.index)
    return values if values.ndim else float(values)


@checked
def dnorm(x: ArrayLike, mean: ArrayLike = 0, sd: ArrayLike = 1, log: bool = False) -> Any:
    """The density of the normal distribution.

    >>> round(dnorm(1), 4)
    0.242
    """
    return _compute("dnorm", True, log, x=x, mean=mean, sd=sd)


@checked
def pnorm(q: ArrayLike, mean: ArrayLike = 0, sd: ArrayLike = 1, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The cumulative probability of the normal distribution.

    >>> round(pnorm(1.96), 4)
    0.975
    """
    return _compute("pnorm", lower_tail, log_p, q=q, mean=mean, sd=sd)


@checked
def qnorm(p: ArrayLike, mean: ArrayLike = 0, sd: ArrayLike = 1, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The quantiles of the normal distribution.

    >>> round(qnorm(0.975), 4)
    1.96
    """
    return _compute("qnorm", lower_tail, log_p, p=p, mean=mean, sd=sd)


@checked
def dt(x: ArrayLike, df: ArrayLike, ncp: ArrayLike | None = None, log: bool = False) -> Any:
    """The density of Student's t distribution.

    >>> round(dt(1, 10), 4)
    0.2304
    """
    return _compute("dt", True, log, x=x, df=df, ncp=ncp)


@checked
def pt(q: ArrayLike, df: ArrayLike, ncp: ArrayLike | None = None, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The cumulative probability of Student's t distribution.

    >>> round(pt(2, 10), 4)
    0.9633
    """
    return _compute("pt", lower_tail, log_p, q=q, df=df, ncp=ncp)


@checked
def qt(p: ArrayLike, df: ArrayLike, ncp: ArrayLike | None = None, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The quantiles of Student's t distribution.

    >>> round(qt(0.975, 10), 4)
    2.2281
    """
    return _compute("qt", lower_tail, log_p, p=p, df=df, ncp=ncp)


@checked
def df(x: ArrayLike, df1: ArrayLike, df2: ArrayLike, ncp: ArrayLike | None = None, log: bool = False) -> Any:
    """The density of the F distribution.

    >>> round(df(1, 2, 27), 4)
    0.3548
    """
    return _compute("df", True, log, x=x, df1=df1, df2=df2, ncp=ncp)


@checked
def pf(
    q: ArrayLike,
    df1: ArrayLike,
    df2: ArrayLike,
    ncp: ArrayLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Any:
    """The cumulative probability of the F distribution.

    >>> round(pf(4.846, 2, 27), 4)
    0.9841
    """
    return _compute("pf", lower_tail, log_p, q=q, df1=df1, df2=df2, ncp=ncp)


@checked
def qf(
    p: ArrayLike,
    df1: ArrayLike,
    df2: ArrayLike,
    ncp: ArrayLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Any:
    """The quantiles of the F distribution.

    >>> round(qf(0.95, 2, 27), 4)
    3.3541
    """
    return _compute("qf", lower_tail, log_p, p=p, df1=df1, df2=df2, ncp=ncp)


@checked
def dchisq(x: ArrayLike, df: ArrayLike, ncp: ArrayLike | None = None, log: bool = False) -> Any:
    """The density of the chi-squared distribution.

    >>> round(dchisq(1, 2), 4)
    0.3033
    """
    return _compute("dchisq", True, log, x=x, df=df, ncp=ncp)


@checked
def pchisq(
    q: ArrayLike, df: ArrayLike, ncp: ArrayLike | None = None, lower_tail: bool = True, log_p: bool = False
) -> Any:
    """The cumulative probability of the chi-squared distribution.

    >>> round(pchisq(3.84, 1), 4)
    0.95
    """
    return _compute("pchisq", lower_tail, log_p, q=q, df=df, ncp=ncp)


@checked
def qchisq(
    p: ArrayLike, df: ArrayLike, ncp: ArrayLike | None = None, lower_tail: bool = True, log_p: bool = False
) -> Any:
    """The quantiles of the chi-squared distribution.

    >>> round(qchisq(0.95, 1), 4)
    3.8415
    """
    return _compute("qchisq", lower_tail, log_p, p=p, df=df, ncp=ncp)


@checked
def dbinom(x: ArrayLike, size: ArrayLike, prob: ArrayLike, log: bool = False) -> Any:
    """The probability mass of the binomial distribution.

    >>> round(dbinom(3, 10, 0.5), 4)
    0.1172
    """
    return _compute("dbinom", True, log, x=x, size=size, prob=prob)


@checked
def pbinom(q: ArrayLike, size: ArrayLike, prob: ArrayLike, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The cumulative probability of the binomial distribution.

    >>> round(pbinom(3, 10, 0.5), 4)
    0.1719
    """
    return _compute("pbinom", lower_tail, log_p, q=q, size=size, prob=prob)


@checked
def qbinom(p: ArrayLike, size: ArrayLike, prob: ArrayLike, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The quantiles of the binomial distribution.

    >>> round(qbinom(0.9, 10, 0.5), 4)
    7.0
    """
    return _compute("qbinom", lower_tail, log_p, p=p, size=size, prob=prob)
