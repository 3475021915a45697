"""Functions of models whose arguments or results differ between R and rlearn."""

import dataclasses
import inspect
from typing import Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.describe.inputs import variables
from rlearn.errors import warn
from rlearn.formula.functions import bases
from rlearn.r.binding import data_frame
from rlearn.r.exchange import Formula, from_rlearn, to_frame, to_rlearn, to_series, to_value
from rlearn.r.factors import factor, to_factor
from rlearn.r.fields import class_of, field_of, network_outputs
from rlearn.r.frames import from_value
from rlearn.r.matrices import as_matrix
from rlearn.r.registry import base, helper, normal, package, snake, stats
from rlearn.r.session import own_method
from rlearn.r.values import Integer, RError, Vector, is_data, listed, matrix_of, record_of, text, vec
from rlearn.report.numbers import format_number
from rlearn.syntax.deparse import deparse
from rlearn.syntax.nodes import Field, Index, Name, names_in, walk
from rlearn.syntax.parser import parse

caret = package("caret")
# What R's predict methods use and rlearn's lack. R ignores any name that it does not know.
_UNSUPPORTED = ("terms", "pred_var", "scale", "df", "predict_all", "proximity", "nodes", "cutoff", "dimen", "prior", "newoffset", "deriv")
_UNNAMED = ("naiveBayes", "gbm")


@stats("as.formula formula")
def as_formula(object: Any) -> Formula:
    return Formula(deparse(parse(vec(object).words()[0] if is_data(object) else object if isinstance(object, str) else object.formula)))


@stats("reformulate")
def reformulate(termlabels: Vector, response: str = "") -> Formula:
    return as_formula(f"{response} ~ {' + '.join(termlabels.words())}")


base("all.vars")(lambda expr: text(names_in(parse(expr))))
base("I")(lambda x: x)


@helper
def functions(named: dict[str, Any]) -> dict[str, Any]:
    """The script's own functions, for the `env` of a formula that calls them."""

    def adapted(function: Any) -> Any:
        return lambda *values, **options: to_series(function(*(normal(vec(value)) for value in values), **options))

    return {name: adapted(function) for name, function in named.items()}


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
    options |= dict(zip(["n_trees", "type"] if kind == "gbm" else list(inspect.signature(object.predict).parameters)[1:], map(to_rlearn, more), strict=False))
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
    if isinstance(result, pd.Series) and object.task == "classification" and result.dtype.kind != "f" or options.get("type") == "class":
        return _labels(object, result, named=kind in ("rpart", "randomForest.formula"))
    if type(result).__name__ == "Prediction":
        parts = {"class": _labels(object, result.class_, named=False), "posterior": from_rlearn(result.posterior)}
        return record_of(parts | ({"x": from_rlearn(result.x)} if kind == "lda" else {}))
    if dataclasses.is_dataclass(result):
        if kind == "lm" and len(result.se_fit) == 1:  # R drops the one name
            result = dataclasses.replace(result, se_fit=float(result.se_fit.iloc[0]))
        return record_of({name.replace("_", "."): from_rlearn(value) for name, value in vars(result).items() if value is not None})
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
    frame = to_frame(newdata) if isinstance(newdata, pd.DataFrame) or vec(newdata).kind != "list" else data_frame(newdata, check_names=False)
    nodes = [part for label in model.frame.terms.predictors for part in walk(model.frame.terms.variables[label])]
    containers = {part.target.name for part in nodes if isinstance(part, Field | Index) and isinstance(part.target, Name)}
    wanted = {part.name for part in nodes if isinstance(part, Name)} - containers
    if nodes and not wanted & set(frame.columns) and (containers or model.training.request.data is None):
        warn("newdata has none of the formula's variables, so these are predictions for the training rows, as in R.")
        return None
    return frame


def _labels(model: Any, predicted: pd.Series, named: bool) -> Vector:
    labels = vec(from_rlearn(predicted))
    return factor(labels if named else labels.but(names=None), text(labels.levels or model.classes.levels), ordered=False)


