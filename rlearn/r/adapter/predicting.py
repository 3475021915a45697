"""R's `predict`, `coef` and `fitted`, as each model's view declares them."""

from typing import Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.core.r_values import from_rlearn, to_frame, to_rlearn
from rlearn.core.r_view import predict_parameters
from rlearn.errors import warn
from rlearn.language.indexing import field
from rlearn.language.registry import snake, stats
from rlearn.language.values import RError, Vector, vec
from rlearn.r.adapter.views import view_of
from rlearn.r.frames.binding import data_frame
from rlearn.r.session import own_method
from rlearn.syntax.nodes import Field, Index, Name, walk


@stats("predict predict.lm predict.glm", lacks="predict.all proximity nodes")
def predict(object: Any, newdata: Any = None, *more: Any, **options: Any) -> Any:
    method = own_method("predict", object)
    if method is not None:
        return method(object, newdata, *more, **options)
    if isinstance(object, Vector):
        raise RError("predict needs a model.")
    view = view_of(object)
    formals = view.predict_formals.split() or predict_parameters(object)
    options |= dict(zip(formals, more, strict=False))
    options = {snake(name): to_rlearn(value) for name, value in options.items()}
    rows = newdata if view.takes_raw_rows else _rows_to_predict(object, newdata)
    return view.predict(object, rows, options)


def _rows_to_predict(model: Any, newdata: Any) -> Any:
    if newdata is None:
        return None
    if model.training.request.from_xy and not isinstance(newdata, pd.DataFrame):
        x = vec(newdata)
        if not x.is_matrix and len(model.frame.terms.predictors) == 1:  # else a vector is one row
            return x.grid[:, None]
        return to_frame(x) if x.is_matrix and x.axis(1) is not None else np.atleast_2d(x.grid)
    if isinstance(newdata, pd.DataFrame) or vec(newdata).kind != "list":
        frame = to_frame(newdata)
    else:
        frame = data_frame(newdata, check_names=False)
    nodes = [part for label in model.frame.terms.predictors for part in walk(model.frame.terms.variables[label])]
    containers = {
        part.target.name for part in nodes if isinstance(part, Field | Index) and isinstance(part.target, Name)
    }
    wanted = {part.name for part in nodes if isinstance(part, Name)} - containers
    if nodes and not wanted & set(frame.columns) and (containers or model.training.request.data is None):
        warn("newdata has none of the formula's variables, so these are predictions for the training rows, as in R.")
        return None
    return frame


@stats("coef coefficients")
def coef(object: Any, *more: Any, **options: Any) -> Any:
    if (method := own_method("coef", object)) is not None:
        return method(object, *more, **options)
    if isinstance(object, Vector):
        return field(object, "coefficients")
    own = view_of(object).coef
    if own is not None:
        return own(object, *more, **options)
    return from_rlearn(rlearn.coef(object, *more, **options))


@stats("fitted fitted.values")
def fitted(object: Any) -> Any:
    return from_rlearn((view_of(object).fitted or rlearn.fitted)(object))
