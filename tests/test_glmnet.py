"""Penalised models: optimality, edge cases and errors. The comparisons with R are in tests/parity."""

import pickle

import numpy as np
import pytest

import rlearn as rl

CARS, IRIS = rl.data("mtcars"), rl.data("iris")
X, Y = CARS.iloc[:, 1:6], CARS["mpg"]


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson"])
@pytest.mark.parametrize("seed", range(3))
def test_fit_meets_the_optimality_conditions(family, seed):
    random = np.random.default_rng(seed)
    x, alpha, penalty = random.normal(size=(60, 5)), random.uniform(), random.uniform(0.02, 0.2)
    y = (x[:, 0] + random.normal(size=60) > 0).astype(float)
    data = dict(zip("abcde", x.T, strict=True)) | {"y": y}
    model = rl.fit("y ~ .", data, "elasticnet", alpha=alpha, lambda_=penalty, family=family)
    beta = rl.coef(model).to_numpy()[1:] * x.std(axis=0)
    ridge = penalty * (1 - alpha) / (y.std() if family == "gaussian" else 1)
    pull = (x / x.std(axis=0)).T @ (y - rl.predict(model, type="response")) / 60 - ridge * beta
    np.testing.assert_allclose(pull[beta != 0], penalty * alpha * np.sign(beta[beta != 0]), atol=1e-7)
    assert (np.abs(pull[beta == 0]) <= penalty * alpha).all()


def test_one_path_answers_for_a_grid():
    models = [rl.fit("Species ~ .", IRIS, "lasso", lambda_=value) for value in (0.05, 0.2)]
    for model, found in zip(models, models[0].path_for(models[0].frame, [0.05, 0.2]), strict=True):
        np.testing.assert_allclose(found, rl.predict(model, type="prob"), atol=1e-6)


def test_fit_says_what_it_chose():
    model = rl.fit("mpg ~ wt + hp + drat", CARS, "lasso", seed=1)
    assert model.lambda_ == model.cv.lambda_min and "Chose lambda" in repr(model)
    assert model.importance().index[0] == "wt"


def test_a_class_without_rows_has_no_chance():
    training = rl.fit("Species ~ .", IRIS, "ridge", lambda_=0.1).training
    model = training.with_frame(training.frame.take(np.arange(100))).learn()
    assert rl.predict(model, IRIS, type="prob")["virginica"].max() < 1e-100


def test_arrays_constant_columns_and_pickles():
    x = X.assign(one=0.1).to_numpy()
    model = pickle.loads(pickle.dumps(rl.cv_glmnet(x, Y, nlambda=10, seed=1)))
    assert not model.glmnet_fit.beta.loc["V6"].any()
    np.testing.assert_allclose(rl.predict(model, newx=x[:2], s="lambda.min"), rl.predict(model, s=model.lambda_min)[:2])
    assert len(rl.tidy(model)) == len(model.lambda_) and len(rl.augment(model.glmnet_fit)) == 32


def test_running_out_of_passes_warns():
    with pytest.warns(rl.RlearnWarning, match="did not converge"):
        assert len(rl.glmnet(X, Y, maxit=20).lambda_) < 20


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: rl.glmnet(X, Y, alpha=2), "alpha"),
        (lambda: rl.glmnet(X, Y, lambda_=-1), "lambda_"),
        (lambda: rl.glmnet(X, Y, nlambda=10**9), "fewer lambdas"),
        (lambda: rl.glmnet(X, Y, penalty_factor=[1]), "5 columns"),
        (lambda: rl.glmnet(X, Y * 0), "only one value"),
        (lambda: rl.glmnet(X * 0, Y), "constant"),
        (lambda: rl.glmnet(X, -Y, "poisson"), "negative"),
        (lambda: rl.glmnet("Species ~ .", IRIS, "binomial"), "multinomial"),
        (lambda: rl.coef(rl.glmnet(X, Y), s="lambda.min"), "cv_glmnet"),
        (lambda: rl.cv_glmnet(X, Y, nfolds=50), "folds"),
        (lambda: rl.cv_glmnet(X, Y, foldid=[1, 2, 3]), "foldid"),
        (lambda: rl.cv_glmnet(X, Y, type_measure="auc"), "binomial"),
        (lambda: rl.fit("mpg ~ .", CARS, "lasso", alpha=0.5), "no argument 'alpha'"),
        (lambda: rl.fit("mpg ~ .", CARS, "lasso", lambda_=1, nfolds=5), "nfolds"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(rl.RlearnError, match=words):
        call()
