"""multinom: the two doors, warnings, errors, and the search itself."""

import warnings

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog, rosen, rosen_der

import rlearn as rl
from rlearn.engines.variable_metric import minimise
from rlearn.models.multinomial.estimation import likelihood_of

iris = rl.data("iris")


def synthetic(seed=0, rows=300, classes=3, strength=0.7):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 3))
    scores = x @ random.normal(0, strength, (3, classes)) + random.gumbel(size=(rows, classes))
    return pd.DataFrame(x, columns=list("uvw")).assign(y=np.array(list("abcde"))[scores.argmax(axis=1)])


def test_search_finds_the_floor_of_a_curved_valley():
    lines = []
    found = minimise(rosen, rosen_der, np.array([-1.2, 1]), trace=lines.append)
    np.testing.assert_allclose(found.point, 1, atol=1e-5)
    assert found.converged and (lines[0], lines[-1]) == ("initial  value 24.200000 ", "converged")
    assert not minimise(rosen, rosen_der, np.array([-1.2, 1]), maxit=5).converged


def test_fit_is_silent_and_gives_rs_numbers_when_r_converges(capsys):
    model = rl.fit("Species ~ Sepal.Width", iris)
    assert model.method == "multinom" and not capsys.readouterr().out
    pd.testing.assert_frame_equal(model.coef(), rl.multinom("Species ~ Sepal.Width", iris).coef(), check_exact=True)
    assert capsys.readouterr().out.endswith("converged\n")


@pytest.mark.parametrize("seed", range(24))
def test_fit_does_not_depend_on_the_units_of_the_predictors(seed):
    data, random = synthetic(seed, classes=2 + seed % 4), np.random.default_rng(seed)
    awkward = data.assign(**{n: (data[n] + random.choice([0, 2000])) * 10.0 ** random.integers(-8, 9) for n in "uvw"})
    plain, model = (rl.fit("y ~ .", frame, "multinom") for frame in (data, awkward))
    assert model.deviance() == pytest.approx(plain.deviance(), abs=0.005)
    slopes = [m.tidy().query("term != '(Intercept)'")["statistic"] for m in (model, plain)]
    np.testing.assert_allclose(*slopes, atol=0.06)


def is_separable(data):
    """By linear programming: some direction lifts a row's own class over another, and never lowers one."""
    x, codes = np.column_stack([np.ones(len(data)), data[["u", "v", "w"]]]), pd.factorize(data["y"])[0]
    unit = np.eye(codes.max() + 1)
    margins = np.array([np.kron(unit[own] - other, row) for row, own in zip(x, codes, strict=True) for other in unit])
    return linprog(-margins.sum(axis=0), -margins, np.zeros(len(margins)), bounds=(-1, 1)).fun < -1e-6


@pytest.mark.parametrize("seed", range(30))
def test_separation_is_reported_exactly_when_it_exists(seed):
    data = synthetic(seed, rows=40, classes=2 + seed % 3, strength=2.5)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        rl.fit("y ~ .", data, "multinom")
    assert ["separate some classes" in str(warning.message) for warning in caught] == [True] * is_separable(data)


def test_fit_carries_on_where_r_stops():
    with pytest.warns(rl.RlearnWarning, match="separate"):
        model = rl.fit("Species ~ .", iris)
    assert model.convergence == 0 and model.deviance() == pytest.approx(11.89855, abs=1e-5)


def test_falling_short_is_loud():
    with pytest.warns(rl.RlearnWarning, match="stopped after 3 iterations"):
        assert rl.fit("y ~ .", synthetic(), maxit=3).convergence == 1
    with pytest.warns(rl.RlearnWarning, match="stalled at a deviance"):
        model = rl.multinom("y ~ I(u / 1e9) + v", synthetic(), trace=False)
    with pytest.warns(rl.RlearnWarning, match="standard errors, but they are too small"):
        model.summary()
    with pytest.warns(rl.RlearnWarning, match=r"combinations of earlier ones: I\(2 \* u\)"):
        assert rl.fit("y ~ u + I(2 * u)", synthetic()).edf == 4


def test_refusing_trial_steps_early_leaves_the_path_unchanged():
    training = rl.fit("y ~ u * v * w * I(u^2) * I(v^2)", synthetic(rows=9000), decay=0.5).training
    likelihood = likelihood_of(training, 0.5)
    early, whole = (
        minimise(objective, likelihood.gradient, np.zeros(likelihood.shape).ravel(), maxit=15).point
        for objective in (likelihood.trial_value, likelihood.value)
    )
    assert len(likelihood.runs) > 1
    np.testing.assert_array_equal(early, whole)


def test_weights_count_as_repeated_rows():
    data = synthetic().assign(n=np.arange(300) % 3)
    weighted, repeated = rl.fit("y ~ u", data, weights="n"), rl.fit("y ~ u", data.loc[data.index.repeat(data["n"])])
    pd.testing.assert_frame_equal(weighted.tidy(), repeated.tidy(), rtol=1e-4)
    assert rl.bic(weighted) == pytest.approx(rl.bic(repeated))


def test_excluded_rows_are_padded():
    data = synthetic()
    data.loc[4, "u"] = np.nan
    model = rl.multinom("y ~ u", data, na_action="exclude", trace=False)
    for values in (model.fitted(), model.residuals(), rl.predict(model, type="probs")):
        assert values.shape == (300, 3) and values.index[values.isna().all(axis=1)].tolist() == [4]


def test_plot_picks_the_predictor_that_matters_and_draws_factors():
    data = synthetic().assign(noise=np.arange(300) % 7, g=["p", "q"] * 150)
    model = rl.fit("y ~ noise + g + u", data)
    assert model.plot().labels.x == "u"
    assert rl.plot(model, "g").data.groupby("x", observed=True)["y"].sum().tolist() == pytest.approx([1, 1])


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda _: rl.multinom("Species ~ 0", iris), "nothing to estimate"),
        (lambda _: rl.fit("Species ~ 0 + I(0 * Petal.Width)", iris), "zero in all rows"),
        (lambda _: rl.multinom("Species ~ .", iris[:50]), "only one class"),
        (lambda _: rl.multinom("Species ~ .", iris, decay=-1), "decay must be"),
        (lambda _: rl.multinom("u ~ factor(v)", synthetic()), "at most 3,000"),
        (lambda model: rl.anova(model), "compares nested"),
        (lambda model: rl.anova(model, rl.lm("u ~ v", synthetic())), "one kind"),
        (lambda model: rl.anova(model, rl.fit("y ~ 1", synthetic(rows=99))), "different numbers of rows"),
        (lambda model: rl.confint(model, "U"), "Did you mean 'u'"),
        (lambda model: rl.plot(model, "v"), "no predictor 'v'"),
    ],
)
def test_bad_input_is_named(action, message):
    with pytest.raises(rl.RlearnError, match=message):
        action(rl.fit("y ~ u", synthetic()))
