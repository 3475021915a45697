"""Discriminant analysis and naive Bayes, as R sees them."""

from typing import Any

from rlearn.core.r_values import from_rlearn
from rlearn.core.r_view import (
    X_AND_Y,
    CaretMethod,
    Link,
    Options,
    RClass,
    likeliest_classes,
    predicted,
    unnamed_predictions,
)
from rlearn.language.values import Vector, matrix_of, record_of


def _discriminate(model: Any, rows: Any, options: Options) -> Vector:
    options.pop("type", None)
    result = predicted(model, rows, options)
    parts = {"class": likeliest_classes(model, result.posterior), "posterior": from_rlearn(result.posterior)}
    if result.x is not None:
        parts["x"] = from_rlearn(result.x)
    return record_of(parts)


def _class_counts(model: Any) -> Vector:
    counts = model.apriori
    return Vector(counts, "integer", dim=counts.shape, dimnames=[model.levels], titles=("Y",), classes=("table",))


def _tables(model: Any) -> Vector:
    def table(name: str, cells: Any) -> Vector:
        matrix = matrix_of(cells.to_numpy(), rows=model.levels).but(titles=("Y", name.strip("`")))
        if model._is_normal(name):
            return matrix
        return matrix.but(dimnames=(model.levels, list(cells)), classes=("table",))

    return record_of({name.strip("`"): table(name, cells) for name, cells in model.tables.items()})


CLASSES = {
    "LinearDiscriminant": RClass(
        "lda", "prior counts means scaling lev svd N call terms xlevels", predict=_discriminate
    ),
    "QuadraticDiscriminant": RClass(
        "qda", "prior counts means scaling ldet lev N call terms xlevels", predict=_discriminate
    ),
    "Prediction": RClass("list", "class posterior x"),
    "NaiveBayes": RClass(
        "naiveBayes",
        "apriori tables levels isnumeric call",
        {"apriori": _class_counts, "tables": _tables},
        predict=unnamed_predictions,
    ),
}
FUNCTIONS = [
    Link("naiveBayes", "e1071", "formula data laplace subset na.action ...", aliases=X_AND_Y),
    Link(
        "lda qda",
        "MASS",
        "formula data subset na.action prior tol method CV nu ...",
        unsupported="tol method nu",
        aliases={"x": "formula", "grouping": "data"},
    ),
]
CARET = {"nb": CaretMethod("naive_bayes", renumbers_rows=True)}
