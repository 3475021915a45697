"""Densities, probabilities and quantiles, with R's reading of their arguments."""

from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any

import numpy as np

from rlearn.errors import ArgumentError, warn
from rlearn.language.registry import Purity, stats
from rlearn.language.strict import is_strict
from rlearn.language.values import Vector, check_lengths, marked, recycled, vec


def _distribution(name: str, arguments: list[Vector], lower: bool, log: bool) -> Vector:
    """As in R, arguments are recycled, the first of the longest gives the shape, and invalid ones give NaN."""
    from rlearn.random.edges import evaluate

    if not all(argument.size for argument in arguments):
        return Vector(np.empty(0))
    check_lengths(*arguments)
    longest = max(arguments, key=lambda argument: argument.size)
    numbers = [recycled(argument.numbers(), longest.size) for argument in arguments]
    values = evaluate(name, numbers, lower, log)
    if not is_strict() and (np.isnan(values) & ~np.isnan(numbers).any(axis=0)).any():
        warn("NaNs produced")
    for given in numbers:  # NA stays NA, and NaN stays NaN
        values = np.where(np.isnan(given), given, values)
    return longest.shaped(marked(values, *numbers))


def with_formals(formals: dict[str, Any], compute: Callable[[dict[str, Vector]], Vector]) -> Callable[..., Vector]:
    """A function with these arguments and defaults. Those that stand for one another reach `compute` in one form."""
    signature = Signature([Parameter(key, Parameter.POSITIONAL_OR_KEYWORD, default=formals[key]) for key in formals])

    def call(*arguments: Any, **named: Any) -> Vector:
        given = signature.bind(*arguments, **named).arguments
        values = {key: vec(value) for key, value in (formals | given).items()}
        if "rate" in values and "scale" in values:
            if "rate" in given and "scale" in given:
                raise ArgumentError("Give rate or scale, but not both.")
            rate = values.pop("rate")
            if "scale" not in given:
                values["scale"] = rate.shaped(1 / rate.numbers())
        if "ncp" in given and "df" in values:  # R's noncentral chi-squared with no df has mass at 0, whatever ncp
            values["ncp"] = values["ncp"].shaped(values["ncp"].numbers() + 1e-300 * (values["df"].numbers() == 0).all())
        if "mu" in values:
            if bool(values["mu"].size) == bool(values["prob"].size):
                raise ArgumentError("Give either prob or mu.")
            values["prob" if values["mu"].size else "mu"] = vec(-np.inf)
        return compute(values)

    call.__signature__ = signature  # type: ignore[attr-defined]
    return call


def _with_signature(name: str, parameters: dict[str, Any]) -> Callable[..., Vector]:
    """A d, p or q function with R's arguments."""
    point = {"d": "x", "p": "q", "q": "p"}[name[0]]
    switches = {"log": False} if name[0] == "d" else {"lower_tail": True, "log_p": False}

    def compute(values: dict[str, Vector]) -> Vector:
        flags = {key: bool(values.pop(key)) for key in switches}
        log = flags["log" if name[0] == "d" else "log_p"]
        return _distribution(name, list(values.values()), flags.get("lower_tail", True), log)

    return with_formals({point: REQUIRED} | parameters | switches, compute)


REQUIRED = Parameter.empty
PARAMETERS: dict[str, dict[str, Any]] = {
    "norm": {"mean": 0, "sd": 1},
    "t": {"df": REQUIRED, "ncp": 0},
    "chisq": {"df": REQUIRED, "ncp": 0},
    "f": {"df1": REQUIRED, "df2": REQUIRED, "ncp": 0},
    "binom": {"size": REQUIRED, "prob": REQUIRED},
    "pois": {"lambda_": REQUIRED},
    "unif": {"min": 0, "max": 1},
    "exp": {"rate": 1},
    "gamma": {"shape": REQUIRED, "rate": 1, "scale": 1},
    "beta": {"shape1": REQUIRED, "shape2": REQUIRED, "ncp": 0},
    "cauchy": {"location": 0, "scale": 1},
    "logis": {"location": 0, "scale": 1},
    "weibull": {"shape": REQUIRED, "scale": 1},
    "lnorm": {"meanlog": 0, "sdlog": 1},
    "nbinom": {"size": REQUIRED, "prob": None, "mu": None},
    "geom": {"prob": REQUIRED},
    "hyper": {"m": REQUIRED, "n": REQUIRED, "k": REQUIRED},
    "wilcox": {"m": REQUIRED, "n": REQUIRED},
    "signrank": {"n": REQUIRED},
    "tukey": {"nmeans": REQUIRED, "df": REQUIRED},
}
for _family, _parameters in PARAMETERS.items():
    for _kind in "pq" if _family == "tukey" else "dpq":
        _purity: Purity | None = "by row" if _family in ("norm", "logis") else None
        stats(_kind + _family, pure=_purity)(_with_signature(_kind + _family, _parameters))
