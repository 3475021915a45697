"""The penalties and mixes that tuning tries."""

from dataclasses import replace
from typing import Any

import numpy as np

from rlearn.core.request import Training
from rlearn.core.tuning import Path, Tuning, with_parameters
from rlearn.errors import DataError
from rlearn.models.penalised.setup import THRESH, arrays


def _grid(training: Training, length: int) -> dict[str, Any]:
    """Spread over the path that these data call for. One fit serves them all, so there are three times as many."""
    from rlearn.engines.elastic_net import fit_path

    model = with_parameters(training, {"lambda_": 1e10}).learn()
    options = replace(model.options, lambdas=None, thresh=THRESH)
    lambdas = fit_path(*arrays(model.training, options.family), options).lambdas
    if not (lambdas > 0).all():
        raise DataError("No predictor varies with the response, so there is no penalty to tune.")
    mixes = {"alpha": np.linspace(0.1, 1, length)} if "alpha" in training.request.method.parameters else {}
    return mixes | {"lambda_": np.geomspace(lambdas[-1], lambdas[min(1, len(lambdas) - 1)], 3 * length)}


TUNING = Tuning(_grid, ("lambda_",), Path("lambda_", max))
PATH_TUNING = replace(TUNING, path=Path("lambda_", list))  # a path knows only the lambdas that it was fitted at
