"""Survival analysis beyond parity with R: properties, bad input, resampling, storage and plots."""

import io

import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from rlearn.engines.concordance import concordance
from rlearn.engines.risk_sets import RiskSets
from tests.parity.generated._survival import subjects
from tests.test_awkward import FRAMES

FORMULA = "Surv(time, status) ~ z + g"
QUIET = pytest.mark.filterwarnings("ignore::rlearn.errors.RlearnWarning")


@pytest.fixture
def d():
    return subjects(np.random.RandomState(5)).dropna().assign(status=lambda d: d["status"] == d["status"].max())


@pytest.mark.parametrize("seed", range(8))
def test_concordance_counts_every_pair(seed):
    random = np.random.default_rng(seed)
    start, length, status, risk, stratum = random.integers(0, [[4], [5], [2], [6], [3]], (5, 40))
    stop, weights = start + length + 1, random.uniform(1, 2, 40)
    outlasts = (stop > stop[:, None]) | ((stop == stop[:, None]) & (status == 0))
    pairs = outlasts & (status[:, None] == 1) & (start < stop[:, None]) & (stratum == stratum[:, None])
    expected = [weights @ (pairs & (np.sign(risk[:, None] - risk) == sign)) @ weights for sign in (1, -1, 0)]
    found = concordance(RiskSets(np.column_stack([start, stop, status]).astype(float), stratum), risk, weights)
    np.testing.assert_allclose(found[:3], expected)


def test_splitting_follow_up_or_shuffling_changes_nothing(d):
    half = d["time"] / 2
    split = pd.concat([d.assign(start=half), d.assign(start=0, time=half, status=False)], ignore_index=True)
    model = rl.coxph("Surv(start, time, status) ~ z + g", split.sample(frac=1, random_state=1))
    pd.testing.assert_frame_equal(rl.tidy(model), rl.tidy(rl.coxph(FORMULA, d)))


def test_whole_weights_repeat_rows(d):
    repeated = d.loc[d.index.repeat(d["k"].astype(int))]
    weighted = rl.coxph(FORMULA, d, weights="k", ties="breslow")
    pd.testing.assert_frame_equal(rl.anova(weighted).table, rl.anova(rl.coxph(FORMULA, repeated, ties="breslow")).table)
    curves = "Surv(time, status) ~ g"
    pd.testing.assert_frame_equal(rl.tidy(rl.survfit(curves, d, weights="k")), rl.tidy(rl.survfit(curves, repeated)))


def test_anova_keeps_the_offset(d):
    table = rl.anova(rl.coxph(FORMULA + " + offset(x / 20)", d))
    assert table["loglik"]["z"] == pytest.approx(rl.log_lik(rl.coxph("Surv(time, status) ~ z + offset(x / 20)", d)))


def test_log_rank_is_the_score_test_without_ties(d):
    d = d.assign(time=d["time"] + np.linspace(0, 0.5, len(d)))
    formula = "Surv(time, status) ~ g + strata(s)"
    assert rl.survdiff(formula, d).chisq == pytest.approx(rl.coxph(formula, d).score)


def test_units_do_not_matter(d):
    other = d.assign(z=d["z"] * 1e-6 + 1, time=d["time"] * 1e-12)
    np.testing.assert_allclose(
        rl.tidy(rl.coxph(FORMULA, other))["statistic"], rl.tidy(rl.coxph(FORMULA, d))["statistic"]
    )


@pytest.mark.parametrize("function", [rl.survfit, rl.survdiff, rl.coxph])
@pytest.mark.parametrize(
    ("left", "message"),
    [
        ("Surv(time - 5, status)", "negative time"),
        ("time", "made by Surv"),
        ("Surv(time, k)", "status must be 0 and 1"),
        ("Surv(time, g)", "status holds classes"),
        ("Surv(g, status)", "time must be a number"),
        ("Surv(time, status, type = 'left')", "not supported"),
    ],
)
def test_a_bad_response_is_named(d, function, left, message):
    with pytest.raises(rl.RlearnError, match=message):
        function(f"{left} ~ b", d)


@pytest.mark.parametrize("function", [rl.survdiff, rl.coxph])
def test_no_events(d, function):
    with pytest.raises(rl.DataError, match="no events"):
        function("Surv(time, status) ~ g", d.assign(status=0))


@pytest.mark.parametrize("column", ["I(b * !status)", "time"])
def test_an_infinite_coefficient_is_named(d, column):
    with pytest.warns(rl.RlearnWarning, match="may be infinite"):
        rl.coxph(f"Surv(time, status) ~ {column} + z", d)


def test_too_few_steps_are_told(d):
    with pytest.warns(rl.RlearnWarning, match="did not converge"):
        rl.coxph(FORMULA, d, iter_max=1)


@QUIET
@pytest.mark.parametrize("title", FRAMES)
def test_awkward_frames_give_an_answer_or_our_own_error(title):
    frame = FRAMES[title]
    frame = frame.assign(t=np.arange(len(frame)) % 7, e=np.arange(len(frame)) % 3 > 0).drop(columns=["y", "label"])
    for function in (rl.coxph, rl.survfit, rl.survdiff):
        try:
            result = function("Surv(t, e) ~ .", frame)
            assert repr(result) and len(rl.glance(result)) and rl.tidy(result) is not None
            if function is rl.coxph:
                assert np.isfinite(rl.predict(result)).all()
                assert repr(rl.summary(result)) and repr(rl.survfit(result)) and repr(rl.cox_zph(result))
        except rl.RlearnError as error:
            assert len(str(error).split()) > 3


