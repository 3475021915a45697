"""`predict` and `coef`, with the shapes and names that R gives for each kind of model."""

import dataclasses
import inspect
from typing import Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.errors import warn
from rlearn.language.factors import factor
from rlearn.language.matrices import as_matrix
from rlearn.language.registry import normal, package, snake, stats
from rlearn.language.values import RError, Vector, record_of, text, vec
from rlearn.models.linear.tables import PredictionWithErrors
from rlearn.r.adapter.fields import class_of, network_outputs
from rlearn.r.exchange import from_rlearn, to_frame, to_rlearn
from rlearn.r.frames.binding import data_frame
from rlearn.r.session import own_method
from rlearn.report.numbers import format_number
from rlearn.syntax.nodes import Field, Index, Name, walk

# What R's predict methods use and rlearn's lack. R ignores any name that it does not know.
_UNSUPPORTED = (
    "terms",
    "pred_var",
    "scale",
    "df",
    "predict_all",
    "proximity",
    "nodes",
    "cutoff",
    "dimen",
    "prior",
    "newoffset",
    "deriv",
)
_UNNAMED = ("naiveBayes", "gbm")


@stats("predict predict.lm predict.glm")
def predict(object: Any, newdata: Any = None, *more: Any, **options: Any) -> Any:
    if (method := own_method("predict", object)) is not None:
        return method(object, newdata, *more, **options)
    if isinstance(object, Vector):
        if "predict" not in object.extras:
            raise RError("predict needs a model.")
        return object.extras["predict"](options.pop("x", newdata), **options)
    kind, options = class_of(object)[0], {snake(name): to_rlearn(value) for name, value in options.items()}
    if kind in ("glmnet", "cv.glmnet"):
        return _penalised(object, options.pop("newx", newdata), *map(to_rlearn, more), **options)
    if kind == "preprocess":
        return normal(object.predict(to_frame(newdata)))
    options |= dict(
        zip(
            ["n_trees", "type"] if kind == "gbm" else list(inspect.signature(object.predict).parameters)[1:],
            map(to_rlearn, more),
            strict=False,
        )
    )
    rows = _rows_to_predict(object, newdata)
    if kind == "svm.formula":
        return _from_svm(object, rows, options)
    if kind in ("lda", "qda"):
        options.pop("type", None)
    if kind == "train" and options.get("type") == "raw":
        del options["type"]
    result = object.predict(rows, **_known(object, options))
    if kind == "train" and isinstance(result, pd.DataFrame):
        return result.reset_index(drop=True) if object.method in ("knn", "naive_bayes") else result
    if kind == "nn":
        return network_outputs(result)
    if kind == "nnet.formula" and options.get("type") == "class":
        return text(vec(result).texts())
    if kind == "nnet.formula" and isinstance(result, pd.Series):
        return as_matrix(from_rlearn(result))
    if (isinstance(result, pd.Series) and object.task == "classification" and result.dtype.kind != "f") or options.get(
        "type"
    ) == "class":
        return _labels(object, result, named=kind in ("rpart", "randomForest.formula"))
    if type(result).__name__ == "Prediction":
        parts = {"class": _labels(object, result.class_, named=False), "posterior": from_rlearn(result.posterior)}
        return record_of(parts | ({"x": from_rlearn(result.x)} if kind == "lda" else {}))
    if isinstance(result, PredictionWithErrors):
        if kind == "lm" and len(result.se_fit) == 1:  # R drops the one name
            result = dataclasses.replace(result, se_fit=float(result.se_fit.iloc[0]))
        return record_of(
            {name.replace("_", "."): from_rlearn(value) for name, value in vars(result).items() if value is not None}
        )
    if kind in _UNNAMED or (kind == "rpart" and len(object.nodes) == 1 and isinstance(result, pd.Series)):
        return from_rlearn(result.reset_index(drop=True), automatic_names=False)
    return from_rlearn(result, automatic_names=kind not in ("prcomp", "loess"))


def _known(model: Any, options: dict[str, Any]) -> dict[str, Any]:
    """The options under their full names."""
    accepted, known = list(inspect.signature(model.predict).parameters)[1:], {}
    for name, value in options.items():
        if full := [parameter for parameter in accepted if parameter.startswith(name)]:
            known[full[0]] = value
        elif name in _UNSUPPORTED:
            raise RError(f"predict does not support the argument {name!r}.")
        else:
            hint = " These are predictions for the training rows. Did you mean newdata?" if name == "data" else ""
            warn(f"predict ignores the argument {name!r}, as R does.{hint}")
    return known


