"""What R's recorded answers do not show: invariances, the agreement of two algorithms, and bad input."""

import itertools

import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from rlearn.engines import durbin_watson

cars, mtcars, iris = rl.data("cars"), rl.data("mtcars"), rl.data("iris")


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("alternative", ["two.sided", "less", "greater"])
def test_the_exact_smirnov_test_counts_every_split(seed, alternative):
    pooled = np.random.default_rng(seed).integers(0, 5, 8)

    def distance(rows):
        x, y = pooled[list(rows)], np.delete(pooled, rows)
        gaps = np.array([np.mean(x <= value) - np.mean(y <= value) for value in pooled])
        return {"two.sided": abs(gaps), "greater": gaps, "less": -gaps}[alternative].max()

    distances = np.array([distance(rows) for rows in itertools.combinations(range(8), 5)])
    found = rl.ks_test(pooled[:5], pooled[5:], alternative=alternative)
    assert found.p_value == pytest.approx(np.mean(distances >= distances[0] - 1e-9))


@pytest.mark.parametrize("seed", range(6))
def test_both_algorithms_for_the_durbin_watson_tail_agree(seed):
    weights = np.sort(np.random.default_rng(seed).uniform(-3, 0.5 + seed / 2, 12 + seed))[::-1]
    assert durbin_watson._by_inversion(weights) == pytest.approx(durbin_watson._chance_positive(weights, 500), rel=1e-6)


def test_the_exact_durbin_watson_test_nears_the_normal_one_in_a_long_series():
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(400, 2)), columns=["x", "y"])
    exact, normal = (rl.dwtest("y ~ x", data=frame, exact=flag).p_value for flag in (True, False))
    assert 0 < abs(exact - normal) < 0.002


def test_the_exact_durbin_watson_test_is_right_where_pans_integrals_fail():
    random = np.random.RandomState(0)
    frame = pd.DataFrame(random.normal(size=(60, 2)), columns=["x", "y"])
    found = rl.dwtest("y ~ x", data=frame)  # R gives 0.337
    design, errors = np.column_stack([np.ones(60), frame["x"]]), random.normal(size=(60, 20_000))
    residuals = errors - design @ np.linalg.lstsq(design, errors, rcond=None)[0]
    simulated = (np.diff(residuals, axis=0) ** 2).sum(axis=0) / (residuals**2).sum(axis=0)
    assert found.p_value == pytest.approx(np.mean(simulated <= found.statistic), abs=0.01)


def test_weights_that_describe_the_variance_pass_the_breusch_pagan_test():
    plain = rl.bptest("dist ~ speed", data=cars).statistic
    assert rl.bptest("dist ~ speed", data=cars, weights=np.full(50, 3)).statistic == pytest.approx(plain)
    x = np.linspace(1, 10, 300)
    frame = pd.DataFrame({"x": x, "y": x * np.random.default_rng(1).normal(size=300)})
    assert rl.bptest(rl.lm("y ~ x", frame)).p_value < 1e-6
    assert rl.bptest(rl.lm("y ~ x", frame, weights="1 / x^2")).p_value > 0.05


def test_other_variables_follow_the_rows_that_a_model_kept():
    air = rl.data("airquality")
    gappy, complete = (rl.lm("Ozone ~ Wind", rows) for rows in (air, air.dropna(subset="Ozone")))
    assert rl.bptest(gappy, "~ Temp").statistic == pytest.approx(rl.bptest(complete, "~ Temp").statistic)
    expected = rl.dwtest(complete, "~ Temp").statistic
    assert rl.dwtest(gappy, air["Temp"]).statistic == pytest.approx(expected)


def test_mcnemar_pairs_levels_by_name():
    counts = pd.DataFrame([[30, 12], [4, 50]], ["no", "yes"], ["no", "yes"])
    assert rl.mcnemar_test(counts[["yes", "no"]]).statistic == rl.mcnemar_test(counts).statistic == 49 / 16