@pytest.mark.parametrize("kind", ["lp", "risk", "expected", "survival", "terms"])
def test_one_prediction_for_each_row(d, kind):
    model, new = rl.coxph(FORMULA + " + strata(s)", d), d.iloc[[5, 3, 9]].assign(z=[0, np.nan, 1])
    predicted = pd.DataFrame(rl.predict(model, new, type=kind))
    assert predicted.index.equals(new.index) and predicted.isna().any(axis=1).tolist() == [False, True, False]
    assert len(rl.predict(model, new[:0], type=kind)) == 0


def test_new_rows_keep_the_coding_of_the_status(d):
    d = d.assign(status=d["status"] + 1)
    assert {status for _, status in rl.coxph(FORMULA, d).truth_in(d[d["status"] == 1])} == {0}


def test_a_stored_model_is_whole(d, tmp_path):
    model = rl.coxph(FORMULA + " + strata(s)", d, weights="w")
    rl.save_model(model, tmp_path / "cox.rlearn")
    copy = rl.load_model(tmp_path / "cox.rlearn")
    assert repr(rl.summary(copy)) == repr(rl.summary(model)) and repr(rl.cox_zph(copy)) == repr(rl.cox_zph(model))
    np.testing.assert_array_equal(rl.survfit(copy, newdata=d[:2]).surv, rl.survfit(model, newdata=d[:2]).surv)


def test_can_be_explained(d):
    model = rl.coxph("Surv(time, status) ~ z + b", d)
    assert rl.importance(model, seed=1).index[0] == "z"
    assert rl.partial_dependence(model, "z", n_pt=3).table["log hazard ratio"].is_monotonic_increasing


def test_plots_render(d):
    model = rl.coxph(FORMULA, d)
    curves = rl.plot(rl.survfit("Surv(time, status) ~ g", d))
    counts = curves.layers[-2].geom.data
    assert counts.loc[counts["time"] == 0, "text"].astype(int).tolist() == d.groupby("g").size().tolist()
    predicted = rl.plot(rl.survfit(model, newdata={"z": [0, 0], "g": ["a", "bb"]}), fun="cumhaz")
    assert predicted.data["curve"].unique().tolist() == ["g=a", "g=bb"]
    eventless = rl.plot(rl.survfit("Surv(time, status) ~ 1", d.assign(status=0)))
    for picture in (curves, predicted, eventless, rl.plot(rl.cox_zph(model))):
        picture.save(io.BytesIO(), "png", dpi=30, verbose=False)


def test_expected_events_agree_on_old_and_new_rows(d):
    model = rl.coxph("Surv(start, time, status) ~ z + offset(x / 50) + strata(s)", d, ties="breslow")
    np.testing.assert_allclose(rl.predict(model, d, type="expected"), d["status"] - rl.residuals(model), atol=1e-10)


def test_concordance_is_the_score_of_resampling(d):
    model = rl.fit(FORMULA, d, "coxph")
    with pytest.warns(rl.RlearnWarning, match="flatter"):
        assert rl.evaluate(model, d)["Concordance"] == pytest.approx(model.concordance["concordance"])
    table = rl.compare({"z": FORMULA, "noise": "Surv(time, status) ~ b"}, d, "coxph", folds=3, seed=1).table
    assert table.index[0] == "z" and table.loc["baseline", "Concordance"] == 0.5
    assert 0.55 < rl.cross_validate(model, folds=3, seed=1).mean["Concordance"] < 0.8


def test_too_many_predicted_steps_are_refused():
    generator = np.random.default_rng(1)
    rows = pd.DataFrame({"time": np.arange(1, 6001), "status": 1, "x": generator.normal(size=6000)})
    with pytest.raises(rl.RlearnError, match="36,000,000 steps"):
        rl.survfit(rl.coxph("Surv(time, status) ~ x", rows), newdata=rows)


@pytest.mark.parametrize(
    ("right", "reference", "expected"),
    [
        ("vs", "strata", 2.6200000),
        ("vs", "sample", 2.6200000),
        ("vs", "zero", 2.6200000),
        ("drat", "strata", 2.8180594),
        ("drat", "sample", 2.8180594),
        ("drat", "zero", 1.9483538),
        ("drat + strata(vs)", "strata", -0.2646972),
        ("drat + strata(vs)", "sample", 2.8187267),
        ("drat + strata(vs)", "zero", 1.9569302),
    ],
)
def test_new_rows_keep_their_offset_as_in_r(right, reference, expected):
    cars = rl.data("mtcars")
    model = rl.coxph(f"Surv(mpg, am) ~ {right} + offset(wt)", cars)
    assert rl.predict(model, cars, reference=reference).iloc[0] == pytest.approx(expected, rel=1e-6)
    assert rl.predict(model, reference=reference).iloc[0] == pytest.approx(expected, rel=1e-6)
