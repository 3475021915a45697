"""The resampling, tuning and metrics of boot, e1071, caret, pROC and ROCR, as R sees them."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.core.r_values import from_rlearn, to_frame, to_rlearn, to_series
from rlearn.core.r_view import (
    CaretMethod,
    Link,
    Options,
    Picture,
    RClass,
    are_classes,
    class_factor,
    predicted,
    unchanged,
    unnamed,
    unnumbered,
    view_in,
    with_printout,
)
from rlearn.evaluation.r_caret import caret
from rlearn.formula.terms import Formula
from rlearn.language.indexing import field
from rlearn.language.registry import Labels, normal, package, snake
from rlearn.language.values import RError, Vector, is_data, listed, matrix_of, text, vec
from rlearn.models.registry import FAMILIES


@package("boot", spelled="all")("boot", lacks="L m weights simple")
def boot(
    data: Any,
    statistic: Any,
    r: int,
    sim: str = "ordinary",
    stype: str = "i",
    strata: Vector | None = None,
    *,
    ran_gen: Any = None,
    mle: Any = None,
    called: Labels = None,
    **options: Any,
) -> Any:
    from rlearn.evaluation import r_boot

    for name in ("parallel", "ncpus", "cl"):  # the samples are drawn beforehand, so these change nothing
        options.pop(name, None)
    if lacking := [name for name in ("L", "m", "weights", "simple") if name in options]:
        raise RError(f"boot does not support the argument {lacking[0]!r}.")
    if sim == "parametric" and ran_gen is not None:
        result = r_boot.parametric(data, partial(statistic, **options), r, partial(ran_gen, data, mle))
    elif sim == "ordinary" and stype in ("i", "f", "w"):
        result = r_boot.resampled(data, partial(statistic, data, **options), r, stype, strata)
    else:
        raise RError('boot supports sim = "parametric" with ran.gen, and "ordinary" with stype = "i", "f" or "w".')
    names = called or ["data", getattr(statistic, "__name__", "statistic")]
    return r_boot.with_call(result, names[0], names[1], r)


@package("boot", spelled="names")("boot.ci")
def boot_ci(boot_out: Any, conf: Any = None, type: Any = None, index: Any = None, *, called: Labels = None) -> Any:
    from rlearn.evaluation.intervals import call_text

    given = {"conf": conf, "type": type, "index": index}
    options = {name: vec(value).values for name, value in given.items() if value is not None}
    call = call_text(called[0] if called else None, **options)
    if index is not None:
        options["index"] = options["index"].astype(int) - 1
    elif len(boot_out.t0) > 1 and (boot_out.t.iloc[:, 1] > 0).all():  # R takes it for a variance
        options["index"] = np.arange(2)
    return replace(rlearn.boot_ci(boot_out, **options), call=call)


def _interval_matrix(name: str, intervals: Any) -> Vector | None:
    table = getattr(intervals, name)
    if table is None:
        return None
    return matrix_of(table.to_numpy()).but(dimnames=(None, ["conf", *[""] * (table.shape[1] - 1)]))


@package("boot")("cv.glm")
def cv_glm(data: Any, glmfit: Any, cost: Any = None, k: int | None = None) -> Any:
    def loss(observed: np.ndarray, fitted: np.ndarray) -> float:
        return float(vec(cost(Vector(observed), Vector(fitted))))

    return rlearn.cv_glm(data, glmfit, None if cost is None else loss, k)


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


package("e1071")("tune.control")(lambda *, cross=10: int(cross))


def _caret_methods() -> dict[str, CaretMethod]:
    return {name: method for family in FAMILIES for name, method in getattr(view_in(family), "CARET", {}).items()}


def leading_steps(formula: str, columns: list[str], labelled: Iterable[str]) -> list[str]:
    """caret makes indicator columns of the `labelled` predictors before its own steps, and so scales those too."""
    predictors = Formula.read(formula).terms(columns).predictors
    return ["dummies"] if {label.strip("`") for label in predictors}.intersection(labelled) else []


@caret("train")
def train(
    x: Any = None,
    y: Any = None,
    *,
    form: Any = None,
    data: Any = None,
    method: str | None = None,
    pre_process: Any = None,
    metric: str | None = None,
    tr_control: Any = None,
    tune_grid: Any = None,
    tune_length: int = 3,
    **options: Any,
) -> Any:
    methods = _caret_methods()
    method = method or next(name for name, known in methods.items() if known.is_default)
    known = methods.get(method, CaretMethod(method))
    if tune_grid is not None:
        tune_grid = to_frame(tune_grid).rename(columns=lambda name: known.parameters.get(name.lstrip("."), snake(name)))
    settings = {snake(name): value for name, value in options.items() if name not in ("verbose", "trace")} | known.fixed
    if getattr(settings.get("na_action"), "__name__", "") == "na_pass":  # what imputing does by itself
        del settings["na_action"]
    formula, rows = _formula_and_data(form or x, y, data)
    if pre_process is not None and isinstance(form or x, str) and isinstance(rows, pd.DataFrame):
        labelled = rows.select_dtypes(exclude="number").columns
        pre_process = [*leading_steps(formula, list(rows.columns), labelled), *vec(pre_process).words()]
    return rlearn.train(
        formula,
        rows,
        known.method,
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


caret("RMSE")(lambda pred, obs: rlearn.rmse(to_series(pred), to_series(obs)))
caret("MAE")(lambda pred, obs: rlearn.mae(to_series(pred), to_series(obs)))


@caret("R2")
def r2(pred: Any, obs: Any = None, **options: Any) -> Any:
    """caret's function of predictions, or that of the package pls, of a model."""
    if is_data(pred):
        if options:
            raise RError(f"R2 of predictions does not support the argument {next(iter(options))!r}.")
        return rlearn.post_resample(to_series(pred), to_series(obs))["Rsquared"]
    if obs is not None:
        options["estimate"] = obs
    return rlearn.r2(pred, **{name: to_rlearn(value) for name, value in options.items()})


