"""The package ranger (Wright and Ziegler, 2017), on rlearn's forest, which draws other trees."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.core.r_list import RList
from rlearn.core.r_values import from_rlearn, to_frame
from rlearn.core.r_view import unnamed_predictions
from rlearn.language.registry import Labels
from rlearn.language.values import RError, matrix_of
from rlearn.report.base import Block, record
from rlearn.report.numbers import format_number

_TITLES = {
    "treetype": "Type",
    "num.trees": "Number of trees",
    "num.samples": "Sample size",
    "num.independent.variables": "Number of independent variables",
    "mtry": "Mtry",
    "min.node.size": "Target node size",
    "importance.mode": "Variable importance mode",
    "splitrule": "Splitrule",
}


def _line(title: str, value: Any) -> str:
    return f"{title + ':':34}{value} "


@record
class RangerPrediction(RList):
    CLASSES = "ranger.prediction"

    def blocks(self) -> Iterator[Block]:
        yield "Ranger prediction\n"
        for name in ("treetype", "num.samples", "num.independent.variables"):
            yield _line(_TITLES[name], self.parts[name])


@record
class Ranger(RList):
    CLASSES = "ranger"
    LACKING = "forest call dependent.variable.name max.depth"

    forest: Any
    call: str

    def blocks(self) -> Iterator[Block]:
        yield f"Ranger result\n\nCall:\n {self.call} \n"
        yield from (_line(title, self.parts[name]) for name, title in _TITLES.items())
        error = self.parts["prediction.error"]
        if "r.squared" in self.parts:
            yield _line("OOB prediction error (MSE)", format_number(error))
            yield _line("R squared (OOB)", format_number(self.parts["r.squared"]))
        else:
            yield _line("OOB prediction error", f"{100 * error:.2f} %")

    def importance(self) -> pd.Series:
        if "variable.importance" not in self.parts:
            raise RError('This forest has no importances. Grow it with importance = "impurity" or "permutation".')
        values = self.parts["variable.importance"]
        return pd.Series(values.values, list(values.names))

    def predicted(self, second: Any = None, /, data: Any = None, type: str = "response") -> RangerPrediction:
        rows = data if second is None else second
        if rows is None or type != "response":
            raise RError('predict of a ranger forest needs data, and supports only type = "response".')
        values = unnamed_predictions(self.forest, to_frame(rows), {})
        shared = {name: self.parts[name] for name in ("num.trees", "num.independent.variables", "treetype")}
        return RangerPrediction(parts={"predictions": values, **shared, "num.samples": len(to_frame(rows))})


def _errors(forest: Any) -> dict[str, Any]:
    if forest.task == "regression":
        error = float(forest.mse[-1])
        return {"prediction.error": error, "r.squared": 1 - error / np.var(forest.training.y, ddof=1)}
    counts = forest.confusion.iloc[:, :-1]
    table = matrix_of(counts.to_numpy(), "integer", counts.index, counts.columns, classes=("table",))
    error = float(forest.err_rate["OOB"].iloc[-1])
    return {"prediction.error": error, "confusion.matrix": table.but(titles=("true", "predicted"))}


def ranger(
    formula: str,
    data: Any,
    num_trees: int = 500,
    mtry: int | None = None,
    importance: str = "none",
    *,
    min_node_size: int | None = None,
    replace: bool = True,
    sample_fraction: float | None = None,
    seed: int | None = None,
    called: Labels = None,
) -> Ranger:
    if importance not in ("none", "impurity", "permutation"):
        raise RError('importance must be "none", "impurity" or "permutation".')
    frame = to_frame(data)
    size = None if sample_fraction is None else int(sample_fraction * len(frame))
    settings: dict[str, Any] = {"nodesize": min_node_size, "replace": replace, "sampsize": size, "seed": seed}
    width = len(rlearn.random_forest(formula, frame, ntree=1, seed=1).xnames)
    forest = rlearn.random_forest(formula, frame, ntree=num_trees, mtry=mtry or math.isqrt(width), **settings)
    is_regression = forest.task == "regression"
    parts = {
        "predictions": unnamed_predictions(forest, None, {}),
        "num.trees": forest.ntree,
        "num.independent.variables": width,
        "mtry": forest.mtry,
        "min.node.size": min_node_size or (5 if is_regression else 1),
        **_errors(forest),
        "splitrule": "variance" if is_regression else "gini",
        "treetype": forest.task.title(),
        "importance.mode": importance,
        "num.samples": forest.nobs(),
        "replace": replace,
    }
    if importance != "none":
        values = forest.importance(1 if importance == "permutation" else 2, scale=False).iloc[:, 0]
        parts["variable.importance"] = from_rlearn(values)
    return Ranger(parts=parts, forest=forest, call=f"ranger({', '.join(called or [formula])})")
