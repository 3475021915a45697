"""A method's parameters, stated once."""

import functools
from collections.abc import Callable
from inspect import Parameter, Signature, signature
from typing import Any, TypeVar

from rlearn.arguments import whole_signature
from rlearn.core.request import FRAME_ARGUMENTS, Training

M = TypeVar("M")


def with_parameters_of(source: Callable[..., object], *without: str) -> Callable[[Callable[..., M]], Callable[..., M]]:
    """Give a `learn(training, **parameters)` the parameters and defaults of `source`, less those about the data.

    A parameter that `learn` names itself keeps its own default and annotation.
    """

    def decorate(learn: Callable[..., M]) -> Callable[..., M]:
        own, offered = signature(learn).parameters, whole_signature(source).parameters
        left_out = {"training", "x", "y", "formula", "data", "env", *FRAME_ARGUMENTS, *without}
        taken = [own.get(name, offered[name]) for name in offered if name not in left_out]
        defaults = {parameter.name: parameter.default for parameter in taken}

        @functools.wraps(learn)
        def completed(training: Training, **given: Any) -> M:
            return learn(training, **defaults | given)

        named = [parameter.replace(kind=Parameter.KEYWORD_ONLY) for parameter in taken]
        vars(completed)["__signature__"] = Signature([own["training"], *named])
        return completed

    return decorate
