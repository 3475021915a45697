"""`partial_fit`, which each method serves with the function that it declares."""

from inspect import signature
from pkgutil import resolve_name
from typing import Any

from rlearn.arguments import Count, Positive, checked
from rlearn.core.model import Model
from rlearn.errors import ArgumentError
from rlearn.formula.columns import as_frame
from rlearn.models.registry import METHODS, find_method


@checked
def partial_fit(model: Any, rows: Any, *, learning_rate: Positive | None = None, epochs: Count | None = None) -> Any:
    """Teach a model more rows, without going back to the earlier ones.

    Use it when data arrive over time, or do not fit in memory. lm and naive_bayes give exactly the
    fit to all rows, and kmeans takes a mini-batch step. logistic, mlp and perceptron take gradient
    steps.

    Parameters
    ----------
    model : fitted model
        A model of one of those methods.
    rows : DataFrame
        The new rows, with the model's columns, the response among them.
    learning_rate
        The size of a gradient step: by default 0.05, or the perceptron's own. A larger one gives
        the new rows more say.
    epochs
        The number of passes of gradient steps over the new rows: by default 1.

    Returns
    -------
    model
        A new model. The one that you gave is not changed.

    Notes
    -----
    In R: no general function. For a linear model, `update` of the biglm package.

    See Also
    --------
    update : Fits again from the start.

    References
    ----------
    Bottou (2010), Large-scale machine learning with stochastic gradient descent, Proceedings of
    COMPSTAT.

    Examples
    --------
    >>> cars = data("cars")
    >>> coef(partial_fit(lm("dist ~ speed", cars.head(10)), cars.tail(40))).round(3).tolist()
    [-17.579, 3.932]
    """
    name = model.method if isinstance(model, Model) else type(model).__name__
    updating = model.training.request.method.updating if isinstance(model, Model) else None
    if updating is None or hasattr(model, "final_model"):
        able = [other for other in METHODS if find_method(other).updating]
        raise ArgumentError(f"partial_fit can update {', '.join(able)}, but not this {name} model.")
    learn_more = resolve_name(updating)
    given = {"learning_rate": learning_rate, "epochs": epochs}
    steps = {option: value for option, value in given.items() if value is not None}
    if steps.keys() - signature(learn_more).parameters:
        raise ArgumentError(f"{name} takes no gradient steps, so it has no learning_rate or epochs.")
    return learn_more(model, as_frame(rows, "rows"), **steps)
