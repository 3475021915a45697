"""The R functions that rlearn itself has, with R's arguments.

`formals` lists those in R's order. One marked `?` changes nothing that a script prints, and the porter leaves it out
with a note; one marked `!` is not supported. `new=old` renames. Those before `/` are written without their names.
After a final `...`, R ignores any other name, and so does the port, with a note.
"""

import dataclasses
from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd

import rlearn
from rlearn.language.registry import VOCABULARY, Entry, normal, snake
from rlearn.language.values import Vector, vec
from rlearn.r.exchange import from_rlearn


class Link(NamedTuple):
    """Without `result`, the port calls rlearn directly; with it, a function of `r` converts what comes back."""

    package: str
    formals: str
    result: Callable[[Any], Any] | None = None
    target: str | None = None


def _plain(value: Any) -> Any:
    return from_rlearn(value, automatic_names=False)


def _with_printout(value: Any) -> Vector:
    return Vector([value], classes=("printout",), extras={"text": repr(value)})


def _same(value: Any) -> Any:
    return value


_FIT = "subset weights na.action"
_RPART = "minsplit minbucket cp maxcompete maxsurrogate usesurrogate xval surrogatestyle maxdepth"
_XY = "formula data / formula=x data=y"
_PATH = (
    "alpha nlambda lambda.min.ratio lambda standardize intercept thresh penalty.factor maxit offset! "
    "dfmax! pmax! exclude! lower.limits! upper.limits! relax! control type.multinomial! trace.it?"
)

