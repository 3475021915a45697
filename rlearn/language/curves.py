"""R's growth curves (Pinheiro and Bates, 2000, appendix C), for `nls` formulas and for ported scripts."""

import functools
import inspect
import re
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from rlearn.arrays import Floats
from rlearn.language.registry import Labels, stats
from rlearn.language.values import RError, Vector, matrix_of, vec

F = TypeVar("F", bound=Callable[..., Floats])


def _numbers(given: Any) -> Floats:
    vector = vec(given)
    if vector.is_textual or vector.levels is not None:
        raise RError("the input and the parameters of a curve must be numbers.")
    return np.asarray(vector.values, dtype=float)


def _curve(name: str) -> Callable[[F], F]:
    """Enter a function of arrays in the table."""

    def enter(function: F) -> F:
        @functools.wraps(function)
        def on_vectors(*arguments: Any, called: Labels = None, **named: Any) -> Vector:
            x, *parameters = map(_numbers, inspect.signature(function).bind(*arguments, **named).args)
            values = Vector(function(x, *parameters))
            labels = [argument.partition(" = ")[2] for argument in (called or ())[1:]]
            names = [label for label in labels if re.fullmatch(r"[A-Za-z][\w.]*", label)]
            if len(names) < len(parameters):
                return values
            # As in R, parameters that are variables get derivatives. A tiny imaginary step gives them exactly.
            moves = 1e-100j * np.eye(len(parameters))
            slopes = [function(x, *map(np.add, parameters, move)).imag * 1e100 for move in moves]
            return values.but(extras={"gradient": matrix_of(np.column_stack(slopes), columns=names)})

        stats(name, pure="by row", spelled="every")(on_vectors)
        return function

    return enter


@_curve("SSlogis")
def logistic(input: Floats, asym: Floats, xmid: Floats, scal: Floats) -> Floats:
    return asym / (1 + np.exp((xmid - input) / scal))


@_curve("SSfpl")
def four_parameter_logistic(input: Floats, a: Floats, b: Floats, xmid: Floats, scal: Floats) -> Floats:
    return a + logistic(input, b - a, xmid, scal)


@_curve("SSmicmen")
def michaelis_menten(input: Floats, vm: Floats, k: Floats) -> Floats:
    return vm * input / (k + input)


@_curve("SSasympOrig")
def asymptotic_from_origin(input: Floats, asym: Floats, lrc: Floats) -> Floats:
    return asym * (1 - np.exp(-np.exp(lrc) * input))


@_curve("SSasymp")
def asymptotic(input: Floats, asym: Floats, r0: Floats, lrc: Floats) -> Floats:
    return r0 + asymptotic_from_origin(input, asym - r0, lrc)


@_curve("SSasympOff")
def asymptotic_from_offset(input: Floats, asym: Floats, lrc: Floats, c0: Floats) -> Floats:
    return asymptotic_from_origin(input - c0, asym, lrc)


@_curve("SSgompertz")
def gompertz(x: Floats, asym: Floats, b2: Floats, b3: Floats) -> Floats:
    return asym * np.exp(-b2 * b3**x)


@_curve("SSweibull")
def weibull(x: Floats, asym: Floats, drop: Floats, lrc: Floats, pwr: Floats) -> Floats:
    return asym - drop * np.exp(-np.exp(lrc) * x**pwr)