@caret("findCorrelation")
def find_correlation(x: Any, cutoff: float = 0.9, *, names: bool = False) -> Any:
    found = rlearn.find_correlation(to_frame(x), cutoff, names)
    return text(found) if names else Vector(np.add(found, 1), "integer")


@package("pROC")("coords")
def coords(
    roc: Any,
    x: Any = "all",
    input: str = "threshold",
    ret: Any = None,
    *,
    best_method: str = "youden",
    best_weights: Any = (1, 0.5),
    transpose: bool = False,
) -> Any:
    from rlearn.evaluation import thresholds

    names = thresholds.USUAL_COLUMNS if ret is None else vec(ret).words()
    table = thresholds.coords(roc, x, input, names, best_method=best_method, best_weights=best_weights)  # type: ignore[arg-type]
    if transpose:
        return from_rlearn(table.iloc[0] if len(table) == 1 else table.T.set_axis([""] * len(table), axis=1))
    if len(table) == 1 and not set(table) <= set(thresholds.USUAL_COLUMNS):
        return table.set_axis(["threshold"])
    return table


@package("ROCR")("prediction")
def prediction(predictions: Any, labels: Any, label_ordering: Vector | None = None) -> Any:
    from rlearn.evaluation.rocr import Prediction

    return Prediction.of(predictions, labels, label_ordering)


@package("ROCR")("performance")
def performance(
    prediction_obj: Any,
    measure: str,
    x_measure: str = "cutoff",
    *,
    fpr_stop: float = 1,
    alpha: float = 0.5,
    cost_fp: float = 1,
    cost_fn: float = 1,
) -> Any:
    if not hasattr(prediction_obj, "performance"):
        raise RError("performance needs the result of prediction().")
    if not 0 < fpr_stop <= 1:
        raise RError("fpr.stop must be above 0 and at most 1.")
    settings = {"fpr_stop": fpr_stop, "alpha": alpha, "cost_fp": cost_fp, "cost_fn": cost_fn}
    return prediction_obj.performance(measure, x_measure, settings)


@package("methods")("slot")
def slot(object: Any, name: str) -> Any:
    return field(object, name)


def _of_each_run(read: Callable[[Any], Any]) -> Callable[[Any], Vector]:
    return lambda prediction: listed(normal(vec(read(run))) for run in prediction.runs)


_RUN_SLOTS: dict[str, Callable[[Any], Any]] = {
    "predictions": lambda run: run.predictions,
    "labels": lambda run: run.labels,
    "cutoffs": lambda run: run.cutoffs,
    "fp": lambda run: run.counts.fp,
    "tp": lambda run: run.counts.tp,
    "tn": lambda run: run.counts.tn,
    "fn": lambda run: run.counts.fn,
    "n.pos": lambda run: Vector([int(run.counts.tp[-1])], "integer"),
    "n.neg": lambda run: Vector([int(run.counts.fp[-1])], "integer"),
    "n.pos.pred": lambda run: run.counts.tp + run.counts.fp,
    "n.neg.pred": lambda run: run.counts.tn + run.counts.fn,
}


