"""Designed experiments, beyond the comparisons with R in tests/parity."""

import io

import numpy as np
import pandas as pd
import plotnine
import pytest
from scipy import stats

import rlearn as rl
from rlearn.models.linear import strata
from rlearn.random import studentized_range
from tests.parity.generated._designs import experiment

pytestmark = pytest.mark.filterwarnings("ignore:The Error")
SPLIT_PLOT = "y ~ a * b + Error(s/a)"


@pytest.fixture
def plots():
    return experiment(np.random.RandomState(0), balanced=True)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("error", ["s/a", "g/s", "s/(a * b)"])
def test_large_designs_take_paths_that_agree(seed, error, monkeypatch):
    frame, formula = experiment(np.random.RandomState(seed)), f"cbind(y, z) ~ g + a * b + x + Error({error})"
    tables = []
    for is_small in (True, False):
        monkeypatch.setattr(strata, "is_course_sized", lambda *_, answer=is_small: answer)
        tables.append(rl.tidy(rl.aov(formula, frame)))
    pd.testing.assert_frame_equal(*tables, rtol=1e-7)


@pytest.mark.parametrize("seed", range(4))
def test_strata_add_up_to_the_total(seed):
    frame = experiment(np.random.RandomState(seed))
    table, y = rl.tidy(rl.aov(SPLIT_PLOT, frame)), frame["y"].dropna()
    assert table["df"].sum() == len(y) - 1
    assert table["sumsq"].sum() == pytest.approx(((y - y.mean()) ** 2).sum())


def test_units_of_a_covariate_change_no_test(plots):
    tests = [rl.tidy(rl.aov(f"y ~ I(x * {unit}) + b + Error(s)", plots))["p.value"] for unit in (1, 1e-6)]
    pd.testing.assert_series_equal(*tests)


def test_an_offset_is_taken_from_the_response(plots):
    tables = [rl.tidy(rl.aov(f"{start} b + Error(s)", plots)) for start in ("y ~ offset(x) +", "I(y - x) ~")]
    pd.testing.assert_frame_equal(*tables)


def test_strata_through_fit_and_update(plots):
    expected = rl.tidy(rl.aov(SPLIT_PLOT, plots))
    pd.testing.assert_frame_equal(rl.tidy(rl.fit(SPLIT_PLOT, plots, method="aov")), expected)
    pd.testing.assert_frame_equal(rl.tidy(rl.update(rl.aov("y ~ a * b", plots), ". ~ . + Error(s/a)")), expected)
    pd.testing.assert_frame_equal(rl.tidy(rl.update(rl.aov("y ~ a + b + Error(s/a)", plots), ". ~ . + a:b")), expected)


def test_cross_validation_scores_the_terms_outside_error(plots):
    scores = [rl.cross_validate(formula, plots, method="aov", seed=1) for formula in ("y ~ a + Error(s)", "y ~ a")]
    pd.testing.assert_frame_equal(*map(rl.tidy, scores))


def test_predictions_need_no_block(plots):
    predicted = rl.predict(rl.aov(SPLIT_PLOT, plots), plots[["a", "b"]])
    assert predicted.tolist() == pytest.approx(plots.groupby(["a", "b"], observed=True)["y"].transform("mean").tolist())


@pytest.mark.parametrize(
    ("function", "formula"),
    [("aov", SPLIT_PLOT), ("manova", "cbind(y, z) ~ a * b"), ("manova", "cbind(y, z) ~ b + Error(s)")],
)
def test_models_are_stored_and_drawn(function, formula, plots, tmp_path):
    model = getattr(rl, function)(formula, plots, subset="x > -2")
    rl.save_model(model, tmp_path / "model.rlearn")
    copy = rl.load_model(tmp_path / "model.rlearn")
    assert (repr(copy), repr(rl.summary(copy))) == (repr(model), repr(rl.summary(model)))
    pd.testing.assert_frame_equal(rl.augment(copy, plots), rl.augment(model, plots))
    assert len(rl.augment(model)) == rl.glance(model)["nobs"][0]
    png = io.BytesIO()
    (rl.plot(model) + plotnine.theme_bw()).save(png, "png", dpi=30, verbose=False)
    assert png.getvalue().startswith(b"\x89PNG")


def test_a_contrast_is_not_carried_into_a_term_that_nests_within_it(plots):
    table = rl.summary(rl.aov("y ~ b/a", plots), split={"b": {"first": 1}}).table
    assert list(table.index) == ["b", "  b: first", "b:a", "Residuals"]