def _from_svm(model: Any, rows: Any, options: dict[str, Any]) -> Vector:
    """e1071 drops incomplete rows, and gives decision values and probabilities as attributes."""
    wanted = {"decision.values": ("decision_values", "decision"), "probabilities": ("probability", "prob")}
    extras = {name: from_rlearn(model.predict(rows, type=kind).dropna()) for name, (option, kind) in wanted.items() if options.pop(option, False)}
    options.pop("type", None)
    predicted = model.predict(rows, **_known(model, options)).dropna()
    return (_labels(model, predicted, True) if model.task == "classification" else vec(from_rlearn(predicted))).but(extras=extras)


def _by_lambda(model: Any, values: Any, s: Any) -> Vector:
    """A column for each lambda, under glmnet's names."""
    matrix = as_matrix(from_rlearn(values, automatic_names=False))
    s = "lambda.1se" if s is None and class_of(model)[0] == "cv.glmnet" else s
    if s is None:
        names = [f"s{i}" for i in range(matrix.grid.shape[1])]
    else:
        names = [s] if isinstance(s, str) else [f"s={format_number(value)}" for value in np.ravel(s)]
    return matrix.but(dimnames=(matrix.axis(0), names))


def _penalised(model: Any, newx: Any, s: Any = None, type: str = "link", exact: bool = False, x: Any = None, y: Any = None, **others: Any) -> Any:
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
        from rlearn.r.indexing import field

        return field(object, "coefficients")
    result = rlearn.coef(object, *more, **options)
    if class_of(object)[0] not in ("glmnet", "cv.glmnet"):
        return from_rlearn(result)
    s = to_rlearn(more[0] if more else options.get("s"))

    def sparse(values: Any) -> Vector:
        return _by_lambda(object, values, s).but(classes=("dgCMatrix",))

    by_class = result if isinstance(result, dict) else dict(result.items()) if object.family == "multinomial" else None
    return sparse(result) if by_class is None else record_of({name: sparse(values) for name, values in by_class.items()})


@stats("model.matrix")
def model_matrix(object: Any, data: Any = None, *, env: Any = None) -> Vector:
    from rlearn.models.matrices import frame_to_encode

    frame = frame_to_encode(object, None if data is None else to_frame(data), None, env)
    design, matrix = frame.blueprint.design(), vec(from_rlearn(frame.label(frame.matrix(), frame.blueprint.design().names)))
    kinds = {label: getattr(value, "kind", "logical") for label, value in frame.columns.items() if type(value).__name__ in ("Factor", "Logical")}
    contrasts = {"contrasts": record_of({label: "contr.poly" if kind == "ordered" else "contr.treatment" for label, kind in kinds.items()})} if kinds else {}
    return matrix.but(extras={"assign": Vector(design.assign, "integer")} | contrasts)


stats("model.frame", gives_frame="always")(lambda formula, data=None: field_of(formula, "model") if not isinstance(formula, str) else variables(formula, data).to_pandas())
stats("df.residual")(lambda object: Integer(object.df_residual))


@stats("poly")
def poly(x: Vector, degree: int = 1, raw: bool = False) -> Vector:
    return from_value(bases.poly(to_value(x), degree=degree, raw=raw)(to_value(x)))


def _numbers_or_none(x: Vector | None) -> Any:
    return None if x is None else x.numbers()


@package("splines")("bs")
def bs(x: Vector, df: int | None = None, knots: Vector | None = None, degree: int = 3, intercept: bool = False) -> Vector:
    return _basis(bases.bs(x.numbers(), df, _numbers_or_none(knots), degree, intercept), x)


@package("splines")("ns")
def ns(x: Vector, df: int | None = None, knots: Vector | None = None, intercept: bool = False) -> Vector:
    return _basis(bases.ns(x.numbers(), df, _numbers_or_none(knots), intercept), x)


