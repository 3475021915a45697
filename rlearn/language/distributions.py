"""Densities, probabilities and quantiles, with R's reading of their arguments."""

from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any

import numpy as np

from rlearn.errors import ArgumentError, warn
from rlearn.language.registry import stats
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


def _with_signature(name: str, parameters: dict[str, Any]) -> Callable[..., Vector]:
    """A d, p or q function with R's arguments."""
    point = {"d": "x", "p": "q", "q": "p"}[name[0]]
    switches = {"log": False} if name[0] == "d" else {"lower_tail": True, "log_p": False}
    formals = {point: _REQUIRED} | parameters | switches
    signature = Signature([Parameter(key, Parameter.POSITIONAL_OR_KEYWORD, default=formals[key]) for key in formals])

    def compute(*arguments: Any, **named: Any) -> Vector:
        given = signature.bind(*arguments, **named).arguments
        values = {key: vec(value) for key, value in (formals | given).items()}
        if "scale" in values:  # gamma takes a rate or a scale
            if "rate" in given and "scale" in given:
                raise ArgumentError("Give rate or scale, but not both.")
            rate = values.pop("rate")
            if "scale" not in given:
                values["scale"] = rate.shaped(1 / rate.numbers())
        flags = {key: bool(values.pop(key)) for key in switches}
        log = flags["log" if name[0] == "d" else "log_p"]
        return _distribution(name, list(values.values()), flags.get("lower_tail", True), log)

    compute.__signature__ = signature  # type: ignore[attr-defined]
    return compute


_REQUIRED = Parameter.empty
_PARAMETERS: dict[str, dict[str, Any]] = {
    "norm": {"mean": 0, "sd": 1},
    "t": {"df": _REQUIRED, "ncp": 0},
    "chisq": {"df": _REQUIRED, "ncp": 0},
    "f": {"df1": _REQUIRED, "df2": _REQUIRED, "ncp": 0},
    "binom": {"size": _REQUIRED, "prob": _REQUIRED},
    "pois": {"lambda_": _REQUIRED},
    "unif": {"min": 0, "max": 1},
    "exp": {"rate": 1},
    "gamma": {"shape": _REQUIRED, "rate": 1, "scale": 1},
    "beta": {"shape1": _REQUIRED, "shape2": _REQUIRED, "ncp": 0},
}
for _family, _parameters in _PARAMETERS.items():
    for _kind in "dpq":
        stats(_kind + _family, pure="by row" if _family == "norm" else None)(
            _with_signature(_kind + _family, _parameters)
        )
