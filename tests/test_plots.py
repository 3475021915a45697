"""Pictures of linear models, and `rlearn.ggplot`."""

import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from rlearn import ggplot as gg

mtcars = rl.data("mtcars")


def layer_with(picture, column):
    return next(layer._data for layer in picture.layers if layer._data is not None and column in layer._data)


def test_diagnostics_have_four_panels_and_label_the_extremes():
    model = rl.lm("dist ~ speed", rl.data("cars"))
    titles = [strip.split("\n")[0][:21] for strip in rl.plot(model).data["panel"].cat.categories]
    assert titles == ["Residuals vs Fitted", "Q-Q Residuals", "Scale-Location", "Residuals vs Leverage"]
    first = rl.plot(model, which=1)
    np.testing.assert_allclose(first.data["y"], rl.residuals(model))
    assert set(layer_with(first, "label")["label"]) == {"23", "35", "49"}
    rl.plot(model, which=range(1, 7)).draw()
    with pytest.raises(rl.ArgumentError, match="from 1 to 6"):
        rl.plot(model, which=7)


def test_a_large_fit_draws_a_sample_with_its_outlier():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(50_000, 2)), columns=["x", "y"])
    data.loc[123, "y"] = 99
    points = rl.plot(rl.lm("y ~ x", data), which=2).data
    assert len(points) < 6000 and points["y"].max() > 50


@pytest.mark.parametrize(
    "formula", ["mpg ~ poly(hp, 2)", "log(mpg) ~ wt * factor(am) + hp", "mpg ~ factor(cyl) * factor(am)"]
)
def test_fit_plot_has_a_band_around_the_curve(formula):
    picture = rl.plot_fit(rl.lm(formula, mtcars))
    assert ((picture.data["lwr"] < picture.data["fit"]) & (picture.data["fit"] < picture.data["upr"])).all()


def test_coefficient_plot_shows_the_intervals_whatever_the_names():
    model = rl.lm("mtcars$mpg ~ mtcars$wt + I(mtcars$hp^2 / mtcars$disp)")
    picture = rl.plot_coefficients(model)
    np.testing.assert_allclose(picture.data[["low", "high"]], rl.confint(model)[1:])


def test_mappings_are_r_and_never_python(tmp_path):
    shift = 10  # noqa: F841
    data = pd.DataFrame({"a.b": [1, 2, 3], "g.h": ["Zinc", "acier", "Zinc"]})
    picture = gg.ggplot(data, gg.aes("g.h", "a.b^2 + shift")) + gg.geom_point() + gg.facet_wrap("~ g.h")
    assert picture.layer_data().sort_values("y")["y"].tolist() == [11, 14, 19]
    assert picture.layer_data().sort_values("y")["PANEL"].tolist() == [2, 1, 2]
    with pytest.raises(rl.FormulaError, match="no function 'open'"):
        (gg.ggplot(data, gg.aes("a.b", f"open('{tmp_path / 'marker'}', 'w')")) + gg.geom_point()).draw()
    assert not list(tmp_path.iterdir())
