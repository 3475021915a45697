"""Naive Bayes, lda and qda, against R's recorded answers on seeded synthetic data."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rlearn as rl

ANSWERS = json.loads(Path(__file__).with_name("generative_answers.json").read_text())


@pytest.mark.parametrize("case", ANSWERS)
@pytest.mark.parametrize("name", ["lda", "qda", "naive_bayes"])
def test_matches_r(case, name):
    d, fit = pd.read_csv(io.StringIO(case["csv"])), getattr(rl, name)
    if name == "naive_bayes":
        d.loc[2, "u"] = np.nan
        model = fit("y ~ .", d, laplace=case["laplace"])
        found = model.predict(d, "raw", threshold=0.01, eps=0.02).to_numpy()
    else:
        model = fit("y ~ .", data=d)
        found = np.hstack([model.predict(d).posterior, fit("y ~ .", d, cv=True).posterior])
    assert repr(model).rstrip("\n") == case[name]["text"].rstrip("\n")
    np.testing.assert_allclose(found[:, [0, -1]], case[name]["outer_columns"], atol=1e-8)


@pytest.mark.parametrize("fit", [rl.lda, rl.qda])
def test_bad_input_is_named(fit):
    with pytest.raises(rl.DataError, match="flat"):
        fit("Species ~ .", rl.data("iris").assign(flat=1.0))
    with pytest.raises(rl.ArgumentError, match="prior"):
        fit("Species ~ .", rl.data("iris"), prior=[0.5, 0.5])


def test_small_group_is_named():
    with pytest.raises(rl.DataError, match="virginica is too small"):
        rl.qda("Species ~ .", rl.data("iris").iloc[:103])
