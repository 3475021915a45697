"""`partial_fit`, and fitting to a stream of frames."""

import copy
from collections.abc import Iterable
from typing import Any

from rlearn.arguments import Count, Positive, checked
from rlearn.core.model import Model
from rlearn.core.request import Request
from rlearn.errors import ArgumentError, DataError
from rlearn.formula.columns import as_frame

_EXACT, _BY_STEPS = ("lm", "naive_bayes", "kmeans"), ("logistic", "glm", "perceptron", "mlp")


@checked
def partial_fit(model: Any, rows: Any, *, learning_rate: Positive | None = None, epochs: Count | None = None) -> Any:
    """A new model that has also learned from `rows`, without going back to the earlier ones.

    lm and naive_bayes give exactly the fit to all rows, and kmeans takes a mini-batch step. logistic, mlp and
    perceptron make `epochs` (1) passes of gradient steps at `learning_rate` (0.05, or the perceptron's own).

    >>> cars = data("cars")
    >>> coef(partial_fit(lm("dist ~ speed", cars.head(10)), cars.tail(40))).round(3).tolist()
    [-17.579, 3.932]
    """
    from rlearn.models.online import exact, steps

    method = model.method if isinstance(model, Model) else type(model).__name__
    if method not in (*_EXACT, *_BY_STEPS) or hasattr(model, "final_model"):
        raise ArgumentError(f"partial_fit can update {', '.join((*_EXACT, *_BY_STEPS))}, but not this {method} model.")
    if method in _EXACT and (learning_rate or epochs):
        raise ArgumentError(f"{method} takes no gradient steps, so it has no learning_rate or epochs.")
    rows = as_frame(rows, "rows")
    if method == "lm":
        sums = copy.copy(model.sums) if isinstance(model, exact.ChunkedLinearModel) else exact.Sums(model.training)
        sums.add(rows)
        return sums.model()
    if method in _EXACT:
        return (steps.more_kmeans if method == "kmeans" else exact.more_bayes)(model, rows)
    if method == "perceptron":
        return steps.more_perceptron(model, rows, learning_rate or model.learning_rate, epochs or 1)
    return steps.more_network(model, rows, learning_rate or 0.05, epochs or 1)


def fit_chunks(request: Request, chunks: Iterable[Any]) -> Any:
    """The request's `lm`, holding one chunk at a time."""
    from rlearn.models.online.exact import Sums

    if request.method.name != "lm":
        raise ArgumentError('Only method="lm" takes its data in chunks. For some others, see partial_fit.')
    sums, waiting, problem = None, 0, DataError("There are no chunks.")
    for chunk in chunks:
        rows = as_frame(chunk, "Each chunk")
        if sums is not None:
            sums.add(rows)
            continue
        try:
            sums = Sums(request.changed(data=rows).prepare())
            sums.n_missing += waiting
        except DataError as error:
            if not rows.isna().any(axis=1).all():
                raise
            waiting, problem = waiting + len(rows), error  # no row of this chunk is complete
    if sums is None:
        raise problem
    return sums.model()
