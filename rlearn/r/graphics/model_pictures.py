"""The pictures of models, on the graphics device."""

import functools
import inspect
from typing import Any

import numpy as np

import rlearn
from rlearn.errors import warn
from rlearn.language.registry import package
from rlearn.language.values import Vector, is_data, vec
from rlearn.r.adapter.fields import class_of
from rlearn.r.exchange import from_rlearn, to_frame, to_rlearn, to_series
from rlearn.r.graphics.layers import titles
from rlearn.r.session.state import device

stats = package("stats", shown="no", draws=True)


def model_plot(model: Any, second: Any, named: dict[str, Any], **options: Any) -> None:
    if not hasattr(type(model), "plot"):  # a ggplot
        return device().start(model, finished=True)
    kind, accepted = class_of(model)[0], inspect.signature(model.plot).parameters
    given = {name: to_rlearn(value) for name, value in options.items() if value is not None}
    if second is not None and kind in ("lm", "glm", "aov", "glmnet"):
        given["xvar" if kind == "glmnet" else "which"] = to_rlearn(second)
    if kind == "hclust" and not isinstance(given.get("labels", True), bool):
        given["labels"] = vec(options["labels"]).words()
    if unused := [name for name in given if name not in accepted]:
        warn(f"The plot of a {kind} has no setting {unused[0]!r}, which is left out.")
    picture = model.plot(**{name: value for name, value in given.items() if name in accepted})
    several = kind in ("lm", "glm", "aov") and np.size(given.get("which", [0, 0])) > 1
    return device().start(picture + titles(**named), finished=several, model=model)


@stats("rect.hclust")
def rect_hclust(tree: Any, k: int | None = None, *, h: float | None = None) -> None:
    """The clusters are coloured instead of boxed."""
    device().panel.plot = tree.plot(k=k, h=h, main=device().panel.plot.labels.title)


def _picture(function: str, x: Any, *, main: Any = None) -> None:
    subject = to_frame(x) if is_data(x) else x
    device().start(getattr(rlearn, function)(subject) + titles(main=main), model=x)


_PICTURES = {
    "rpart.plot": {"rpart.plot prp": "rpart_plot"},
    "rattle": {"fancyRpartPlot": "rpart_plot"},
    "rpart": {"plotcp": "plotcp"},
    "randomForest": {"varImpPlot": "var_imp_plot"},
    "stats": {"screeplot": "screeplot", "heatmap": "heatmap"},
    "corrplot": {"corrplot corrplot.mixed": "corrplot"},
}
for _package, _functions in _PICTURES.items():
    for _names, _function in _functions.items():
        package(_package, shown="no", draws=True)(_names)(functools.partial(_picture, _function))


@stats("biplot")
def biplot(x: Any, choices: Any = (1, 2), scale: float = 1, *, main: Any = None) -> None:
    device().start(rlearn.biplot(x, tuple(map(int, vec(choices).values)), scale) + titles(main=main))


@package("cluster", shown="no", draws=True)("clusplot")
def clusplot(x: Any, clus: Vector, *, main: Any = None) -> None:
    from rlearn.language.matrices import data_matrix

    device().start(
        rlearn.plot_clusters(to_series(clus), to_frame(data_matrix(x)).reset_index(drop=True), ellipses=True)
        + titles(main=main)
    )


@package("gbm", draws=True)("gbm.perf")
def gbm_perf(object: Any, *, method: Any = None) -> Any:
    device().start(object.plot())
    return from_rlearn(rlearn.gbm_perf(object, method))