def _rows_to_predict(model: Any, newdata: Any) -> Any:
    if newdata is None:
        return None
    if model.training.request.from_xy and not isinstance(newdata, pd.DataFrame):
        x = vec(newdata)
        return to_frame(x) if x.is_matrix and x.axis(1) is not None else np.atleast_2d(x.grid)
    frame = (
        to_frame(newdata)
        if isinstance(newdata, pd.DataFrame) or vec(newdata).kind != "list"
        else data_frame(newdata, check_names=False)
    )
    nodes = [part for label in model.frame.terms.predictors for part in walk(model.frame.terms.variables[label])]
    containers = {
        part.target.name for part in nodes if isinstance(part, Field | Index) and isinstance(part.target, Name)
    }
    wanted = {part.name for part in nodes if isinstance(part, Name)} - containers
    if nodes and not wanted & set(frame.columns) and (containers or model.training.request.data is None):
        warn("newdata has none of the formula's variables, so these are predictions for the training rows, as in R.")
        return None
    return frame


def _labels(model: Any, predicted: pd.Series, named: bool) -> Vector:
    labels = vec(from_rlearn(predicted))
    return factor(
        labels if named else labels.but(names=None), text(labels.levels or model.classes.levels), ordered=False
    )


def _from_svm(model: Any, rows: Any, options: dict[str, Any]) -> Vector:
    """e1071 drops incomplete rows, and gives decision values and probabilities as attributes."""
    wanted = {"decision.values": ("decision_values", "decision"), "probabilities": ("probability", "prob")}
    extras = {
        name: from_rlearn(model.predict(rows, type=kind).dropna())
        for name, (option, kind) in wanted.items()
        if options.pop(option, False)
    }
    options.pop("type", None)
    predicted = model.predict(rows, **_known(model, options)).dropna()
    return (_labels(model, predicted, True) if model.task == "classification" else vec(from_rlearn(predicted))).but(
        extras=extras
    )


def _by_lambda(model: Any, values: Any, s: Any) -> Vector:
    """A column for each lambda, under glmnet's names."""
    matrix = as_matrix(from_rlearn(values, automatic_names=False))
    s = "lambda.1se" if s is None and class_of(model)[0] == "cv.glmnet" else s
    if s is None:
        names = [f"s{i}" for i in range(matrix.grid.shape[1])]
    else:
        names = [s] if isinstance(s, str) else [f"s={format_number(value)}" for value in np.ravel(s)]
    return matrix.but(dimnames=(matrix.axis(0), names))


def _penalised(
    model: Any,
    newx: Any,
    s: Any = None,
    type: str = "link",
    exact: bool = False,
    x: Any = None,
    y: Any = None,
    **others: Any,
) -> Any:
    _known(model, {name: value for name, value in others.items() if name != "newdata"})
    if exact and s is not None:  # the path again, through s
        request = model.training.request.arguments
        settings = {name: value for name, value in request.items() if name != "lambda_"}
        model = rlearn.glmnet(x, y, lambda_=np.unique(np.append(model.lambda_, s))[::-1], **settings)
    if "coefficients".startswith(type) and len(type) > 1:
        return coef(model, s)
    rows = newx if isinstance(newx, pd.DataFrame | np.ndarray) else to_rlearn(as_matrix(newx))
    result = model.predict(np.asarray(rows), s=s, type=type)
    return _by_lambda(model, result.set_axis(rows.index) if isinstance(rows, pd.DataFrame) else result, s)


@stats("coef coefficients")
def coef(object: Any, *more: Any, **options: Any) -> Any:
    if isinstance(object, Vector):
        from rlearn.language.indexing import field

        return field(object, "coefficients")
    result = rlearn.coef(object, *more, **options)
    if class_of(object)[0] not in ("glmnet", "cv.glmnet"):
        return from_rlearn(result)
    s = to_rlearn(more[0] if more else options.get("s"))

    def sparse(values: Any) -> Vector:
        return _by_lambda(object, values, s).but(classes=("dgCMatrix",))

    by_class = result if isinstance(result, dict) else dict(result.items()) if object.family == "multinomial" else None
    return (
        sparse(result) if by_class is None else record_of({name: sparse(values) for name, values in by_class.items()})
    )


@package("neuralnet")("compute")
def compute(x: Any, covariate: Any) -> Vector:
    return record_of({"net.result": predict(x, covariate)})
