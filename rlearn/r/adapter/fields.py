"""rlearn's models as R's lists: their classes, the names of their fields, and each field in R's form."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rlearn.errors import suggest
from rlearn.language.frames import as_r_frame, partial_match
from rlearn.language.registry import snake
from rlearn.language.values import RError, Vector, is_data, listed, matrix_of, record_of, text, vec
from rlearn.r.exchange import Formula, from_rlearn
from rlearn.report.base import Text
from rlearn.report.layout import row_names

_LM = "coefficients residuals effects rank fitted.values assign qr df.residual xlevels call terms model"
# By rlearn's class: R's classes, and the fields in R's order.
_SHAPES = {
    "LinearModel": ("lm", _LM),
    "VarianceAnalysis": ("aov lm", _LM),
    "LinearSummary": (
        "summary.lm",
        "call terms residuals coefficients aliased sigma df r.squared adj.r.squared fstatistic cov.unscaled",
    ),
    "GeneralizedModel": (
        "glm lm",
        "coefficients residuals fitted.values effects R rank qr family linear.predictors deviance aic "
        "null.deviance iter weights prior.weights df.residual df.null y converged boundary model call formula "
        "terms data offset control method contrasts xlevels",
    ),
    "GeneralizedSummary": (
        "summary.glm",
        "call terms family deviance aic contrasts df.residual null.deviance df.null iter deviance.resid "
        "coefficients aliased dispersion df cov.unscaled cov.scaled",
    ),
    "KMeans": ("kmeans", "cluster centers totss withinss tot.withinss betweenss size iter ifault"),
    "Hierarchy": ("hclust", "merge height order labels method call dist.method"),
    "PrincipalComponents": ("prcomp", "sdev rotation center scale x"),
    "ComponentSummary": ("summary.prcomp", "sdev rotation center scale x importance"),
    "Tree": (
        "rpart",
        "frame where call terms cptable method parms control functions numresp splits variable.importance y ordered",
    ),
    "Prediction": ("list", "class posterior x"),
    "LinearDiscriminant": ("lda", "prior counts means scaling lev svd N call terms xlevels"),
    "QuadraticDiscriminant": ("qda", "prior counts means scaling ldet lev N call terms xlevels"),
    "NaiveBayes": ("naiveBayes", "apriori tables levels isnumeric call"),
    "Subsets": ("regsubsets", ""),
    "SubsetsSummary": ("summary.regsubsets", "which rsq rss adjr2 cp bic outmat obj"),
    "GlmnetModel": ("glmnet", "a0 beta df dim lambda dev.ratio nulldev npasses jerr offset call nobs"),
    "CvGlmnetModel": ("cv.glmnet", "lambda cvm cvsd cvup cvlo nzero call name glmnet.fit lambda.min lambda.1se index"),
    "GlmValidation": ("list", "call K delta seed"),
    "Tuned": ("tune", "best.parameters best.performance method nparcomb train.ind sampling performances best.model"),
    "ConfusionMatrix": ("confusionMatrix", "positive table overall byClass mode dots"),
    "RandomForest": ("randomForest.formula randomForest", ""),
    "SupportVectorMachine": ("svm.formula svm", ""),
    "TrainedModel": ("train train.formula", ""),
    "BoostedModel": ("gbm", ""),
    "ResilientNetwork": ("nn", ""),
    "SingleLayerNetwork": ("nnet.formula nnet", ""),
    "MultinomialModel": ("multinom nnet", ""),
    "Bootstrap": ("boot", ""),
    "HypothesisTest": ("htest", ""),
    "AnovaTable": ("anova data.frame", ""),
}


def _shape(model: Any) -> tuple[str, str]:
    return _shape_of(type(model))  # type: ignore[arg-type]


@functools.cache
def _shape_of(kind: type) -> tuple[str, str]:
    return next((_SHAPES[cls.__name__] for cls in kind.__mro__ if cls.__name__ in _SHAPES), (kind.__name__.lower(), ""))


def class_of(model: Any) -> list[str]:
    return _shape(model)[0].split()


def field_names(model: Any) -> list[str]:
    if isinstance(data := as_data(model), pd.DataFrame):
        return data.columns.tolist()
    if not (names := _shape(model)[1]):
        raise RError(f"The fields of a {class_of(model)[0]} object can be read by name, but not listed.")
    return names.split()


def as_data(x: Any) -> Any:
    """A report that is a data frame or matrix in R as one; anything else as it is."""
    if class_of(x) == ["silhouette"]:
        return vec(
            from_rlearn(pd.DataFrame({name: getattr(x, name) for name in ("cluster", "neighbor", "sil_width")}), False)
        )
    return as_r_frame(x.table) if "anova" in class_of(x) else x


def parts_of(model: Any) -> Vector:
    """The model as a list."""
    if isinstance(model, Formula) or isinstance(as_data(model), pd.DataFrame):
        return vec(as_data(model))

    def part(name: str) -> Any:
        try:
            return field_of(model, name)
        except RError:
            return Text(content=(f"<rlearn does not keep {name}>",))

    return record_of({name: part(name) for name in field_names(model)})


def _unnamed(value: Any) -> Any:
    return from_rlearn(np.asarray(value))


def _call(model: Any) -> Vector:
    call = model.training.request.call()
    return listed(
        [call.function, Formula(model.training.request.formula)],
        ["", "formula"],
        classes=("printout",),
        extras={"text": model.call},
    )


def _figures(test: Any, part: slice) -> Any:
    return from_rlearn(pd.Series(dict(list(test.figures.items())[part]), dtype=float))


def _by_class(matrix: Any) -> Any:
    return from_rlearn(matrix.by_class.iloc[0] if len(matrix.by_class) == 1 else matrix.by_class)


def _best_row(table: pd.DataFrame, best: dict[str, Any]) -> pd.DataFrame:
    return table.loc[(table[list(best)] == pd.Series(best)).all(axis=1), list(best)].head(1)


def network_outputs(outputs: pd.DataFrame) -> Vector:
    return (matrix := vec(from_rlearn(outputs, automatic_names=False))).but(dimnames=(matrix.axis(0), None))


def _model_frame(model: Any) -> pd.DataFrame:
    return model.frame.to_pandas()


# Fields that are not simply the attribute of the same name. A key without a class holds for any model.
_SPECIAL: dict[str, Callable[[Any], Any]] = {
    "call": _call,
    "formula": lambda m: Formula(m.formula),
    "terms": lambda m: Formula(m.formula),
    "model": _model_frame,
    "lev": lambda m: text(m.classes.levels),
    "N": lambda m: m.nobs(),
    "glm$residuals": lambda m: from_rlearn(m.residuals("working")),
    "glm$data": lambda m: m.training.request.data,
    "htest$statistic": lambda t: _figures(t, slice(1)),
    "htest$parameter": lambda t: _figures(t, slice(1, None)),
    "htest$conf.int": lambda t: Vector(t.conf_int, extras={"conf.level": t.conf_level}),
    "htest$expected": lambda t: vec(t.expected).but(classes=()),
    "kmeans$cluster": lambda m: from_rlearn(m.cluster, automatic_names=False),
    "kmeans$centers": lambda m: vec(from_rlearn(m.centers)).but(
        dimnames=([str(i + 1) for i in range(m.k)], m.centers.columns)
    ),
    "hclust$order": lambda m: _unnamed(m.order + 1),
    "hclust$method": lambda m: m.linkage,
    "hclust$labels": lambda m: None if isinstance(m.labels, pd.RangeIndex) else text(row_names(m.labels)),
    "prcomp$x": lambda m: from_rlearn(m.x, automatic_names=not m.training.request.from_xy),
    "naiveBayes$apriori": lambda m: Vector(
        m.apriori, "integer", dim=m.apriori.shape, dimnames=[m.levels], titles=("Y",), classes=("table",)
    ),
    "rpart$frame": lambda m: m.nodes,
    "svm.formula$index": lambda m: _unnamed(m.index + 1),
    "svm.formula$cost": lambda m: m.machine.settings.cost,
    "svm.formula$gamma": lambda m: m.machine.settings.gamma,
    "svm.formula$degree": lambda m: m.machine.settings.degree,
    "randomForest.formula$importance": lambda m: from_rlearn(m.importance(scale=False)),
    "randomForest.formula$err.rate": lambda m: vec(from_rlearn(m.err_rate.reset_index(drop=True), False)),
    "randomForest.formula$mse": lambda m: _unnamed(m.mse),
    "randomForest.formula$rsq": lambda m: _unnamed(m.rsq),
    **{
        f"summary.regsubsets${name}": lambda m, name=name: _unnamed(getattr(m, name))
        for name in ("rsq", "rss", "adjr2", "cp", "bic")
    },
    "glmnet$beta": lambda m: vec(from_rlearn(m.beta)).but(classes=("dgCMatrix",)),
    "tune$performances": lambda m: m.performances,
    "tune$best.parameters": lambda m: _best_row(m.performances, m.best_parameters),
    "train$results": lambda m: m.results,
    "train$resample": lambda m: m.resample,
    "train$pred": lambda m: m.pred,
    "train$bestTune": lambda m: _best_row(m.results, m.best_tune),
    "confusionMatrix$byClass": _by_class,
    "boot$t": lambda m: matrix_of(m.t.to_numpy()),
    "boot$t0": lambda m: _unnamed(m.t0) if m.t0.index[0] == "t1" else from_rlearn(m.t0),
    "nn$net.result": lambda m: listed([network_outputs(m.net_result)]),
    "nn$result.matrix": lambda m: matrix_of(m.result_matrix.to_numpy()[:, None], rows=m.result_matrix.index),
    "nnet.formula$fitted.values": lambda m: from_rlearn(pd.DataFrame(m.predict())),
    "loess$x": lambda m: from_rlearn(_model_frame(m).iloc[:, 1:]),
    "gbm$cv.error": lambda m: _unnamed(m.cv_error),
}


def field_of(model: Any, name: str) -> Any:
    """R's `model$name`. A field that rlearn lacks is an error, because R might have it."""
    from rlearn.language.registry import normal

    if isinstance(data := as_data(model), pd.DataFrame):
        return normal(data[name])
    classes, known = class_of(model), _shape(model)[1].split()
    if (position := partial_match(name, known)) is not None:
        name = known[position]
    elif known and not any(full.startswith(name) for full in known) and not hasattr(model, snake(name)):
        return None
    special = next((_SPECIAL[key] for key in (f"{classes[0]}${name}", name) if key in _SPECIAL), None)
    try:
        if special is not None:
            return normal(special(model))
        attributes = [attribute for attribute in dir(model) if attribute[0] != "_"]
        value = getattr(
            model, attributes[found] if (found := partial_match(snake(name), attributes)) is not None else snake(name)
        )
    except AttributeError:
        raise RError(
            f"rlearn's {classes[0]} has no field "
            f"{name!r}.{suggest(name, [a.replace('_', '.') for a in dir(model) if a[0] != '_'])}"
        ) from None
    return from_rlearn(value() if callable(value) and not is_data(value) else value)
