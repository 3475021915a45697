"""Support vector machines, as R sees them."""

from collections.abc import Callable
from typing import Any

from rlearn.core.r_values import from_rlearn
from rlearn.core.r_view import X_AND_Y, CaretMethod, Link, Options, RClass, class_factor, predicted, unnamed, view_in
from rlearn.language.refusals import leading_value, refusal
from rlearn.language.registry import VOCABULARY, package
from rlearn.language.values import Vector, record_of, vec
from rlearn.syntax.deparse import deparse
from rlearn.syntax.nodes import Call


def _predict(model: Any, rows: Any, options: Options) -> Vector:
    """e1071 drops incomplete rows, and gives decision values and probabilities as attributes."""
    extras = {}
    if options.pop("decision_values", False):
        extras["decision.values"] = from_rlearn(model.predict(rows, type="decision").dropna())
    if options.pop("probability", False):
        extras["probabilities"] = from_rlearn(model.predict(rows, type="prob").dropna())
    options.pop("type", None)
    result = predicted(model, rows, options).dropna()
    if model.task == "classification":
        return class_factor(model, result, named=True).but(extras=extras)
    return vec(from_rlearn(result)).but(extras=extras)


@package("e1071")("tune.svm", lacks="sampling cross")
def tune_svm(x: Any, y: Any = None, data: Any = None, *, tunecontrol: int = 10, **options: Any) -> Any:
    tuned = [name for name in ("degree", "gamma", "coef0", "cost", "nu", "epsilon") if name in options]
    ranges = record_of({name: options.pop(name) for name in tuned})
    view_in("rlearn.evaluation")  # which declares tune
    return VOCABULARY["tune"].function("svm", x, y, data, ranges=ranges, tunecontrol=tunecontrol, **options)


@refusal("svm")
def _no_response(call: Call, is_frame: Callable[[Any], bool]) -> str | None:
    first = leading_value(call, "formula x")
    if first is None:
        return None
    inputs = [name for name, _ in call.arguments if name in (None, "", "formula", "data", "x", "y")]
    is_alone = len(inputs) == 1 and is_frame(first)
    return "rows without a response" if is_alone or deparse(first).startswith("~") else None


CLASSES = {
    "SupportVectorMachine": RClass(
        "svm.formula svm",
        read={
            "index": lambda m: unnamed(m.index + 1),
            "cost": lambda m: m.machine.settings.cost,
            "gamma": lambda m: m.machine.settings.gamma,
            "degree": lambda m: m.machine.settings.degree,
        },
        predict=_predict,
    )
}
FUNCTIONS = [
    Link(
        "svm",
        "e1071",
        "formula data subset na.action scale type kernel degree gamma coef0 cost nu class.weights cachesize tolerance "
        "epsilon shrinking cross probability fitted ...",
        ignored="cachesize shrinking probability fitted",
        unsupported="cross",
        aliases=X_AND_Y,
    )
]
CARET = {
    "svmLinear": CaretMethod("svm", {"kernel": "linear"}, {"C": "cost"}),
    "svmRadial": CaretMethod("svm", parameters={"C": "cost", "sigma": "gamma"}),
}
