"""Files of the first release, what a loaded model advises, and formulas that pick their own rows."""

import lzma
import pickle
from pathlib import Path

import joblib
import numpy as np
import pytest

import rlearn as rl
from rlearn.arrays import TEXT
from rlearn.errors import ArgumentError, DataError, FormulaError
from tests.versions import needs_pandas_3

STORED = Path(__file__).parent / "stored"
CARS, AIR = rl.data("mtcars"), rl.data("airquality")


def again(value):
    return pickle.loads(pickle.dumps(value))


@pytest.mark.skipif(TEXT is not object, reason="pandas 3 opens it")
def test_pandas_2_says_how_to_open_a_model_of_the_first_release():
    with pytest.raises(rl.DataError, match="needs pandas 3"):
        rl.load_model(STORED / "0.1.0.joblib")


@needs_pandas_3
def test_a_joblib_file_of_the_first_release_opens():
    """The file holds `lm("mpg ~ wt + factor(cyl)", mtcars)`, dumped with `compress=3`."""
    model = rl.load_model(STORED / "0.1.0.joblib")
    np.testing.assert_allclose(model.predict(CARS), rl.lm("mpg ~ wt + factor(cyl)", CARS).predict(CARS))


@pytest.mark.parametrize("name", ["m.joblib", "m.z", "m.gz", "m.bz2", "m.xz"])
def test_joblib_files_open_however_they_are_compressed(tmp_path, name):
    model = rl.lm("mpg ~ wt", CARS)
    joblib.dump({"model": model, "numbers": np.arange(3.0)}, tmp_path / name)
    found = rl.load_model(tmp_path / name)
    assert str(found["model"]) == str(model)
    assert found["numbers"].tolist() == [0, 1, 2]


def test_pickle_sends_a_file_of_the_first_release_to_load_model():
    with pytest.raises(DataError, match="load_model"):
        pickle.loads(lzma.decompress((STORED / "0.1.0.pickle.xz").read_bytes()))


@pytest.mark.parametrize("arguments", [{"subset": "Month > 5"}, {"na_action": "exclude"}])
def test_partial_fit_asks_for_lost_rows_and_the_advice_works(arguments):
    model = rl.lm("Ozone ~ Wind", AIR, **arguments)
    with pytest.raises(ArgumentError, match="data="):
        rl.partial_fit(again(model), AIR)
    advised = rl.partial_fit(rl.update(again(model), data=AIR), AIR)
    np.testing.assert_allclose(advised.coef(), rl.partial_fit(model, AIR).coef())


def test_variables_that_are_cut_alike_are_fitted():
    model = rl.lm("Ozone[51:100] ~ Wind[51:100]", AIR)
    expected = rl.lm("Ozone ~ Wind", AIR.iloc[50:100]).coef()
    np.testing.assert_allclose(model.coef(), expected)
    np.testing.assert_allclose(rl.update(again(model)).coef(), expected)
    for fitted in (model, again(model)):
        with pytest.raises(FormulaError, match="subset="):
            rl.plot_fit(fitted)
    with pytest.raises(DataError, match="50 values"):
        rl.lm("Ozone[51:100] ~ Wind", AIR)


def test_the_path_within_a_cross_validation_predicts_at_every_lambda():
    model = rl.fit("mpg ~ wt + hp", CARS, "lasso", seed=1)
    for path in (model.cv.glmnet_fit, again(model.cv.glmnet_fit)):
        assert path.predict().shape == (len(CARS), len(path.lambda_))


def test_only_gam_smooths():
    with pytest.raises(FormulaError, match="cannot smooth"):
        rl.lm("mpg ~ s(wt)", CARS)
    assert rl.gam("mpg ~ s(wt)", data=CARS).deviance() < rl.lm("mpg ~ wt", CARS).deviance()