def _roc_picture(x: Any, predictor: Any = None) -> Any:
    return (x if predictor is None else rlearn.roc(to_series(x), to_series(predictor))).plot()


def _roc_path(curve: Any) -> pd.DataFrame:
    return pd.DataFrame({"1 - specificity": 1 - curve.specificities, "sensitivity": curve.sensitivities})


def _predict_trained(model: Any, rows: Any, options: Options) -> Any:
    if options.get("type") == "raw":
        del options["type"]
    result = predicted(model, rows, options)
    is_renumbered = any(known.renumbers_rows for known in _caret_methods().values() if known.method == model.method)
    if is_renumbered:
        result = result.reset_index(drop=True)
    if isinstance(result, pd.DataFrame):
        return result
    if are_classes(model, result):
        return class_factor(model, result)
    return from_rlearn(result, automatic_names=not is_renumbered)


def _best_row(table: pd.DataFrame, best: dict[str, Any]) -> pd.DataFrame:
    is_best = (table[list(best)] == pd.Series(best)).all(axis=1)
    return table.loc[is_best, list(best)].head(1)


def _by_class(matrix: Any) -> Any:
    return from_rlearn(matrix.by_class.iloc[0] if len(matrix.by_class) == 1 else matrix.by_class)


CLASSES = {
    "AreaInterval": RClass("ci.auc ci numeric", as_data=lambda interval: Vector(list(interval))),
    "Roc": RClass("roc", path=_roc_path),
    "Prediction": RClass(
        "prediction", " ".join(_RUN_SLOTS), {name: _of_each_run(read) for name, read in _RUN_SLOTS.items()}
    ),
    "Performance": RClass(
        "performance",
        "x.name y.name alpha.name x.values y.values alpha.values",
        {
            "x.values": lambda m: listed(map(normal, m.x)),
            "y.values": lambda m: listed(map(normal, m.y)),
            "alpha.values": lambda m: listed(map(normal, m.alpha)),
        },
        path=lambda m: m.path(),
    ),
    "GlmValidation": RClass("list", "call K delta seed"),
    "Bootstrap": RClass(
        "boot",
        read={
            "t": lambda m: matrix_of(m.t.to_numpy()),
            "t0": lambda m: unnamed(m.t0) if m.t0.index[0] == "t1" else from_rlearn(m.t0),
        },
    ),
    "BootstrapIntervals": RClass(
        "bootci", read={name: partial(_interval_matrix, name) for name in "normal basic student percent bca".split()}
    ),
    "Tuned": RClass(
        "tune",
        "best.parameters best.performance method nparcomb train.ind sampling performances best.model",
        read={
            "performances": lambda m: m.performances,
            "best.parameters": lambda m: _best_row(m.performances, m.best_parameters),
        },
    ),
    "TrainedModel": RClass(
        "train train.formula",
        read={
            "results": lambda m: m.results,
            "resample": lambda m: m.resample,
            "pred": lambda m: m.pred,
            "bestTune": lambda m: _best_row(m.results, m.best_tune) if m.rounds else pd.DataFrame([m.best_tune]),
        },
        predict=_predict_trained,
    ),
    "ConfusionMatrix": RClass("confusionMatrix", "positive table overall byClass mode dots", {"byClass": _by_class}),
    "PreProcess": RClass(
        "preprocess", predict=lambda model, rows, _: normal(model.predict(to_frame(rows))), takes_raw_rows=True
    ),
}
FUNCTIONS = [
    Link(
        "trainControl",
        "caret",
        "method number repeats p search initialWindow horizon fixedWindow verboseIter returnData returnResamp "
        "savePredictions classProbs summaryFunction selectionFunction sampling allowParallel",
        unnamed=1,
        ignored="verboseIter returnData returnResamp=final savePredictions allowParallel",
        unsupported="search summaryFunction",
    ),
    Link("preProcess", "caret", "x method k"),
    Link("postResample", "caret", "pred obs", result=from_rlearn),
    Link("sample.split", "caTools", "Y SplitRatio", unnamed=1, result=unnumbered),
    Link(
        "roc",
        "pROC",
        "response predictor data direction quiet plot",
        ignored="quiet plot",
        aliases={"formula": "response"},
    ),
    Link("ci.auc", "pROC", "curve predictor conf.level", aliases={"roc": "curve", "response": "curve"}),
    Link("ggroc", "pROC", "models", target="plot_roc", aliases={"data": "models"}, result=unchanged),
    Picture("plot.roc", "pROC", _roc_picture),
    Link("auc", "pROC", "response predictor", result=with_printout),
]
