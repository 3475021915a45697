"""Inference for strata, several responses and ordered classes, against the recorded output of R, sandwich and car."""

import numpy as np
import pytest

import rlearn as rl
from rlearn.errors import ArgumentError, DataError


def cells(table):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.to_markdown().splitlines()]


def errors(covariance):
    return np.sqrt(np.diag(covariance))


def test_each_coefficient_comes_from_its_stratum():
    model = rl.aov("yield ~ N * P * K + Error(block)", rl.data("npk"))
    text = str(rl.regression_table(model))
    for shown in ("Grand mean", "54.875", "9.850**", "(2.779)", "9.933", "(14.290)", "(3.208)"):
        assert shown in text
    assert "Satterthwaite" not in text
    intervals = str(rl.regression_table(model, conf_int=True))
    assert "[-29.741, 49.608]" in intervals  # 4 degrees of freedom
    assert "[3.796, 15.904]" in intervals  # 12
    with pytest.raises(ArgumentError, match="from its strata"):
        rl.regression_table(model, vcov="HC1")


def test_strata_of_several_responses_and_an_empty_stratum():
    npk = rl.data("npk").assign(twice=lambda rows: 2 * rows["yield"])
    text = str(rl.regression_table(rl.manova("cbind(yield, twice) ~ N * P + K + Error(block)", npk)))
    for shown in ("7.500**", "(2.283)", "15.000**", "(4.566)", "twice"):
        assert shown in text


def test_a_coefficient_of_several_strata_is_refused():
    model = rl.aov("yield ~ N + Error(block)", rl.data("npk").iloc[1:])
    with pytest.raises(DataError, match="N1 is estimated in several strata, block and Within"):
        rl.regression_table(model)


@pytest.mark.parametrize(("several", "one"), [(rl.lm, rl.lm), (rl.manova, rl.aov)])
@pytest.mark.parametrize("options", [{}, {"vcov": "HC3"}, {"cluster": "carb"}])
def test_a_column_for_each_response(several, one, options):
    mtcars = rl.data("mtcars")
    model = several("cbind(mpg, hp) ~ wt", mtcars)
    apart = rl.regression_table(one("mpg ~ wt", mtcars), one("hp ~ wt", mtcars), **options)
    assert cells(rl.regression_table(model, **options))[1:] == cells(apart)[1:]
    with pytest.raises(ArgumentError, match="several responses"):
        rl.regression_table(model, vcov=np.eye(2))


@pytest.mark.parametrize(
    ("link", "robust", "clustered"),
    [
        ("logistic", [0.08300967, 0.501102, 7.874699, 7.859911], [0.04824993, 0.578553, 9.742134, 9.479066]),
        ("probit", [0.04066171, 0.2043112, 3.245405, 3.221247], [0.02225062, 0.2301653, 4.069962, 3.917385]),
    ],
)
def test_the_sandwich_of_polr(link, robust, clustered):
    model = rl.polr("factor(gear) ~ mpg + qsec", rl.data("mtcars"), method=link)
    assert errors(rl.vcov_hc(model, "HC0")) == pytest.approx(robust, rel=1e-5)
    assert errors(rl.vcov_cl(model, "carb")) == pytest.approx(clustered, rel=1e-5)


def test_the_sandwich_of_a_weighted_polr_is_rs_over_the_mean_weight():
    mtcars = rl.data("mtcars")
    model = rl.polr("factor(gear) ~ mpg + qsec", mtcars, weights="cyl")
    in_r = [0.5412986, 3.17745, 48.22803, 48.22155]
    assert errors(rl.vcov_hc(model, "HC0")) * mtcars["cyl"].mean() == pytest.approx(in_r, rel=1e-5)


@pytest.mark.parametrize("fit", [rl.lm, rl.manova])
def test_multivariate_tests_of_types_2_and_3(fit):
    model = fit("cbind(mpg, hp) ~ factor(cyl) * wt", rl.data("mtcars"))
    assert str(rl.anova(model, type=2)).strip().splitlines()[:5] == [
        "Type II MANOVA Tests: Pillai test statistic",
        "               Df test stat approx F num Df den Df    Pr(>F)    ",
        "factor(cyl)     2   0.68191   6.7254      4     52 0.0001932 ***",
        "wt              1   0.46256  10.7585      2     25 0.0004257 ***",
        "factor(cyl):wt  2   0.16829   1.1944      4     52 0.3243186    ",
    ]
    with pytest.warns(match="treatment contrasts"):
        table = rl.anova(model, type=3, test="Wilks")
    assert table["test stat"].tolist() == pytest.approx([0.11896, 0.69965, 0.57745, 0.83320], abs=5e-6)


def test_the_strata_of_survival_curves_are_not_error_strata():
    with pytest.raises(rl.ArgumentError, match="regression_table"):
        rl.regression_table(rl.survfit("Surv(mpg, am) ~ vs", rl.data("mtcars")))
