"""The way back from a linear predictor to the response, through a link and a transformation of the response."""

import math
from typing import NamedTuple

import numpy as np

from rlearn.arrays import Floats
from rlearn.engines.links import LINKS, Link
from rlearn.report.base import record
from rlearn.report.numbers import number_text
from rlearn.syntax.nodes import Argument, Binary, Call, Constant, Group, Node

_ARCSINE = "asin(sqrt(mu))"
_FUNCTIONS = LINKS | {
    "log": Link(np.log, np.exp, np.exp),
    "log2": Link(np.log2, np.exp2, lambda eta: math.log(2) * np.exp2(eta)),
    "log10": Link(np.log10, lambda eta: 10**eta, lambda eta: math.log(10) * 10**eta),
    "log1p": Link(np.log1p, np.expm1, np.exp),
    "exp": Link(np.exp, np.log, np.reciprocal),
    _ARCSINE: Link(lambda mu: np.arcsin(np.sqrt(mu)), lambda eta: np.sin(eta) ** 2, lambda eta: np.sin(2 * eta)),
}
# An interval stops at the end of a function's range, and does not fold back.
_RANGES = {"sqrt": (0, math.inf), "inverse": (0, math.inf), "1/mu^2": (0, math.inf), _ARCSINE: (0, math.pi / 2)}
_RATIOS = {"log": "ratio", "log2": "ratio", "log10": "ratio", "logit": "odds.ratio"}


class Transformation(NamedTuple):
    """`times * function(y + plus)`."""

    function: str
    times: float = 1
    plus: float = 0

    @property
    def label(self) -> str:
        label = f"{self.function}(mu + {number_text(self.plus)})" if self.plus else self.function
        return label if self.times == 1 else f"{number_text(self.times)}*{label}"


@record
class Scale:
    """`steps` are undone in order, to give a column called `column`. Differences of most scales cannot be undone."""

    label: str
    steps: tuple[Transformation, ...]
    column: str = "response"

    def undo(self, eta: Floats) -> tuple[Floats, Floats]:
        """The values on the scale of the response, and the slopes there."""
        slope = np.ones_like(eta)
        with np.errstate(all="ignore"):
            for name, times, plus in self.steps:
                eta = np.clip(eta / times, *_RANGES.get(name, (-math.inf, math.inf)))
                slope = slope * _FUNCTIONS[name].slope(eta) / times
                eta = _FUNCTIONS[name].mean(eta) - plus
        return eta, slope

    def of_contrasts(self, sum_to_zero: bool) -> "Scale":
        """Differences of logarithms become ratios."""
        if not sum_to_zero or len(self.steps) != 1 or self.steps[0].plus or self.steps[0].function not in _RATIOS:
            return Scale(label="asin.sqrt" if self.label == _ARCSINE else self.label, steps=())
        step = self.steps[0]
        if step.function == "logit":
            return Scale(label="log odds ratio", steps=(step._replace(function="log"),), column="odds.ratio")
        return Scale(label=self.label, steps=self.steps, column=self.column if "ratio" in self.column else "ratio")


def scale_of(link: str, response: Node | None, family: str) -> Scale | None:
    """None if the linear predictor is on the scale of the response, or the way back is unknown."""
    steps = [] if link == "identity" else [Transformation(link)]
    transformation = transformation_in(response)
    if transformation is not None:
        steps.append(transformation)
    if not steps:
        return None
    label = steps[0].label if len(steps) == 1 else f"{steps[1].label}[{link}]"
    column = {"binomial": "prob", "poisson": "rate"}.get(family.removeprefix("quasi"), "response")
    return Scale(label=label, steps=tuple(steps), column=column)


def transformation_in(response: Node | None) -> Transformation | None:
    match response:
        case Group(inner) | Call("I", (Argument(_, inner),)):
            return transformation_in(inner)
        case Binary("*", Constant(float(times)), inner):
            found = transformation_in(inner)
            return found and found._replace(times=times * found.times)
        case Call("asin", (Argument(_, Call("sqrt")),)):
            return Transformation(_ARCSINE)
        case Call("log", (Argument(None, inner), Argument(_, Constant(2 | 10 as base)))):
            return transformation_in(Call(f"log{base:.0f}", (Argument(None, inner),)))
        case Call("log" | "log2" | "log10" | "log1p" | "sqrt" | "exp" as function, (Argument(_, inner),)):
            return Transformation(function, plus=_added_constant(inner))
    return None


def _added_constant(node: Node) -> float:
    match node:
        case Binary("+", _, Constant(float(plus))) | Binary("+", Constant(float(plus)), _):
            return plus
    return 0
