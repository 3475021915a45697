"""R's density (`d`), probability (`p`) and quantile (`q`) functions, on scipy. Arguments may be numbers or arrays."""

from typing import Any

import numpy as np
import pandas as pd

from rlearn.arguments import checked
from rlearn.errors import ArgumentError


def _numbers(name: str, value: Any, rule: str = "", holds: Any = None) -> np.ndarray:
    try:
        values = np.asarray(value, dtype=float)
    except (TypeError, ValueError):
        raise ArgumentError(f"{name} must be numbers.") from None
    if holds is not None and not (holds(values) | np.isnan(values)).all():
        raise ArgumentError(f"{name} must be {rule}.")
    return values


def _share(name: str, value: Any) -> np.ndarray:
    return _numbers(name, value, "between 0 and 1", lambda p: (p >= 0) & (p <= 1))


def _positive(name: str, value: Any) -> np.ndarray:
    return _numbers(name, value, "positive", lambda x: x > 0)


def _normal(mean: Any, sd: Any) -> tuple[Any, ...]:
    return "norm", _numbers("mean", mean), _positive("sd", sd)


def _with_df(central: str, noncentral: str, ncp: Any, **degrees: Any) -> tuple[Any, ...]:
    # scipy's F distribution has no value at infinite degrees of freedom
    shapes = [np.minimum(_positive(name, value), 1e12) for name, value in degrees.items()]
    return (central, *shapes) if ncp is None else (noncentral, *shapes, _numbers("ncp", ncp))


def _binomial(size: Any, prob: Any) -> tuple[Any, ...]:
    return "binom", _numbers("size", size, "a count", lambda n: (n >= 0) & (n % 1 == 0)), _share("prob", prob)


def _compute(law: tuple[Any, ...], function: str, at: np.ndarray, like: Any) -> Any:
    from scipy import stats

    try:
        np.broadcast(at, *law[1:])
    except ValueError:
        raise ArgumentError("The arguments have different lengths.") from None
    with np.errstate(all="ignore"):
        values = getattr(getattr(stats, law[0]), function)(at, *law[1:])
    if law[0] == "binom":
        values = np.maximum(values, 0) if function in ("ppf", "isf") else values  # scipy starts from -1
    if isinstance(like, pd.Series) and np.shape(values) == like.shape:
        return pd.Series(values, like.index)
    return values if np.ndim(values) else float(values)


def _density(law: tuple[Any, ...], x: Any, log: bool) -> Any:
    return _compute(law, "log" * log + ("pmf" if law[0] == "binom" else "pdf"), _numbers("x", x), x)


def _probability(law: tuple[Any, ...], q: Any, lower_tail: bool, log_p: bool) -> Any:
    return _compute(law, "log" * log_p + ("cdf" if lower_tail else "sf"), _numbers("q", q), q)


def _quantile(law: tuple[Any, ...], p: Any, lower_tail: bool, log_p: bool) -> Any:
    return _compute(law, "ppf" if lower_tail else "isf", _share("p", np.exp(_numbers("p", p)) if log_p else p), p)


@checked
def dnorm(x: Any, mean: Any = 0, sd: Any = 1, log: bool = False) -> Any:
    """The density of the normal distribution.

    >>> round(dnorm(1), 4)
    0.242
    """
    return _density(_normal(mean, sd), x, log)


@checked
def pnorm(q: Any, mean: Any = 0, sd: Any = 1, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The cumulative probability of the normal distribution.

    >>> round(pnorm(1.96), 4)
    0.975
    """
    return _probability(_normal(mean, sd), q, lower_tail, log_p)


@checked
def qnorm(p: Any, mean: Any = 0, sd: Any = 1, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The quantiles of the normal distribution.

    >>> round(qnorm(0.975), 4)
    1.96
    """
    return _quantile(_normal(mean, sd), p, lower_tail, log_p)


@checked
def dt(x: Any, df: Any, ncp: Any = None, log: bool = False) -> Any:
    """The density of Student's t distribution.

    >>> round(dt(1, 10), 4)
    0.2304
    """
    return _density(_with_df("t", "nct", ncp, df=df), x, log)


@checked
def pt(q: Any, df: Any, ncp: Any = None, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The cumulative probability of Student's t distribution.

    >>> round(pt(2, 10), 4)
    0.9633
    """
    return _probability(_with_df("t", "nct", ncp, df=df), q, lower_tail, log_p)


@checked
def qt(p: Any, df: Any, ncp: Any = None, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The quantiles of Student's t distribution.

    >>> round(qt(0.975, 10), 4)
    2.2281
    """
    return _quantile(_with_df("t", "nct", ncp, df=df), p, lower_tail, log_p)


@checked
def df(x: Any, df1: Any, df2: Any, ncp: Any = None, log: bool = False) -> Any:
    """The density of the F distribution.

    >>> round(df(1, 2, 27), 4)
    0.3548
    """
    return _density(_with_df("f", "ncf", ncp, df1=df1, df2=df2), x, log)


@checked
def pf(q: Any, df1: Any, df2: Any, ncp: Any = None, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The cumulative probability of the F distribution.

    >>> round(pf(4.846, 2, 27), 4)
    0.9841
    """
    return _probability(_with_df("f", "ncf", ncp, df1=df1, df2=df2), q, lower_tail, log_p)


@checked
def qf(p: Any, df1: Any, df2: Any, ncp: Any = None, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The quantiles of the F distribution.

    >>> round(qf(0.95, 2, 27), 4)
    3.3541
    """
    return _quantile(_with_df("f", "ncf", ncp, df1=df1, df2=df2), p, lower_tail, log_p)


@checked
def dchisq(x: Any, df: Any, ncp: Any = None, log: bool = False) -> Any:
    """The density of the chi-squared distribution.

    >>> round(dchisq(1, 2), 4)
    0.3033
    """
    return _density(_with_df("chi2", "ncx2", ncp, df=df), x, log)


@checked
def pchisq(q: Any, df: Any, ncp: Any = None, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The cumulative probability of the chi-squared distribution.

    >>> round(pchisq(3.84, 1), 4)
    0.95
    """
    return _probability(_with_df("chi2", "ncx2", ncp, df=df), q, lower_tail, log_p)


@checked
def qchisq(p: Any, df: Any, ncp: Any = None, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The quantiles of the chi-squared distribution.

    >>> round(qchisq(0.95, 1), 4)
    3.8415
    """
    return _quantile(_with_df("chi2", "ncx2", ncp, df=df), p, lower_tail, log_p)


@checked
def dbinom(x: Any, size: Any, prob: Any, log: bool = False) -> Any:
    """The probability mass of the binomial distribution.

    >>> round(dbinom(3, 10, 0.5), 4)
    0.1172
    """
    return _density(_binomial(size, prob), x, log)


@checked
def pbinom(q: Any, size: Any, prob: Any, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The cumulative probability of the binomial distribution.

    >>> round(pbinom(3, 10, 0.5), 4)
    0.1719
    """
    return _probability(_binomial(size, prob), q, lower_tail, log_p)


@checked
def qbinom(p: Any, size: Any, prob: Any, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The quantiles of the binomial distribution.

    >>> round(qbinom(0.9, 10, 0.5), 4)
    7.0
    """
    return _quantile(_binomial(size, prob), p, lower_tail, log_p)