@pytest.mark.parametrize("unknown", ["n", "delta", "sd", "sig_level"])
def test_each_quantity_of_a_power_calculation_is_recovered(unknown):
    given = {"n": 23, "delta": 1.5, "sd": 2, "sig_level": 0.02}
    found = rl.power_t_test(**given | {unknown: None}, power=rl.power_t_test(**given).power, tol=1e-10)
    assert getattr(found, unknown) == pytest.approx(given[unknown])


def test_a_new_prior_reweights_the_posterior_and_goes_by_name():
    model = rl.qda("Species ~ .", iris)
    prior = pd.Series({"virginica": 0.7, "setosa": 0.1, "versicolor": 0.2})
    expected = model.predict(iris, type="prob") * prior[model.prior.index]
    assert np.allclose(model.predict(iris, type="prob", prior=prior), expected.div(expected.sum(axis=1), axis=0))


def resampled(count):
    return rl.boot(cars["dist"].to_numpy(), lambda x, rows: x[rows].mean(), count, seed=1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rl.prop_test(12, 10), "from 0 to its number of trials"),
        (lambda: rl.prop_test([1, 2, 3]), "numbers of trials"),
        (lambda: rl.prop_test([9, 12, 13], [30] * 3, alternative="less"), "one-sided"),
        (lambda: rl.binom_test(0.35, 20), "whole numbers"),
        (lambda: rl.binom_test([1, 2], [5, 5]), "one group"),
        (lambda: rl.var_test([1, 2, 3]), "two samples"),
        (lambda: rl.var_test([1, 2, 3], [0.1] * 3), "constant"),
        (lambda: rl.bartlett_test("mpg ~ carb", mtcars), "group 6 needs at least 2"),
        (lambda: rl.levene_test("mpg ~ cyl", mtcars), r"factor\(cyl\)"),
        (lambda: rl.levene_test("mpg ~ factor(cyl) + factor(am)", mtcars), "Cross them"),
        (lambda: rl.oneway_test("mpg ~ 1", mtcars), "grouping"),
        (lambda: rl.mcnemar_test(mtcars["cyl"], mtcars["am"]), "square"),
        (lambda: rl.friedman_test("breaks ~ wool | tension", rl.data("warpbreaks")), "exactly one value"),
        (lambda: rl.friedman_test("mpg ~ cyl", mtcars), "blocks"),
        (lambda: rl.ks_test([1, 2, 3]), "distribution"),
        (lambda: rl.ks_test([1, 2, 3], "norm"), "pnorm"),
        (lambda: rl.ks_test([1, 2, 3], rl.dnorm), "distribution function"),
        (lambda: rl.ks_test([1, 2, 3], "pexp", mean=2), "mean"),
        (lambda: rl.ks_test([1, 2, 3], [2, 5], exakt=True), "exakt"),
        (lambda: rl.bptest(rl.glm("am ~ wt", "binomial", mtcars)), "from lm"),
        (lambda: rl.bptest("dist ~ 1", data=cars), "predictor"),
        (lambda: rl.dwtest(rl.lm("dist ~ speed", cars, weights="speed")), "weights"),
        (lambda: rl.dwtest("dist ~ speed", cars), "data="),
        (lambda: rl.bptest("dist ~ speed", cars), "data="),
        (lambda: rl.power_t_test(delta=1), "n, power are"),
        (lambda: rl.power_t_test(delta=1, power=80), "between 0 and 1"),
        (lambda: rl.power_prop_test(p1=0.5, p2=0.5, power=0.8), "No value of n"),
        (lambda: rl.boot_ci(resampled(45), type="bca"), "more samples"),
        (lambda: rl.boot_ci(resampled(60), type="stud"), "variance"),
        (lambda: rl.boot_ci(resampled(60), index=1), "index"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(rl.RlearnError, match=message):
        call()


def test_a_condition_makes_groups_for_levenes_test():
    assert rl.levene_test("mpg ~ am > 0", mtcars).p_value == rl.levene_test("mpg ~ factor(am)", mtcars).p_value


def test_a_tiny_significance_level_is_found():
    level = rl.power_t_test(150, 0.6, sig_level=None, power=0.6, type="paired").sig_level
    assert rl.power_t_test(150, 0.6, sig_level=level, type="paired").power == pytest.approx(0.6, abs=1e-3)
