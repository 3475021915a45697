"""The resampling and tuning of boot, e1071 and caret."""

from typing import Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.language.registry import package, snake
from rlearn.language.values import Vector, listed, matrix_of, record_of, text, vec
from rlearn.r.exchange import to_frame, to_rlearn, to_series

caret = package("caret")


@package("boot")("boot")
def boot(data: Any, statistic: Any, r: int, **options: Any) -> Any:
    def value(_: Any, positions: np.ndarray) -> Any:
        result = vec(statistic(data, Vector(positions + 1, "integer"), **options))
        return result.numbers() if result.labels is None else pd.Series(result.numbers(), result.labels)

    value.__name__ = getattr(statistic, "__name__", "statistic")
    return rlearn.boot(data if isinstance(data, pd.DataFrame) else vec(data).grid, value, r)


@package("boot")("cv.glm")
def cv_glm(data: Any, glmfit: Any, cost: Any = None, k: int | None = None) -> Any:
    return rlearn.cv_glm(
        data, glmfit, cost and (lambda observed, predicted: float(vec(cost(Vector(observed), Vector(predicted))))), k
    )


def _formula_and_data(x: Any, y: Any, data: Any) -> tuple[str, Any]:
    if isinstance(x, str):
        return x, y if data is None else data
    return ".outcome ~ .", to_frame(x).assign(**{".outcome": to_series(y).array})


@package("e1071")("tune")
def tune(
    method: Any,
    train_x: Any,
    train_y: Any = None,
    data: Any = None,
    *,
    ranges: Vector | None = None,
    tunecontrol: int = 10,
    **options: Any,
) -> Any:
    grid = {} if ranges is None else {snake(name): [*map(to_rlearn, vec(values))] for name, values in ranges.pairs()}
    name = method if isinstance(method, str) else method.__name__
    return rlearn.tune(
        getattr(rlearn, snake(name)),
        *_formula_and_data(train_x, train_y, data),
        grid,
        cross=tunecontrol,
        **{snake(key): value for key, value in options.items()},
    )


@package("e1071")("tune.svm")
def tune_svm(x: Any, y: Any = None, data: Any = None, *, tunecontrol: int = 10, **options: Any) -> Any:
    ranges: dict[str, Any] = {
        name: options.pop(name) for name in ("degree", "gamma", "coef0", "cost", "nu", "epsilon") if name in options
    }
    return tune("svm", x, y, data, ranges=record_of(ranges), tunecontrol=tunecontrol, **options)


package("e1071")("tune.control")(lambda *, cross=10: int(cross))
_CARET_METHODS: dict[str, Any] = {
    "glmnet": ("elasticnet", {}),
    "nb": ("naive_bayes", {}),
    "svmLinear": ("svm", {"kernel": "linear"}),
    "svmRadial": ("svm", {}),
}
_CARET_PARAMETERS = {"C": "cost", "sigma": "gamma"}


@caret("train")
def train(
    x: Any = None,
    y: Any = None,
    *,
    form: Any = None,
    data: Any = None,
    method: str = "rf",
    pre_process: Any = None,
    metric: str | None = None,
    tr_control: Any = None,
    tune_grid: Any = None,
    tune_length: int = 3,
    **options: Any,
) -> Any:
    method, fixed = _CARET_METHODS.get(method, (method, {}))
    if tune_grid is not None:
        tune_grid = to_frame(tune_grid).rename(
            columns=lambda name: _CARET_PARAMETERS.get(name.lstrip("."), snake(name))
        )
    settings = {snake(name): value for name, value in options.items() if name not in ("verbose", "trace")} | fixed
    return rlearn.train(
        *_formula_and_data(form or x, y, data),
        method,
        pre_process=pre_process,
        metric=metric,
        tr_control=tr_control,
        tune_grid=tune_grid,
        tune_length=tune_length,
        **settings,
    )


@caret("confusionMatrix")
def confusion_matrix(
    data: Vector, reference: Vector | None = None, positive: str | None = None, *, mode: Any = "sens_spec"
) -> Any:
    if reference is None:
        return rlearn.confusion_matrix(data, positive=positive, mode=mode)
    return rlearn.confusion_matrix(to_series(data), to_series(reference), positive, mode=mode)


@caret("createDataPartition")
def create_data_partition(y: Vector, times: int = 1, p: float = 0.5, list: bool = True, groups: int = 5) -> Vector:
    parts = np.atleast_2d(rlearn.create_data_partition(to_series(y), times, p, groups)) + 1
    names = [f"Resample{i + 1:0{len(str(times))}}" for i in range(times)]
    return (
        listed((Vector(part, "integer") for part in parts), names)
        if list
        else matrix_of(parts.T, "integer", columns=names)
    )


@caret("createFolds")
def create_folds(y: Vector, k: int = 10, list: bool = True, return_train: bool = False) -> Vector:
    folds = rlearn.create_folds(to_series(y), k, return_train=return_train and list)
    if not list:
        numbers = np.repeat(np.arange(1, len(folds) + 1), [len(fold) for fold in folds])
        return Vector(numbers[np.argsort(np.concatenate(folds))], "integer")
    return listed(
        (Vector(fold + 1, "integer") for fold in folds), [f"Fold{i + 1:0{len(str(k))}}" for i in range(len(folds))]
    )


caret("RMSE")(lambda pred, obs: rlearn.rmse(to_series(pred), to_series(obs)))
caret("MAE")(lambda pred, obs: rlearn.mae(to_series(pred), to_series(obs)))
caret("R2")(lambda pred, obs: rlearn.post_resample(to_series(pred), to_series(obs))["Rsquared"])


@caret("findCorrelation")
def find_correlation(x: Any, cutoff: float = 0.9, *, names: bool = False) -> Any:
    found = rlearn.find_correlation(to_frame(x), cutoff, names)
    return text(found) if names else Vector(np.add(found, 1), "integer")
