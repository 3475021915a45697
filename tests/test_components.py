"""pcr, plsr and the adjustments for many tests, beyond what is compared with R."""

import itertools

import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from rlearn.engines import latent

MTCARS = rl.data("mtcars")
BOTH = pytest.mark.parametrize("function", [rl.pcr, rl.plsr])


def drawn(rows, width):
    random = np.random.default_rng(width)
    frame = pd.DataFrame(random.normal(3, 1, (rows, width))).add_prefix("x")
    return frame.assign(twin=2 * frame["x0"], y=frame["x1"] + random.normal(size=rows))


@BOTH
@pytest.mark.parametrize(("width", "scale", "center"), [(4, True, True), (40, False, True), (40, True, False)])
def test_cross_validation_is_refitting(function, width, scale, center, monkeypatch):
    frame, options = drawn(21, width), {"scale": scale, "center": center}
    model = function("y ~ .", frame, 3, validation="CV", segments=4, seed=1, **options)
    for rows in model.validation.held_out:
        refitted = function("y ~ .", frame.drop(index=rows), 3, **options)
        np.testing.assert_allclose(model.validation.pred[rows, 0], refitted.predict(frame.iloc[rows]))
    monkeypatch.setattr(latent, "_CELLS_AT_ONCE", 1)
    one_by_one = function("y ~ .", frame, 3, validation="CV", segments=model.validation.segments, **options)
    np.testing.assert_allclose(rl.rmsep(one_by_one).val, rl.rmsep(model).val)


@BOTH
def test_all_components_give_least_squares_even_with_dependent_columns(function):
    frame = drawn(30, 4)
    model, linear = function("y ~ .", frame, validation="LOO"), rl.lm("y ~ . - twin", frame)
    np.testing.assert_allclose(rl.fitted(model, ncomp=5), rl.fitted(linear))
    left_out = rl.residuals(linear) / (1 - rl.hatvalues(linear))
    assert rl.msep(model).val.loc["CV", "5 comps"] == pytest.approx(np.mean(left_out**2))


@BOTH
def test_a_column_that_varies_in_one_row_can_be_scaled_in_every_segment(function):
    frame = drawn(20, 3).drop(columns="twin").assign(rare=[1] + [0] * 19)
    model = function("y ~ .", frame, 2, scale=True, validation="LOO")
    without = function("y ~ . - rare", frame[1:], 2, scale=True)
    np.testing.assert_allclose(model.validation.pred[0], without.predict(frame[:1]))


def test_new_data_may_be_the_model_matrix():
    model = rl.pcr("mpg ~ log(wt) + factor(cyl)", MTCARS)
    matrix = rl.model_matrix("mpg ~ log(wt) + factor(cyl)", MTCARS).iloc[:, 1:]
    pd.testing.assert_series_equal(model.predict(matrix, ncomp=2), model.predict(MTCARS, ncomp=2))
    np.testing.assert_allclose(model.predict(matrix.to_numpy()), model.predict())


def test_test_errors_leave_out_incomplete_rows():
    model, new = rl.plsr("mpg ~ wt + hp", MTCARS), MTCARS[:8].copy()
    new.loc[new.index[1], "mpg"] = new.loc[new.index[4], "wt"] = np.nan
    pd.testing.assert_frame_equal(rl.rmsep(model, newdata=new).val, rl.rmsep(model, newdata=new.dropna()).val)


def test_fit_chooses_by_cross_validation():
    model = rl.fit("mpg ~ .", MTCARS, "pcr", scale=True, seed=2)
    assert model.chosen == rl.rmsep(model, intercept=False).val.loc["CV"].argmin() + 1 < model.ncomp
    pd.testing.assert_series_equal(model.predict(), model.predict(ncomp=model.chosen))


@pytest.mark.parametrize(
    ("method", "errors"), [("pcr", [3.030107, 3.203423, 3.404012]), ("plsr", [3.032429, 3.210484, 3.182373])]
)
def test_train_gives_carets_errors(method, errors):
    rl.set_seed(1)
    trained = rl.train("mpg ~ .", MTCARS, method=method, tr_control=rl.train_control("cv", 3))
    assert trained.results["RMSE"].tolist() == pytest.approx(errors)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rl.pcr("mpg ~ wt + hp", MTCARS, 3), "only 2 columns"),
        (lambda: rl.plsr("mpg ~ .", MTCARS[:5], 5), "at most 4 components"),
        (lambda: rl.pcr("mpg ~ .", MTCARS.assign(vs=1), scale=True), "cannot be scaled: vs"),
        (lambda: rl.pcr("mpg ~ .", MTCARS, segments=5), 'validation="CV"'),
        (lambda: rl.pcr("mpg ~ .", MTCARS, validation="CV", segments=[[1, 2], [2, 3]]), "from 1 to 32 once"),
        (lambda: rl.pcr("mpg ~ .", MTCARS, 2).predict(ncomp=3), "from 1 to 2"),
        (lambda: rl.rmsep(rl.pcr("mpg ~ .", MTCARS), "CV"), "fitted with validation"),
        (lambda: rl.rmsep(rl.lm("mpg ~ .", MTCARS)), "model"),
        (lambda: rl.p_adjust([0.1, 5]), "from 0 to 1"),
        (lambda: rl.p_adjust([0.1, 0.2], n=1), "at least 2"),
        (lambda: rl.pairwise_t_test([1, 2, 3], [1, 1, 1]), "at least 2 groups"),
        (lambda: rl.pairwise_t_test(MTCARS["mpg"], MTCARS["cyl"], paired=True), "group 6 .* group 4"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(rl.RlearnError, match=message):
        call()


@pytest.mark.parametrize("seed", range(5))
def test_hommel_is_the_closure_of_simes(seed):
    p = np.sort(np.random.default_rng(seed).uniform(size=6) ** 3)
    sets = [list(members) for size in range(1, 7) for members in itertools.combinations(range(6), size)]
    simes = [(members, min(p[members] * len(members) / np.arange(1, len(members) + 1))) for members in sets]
    closure = [max(value for members, value in simes if i in members) for i in range(6)]
    assert rl.p_adjust(p, "hommel") == pytest.approx(closure)


def test_adjusted_values_keep_their_labels_and_gaps():
    adjusted = rl.p_adjust(pd.Series([0.01, None, 0.03], list("abc"), name="p"))
    pd.testing.assert_series_equal(adjusted, pd.Series([0.02, np.nan, 0.03], list("abc"), name="p"))
    assert len(rl.p_adjust([])) == 0 and np.isnan(rl.p_adjust([np.nan], "BY")).all()


def test_pairwise_tests_take_a_formula():
    tests = rl.pairwise_t_test("mpg ~ cyl", MTCARS)
    pd.testing.assert_frame_equal(tests.p_value, rl.pairwise_t_test(MTCARS["mpg"], MTCARS["cyl"]).p_value)
    assert rl.tidy(tests).iloc[:, :2].to_numpy().tolist() == [["6", "4"], ["8", "4"], ["8", "6"]]
