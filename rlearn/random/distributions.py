"""R's density (`d`), probability (`p`) and quantile (`q`) functions. Arguments may be numbers or arrays.

Parameters
----------
x, q : number or array
    The values at which to look.
p : number or array
    Probabilities, from 0 to 1.
df : number or array
    The degrees of freedom.
df1, df2 : number or array
    The degrees of freedom of the numerator, and of the denominator.
ncp : number or array
    The non-centrality, for working out a test's power. Leave it out for the usual distribution.
log
    Whether to give the logarithm, which stays accurate for tiny values.
lower_tail
    Whether a probability is that of a value at or below the point. If False, of one above it.
log_p
    Whether probabilities are on the log scale.
"""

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
    """The density of the normal distribution: the height of its curve.

    This distribution is the bell curve, which sums and means of many independent values approach.
    Probabilities are areas under the curve, not heights.

    Returns
    -------
    float, array or Series
        A density for each value of `x`.

    Notes
    -----
    In R: `dnorm`.

    See Also
    --------
    pnorm : Cumulative probabilities.
    rnorm : Draws random values.

    Examples
    --------
    >>> round(dnorm(1), 4)
    0.242
    """
    return _compute("dnorm", True, log, x=x, mean=mean, sd=sd)


@checked
def pnorm(q: ArrayLike, mean: ArrayLike = 0, sd: ArrayLike = 1, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The probability of a value of at most `q` in the normal distribution.

    This distribution is the bell curve, which sums and means of many independent values approach.
    With `lower_tail=False` the result is the chance of more than `q`.

    Returns
    -------
    float, array or Series
        A probability for each value of `q`.

    Notes
    -----
    In R: `pnorm`.

    See Also
    --------
    qnorm : From a probability back to a value.
    rnorm : Draws random values.

    Examples
    --------
    >>> round(pnorm(1.96), 4)
    0.975
    """
    return _compute("pnorm", lower_tail, log_p, q=q, mean=mean, sd=sd)


@checked
def qnorm(p: ArrayLike, mean: ArrayLike = 0, sd: ArrayLike = 1, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The quantiles of the normal distribution.

    This distribution is the bell curve, which sums and means of many independent values approach. A
    quantile is the value with the probability `p` below it, such as a test's critical value.

    Returns
    -------
    float, array or Series
        A quantile for each value of `p`.

    Notes
    -----
    In R: `qnorm`.

    See Also
    --------
    pnorm : From a value to its probability.
    rnorm : Draws random values.

    Examples
    --------
    >>> round(qnorm(0.975), 4)
    1.96
    """
    return _compute("qnorm", lower_tail, log_p, p=p, mean=mean, sd=sd)


@checked
def dt(x: ArrayLike, df: ArrayLike, ncp: ArrayLike | None = None, log: bool = False) -> Any:
    """The density of Student's t distribution: the height of its curve.

    This is the distribution of a normal sample's mean, less the true one, over its estimated
    standard error. Its tails are heavier than the normal's. Probabilities are areas under the
    curve, not heights.

    Returns
    -------
    float, array or Series
        A density for each value of `x`.

    Notes
    -----
    In R: `dt`.

    See Also
    --------
    pt : Cumulative probabilities.
    t_test : A test that uses it.

    Examples
    --------
    >>> round(dt(1, 10), 4)
    0.2304
    """
    return _compute("dt", True, log, x=x, df=df, ncp=ncp)


@checked
def pt(q: ArrayLike, df: ArrayLike, ncp: ArrayLike | None = None, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The probability of a value of at most `q` in Student's t distribution.

    This is the distribution of a normal sample's mean, less the true one, over its estimated
    standard error. Its tails are heavier than the normal's. With `lower_tail=False` the result is
    the chance of more than `q`.

    Returns
    -------
    float, array or Series
        A probability for each value of `q`.

    Notes
    -----
    In R: `pt`.

    See Also
    --------
    qt : From a probability back to a value.
    t_test : A test that uses it.

    Examples
    --------
    >>> round(pt(2, 10), 4)
    0.9633
    """
    return _compute("pt", lower_tail, log_p, q=q, df=df, ncp=ncp)


@checked
def qt(p: ArrayLike, df: ArrayLike, ncp: ArrayLike | None = None, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The quantiles of Student's t distribution.

    This is the distribution of a normal sample's mean, less the true one, over its estimated
    standard error. Its tails are heavier than the normal's. A quantile is the value with the
    probability `p` below it, such as a test's critical value.

    Returns
    -------
    float, array or Series
        A quantile for each value of `p`.

    Notes
    -----
    In R: `qt`.

    See Also
    --------
    pt : From a value to its probability.
    t_test : A test that uses it.

    Examples
    --------
    >>> round(qt(0.975, 10), 4)
    2.2281
    """
    return _compute("qt", lower_tail, log_p, p=p, df=df, ncp=ncp)


@checked
def df(x: ArrayLike, df1: ArrayLike, df2: ArrayLike, ncp: ArrayLike | None = None, log: bool = False) -> Any:
    """The density of the F distribution: the height of its curve.

    This is the distribution of a ratio of two independent estimates of one variance, from normal
    data. Probabilities are areas under the curve, not heights.

    Returns
    -------
    float, array or Series
        A density for each value of `x`.

    Notes
    -----
    In R: `df`.

    See Also
    --------
    pf : Cumulative probabilities.
    anova : Tests that use it.

    Examples
    --------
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
    """The probability of a value of at most `q` in the F distribution.

    This is the distribution of a ratio of two independent estimates of one variance, from normal
    data. With `lower_tail=False` the result is the chance of more than `q`.

    Returns
    -------
    float, array or Series
        A probability for each value of `q`.

    Notes
    -----
    In R: `pf`.

    See Also
    --------
    qf : From a probability back to a value.
    anova : Tests that use it.

    Examples
    --------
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

    This is the distribution of a ratio of two independent estimates of one variance, from normal
    data. A quantile is the value with the probability `p` below it, such as a test's critical
    value.

    Returns
    -------
    float, array or Series
        A quantile for each value of `p`.

    Notes
    -----
    In R: `qf`.

    See Also
    --------
    pf : From a value to its probability.
    anova : Tests that use it.

    Examples
    --------
    >>> round(qf(0.95, 2, 27), 4)
    3.3541
    """
    return _compute("qf", lower_tail, log_p, p=p, df1=df1, df2=df2, ncp=ncp)


@checked
def dchisq(x: ArrayLike, df: ArrayLike, ncp: ArrayLike | None = None, log: bool = False) -> Any:
    """The density of the chi-squared distribution: the height of its curve.

    This is the distribution of a sum of `df` squared standard normal values. Probabilities are
    areas under the curve, not heights.

    Returns
    -------
    float, array or Series
        A density for each value of `x`.

    Notes
    -----
    In R: `dchisq`.

    See Also
    --------
    pchisq : Cumulative probabilities.
    chisq_test : A test that uses it.

    Examples
    --------
    >>> round(dchisq(1, 2), 4)
    0.3033
    """
    return _compute("dchisq", True, log, x=x, df=df, ncp=ncp)


@checked
def pchisq(
    q: ArrayLike, df: ArrayLike, ncp: ArrayLike | None = None, lower_tail: bool = True, log_p: bool = False
) -> Any:
    """The probability of a value of at most `q` in the chi-squared distribution.

    This is the distribution of a sum of `df` squared standard normal values. With
    `lower_tail=False` the result is the chance of more than `q`.

    Returns
    -------
    float, array or Series
        A probability for each value of `q`.

    Notes
    -----
    In R: `pchisq`.

    See Also
    --------
    qchisq : From a probability back to a value.
    chisq_test : A test that uses it.

    Examples
    --------
    >>> round(pchisq(3.84, 1), 4)
    0.95
    """
    return _compute("pchisq", lower_tail, log_p, q=q, df=df, ncp=ncp)


@checked
def qchisq(
    p: ArrayLike, df: ArrayLike, ncp: ArrayLike | None = None, lower_tail: bool = True, log_p: bool = False
) -> Any:
    """The quantiles of the chi-squared distribution.

    This is the distribution of a sum of `df` squared standard normal values. A quantile is the
    value with the probability `p` below it, such as a test's critical value.

    Returns
    -------
    float, array or Series
        A quantile for each value of `p`.

    Notes
    -----
    In R: `qchisq`.

    See Also
    --------
    pchisq : From a value to its probability.
    chisq_test : A test that uses it.

    Examples
    --------
    >>> round(qchisq(0.95, 1), 4)
    3.8415
    """
    return _compute("qchisq", lower_tail, log_p, p=p, df=df, ncp=ncp)


@checked
def dbinom(x: ArrayLike, size: ArrayLike, prob: ArrayLike, log: bool = False) -> Any:
    """The probability of each count in the binomial distribution.

    This is the distribution of the number of successes in `size` independent trials.

    Returns
    -------
    float, array or Series
        A probability for each value of `x`.

    Notes
    -----
    In R: `dbinom`.

    See Also
    --------
    pbinom : Cumulative probabilities.
    rbinom : Draws random counts.

    Examples
    --------
    >>> round(dbinom(3, 10, 0.5), 4)
    0.1172
    """
    return _compute("dbinom", True, log, x=x, size=size, prob=prob)


@checked
def pbinom(q: ArrayLike, size: ArrayLike, prob: ArrayLike, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The probability of a value of at most `q` in the binomial distribution.

    This is the distribution of the number of successes in `size` independent trials. With
    `lower_tail=False` the result is the chance of more than `q`.

    Returns
    -------
    float, array or Series
        A probability for each value of `q`.

    Notes
    -----
    In R: `pbinom`.

    See Also
    --------
    qbinom : From a probability back to a value.
    rbinom : Draws random counts.

    Examples
    --------
    >>> round(pbinom(3, 10, 0.5), 4)
    0.1719
    """
    return _compute("pbinom", lower_tail, log_p, q=q, size=size, prob=prob)


@checked
def qbinom(p: ArrayLike, size: ArrayLike, prob: ArrayLike, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The quantiles of the binomial distribution.

    This is the distribution of the number of successes in `size` independent trials. A quantile is
    the smallest count whose cumulative probability reaches `p`.

    Returns
    -------
    float, array or Series
        A quantile for each value of `p`.

    Notes
    -----
    In R: `qbinom`.

    See Also
    --------
    pbinom : From a value to its probability.
    rbinom : Draws random counts.

    Examples
    --------
    >>> round(qbinom(0.9, 10, 0.5), 4)
    7.0
    """
    return _compute("qbinom", lower_tail, log_p, p=p, size=size, prob=prob)
