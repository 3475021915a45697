"""MASS's `fitdistr`, which follows Venables and Ripley (2002), section 5.1, and R's observed output."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arrays import Floats, quantiles
from rlearn.errors import listing
from rlearn.language.registry import VOCABULARY, normal, package
from rlearn.language.values import RError, Vector, record_of, vec
from rlearn.language.vectors import unlist
from rlearn.models.linear.tables import LogLik
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import Grid
from rlearn.report.numbers import format_numbers

_Parameters = dict[str, float]
_FAMILIES = {
    "beta": "beta",
    "cauchy": "cauchy",
    "chi-squared": "chisq",
    "exponential": "exp",
    "f": "f",
    "gamma": "gamma",
    "geometric": "geom",
    "log-normal": "lnorm",
    "lognormal": "lnorm",
    "logistic": "logis",
    "negative binomial": "nbinom",
    "normal": "norm",
    "poisson": "pois",
    "t": "t",
    "weibull": "weibull",
}


@record
class Fitdistr(Report):
    """Estimates with their covariance, from `n` values."""

    estimate: pd.Series
    covariance: Floats
    loglik: float
    n: int

    @property
    def sd(self) -> pd.Series:
        return pd.Series(np.sqrt(self.covariance.diagonal()), self.estimate.index)

    def coef(self) -> pd.Series:
        return self.estimate

    def vcov(self) -> pd.DataFrame:
        return pd.DataFrame(self.covariance, self.estimate.index, self.estimate.index)

    def log_lik(self) -> LogLik:
        return LogLik(self.loglik, len(self.estimate), self.n)

    def blocks(self) -> Iterator[Block]:
        cells = np.reshape(format_numbers([*self.estimate, *self.sd]), (2, -1))
        columns = [[f" {estimate} ", f"({error})"] for estimate, error in cells.T]
        width = len(columns[0][0])
        names = [" " * (max(0, width - len(name)) // 2 + 1) + f"{name} " for name in self.estimate.index]
        yield Grid(["", ""], names, columns, left=range(len(names)))


def _explicit(family: str, x: Floats) -> tuple[_Parameters, list[float]] | None:
    """The estimates that need no search, and the variances that one value would give them."""
    mean = x.mean()
    if family in ("norm", "lnorm"):
        values, suffix = (x, "") if family == "norm" else (np.log(x), "log")
        return {f"mean{suffix}": values.mean(), f"sd{suffix}": values.std()}, [values.var(), values.var() / 2]
    return {
        "pois": ({"lambda": mean}, [mean]),
        "exp": ({"rate": 1 / mean}, [mean**-2]),
        "geom": ({"prob": 1 / (1 + mean)}, [mean / (1 + mean) ** 3]),
    }.get(family)


def _starts(family: str, x: Floats) -> _Parameters:
    mean, variance = x.mean(), x.var(ddof=1)
    low, middle, high = quantiles(x, [0.25, 0.5, 0.75])
    if family == "weibull":
        shape = 1.2 / np.log(x).std(ddof=1)
        return {"shape": shape, "scale": math.exp(np.log(x).mean() + 0.572 / shape)}
    starts = {
        "gamma": {"shape": mean**2 / variance, "rate": mean / variance},
        "nbinom": {"size": mean**2 / (variance - mean) if variance > mean else 100, "mu": mean},
        "cauchy": {"location": middle, "scale": (high - low) / 2},
        "logis": {"location": middle, "scale": (high - low) / 2},
        "t": {"m": middle, "s": (high - low) / 2, "df": 10},
    }
    if family not in starts:
        raise RError("fitdistr needs a start for this distribution: a list of its parameters' values.")
    return starts[family]


def _log_density(densfun: Any, family: str, x: Vector) -> Callable[..., Floats]:
    if family == "t":
        standard = VOCABULARY["dt"].function
        return lambda m, s, df: vec(standard(Vector((x.values - m) / s), df, log=True)).values - np.log(s)
    if family:
        return lambda **given: vec(VOCABULARY[f"d{family}"].function(x, log=True, **given)).values
    return lambda **given: np.log(vec(densfun(x, **given)).numbers())


@package("MASS")("fitdistr")
def fitdistr(x: Vector, densfun: Any, start: Vector | None = None, **options: Any) -> Fitdistr:
    values, family = x.numbers(), ""
    if not x.size or not np.isfinite(values).all():
        raise RError("fitdistr needs values, none of them missing or infinite.")
    if isinstance(densfun, str) and not (family := _FAMILIES.get(densfun.lower(), "")):
        raise RError(f"fitdistr does not know {densfun!r}. It knows: {listing(_FAMILIES, 20)}.")
    if family in ("lnorm", "weibull") and values.min() <= 0:
        raise RError(f"The {densfun} distribution is for positive values only.")
    log_density = _log_density(densfun, family, x)
    if (explicit := _explicit(family, values)) is not None:
        estimates, covariance = explicit[0], np.diag(explicit[1]) / x.size
        return Fitdistr(
            estimate=pd.Series(estimates), covariance=covariance, loglik=log_density(**estimates).sum(), n=x.size
        )
    search = {name: options.pop(name) for name in ("method", "lower", "upper", "control") if name in options}
    starts = _starts(family, values) if start is None else dict(vec(unlist(start)).pairs())
    free = {name: value for name, value in starts.items() if name not in options}
    if family == "gamma" and start is None:
        search.setdefault("control", record_of({"parscale": Vector([1, starts["rate"]])}))

    def deviance(point: Vector) -> float:
        return normal(-log_density(**dict(point.pairs()), **options).sum(dtype=np.longdouble).astype(float))

    is_bounded = "lower" in search or "upper" in search
    search.setdefault("method", "L-BFGS-B" if is_bounded else "BFGS")
    found = dict(
        VOCABULARY["optim"]
        .function(Vector(list(free.values()), names=list(free)), deviance, hessian=True, **search)
        .pairs()
    )
    if found["convergence"]:
        raise RError("fitdistr's search did not converge. Give a start, or bounds with lower and upper.")
    estimate = pd.Series(found["par"].values, list(free))
    return Fitdistr(
        estimate=estimate, covariance=np.linalg.inv(found["hessian"].grid), loglik=-found["value"], n=x.size
    )
