"""gbm's losses from R's seed (gbm 2.2.3), as recorded by parity/gbm_seeds.R."""

import json
from pathlib import Path

import numpy as np
import pytest

import rlearn as rl

CASES = json.loads((Path(__file__).parent / "parity" / "gbm_seeds.json").read_text())
WEIGHTS = {"none": np.ones(140), "some": 1 + np.sin(np.arange(1, 141)) / 2}


@pytest.mark.parametrize("case", CASES, ids=lambda case: "{distribution}-{weights}-{folds}".format(**case))
def test_losses_are_those_of_r(case, request):
    if case["folds"] and (case["weights"] == "some" or case["distribution"] == "multinomial"):
        request.applymarker(pytest.mark.xfail(reason="differs from R, as docs/boosting.md says", strict=True))
    flowers = rl.data("iris").iloc[np.arange(1, 141) * 67 % 151 - 1].reset_index(drop=True)
    weights = WEIGHTS[case["weights"]]
    settings = {"n_trees": 6, "interaction_depth": 2, "n_minobsinnode": 5, "cv_folds": case["folds"]}
    model = rl.gbm(case["formula"], flowers, case["distribution"], weights, seed=case["seed"], **settings)
    lag = int(case["distribution"] == "multinomial")  # R gives the loss before each iteration, not after it
    np.testing.assert_allclose(model.train_error[: 6 - lag], case["train"][lag:], rtol=1e-8)
    if case["folds"]:
        np.testing.assert_allclose(model.cv_error[: 6 - lag], case["cv"][lag:], rtol=1e-8)
