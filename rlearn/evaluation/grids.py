"""What tuning knows of each method: a default grid, which end of a parameter is simpler, and what one fit can serve."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from rlearn.core.request import Training
from rlearn.errors import DataError
from rlearn.formula.frame import ModelFrame


class Path(NamedTuple):
    """A parameter whose values all follow from one fit. `along` gives a model, or its predictions, for each."""

    name: str
    fitted_at: Callable[[Sequence[Any]], Any]
    along: Callable[[Any, ModelFrame, Sequence[Any]], Iterable[Any]]


@dataclass(frozen=True)
class Tuning:
    """`grid(training, length)` gives the values to try.

    Of a parameter in `simpler_when_large`, larger values win ties.
    """

    grid: Callable[[Training, int], Mapping[str, Any]]
    simpler_when_large: tuple[str, ...] = ()
    path: Path | None = None
    while_resampling: Callable[[Training], dict[str, Any]] = lambda _: {}


def _learned(training: Training, **parameters: Any) -> Any:
    return replace(training, request=training.request.changed(**parameters)).learn()


def _complexities(training: Training, length: int) -> dict[str, Any]:
    """caret's: the largest values of the full tree's table, or an even sequence if it has too few."""
    values = _learned(training, cp=0, xval=0).cptable["CP"].to_numpy()
    return {"cp": values[:length] if len(values) >= length else np.linspace(values.min(), values.max(), length)}


def _bare_tree(training: Training) -> dict[str, Any]:
    """A fold's tree is never shown, so it needs no rival splits, and surrogates only if some row could follow one."""
    complete = all(isinstance(x, np.ndarray) and not np.isnan(x).any() for x in training.frame.columns.values())
    return {"xval": 0, "maxcompete": 0} | ({"maxsurrogate": 0} if complete else {})


def _tried_predictors(training: Training, length: int) -> dict[str, Any]:
    count = len(training.frame.terms.predictors)
    spaced = np.linspace(min(2, count), count, length) if count < 500 else np.geomspace(2, count, length)
    return {"mtry": np.unique(np.floor(spaced + 1e-9).astype(int)) if length > 1 else [max(1, int(count**0.5))]}


def _penalties(training: Training, length: int) -> dict[str, Any]:
    """Spread over the path that these data call for. One fit serves them all, so there are three times as many."""
    from rlearn.engines.elastic_net import fit_path
    from rlearn.models.penalised.setup import THRESH, arrays

    model = _learned(training, lambda_=1e10)
    lambdas = fit_path(*arrays(model.training), replace(model.options, lambdas=None, thresh=THRESH)).lambdas
    if not (lambdas > 0).all():
        raise DataError("No predictor varies with the response, so there is no penalty to tune.")
    mixes = {"alpha": np.linspace(0.1, 1, length)} if training.request.method.name == "elasticnet" else {}
    return mixes | {"lambda_": np.geomspace(lambdas[-1], lambdas[min(1, len(lambdas) - 1)], 3 * length)}


def _first_trees(model: Any, _: ModelFrame, counts: Sequence[int]) -> Iterable[Any]:
    return (replace(model, trees=model.trees[:count], cv_error=None, valid_error=None) for count in counts)


def _decays(length: int) -> list[float]:
    return [0, *np.logspace(-1, -4, length - 1)]


_PENALISED = Tuning(
    _penalties, ("lambda_",), Path("lambda_", max, lambda m, frame, values: m._predict_each_lambda(frame, values))
)
TUNING = {
    "knn": Tuning(
        lambda _, n: {"k": 5 + 2 * np.arange(n)},
        ("k",),
        Path("k", max, lambda m, frame, ks: m._predict_each_k(frame, ks)),
    ),
    "rpart": Tuning(
        _complexities,
        ("cp", "minsplit", "minbucket"),
        Path("cp", min, lambda m, _, values: map(m.prune, values)),
        _bare_tree,
    ),
    "rf": Tuning(_tried_predictors, ("nodesize",)),
    "gbm": Tuning(
        lambda _, n: {"interaction_depth": 1 + np.arange(n), "n_trees": 50 * (1 + np.arange(n))},
        (),
        Path("n_trees", max, _first_trees),
    ),
    "svm": Tuning(lambda _, n: {"cost": 2.0 ** np.arange(-2, n - 2)}),
    "mlp": Tuning(
        lambda _, n: {"hidden": 2 ** (1 + np.arange(min(n, 6))), "decay": np.geomspace(0.01, 1, n)}, ("decay",)
    ),
    "multinom": Tuning(lambda _, n: {"decay": _decays(n)}, ("decay",)),
    "loess": Tuning(lambda _, n: {"span": np.linspace(0.75, 0.3, n)}, ("span",)),
    **dict.fromkeys(("ridge", "lasso", "elasticnet"), _PENALISED),
}
