"""Declarations that have yet to move into their families."""

from typing import Any

import numpy as np

from rlearn.core.tuning import Path, Tuning


def _neighbours(_: Any, length: int) -> dict[str, Any]:
    return {"k": 5 + 2 * np.arange(length)}


def _boosting(_: Any, length: int) -> dict[str, Any]:
    return {"interaction_depth": 1 + np.arange(length), "n_trees": 50 * (1 + np.arange(length))}


def _layers(_: Any, length: int) -> dict[str, Any]:
    return {"hidden": 2 ** (1 + np.arange(min(length, 6))), "decay": np.geomspace(0.01, 1, length)}


PENDING: dict[str, dict[str, Any]] = {
    "knn": {"tuning": Tuning(_neighbours, ("k",), Path("k", max))},
    "gbm": {"tuning": Tuning(_boosting, path=Path("n_trees", max))},
    "mlp": {"tuning": Tuning(_layers, ("decay",)), "updating": "rlearn.models.neural.online:more_steps"},
    "kmeans": {"updating": "rlearn.models.clustering.online:more_rows"},
}