def _basis(spline: Any, x: Vector) -> Vector:
    inner = spline.knots[spline.degree + 1 : -spline.degree - 1]
    known = {"degree": Integer(spline.degree), "knots": Vector(inner), "Boundary.knots": Vector(spline.knots[[0, -1]])}
    return from_value(spline(x.numbers())).but(extras=known)


def _association(name: str, x: Any, y: Any, use: str, method: str) -> Any:
    tabular = [isinstance(v, pd.DataFrame) or vec(v).is_matrix for v in (x, y)]
    if y is None and not tabular[0]:
        y = x
    given = [None if v is None else to_frame(v) if is_table else to_series(v) for v, is_table in zip((x, y), tabular, strict=True)]
    result = getattr(rlearn, name)(*given, use, method)
    if not isinstance(result, pd.DataFrame):
        return result
    labels = [as_matrix(v).axis(1) if is_table else None for v, is_table in zip((x, y), tabular, strict=True)]
    return matrix_of(result.to_numpy(), rows=labels[0], columns=labels[y is not None])


@stats("cor")
def cor(x: Any, y: Any = None, use: str = "everything", method: Vector = text(["pearson"])) -> Any:  # noqa: B008
    return _association("cor", x, y, use, method.values[0])


@stats("cov")
def cov(x: Any, y: Any = None, use: str = "everything", method: str = "pearson") -> Any:
    return _association("cov", x, y, use, method)


@stats("var")
def var(x: Any, y: Any = None, na_rm: bool = False, use: str | None = None) -> Any:
    from rlearn.r.maths import statistic

    if y is None and use is None and not isinstance(x, pd.DataFrame) and not vec(x).is_matrix:
        return statistic("var", vec(x), na_rm)
    return _association("cov", x, y, use or ("complete.obs" if na_rm else "everything"), "pearson")


@package("class")("knn")
def knn(train: Any, test: Any, cl: Any, k: int = 1, l: int = 0, prob: bool = False) -> Vector:  # noqa: E741
    classes, points, queries = to_factor(vec(cl)), as_matrix(train).grid, as_matrix(test)
    rows = queries.grid if isinstance(test, pd.DataFrame) or vec(test).is_matrix else queries.grid.T
    if points.dtype == object:
        raise RError("knn needs numeric columns only.")
    labels = rlearn.knn(points, rows, to_series(classes), k, l, prob)
    return factor(vec(labels), text(classes.levels or ())).but(extras={"prob": Vector(labels.attrs["prob"])} if prob else {})


@package("neuralnet")("compute")
def compute(x: Any, covariate: Any) -> Vector:
    return record_of({"net.result": predict(x, covariate)})


@package("rpart")("printcp", shown="no")
def printcp(x: Any, digits: int | None = None) -> Any:
    print(rlearn.printcp(x, digits))
    return field_of(x, "cptable")


@package("boot")("boot")
def boot(data: Any, statistic: Any, r: int, **options: Any) -> Any:
    def value(_: Any, positions: np.ndarray) -> Any:
        result = vec(statistic(data, Vector(positions + 1, "integer"), **options))
        return result.numbers() if result.labels is None else pd.Series(result.numbers(), result.labels)

    value.__name__ = getattr(statistic, "__name__", "statistic")
    return rlearn.boot(data if isinstance(data, pd.DataFrame) else vec(data).grid, value, r)


@package("boot")("cv.glm")
def cv_glm(data: Any, glmfit: Any, cost: Any = None, k: int | None = None) -> Any:
    return rlearn.cv_glm(data, glmfit, cost and (lambda observed, predicted: float(vec(cost(Vector(observed), Vector(predicted))))), k)


def _formula_and_data(x: Any, y: Any, data: Any) -> tuple[str, Any]:
    if isinstance(x, str):
        return x, y if data is None else data
    return ".outcome ~ .", to_frame(x).assign(**{".outcome": to_series(y).array})


