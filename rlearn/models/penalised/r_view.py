"""glmnet's paths, as R sees them."""

import dataclasses
from typing import Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.core.r_values import from_rlearn, to_rlearn
from rlearn.core.r_view import CaretMethod, Link, Options, RClass, known_options, unnumbered
from rlearn.language.matrices import as_matrix
from rlearn.language.values import RError, Vector, matrix_of, record_of, vec
from rlearn.report.layout import pad_all
from rlearn.report.numbers import format_number

_PATH = (
    "alpha nlambda lambda.min.ratio lambda standardize intercept thresh penalty.factor maxit dfmax pmax exclude "
    "lower.limits upper.limits relax control type.multinomial trace.it"
)
_UNSUPPORTED = "dfmax pmax exclude lower.limits upper.limits relax type.multinomial"


def _by_lambda(model: Any, values: Any, s: Any) -> Vector:
    """A column for each lambda, under glmnet's names."""
    matrix = as_matrix(unnumbered(values))
    if s is None and hasattr(model, "lambda_1se"):
        names = ["lambda.1se"]
    elif s is None:
        names = [f"s{i}" for i in range(matrix.grid.shape[1])]
    elif isinstance(s, str):
        names = [s]
    else:
        names = [f"s={format_number(value)}" for value in np.ravel(s)]
    return matrix.but(dimnames=(matrix.axis(0), names))


def _for_exact(model: Any, options: Options) -> tuple[Any, bool]:
    """Takes `exact` from the options, with the `x` and `y` on which R then fits the model's lambdas again."""
    exact, x, y = (options.pop(name, None) for name in ("exact", "x", "y"))
    if exact and x is not None and y is not None and not hasattr(model, "lambda_1se"):
        model = rlearn.glmnet(x, y, **model.training.request.arguments | {"lambda_": model.lambda_})
    return model, bool(exact)


def _coef(model: Any, s: Any = None, **options: Any) -> Vector:
    model, exact = _for_exact(model, options)
    result = rlearn.coef(model, s, exact=exact, **options)

    def sparse(values: Any) -> Vector:
        return _by_lambda(model, values, to_rlearn(s)).but(classes=("dgCMatrix",))

    if isinstance(result, dict) or model.family == "multinomial":
        return record_of({name: sparse(values) for name, values in result.items()})
    return sparse(result)


def _predict(model: Any, newx: Any, options: Options) -> Vector:
    newx, newoffset = options.pop("newx", newx), options.pop("newoffset", None)
    s, kind = options.pop("s", None), options.pop("type", "link")
    model, exact = _for_exact(model, options)
    known_options(model, options)  # only to refuse the others, or warn of them
    if "coefficients".startswith(kind) and len(kind) > 1:
        return _coef(model, s, exact=exact)
    rows = newx if isinstance(newx, pd.DataFrame | np.ndarray) else to_rlearn(as_matrix(newx))
    result = model.predict(np.asarray(rows), s=s, type=kind, newoffset=newoffset, exact=exact)
    if isinstance(rows, pd.DataFrame):
        result = result.set_axis(rows.index)
    return _by_lambda(model, result, s)


def _summary(model: Any) -> Vector:
    """R has no method, and lists the length, class and mode of each field."""
    if model.family == "multinomial":
        raise RError("summary of a multinomial glmnet only lists its fields. Use print or coef.")
    count = len(model.lambda_)
    numbers = dict.fromkeys(("a0", "beta", "df", "dim", "lambda", "dev.ratio"), count) | {"dim": 2}
    numbers |= dict.fromkeys(("nulldev", "npasses", "jerr"), 1)
    rows = {name: (size, "-none-", "numeric") for name, size in numbers.items()}
    rows["beta"] = (model.beta.size, "dgCMatrix", "S4")
    rows["offset"] = (1, "-none-", "logical")
    if model.family == "binomial":
        rows["classnames"] = (2, "-none-", "character")
    rows["call"] = (1 + len(model.training.request.call().arguments), "-none-", "call")
    rows["nobs"] = (1, "-none-", "numeric")
    grid = np.array(list(rows.values()), dtype=object)
    grid[:, 0] = pad_all(map(str, grid[:, 0]), "right")
    return matrix_of(grid, "character", list(rows), ["Length", "Class", "Mode"], classes=("noquote",))


_VALIDATED = RClass(
    "cv.glmnet",
    "lambda cvm cvsd cvup cvlo nzero call name glmnet.fit lambda.min lambda.1se index",
    predict=_predict,
    predict_formals="s type exact x y",
    takes_raw_rows=True,
    coef=_coef,
)
CLASSES = {
    "CvGlmnetModel": _VALIDATED,
    "GlmnetModel": dataclasses.replace(
        _VALIDATED,
        classes="glmnet",
        summary=_summary,
        fields="a0 beta df dim lambda dev.ratio nulldev npasses jerr offset call nobs",
        read={"beta": lambda m: vec(from_rlearn(m.beta)).but(classes=("dgCMatrix",))},
        plot_options=lambda xvar, named: named if xvar is None else named | {"xvar": xvar},
    ),
}
FUNCTIONS = [
    Link("glmnet", "glmnet", f"x y family weights offset {_PATH} ...", ignored="trace.it", unsupported=_UNSUPPORTED),
    Link(
        "cv.glmnet",
        "glmnet",
        f"x y weights offset type.measure nfolds foldid family grouped keep parallel {_PATH} ...",
        ignored="keep parallel trace.it",
        unsupported=f"grouped {_UNSUPPORTED}",
    ),
]
CARET = {"glmnet": CaretMethod("elasticnet")}
