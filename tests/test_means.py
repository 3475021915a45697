"""Marginal means: what must hold for any data, refusals, storage and the plot. R's numbers are in tests/parity."""

import math
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from rlearn.errors import LimitError, RlearnError, RlearnWarning
from rlearn.models.means.adjustments import Comparisons
from tests.parity.generated.marginal_means import rows


@pytest.fixture(scope="module")
def model():
    return rl.lm("breaks ~ wool + tension", rl.data("warpbreaks"))


@pytest.mark.filterwarnings("ignore::rlearn.errors.RlearnWarning")
@pytest.mark.parametrize("seed", range(6))
def test_cell_weights_give_the_raw_means_under_any_coding(seed):
    d = rows(np.random.RandomState(seed)).dropna()
    for coding in ("contr.treatment", "contr.sum"):
        means = rl.emmeans(rl.aov("y ~ a * b", d, contrasts={"a": coding}), "a", weights="cells")
        np.testing.assert_allclose(means["emmean"], d.groupby("a")["y"].mean())


@pytest.mark.filterwarnings("ignore::rlearn.errors.RlearnWarning")
@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_what_is_estimable_does_not_depend_on_units(unit):
    d = rl.data("warpbreaks").iloc[9:].assign(x=lambda d: unit * np.sin(np.arange(len(d))), z=lambda d: 3 * d["x"])
    means = rl.emmeans(rl.lm("breaks ~ wool * tension + x + z", d), "~ wool * tension")
    assert means["emmean"].isna().tolist() == [True] + [False] * 5


def test_pairs_agree_with_tukey_hsd():
    model = rl.aov("weight ~ group", rl.data("PlantGrowth"))
    ours = rl.pairs(rl.emmeans(model, "group"), reverse=True, infer=True).table
    theirs = rl.tukey_hsd(model)["group"]
    np.testing.assert_allclose(ours[["estimate", "lower.CL", "upper.CL", "p.value"]], theirs, atol=1e-7)


@pytest.mark.parametrize("df", [4.0, math.inf])
def test_the_multivariate_t_of_all_pairs_is_tukeys(df):
    first, second = np.triu_indices(4, 1)
    family, t = Comparisons(np.eye(4)[first] - np.eye(4)[second], 0), np.linspace(0, 4, 6)
    exact = family.p_values("tukey", t, np.full(6, df))
    np.testing.assert_allclose(family.p_values("mvt", t, np.full(6, df)), exact, atol=3e-4)


@pytest.mark.parametrize("adjust", ["none", "tukey", "dunnettx", "sidak", "bonferroni", "scheffe", "mvt"])
@pytest.mark.parametrize("side", ["=", ">"])
def test_an_interval_ends_where_its_test_rejects(model, adjust, side):
    differences = rl.pairs(rl.emmeans(model, "tension"), adjust=adjust)
    end = rl.confint(differences, level=0.9, side=side)["lower.CL"][0]
    assert rl.summary(differences, null=end, side=side)["p.value"][0] == pytest.approx(0.1)


@pytest.mark.parametrize("response", ["log(breaks, 2)", "log(breaks, base = 10)", "I(log(breaks))", "2 * log(breaks)"])
def test_any_logarithm_gives_the_geometric_means(response):
    d = rl.data("warpbreaks")
    means = rl.emmeans(rl.lm(f"{response} ~ wool", d), "wool", type="response")
    expected = np.exp(np.log(d["breaks"]).groupby(d["wool"], observed=True).mean()).to_numpy()
    np.testing.assert_allclose(means["response"], expected)
    assert rl.pairs(means)["ratio"][0] == pytest.approx(expected[0] / expected[1])