LINKS = {
    "set.seed": Link("base", "seed / kind! normal.kind! sample.kind!"),
    "lm": Link("stats", f"formula data / {_FIT} method? model? x? y? qr? singular.ok contrasts offset ..."),
    "glm": Link(
        "stats",
        "formula / family data weights subset na.action start etastart! mustart! offset control model? method? "
        "x? y? singular.ok contrasts epsilon maxit trace?",
    ),
    "aov": Link("stats", f"formula data / projections? qr? contrasts {_FIT}"),
    "loess": Link(
        "stats",
        "formula data / weights subset na.action model? span enp.target! degree parametric! drop.square! "
        "normalize family method? control",
    ),
    "anova": Link("stats", "* test dispersion"),
    "step": Link("stats", "object / scope scale direction trace keep! steps k ..."),
    "stepAIC": Link("MASS", "object / scope scale direction trace keep! steps use.start? k ...", target="step"),
    "drop1": Link("stats", "object / scope scale test k"),
    "add1": Link("stats", "object scope / scale test k"),
    "update": Link("stats", "object formula / data subset weights family"),
    "TukeyHSD": Link("stats", "x / which ordered conf.level"),
    "influence.measures": Link("stats", "model /"),
    **{
        name: Link("stats", "link /")
        for name in ("binomial", "poisson", "gaussian", "quasibinomial", "quasipoisson", "inverse.gaussian")
    },
    "Gamma": Link("stats", "link /", target="gamma"),
    "kmeans": Link("stats", "x centers / iter.max nstart algorithm trace?"),
    "hclust": Link("stats", "d / method members!"),
    "prcomp": Link("stats", "x data / retx? center scale. tol! rank. subset na.action ..."),
    "rpart": Link("rpart", f"formula data / weights subset na.action method model? x? y? parms control cost! {_RPART}"),
    "rpart.control": Link("rpart", f"{_RPART} ...", _same),
    "prune": Link("rpart", "tree / cp"),
    "prune.rpart": Link("rpart", "tree / cp", target="prune"),
    "rpart.rules": Link("rpart.plot", "x / cover digits"),
    "randomForest": Link(
        "randomForest",
        f"{_XY} subset na.action xtest! ytest! ntree mtry weights! replace classwt! cutoff! strata! sampsize "
        "nodesize maxnodes importance localImp? nPerm! proximity? oob.prox? norm.votes! do.trace? keep.forest? "
        "corr.bias! keep.inbag? ...",
    ),
    "svm": Link(
        "e1071",
        f"{_XY} subset na.action scale type kernel degree gamma coef0 cost nu class.weights cachesize? tolerance "
        "epsilon shrinking? cross! probability? fitted? ...",
    ),
    "naiveBayes": Link("e1071", f"{_XY} laplace subset na.action ..."),
    **{
        name: Link("MASS", "formula data / formula=x data=grouping subset na.action prior tol! method! CV nu! ...")
        for name in ("lda", "qda")
    },
    "glmnet": Link("glmnet", f"x y / family weights {_PATH} ..."),
    "cv.glmnet": Link(
        "glmnet", f"x y / weights type.measure nfolds foldid family grouped! keep? parallel? {_PATH} ..."
    ),
    "gbm": Link(
        "gbm",
        "formula / distribution data weights var.monotone! n.trees interaction.depth n.minobsinnode shrinkage "
        "bag.fraction train.fraction cv.folds keep.data? verbose? n.cores?",
    ),
    "regsubsets": Link(
        "leaps", "x y / data weights nbest nvmax force.in force.out intercept method really.big subset nested! ..."
    ),
    "nnet": Link(
        "nnet",
        f"{_XY} size weights subset na.action contrasts Wts! mask! linout entropy! softmax! skip! rang decay "
        "maxit Hess? trace MaxNWts? abstol reltol ...",
    ),
    "multinom": Link(
        "nnet",
        "formula data / weights subset na.action contrasts Hess? summ! model? decay maxit trace MaxNWts? abstol "
        "reltol ...",
    ),
    "neuralnet": Link(
        "neuralnet",
        "formula data / hidden threshold stepmax rep! startweights! learningrate! lifesign? lifesign.step? "
        "algorithm! err.fct act.fct linear.output likelihood?",
    ),
    "trainControl": Link(
        "caret",
        "method / number repeats p search! initialWindow horizon fixedWindow verboseIter? returnData? "
        "returnResamp? savePredictions? classProbs summaryFunction! selectionFunction sampling allowParallel?",
    ),
    "preProcess": Link("caret", "x method /"),
    "roc": Link("pROC", "response predictor / direction quiet? plot?"),
    "silhouette": Link("cluster", "x dist /"),
    **{
        name: Link("broom", "x / conf.int conf.level exponentiate", lambda frame: _tibble(frame))
        for name in ("tidy", "glance", "augment")
    },
    **{name: Link("stats", "object / type", from_rlearn) for name in ("residuals", "rstandard")},
    "resid": Link("stats", "object / type", from_rlearn, "residuals"),
    "fitted.values": Link("stats", "object /", from_rlearn, "fitted"),
    **{
        name: Link("stats", "object /", from_rlearn)
        for name in (
            "fitted",
            "vcov",
            "deviance",
            "nobs",
            "sigma",
            "rstudent",
            "hatvalues",
            "cooks.distance",
            "dffits",
            "dfbeta",
            "dfbetas",
            "covratio",
        )
    },
    "confint": Link("stats", "object / parm level", from_rlearn),
    "extractAIC": Link("stats", "fit / scale k", from_rlearn),
    "logLik": Link("stats", "object /", _with_printout),
    **{name: Link("stats", "* k", normal) for name in ("AIC", "BIC")},
    "vif": Link("car", "mod /", from_rlearn),
    "importance": Link("randomForest", "x / type scale", from_rlearn),
    "dist": Link("stats", "x / method diag upper p", vec),
    "as.dist": Link("stats", "m /", vec),
    "cmdscale": Link("stats", "d / k", lambda points: (m := vec(_plain(points))).but(dimnames=(m.axis(0), None))),
    "cutree": Link("stats", "tree k / h", _plain),
    "auc": Link("pROC", "response predictor /", _with_printout),
    "postResample": Link("caret", "pred obs /", from_rlearn),
    "sample.split": Link("caTools", "Y / SplitRatio", _plain),
    **{name: Link("e1071", "x / na.rm type", from_rlearn) for name in ("skewness", "kurtosis")},
}
TESTS = {
    "t.test": "x y / alternative mu paired var.equal conf.level x=formula data subset",
    "wilcox.test": "x y / alternative mu paired exact correct conf.int conf.level x=formula data subset",
    "cor.test": "x y / alternative method exact conf.level continuity x=formula data subset",
    "kruskal.test": "x g / x=formula data subset",
    "chisq.test": "x y / correct p rescale.p simulate.p.value B",
    "fisher.test": "x y / or alternative conf.int conf.level simulate.p.value B",
    "shapiro.test": "x /",
}
LINKS |= {name: Link("stats", formals, _same) for name, formals in TESTS.items()}


def _tibble(frame: pd.DataFrame) -> pd.DataFrame:
    frame.attrs = {"tibble": True}
    return normal(frame)


def _linked(name: str, link: Link) -> Callable[..., Any]:
    def call(*arguments: Any, called: list[str] | None = None, **options: Any) -> Any:
        result = getattr(rlearn, link.target or snake(name))(*arguments, **options)
        if called and not isinstance(arguments[0], str):  # a test names its data as the script did
            result = dataclasses.replace(result, data_name=" and ".join(called[: len(arguments)]))
        elif name == "fitted" and getattr(arguments[0], "method", "") == "kmeans":  # rows are named by cluster
            result = result.set_axis(arguments[0].cluster.astype(str))
        return (link.result or _same)(result)

    call.__name__ = link.target or snake(name)
    return call


for _name, _link in LINKS.items():
    VOCABULARY[_name] = Entry(
        _name,
        _linked(_name, _link),
        _link.package,
        "no" if _name == "set.seed" else "yes",
        spelled="all" if _name in TESTS else "none",
    )
