"""Tests after a fit and the table of regressions. Agreement with R is in parity/generated/after_a_fit.py."""

import re

import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from rlearn.errors import RlearnError, RlearnWarning
from rlearn.models.inference.equations import read_equation, written_equation

mtcars = rl.data("mtcars")
model = rl.lm("mpg ~ wt + hp", mtcars)
NAMES = ["(Intercept)", "x", "x2", "x:g b", "I(x - 1)", "poly(z, 2)1", "4:x", "1|2"]


@pytest.mark.parametrize("seed", range(20))
def test_an_equation_reads_back_as_written(seed):
    row = np.random.default_rng(seed).choice([0, 0, 1, -1, 2.5, -3e-7, 4], len(NAMES) + 1)
    row[seed % len(NAMES)] = 2
    np.testing.assert_array_equal(read_equation(written_equation(row, NAMES), NAMES), row)


def test_equations_take_both_sides_and_any_spacing():
    assert read_equation("x/2 + 3 == 2x2 - I(x-1)*3 + -1", NAMES).tolist() == [0, 0.5, -2, 0, 3, 0, 0, 0, -4]


def test_a_hypothesis_may_name_its_weights():
    expected = rl.linear_hypothesis(model, "wt = 2 * hp + 1").table
    for weights in ({"hp": -2, "wt": 1}, pd.DataFrame({"hp": [-2], "wt": [1]}), [0, 1, -2]):
        pd.testing.assert_frame_equal(rl.linear_hypothesis(model, weights, 1).table, expected)


def test_type_2_by_refits_and_by_wald_agree():
    crossed = rl.lm("mpg ~ factor(cyl) * wt * am", mtcars.assign(am=np.arange(32) % 2), weights="carb")
    by_wald = rl.anova(crossed, type=2, vcov=rl.vcov(crossed))["F"]
    np.testing.assert_allclose(rl.anova(crossed, type=2)["F value"], by_wald, rtol=1e-8)


def test_type_3_warns_only_of_crossed_treatment_contrasts():
    with pytest.warns(RlearnWarning, match='"factor.am.": "contr.sum"'):
        rl.anova(rl.lm("mpg ~ wt * factor(am) + factor(cyl)", mtcars), type=3)
    assert len(rl.anova(rl.lm("mpg ~ wt + factor(cyl)", mtcars), type=3).table) == 4


@pytest.mark.parametrize("type", ["HC0", "HC1", "HC2", "HC3"])
def test_rows_of_no_weight_do_not_count(type):
    weighted = mtcars.assign(w=np.arange(32) % 4)
    whole, part = (rl.lm("mpg ~ wt", rows, weights="w") for rows in (weighted, weighted[weighted["w"] > 0]))
    np.testing.assert_allclose(rl.vcov_hc(whole, type), rl.vcov_hc(part, type))
    np.testing.assert_allclose(rl.vcov_cl(whole, "carb", type), rl.vcov_cl(part, "carb", type))
    np.testing.assert_allclose(rl.vcov_cl(whole, type=type, cadjust=type != "HC0"), rl.vcov_hc(whole, type))


def test_clusters_follow_the_rows_that_were_used():
    air = rl.data("airquality")
    fit = rl.lm("Ozone ~ Wind", air, subset="Day > 3")
    expected = rl.vcov_cl(rl.lm("Ozone ~ Wind", air[air["Day"] > 3].dropna(subset="Ozone")), "Month")
    used = air["Month"].loc[rl.fitted(fit).index]
    for cluster in ("Month", "~ factor(Month)", ["Month"], air["Month"], air["Month"].tolist(), air[["Month"]], used):
        np.testing.assert_allclose(rl.vcov_cl(fit, cluster), expected)


def test_a_covariance_is_matched_by_name():
    shuffled = rl.vcov_hc(model).iloc[::-1, [1, 0, 2]]
    pd.testing.assert_frame_equal(rl.coeftest(model, shuffled).table, rl.coeftest(model, "HC3").table)