def test_doubtful_requests_warn():
    d = rl.data("warpbreaks")
    with pytest.warns(RlearnWarning, match="depends on wool"):
        rl.emmeans(rl.lm("breaks ~ wool * tension", d), "tension")
    with pytest.warns(RlearnWarning, match="cannot undo"):
        rl.emmeans(rl.lm("I(breaks^2) ~ wool", d), "wool", type="response")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: rl.emmeans(m, "tensoin"), "Did you mean 'tension'"),
        (lambda m: rl.emmeans(m, "wool", at={"tension": "Q"}), "no level 'Q'"),
        (lambda m: rl.emmeans(m, "~ wool | tension", by="tension"), "given twice"),
        (lambda m: rl.emmeans(m, "wool", vcov=np.eye(2)), "a column for each of the 4 coefficients"),
        (lambda m: rl.emmeans(m, "wool", vcov=-np.eye(4)), "negative variance"),
        (lambda m: rl.emmeans(m, "wool", df=0), "above 0"),
        (lambda m: rl.emmeans(rl.fit("Species ~ Sepal.Width", rl.data("iris")), "Sepal.Width"), "one linear predictor"),
        (lambda m: rl.pairs(m), "result of emmeans"),
        (lambda m: rl.pairs(rl.emmeans(m, "~ 1")), "two or more means"),
        (lambda m: rl.contrast(rl.emmeans(m, "tension"), {"a": [1, [2], 3]}), "needs 3 numbers"),
        (lambda m: rl.contrast(rl.emmeans(m, "tension"), "poly", ref="M"), "means nothing"),
    ],
)
def test_bad_input_is_named(model, call, message):
    with pytest.raises(RlearnError, match=message):
        call(model)


def test_a_grid_has_a_limit():
    model = rl.lm("mpg ~ wt + hp + qsec", rl.data("mtcars"))
    with pytest.raises(LimitError):
        rl.emmeans(model, "wt", at=dict.fromkeys(["wt", "hp", "qsec"], range(101)))


def test_a_labelled_covariance_is_read_by_name(model):
    shuffled = rl.vcov(model).iloc[::-1, ::-1]
    pd.testing.assert_frame_equal(rl.emmeans(model, "tension", vcov=shuffled).table, rl.emmeans(model, "tension").table)


def test_means_and_their_model_are_stored(tmp_path):
    model = rl.lmer("mpg ~ log(wt) + factor(am) + (1 | cyl)", rl.data("mtcars"))
    means = rl.emmeans(model, "am")
    rl.save_model(means, tmp_path / "means")
    assert repr(rl.pairs(rl.load_model(tmp_path / "means"))) == repr(rl.pairs(means))
    assert repr(rl.emmeans(pickle.loads(pickle.dumps(model)), "am")) == repr(means)


def test_tidy_has_brooms_columns(model):
    table = rl.tidy(rl.pairs(rl.emmeans(model, "~ tension | wool")), conf_int=True)
    assert " ".join(table) == (
        "wool term contrast null.value estimate std.error df conf.low conf.high statistic adj.p.value"
    )


def test_the_plot_shows_the_intervals(model):
    means = rl.emmeans(model, "~ tension | wool")
    picture = rl.plot(means)
    np.testing.assert_allclose(picture.data[["estimate", "low", "high"]], means.table.iloc[:, [2, 5, 6]])
    assert len(picture.draw().axes) == 2


def test_means_in_strata_are_not_shifted_by_unequal_groups():
    random = np.random.default_rng(1)
    d = pd.DataFrame({"id": np.repeat(list("abcdefg"), 3), "time": list("xyz") * 7, "y": random.normal(size=21)})
    d["group"] = np.where(d["id"] < "c", "few", "many")
    means = rl.emmeans(rl.aov("y ~ group + time + Error(id)", d), "group")
    np.testing.assert_allclose(means["emmean"], d.groupby("group")["y"].mean())
    subjects = d.groupby(["id", "group"], as_index=False)["y"].mean()
    pd.testing.assert_frame_equal(means.table, rl.emmeans(rl.lm("y ~ group", subjects), "group").table)


def test_many_means_need_memory_in_proportion():
    model = rl.glm("am ~ wt + hp", "binomial", rl.data("mtcars"))
    at = {"wt": np.linspace(2, 5, 100), "hp": np.linspace(50, 300, 100)}
    rl.emmeans(model, "~ wt")  # so that imports are not counted
    tracemalloc.start()
    means = rl.regrid(rl.emmeans(model, "~ wt * hp", at=at))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(means.labels) == 10_000
    assert peak < 50e6