def test_the_parts_of_a_split_interaction_add_up():
    cars = rl.data("mtcars").assign(a=list("pqrs") * 8, b=list("uuuuvvvv") * 4)
    table = rl.summary(rl.aov("mpg ~ a * b", cars), split={"a": {"one": 1, "rest": [2, 3]}, "b": {"x": 1}}).table
    parts = table.loc[["  a:b: one.x", "  a:b: rest.x"], ["Df", "Sum Sq"]]
    assert parts.sum().tolist() == pytest.approx(table.loc["a:b", ["Df", "Sum Sq"]].tolist())


def test_weighted_multivariate_anova_is_manova(plots):
    arguments = {"formula": "cbind(y, z) ~ a + b", "data": plots, "weights": "wt"}
    expected = rl.summary(rl.manova(**arguments), intercept=True).table
    pd.testing.assert_frame_equal(rl.anova(rl.lm(**arguments)).table, expected)


def test_many_ranges_agree_with_few():
    q = np.linspace(0, 12, 1001)
    for means, df in ((2, 1), (30, 12), (300, 900)):
        few = [studentized_range.cdf(value, means, df) for value in q[::50]]
        assert studentized_range.cdf(q, means, df)[::50] == pytest.approx(few, abs=1e-9)
    assert studentized_range.cdf(q, 30, 12)[400] == pytest.approx(stats.studentized_range.cdf(q[400], 30, 12))


def test_interaction_plot_shows_cells_and_breaks_at_gaps(plots):
    gapped = plots[(plots["a"] != "lo") | (plots["b"] != "q")]
    shown = rl.interaction_plot(gapped["b"], gapped["a"], gapped["y"], fun=np.median).data
    assert shown["y"].tolist() == pytest.approx(gapped.groupby(["b", "a"], observed=True)["y"].median().tolist())
    assert shown.groupby("trace", observed=True)["run"].nunique().tolist()[:2] == [2, 1]


def test_doubtful_fits_warn(plots):
    with pytest.warns(rl.errors.RlearnWarning, match=r"write factor\(wt\)"):
        rl.aov("y ~ b + Error(wt)", plots)
    with pytest.warns(rl.errors.RlearnWarning, match="singular"):
        rl.aov("y ~ b + Error(s/g)", plots)
    with pytest.warns(rl.errors.RlearnWarning, match="their errors are not"):
        rl.tukey_hsd(rl.aov("y ~ b", plots, weights="wt"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: rl.lm(SPLIT_PLOT, d), "belong in aov"),
        (lambda d: rl.aov("y ~ b + Error(s) + Error(a)", d), "one Error"),
        (lambda d: rl.aov("y ~ b * Error(s)", d), "one Error"),
        (lambda d: rl.aov("y ~ b + Error()", d), "one Error"),
        (lambda d: rl.aov(SPLIT_PLOT, d, weights="wt"), "Weights cannot"),
        (lambda d: rl.aov(SPLIT_PLOT, d)["within"], "Within"),
        (lambda d: rl.aov(rl.lm("y ~ b", d), d), "own rows"),
        (lambda d: rl.tukey_hsd(rl.aov(SPLIT_PLOT, d)), "without Error"),
        (lambda d: rl.model_tables(rl.aov(SPLIT_PLOT, d.iloc[1:])), "estimated in"),
        (lambda d: rl.model_tables(rl.aov("y ~ x", d)), "no factor"),
        (lambda d: rl.manova("y ~ b", d), "several responses"),
        (lambda d: rl.summary(rl.manova("cbind(y, 2 * y) ~ b", d)), "determined by"),
        (lambda d: rl.summary(rl.manova("cbind(y, z, v) ~ x", d.iloc[:4])), "degrees of freedom"),
        (lambda d: rl.summary(rl.aov("y ~ b", d), split={"b": {"first": 0}}), "numbered 1 to"),
        (lambda d: rl.summary(rl.aov("y ~ b", d), split={"c": {"first": 1}}), "not a term"),
        (lambda d: rl.interaction_plot("y ~ b", d), "two factors"),
        (lambda d: rl.interaction_plot(d["a"], d["b"]), "response"),
        (lambda d: rl.interaction_plot("y ~ b * x", d), "at most"),
    ],
)
def test_bad_input_is_named(call, message, plots):
    with pytest.raises(rl.RlearnError, match=message):
        call(plots)