@package("e1071")("tune")
def tune(method: Any, train_x: Any, train_y: Any = None, data: Any = None, *, ranges: Vector | None = None, tunecontrol: int = 10, **options: Any) -> Any:
    grid = {} if ranges is None else {snake(name): [*map(to_rlearn, vec(values))] for name, values in zip(ranges.names, ranges.values, strict=True)}  # type: ignore[arg-type]
    name = method if isinstance(method, str) else method.__name__
    return rlearn.tune(getattr(rlearn, snake(name)), *_formula_and_data(train_x, train_y, data), grid, cross=tunecontrol, **{snake(key): value for key, value in options.items()})


@package("e1071")("tune.svm")
def tune_svm(x: Any, y: Any = None, data: Any = None, *, tunecontrol: int = 10, **options: Any) -> Any:
    ranges = {name: options.pop(name) for name in ("degree", "gamma", "coef0", "cost", "nu", "epsilon") if name in options}
    return tune("svm", x, y, data, ranges=record_of(ranges), tunecontrol=tunecontrol, **options)


package("e1071")("tune.control")(lambda *, cross=10: int(cross))
_CARET_METHODS: dict[str, Any] = {"glmnet": ("elasticnet", {}), "nb": ("naive_bayes", {}), "svmLinear": ("svm", {"kernel": "linear"}), "svmRadial": ("svm", {})}
_CARET_PARAMETERS = {"C": "cost", "sigma": "gamma"}


@caret("train")
def train(x: Any = None, y: Any = None, *, form: Any = None, data: Any = None, method: str = "rf", pre_process: Any = None, metric: str | None = None, tr_control: Any = None, tune_grid: Any = None, tune_length: int = 3, **options: Any) -> Any:
    method, fixed = _CARET_METHODS.get(method, (method, {}))
    if tune_grid is not None:
        tune_grid = to_frame(tune_grid).rename(columns=lambda name: _CARET_PARAMETERS.get(name.lstrip("."), snake(name)))
    settings = {snake(name): value for name, value in options.items() if name not in ("verbose", "trace")} | fixed
    return rlearn.train(*_formula_and_data(form or x, y, data), method, pre_process=pre_process, metric=metric, tr_control=tr_control, tune_grid=tune_grid, tune_length=tune_length, **settings)


@caret("confusionMatrix")
def confusion_matrix(data: Vector, reference: Vector | None = None, positive: str | None = None, *, mode: str = "sens_spec") -> Any:
    given = (data,) if reference is None else (to_series(data), to_series(reference))
    return rlearn.confusion_matrix(*given, positive=positive, mode=mode)


@caret("createDataPartition")
def create_data_partition(y: Vector, times: int = 1, p: float = 0.5, list: bool = True, groups: int = 5) -> Vector:
    parts = np.atleast_2d(rlearn.create_data_partition(to_series(y), times, p, groups)) + 1
    names = [f"Resample{i + 1:0{len(str(times))}}" for i in range(times)]
    return listed((Vector(part, "integer") for part in parts), names) if list else matrix_of(parts.T, "integer", columns=names)


@caret("createFolds")
def create_folds(y: Vector, k: int = 10, list: bool = True, return_train: bool = False) -> Vector:
    folds = rlearn.create_folds(to_series(y), k, return_train=return_train and list)
    if not list:
        numbers = np.repeat(np.arange(1, len(folds) + 1), [len(fold) for fold in folds])
        return Vector(numbers[np.argsort(np.concatenate(folds))], "integer")
    return listed((Vector(fold + 1, "integer") for fold in folds), [f"Fold{i + 1:0{len(str(k))}}" for i in range(len(folds))])


caret("RMSE")(lambda pred, obs: rlearn.rmse(to_series(pred), to_series(obs)))
caret("MAE")(lambda pred, obs: rlearn.mae(to_series(pred), to_series(obs)))
caret("R2")(lambda pred, obs: rlearn.post_resample(to_series(pred), to_series(obs))["Rsquared"])


@caret("findCorrelation")
def find_correlation(x: Any, cutoff: float = 0.9, *, names: bool = False) -> Any:
    found = rlearn.find_correlation(to_frame(x), cutoff, names)
    return text(found) if names else Vector(np.add(found, 1), "integer")
