"""Principal components and scaling, as R sees them."""

import dataclasses
from functools import partial
from typing import Any

import pandas as pd

import rlearn
from rlearn.core.r_list import RList
from rlearn.core.r_values import from_rlearn
from rlearn.core.r_view import Link, Picture, RClass, predictions, without_column_names
from rlearn.language.values import vec


def _with_matrix(model: Any, name: Any, value: Any) -> Any:
    """The model with other loadings or scores, as when a script flips their signs."""
    if name not in ("rotation", "x"):
        return None
    old = getattr(model, name)
    changed = dataclasses.replace(model)
    vars(changed).update({"x": model.x, name: pd.DataFrame(vec(value).grid, old.index, old.columns)})
    return changed


def _biplot(x: Any, choices: Any = (1, 2), scale: float = 1) -> Any:
    if isinstance(x, RList):  # scores of rows and columns, whose own plot shows both
        return x.plot()  # type: ignore[attr-defined]
    return rlearn.biplot(x, tuple(map(int, vec(choices).values)), scale)


CLASSES = {
    "PrincipalComponents": RClass(
        "prcomp",
        "sdev rotation center scale x",
        read={"x": lambda m: from_rlearn(m.x, automatic_names=not m.training.request.from_xy)},
        write=_with_matrix,
        predict=partial(predictions, numbered_rows=False),
    ),
    "ComponentSummary": RClass("summary.prcomp", "sdev rotation center scale x importance"),
}
FUNCTIONS = [
    Link(
        "prcomp",
        "stats",
        "x data retx center scale. tol rank. subset na.action ...",
        ignored="retx=TRUE",
        unsupported="tol",
    ),
    Link("cmdscale", "stats", "d k", unnamed=1, result=without_column_names),
    Picture("screeplot", "stats", "screeplot"),
    Picture("biplot", "stats", _biplot),
]