@pytest.mark.filterwarnings("ignore::rlearn.errors.RlearnWarning")
@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rl.anova(model, type=4), "1, 2 or 3"),
        (lambda: rl.anova(model, model, type=2), "one model"),
        (lambda: rl.anova(model, type=2, test="LR"), "'F'"),
        (lambda: rl.anova(rl.lm("mpg ~ factor(cyl) * factor(gear)", mtcars), type=3), "are NA"),
        (lambda: rl.anova(rl.rpart("mpg ~ wt", mtcars), type=2), "covariance"),
        (lambda: rl.linear_hypothesis(model, "wt2 = 0"), "not a coefficient"),
        (lambda: rl.linear_hypothesis(model, "wt * hp = 0"), "not a linear"),
        (lambda: rl.linear_hypothesis(model, "wt / 0 = 0"), "finite"),
        (lambda: rl.linear_hypothesis(model, ["wt = 0", "2 * wt = 1"]), "contradicts"),
        (lambda: rl.linear_hypothesis(model, [1, 0]), "column for each"),
        (lambda: rl.linear_hypothesis(model, ["wt", "hp"], vcov=rl.vcov_cl(model, "am")), "singular"),
        (lambda: rl.vcov_hc(rl.lm("mpg ~ factor(carb)", mtcars)), "Ferrari Dino"),
        (lambda: rl.vcov_cl(model, mtcars["cyl"].iloc[::-1]), "different orders"),
        (lambda: rl.vcov_cl(model, [1, 2] * 8), "16 values"),
        (lambda: rl.vcov_cl(model, [1] * 32), "two clusters"),
        (lambda: rl.vcov_cl(model, [None] + [1, 2] * 15 + [1]), "Mazda RX4"),
        (lambda: rl.vcov_cl(model, "cly"), "cly"),
        (lambda: rl.coeftest(model, rl.vcov(rl.lm("mpg ~ wt + qsec", mtcars))), "qsec"),
        (lambda: rl.regression_table(model, exponentiate=True), "logit or log"),
        (lambda: rl.regression_table(model, vcov=["HC1", None]), "each of the 1"),
        (lambda: rl.regression_table(model, labels={"wtt": "Weight"}), "wtt"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(RlearnError, match=message):
        call()


def cells(table):
    return [re.split(r"\s{2,}", line.strip()) for line in repr(table).splitlines()]


def test_decimal_points_line_up():
    lines = repr(rl.regression_table(model)).splitlines()[1:-1]
    assert len({line.rindex(".") for line in lines if re.search(r"\d\.\d", line)}) == 1


def test_the_table_shows_ratios_with_the_intervals_of_coeftest():
    logit = rl.glm("am ~ wt", "binomial", mtcars)
    rows = cells(rl.regression_table(model, logit, exponentiate=True, cluster="carb", digits=2))
    low, high = np.exp(rl.confint(rl.coeftest(logit, rl.vcov_cl(logit, "carb"))).loc["wt"])
    assert rows[4][1] == f"[{low:#.2g}, {high:.2f}]"
    assert ["Estimate", "Coefficient", "Odds ratio"] in rows and ["Std. errors", "by carb", "by carb"] in rows


def test_the_table_has_a_mixed_models_groups():
    mixed = rl.lmer("mpg ~ wt + (1 | cyl)", mtcars)
    rows = cells(rl.regression_table(mixed))
    assert ["SD Residual", f"{rl.sigma(mixed):.3f}"] in rows and ["Groups: cyl", "3"] in rows


def test_users_text_stays_text():
    odd = r"<script>\input{a}|b_&"
    table = rl.regression_table({odd: model}, labels={"wt": odd, "mpg": odd})
    assert table.to_html().count(r"&lt;script&gt;\input{a}|b_&amp;") == 3
    assert table.to_markdown().count(r"&lt;script&gt;\\input{a}\|b\_&amp;") == 3
    assert table.to_latex().count(r"\textbackslash{}input\{a\}\textbar{}b\_\&") == 3
