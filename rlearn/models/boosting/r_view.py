"""Boosted trees, as R sees them."""

from typing import Any

import pandas as pd

import rlearn
from rlearn.core.r_values import from_rlearn
from rlearn.core.r_view import Link, Options, Picture, RClass, unnamed, unnamed_predictions


def _influence(model: Any, **options: Any) -> pd.DataFrame:
    """R's summary is a frame, and draws unless told not to."""
    options.pop("plotit", None)
    table = model.importance(**options)
    return pd.DataFrame({"var": table.index, "rel.inf": table.to_numpy()}, table.index.rename(None))


def _best_count(object: Any, *, method: Any = None) -> Any:
    return from_rlearn(rlearn.gbm_perf(object, method))


def _plot_options(second: Any, named: Options) -> Options:
    """R's plot is the partial dependence, by default on the first predictor."""
    return {"i_var": 1 if second is None else second} | named


CLASSES = {
    "BoostedModel": RClass(
        "gbm",
        read={"cv.error": lambda m: unnamed(m.cv_error)},
        predict=unnamed_predictions,
        predict_formals="n.trees type",
        summary=_influence,
        plot_options=_plot_options,
    )
}
FUNCTIONS = [
    Link(
        "gbm",
        "gbm",
        "formula distribution data weights var.monotone n.trees interaction.depth n.minobsinnode shrinkage "
        "bag.fraction train.fraction cv.folds keep.data verbose n.cores",
        unnamed=1,
        ignored="keep.data verbose n.cores",
        unsupported="var.monotone",
    ),
    Picture("gbm.perf", "gbm", draw=lambda object, **_: object.plot(), value=_best_count),
]
