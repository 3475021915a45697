"""What the comparisons with R leave out of glm_nb, polr, rlm, nls, boxcox and av_plots."""

import io

import numpy as np
import pandas as pd
import plotnine
import pytest

import rlearn as rl
from rlearn.engines.interpolation import spline_through
from rlearn.engines.ordinal import LATENTS, Likelihood
from tests.test_awkward import FRAMES

mtcars = rl.data("mtcars")


@pytest.mark.filterwarnings("ignore::rlearn.errors.RlearnWarning")
@pytest.mark.parametrize("title", FRAMES)
@pytest.mark.parametrize(
    "make",
    [
        lambda frame: rl.nls("y ~ SSfpl(x, A, B, mid, s)", frame),
        lambda frame: rl.polr("cut(y, 3) ~ x + z + g", frame),
        lambda frame: rl.boxcox("abs(y) ~ x + z + g", data=frame),
    ],
)
def test_awkward_frames_give_an_answer_or_our_own_error(make, title):
    try:
        result = make(FRAMES[title])
        assert repr(result) and len(rl.tidy(result))
    except rl.RlearnError as error:
        assert len(str(error).split()) > 3


@pytest.mark.parametrize("link", LATENTS)
def test_ordinal_derivatives_are_those_of_the_likelihood(link):
    random = np.random.default_rng(1)
    x, codes, weights = random.normal(size=(40, 2)), np.arange(40) % 4, random.uniform(1, 3, 40)
    likelihood, point = Likelihood(x, codes, weights, 0.1, LATENTS[link]), np.array([0.3, -0.2, -1, 0.1, 0.9])

    def at(point):
        return np.r_[likelihood.value(point), likelihood.gradient()]

    differences = np.array([at(point + step) - at(point - step) for step in 1e-6 * np.eye(5)]) / 2e-6
    likelihood.value(point)
    np.testing.assert_allclose(np.column_stack([likelihood.gradient(), likelihood.hessian()]), differences, atol=1e-5)


@pytest.mark.parametrize("link", LATENTS)
def test_both_ordinal_searches_agree(link):
    formula = "factor(gear) ~ mpg + qsec"
    searched, exact = rl.polr(formula, mtcars, method=link), rl.fit(formula, mtcars, "polr", link=link)
    assert searched.deviance() == pytest.approx(exact.deviance(), abs=2e-3)
    np.testing.assert_allclose(np.diag(searched.vcov()), np.diag(exact.vcov()), rtol=0.1)


def test_ordinal_errors_do_not_depend_on_the_units():
    small, large = (rl.tidy(rl.polr(f"factor(gear) ~ I(mpg * {unit})", mtcars)) for unit in (1, 1e4))
    np.testing.assert_allclose(small["statistic"], large["statistic"], rtol=0.01)


def test_trouble_is_named():
    with pytest.warns(rl.RlearnWarning, match="separation"):
        rl.polr("factor(gear) ~ mpg + am", mtcars)
    with pytest.warns(rl.RlearnWarning, match="alphabetical"):
        rl.polr("rating ~ mpg", mtcars.assign(rating=mtcars["gear"].map({3: "low", 4: "mid", 5: "high"})))
    with pytest.warns(rl.RlearnWarning, match="no more than a Poisson"):
        rl.glm_nb("gear ~ wt", mtcars)
    with pytest.warns(rl.RlearnWarning, match="Raise maxit"):
        rl.rlm("mpg ~ wt", mtcars, maxit=1)
    with pytest.raises(rl.ArgumentError, match="no constant k"):
        rl.rlm("mpg ~ wt", mtcars, psi="bisquare", k=2)
    with pytest.raises(rl.DataError, match="positive response"):
        rl.boxcox("am ~ wt", data=mtcars)


@pytest.mark.parametrize(
    ("formula", "start", "message"),
    [
        ("mpg ~ a * exp(b * wt)", {"a": 0, "b": 1}, "a change in b does nothing"),
        ("mpg ~ a * exp(b * wt)", {"a": 1}, "give it a value in start"),
        ("mpg ~ a * wt", {"a": 1, "b": 1}, "'b', which the right of the formula does not use"),
        ("mpg ~ a * log(wt - b)", {"a": 1, "b": 10}, "missing or infinite"),
        ("mpg ~ a + b/wt^k", {"a": 1, "b": 10, "k": 1}, "Give a start that is closer"),
        ("mpg ~ a * wt", None, "needs a first guess"),
    ],
)
def test_a_curve_that_fails_says_what_to_try(formula, start, message):
    with pytest.raises(rl.RlearnError, match=message):
        rl.nls(formula, mtcars, start)


def test_a_curve_keeps_its_constants_and_training_summaries(tmp_path):
    model = rl.nls("mpg ~ a + b * (wt - mean(wt))^k", mtcars, {"a": 1, "b": 1}, env={"k": 3})
    rl.save_model(model, tmp_path / "curve.rlearn")
    stored = rl.load_model(tmp_path / "curve.rlearn")
    np.testing.assert_allclose(rl.predict(stored, mtcars.head(2)), rl.fitted(model).head(2))
    line = rl.lm("mpg ~ I(wt - mean(wt))", mtcars)
    np.testing.assert_allclose(rl.coef(rl.update(model, env={"k": 1})), rl.coef(line), rtol=1e-6)


def test_a_curve_without_noise_converges():
    exact = pd.DataFrame({"x": np.arange(9.0), "y": 2 * np.exp(0.3 * np.arange(9))})
    np.testing.assert_allclose(rl.coef(rl.nls("y ~ a * exp(b * x)", exact, {"a": 1, "b": 0.2})), [2, 0.3])


def test_the_spline_reproduces_a_cubic():
    random = np.random.default_rng(1)
    x, cubic = np.sort(random.uniform(size=7)), np.poly1d(random.normal(size=4))
    at = np.linspace(x[0], x[-1], 30)
    np.testing.assert_allclose(spline_through(x, cubic(x), at), cubic(at), atol=1e-10)


@pytest.mark.filterwarnings("ignore:The likeliest")
def test_boxcox_counts_weights_as_precisions():
    doubled = np.where(mtcars["am"] == 1, 2, 1)
    weighted = rl.boxcox(rl.lm("mpg ~ wt", mtcars, weights=doubled), [0.5, 1], interp=False)
    fits = [rl.lm(f"I(mpg^{power} / {power}) ~ wt", mtcars, weights=doubled) for power in (0.5, 1)]
    expected = rl.log_lik(fits[0]) - np.log(mtcars["mpg"]).sum() / 2 - rl.log_lik(fits[1])
    assert weighted.y[0] - weighted.y[1] == pytest.approx(expected)


def test_the_pictures_render():
    model = rl.lm("mpg ~ wt + factor(cyl)", mtcars)
    for picture in (rl.av_plots(model, intercept=True), rl.plot(rl.boxcox(model))):
        png = io.BytesIO()
        (picture + plotnine.theme_bw(base_size=20)).save(png, "png", dpi=30, verbose=False)
        assert png.getvalue().startswith(b"\x89PNG")


def test_influence_measures_have_distinct_names():
    rows = rl.data("mtcars").assign(Type=["Compact", "Small", "Sporty", "Van"] * 8)
    names = rl.influence_measures(rl.lm("mpg ~ Type", rows)).infmat.columns
    assert names[:4].tolist() == ["dfb.1_", "dfb.TypSm", "dfb.TypSp", "dfb.TypV"]
