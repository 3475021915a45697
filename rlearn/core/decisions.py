"""From the probabilities of two classes to a decision: by a threshold, which the costs of the two errors may choose."""

import functools
import inspect
import math
import numbers
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rlearn.arguments import Proportion
from rlearn.arrays import Booleans, Floats, Integers
from rlearn.core.classes import Classes
from rlearn.core.method import ByDoor
from rlearn.errors import ArgumentError, listing, suggest, warn
from rlearn.language.text import level_text

_KEYWORD = inspect.Parameter.KEYWORD_ONLY
DECISION_PARAMETERS = (
    inspect.Parameter("threshold", _KEYWORD, default=None, annotation=Proportion | None),
    inspect.Parameter("positive", _KEYWORD, default=None),
)
_HELP = (
    "\n\nOf two classes, a row is called `positive` (by default the second) if that class's probability is above "
    "`threshold`."
)
_KEEPS_R_THRESHOLD = ByDoor(r=True, fit=False)
_PLAUSIBLE_THRESHOLD = 0.05


def positive_class(levels: tuple[str, ...], positive: Any, default: int) -> str:
    level = levels[default] if positive is None else level_text(positive)
    if level not in levels:
        raise ArgumentError(f"positive must be one of {listing(levels)}, not {level!r}.{suggest(level, levels)}")
    return level


class Costs(NamedTuple):
    """The price of each error. A right answer costs nothing."""

    false_positive: float = 1
    false_negative: float = 1

    @classmethod
    def read(cls, given: Mapping[str, float]) -> "Costs":
        if not given or not set(given) <= set(cls._fields):
            raise ArgumentError('costs must price the two errors, as in {"false_positive": 1, "false_negative": 5}.')
        for name, cost in given.items():
            if not isinstance(cost, numbers.Real) or not 0 < float(cost) < math.inf:
                raise ArgumentError(f"The cost of a {name} must be a number above 0, not {cost!r}.")
        return cls(**{name: float(cost) for name, cost in given.items()})

    def mean(self, is_called: Booleans, is_case: Booleans) -> float:
        """The cost per row."""
        alarms, misses = np.mean(is_called & ~is_case), np.mean(~is_called & is_case)
        return float(self.false_positive * alarms + self.false_negative * misses)

    def cheapest_threshold(self, probabilities: Floats, is_case: Booleans) -> float:
        """The threshold of least total cost (Sheng and Ling, 2006).

        Ties go to the nearest to the one that is best for true probabilities (Elkan, 2001).
        """
        known = np.isfinite(probabilities)
        cases, controls = np.sort(probabilities[known & is_case]), np.sort(probabilities[known & ~is_case])
        ideal = self.false_positive / (self.false_positive + self.false_negative)
        values = np.unique(np.concatenate([[0, 1], cases, controls]))
        thresholds = np.concatenate([[ideal, 1], (values[:-1] + values[1:]) / 2])
        misses = cases.searchsorted(thresholds, "right")
        alarms = len(controls) - controls.searchsorted(thresholds, "right")
        totals = self.false_positive * alarms + self.false_negative * misses
        cheapest = thresholds[totals <= totals.min() * (1 + 1e-12)]
        return float(cheapest[np.abs(cheapest - ideal).argmin()])


class Rule(NamedTuple):
    """Call a row `positive`, the class with this `code`, if its probability is above `threshold`.

    Without a threshold, the `costs` are yet to choose one.
    """

    positive: str
    code: int
    threshold: float | None
    costs: Costs | None = None

    @classmethod
    def of(
        cls, classes: Classes | None, positive: Any, threshold: float | None, costs: Mapping[str, float] | None = None
    ) -> "Rule":
        subject = "costs need" if threshold is None else "threshold needs"
        if classes is None:
            raise ArgumentError(
                f"{subject} two classes, but this is a regression. Put factor() around a response of 0 and 1."
            )
        if len(classes) != 2:
            raise ArgumentError(f"{subject} a model of two classes, but this one has {len(classes):,}.")
        level = positive_class(classes.levels, positive, 1)
        return cls(level, classes.levels.index(level), threshold, None if costs is None else Costs.read(costs))

    def codes(self, probabilities: Floats) -> Integers:
        """The class of each row, from a column of probabilities for each class."""
        assert self.threshold is not None
        return np.where(probabilities[:, self.code] > self.threshold, self.code, 1 - self.code)

    def labels(self, classes: Classes, probabilities: pd.DataFrame, newdata: Any) -> pd.Series:
        """The same as the response's own labels, with NA for a row that has no probabilities."""
        shares = probabilities.to_numpy(dtype=float)
        codes = pd.Series(self.codes(shares), probabilities.index)
        return classes.named(codes.mask(np.isnan(shares[:, self.code])), newdata)

    def __str__(self) -> str:
        bar = "a threshold chosen within each fold" if self.threshold is None else f"{self.threshold:.4g}"
        text = f"Predicts {self.positive} if its probability is above {bar}"
        if self.costs is None:
            return text
        alarm, miss = self.costs
        return f"{text}\nA false positive costs {alarm:g}, and a false negative {miss:g}"


def with_threshold(predict: Callable[..., Any]) -> Callable[..., Any]:
    """A classifier's `predict`, which also takes `threshold` and `positive`.

    Where R's `predict` has a `threshold` of its own, a model from the R-named function keeps that meaning, unless
    `positive` is given.
    """
    signature = inspect.signature(predict)

    @functools.wraps(predict)
    def deciding(self: Any, *arguments: Any, threshold: Any = None, positive: Any = None, **options: Any) -> Any:
        if threshold is None:
            if positive is not None:
                raise ArgumentError("positive names the class that a threshold is for. Give threshold too.")
            return predict(self, *arguments, **options)
        if "threshold" in signature.parameters and positive is None and _KEEPS_R_THRESHOLD.of(self.training):
            if threshold >= _PLAUSIBLE_THRESHOLD:
                warn("As in R, this threshold is no cut-off between the classes. To make it one, give positive too.")
            return predict(self, *arguments, threshold=threshold, **options)
        rule = self.rule_for(threshold, positive)
        given = signature.bind(self, *arguments, **options)
        if given.arguments.get("type") not in (None, "class"):
            raise ArgumentError('threshold turns probabilities into classes, so type must be "class" or left out.')
        given.arguments["type"] = "prob"
        probabilities = predict(*given.args, **given.kwargs)
        if not isinstance(probabilities, pd.DataFrame) or probabilities.shape[1] != 2:
            raise ArgumentError("threshold needs one set of probabilities, but these arguments ask for several.")
        return rule.labels(self.classes, probabilities, given.arguments.get("newdata"))

    added = [parameter for parameter in DECISION_PARAMETERS if parameter.name not in signature.parameters]
    parameters = sorted([*signature.parameters.values(), *added], key=lambda parameter: parameter.kind)
    vars(deciding)["__signature__"] = signature.replace(parameters=parameters)
    deciding.__doc__ = inspect.cleandoc(predict.__doc__ or "") + _HELP
    return deciding
