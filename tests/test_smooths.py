"""Smoothers and ggplot's statistics against R's answers, which files/smooths.R records; and text drawn as typed."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

import rlearn as rl
from rlearn import ggplot as gg
from rlearn.engines.smoothing import lowess

ANSWERS = json.loads((Path(__file__).parent / "files" / "smooths.json").read_text())
XY, GY, X = gg.aes("x", "y", weight="w"), gg.aes("g", "y", weight="w"), gg.aes("x", weight="w")
LAYERS = {
    "boxplot": (41, GY, gg.geom_boxplot()),
    "density": (41, X, gg.geom_density(adjust=0.5)),
    "violin": (41, GY, gg.geom_violin(trim=False)),
    "ecdf": (41, X, gg.stat_ecdf()),
    "ellipse": (41, XY, gg.stat_ellipse()),
    "normal_ellipse": (41, XY, gg.stat_ellipse(type="norm")),
    "bin_2d": (41, XY, gg.geom_bin_2d(bins=5)),
    "histogram": (41, X, gg.geom_histogram(bins=6)),
    "bar": (41, gg.aes("w", weight="x"), gg.geom_bar()),
    "quantile": (41, XY, gg.geom_quantile()),
    "lm": (41, XY, gg.geom_smooth(method="lm")),
    "loess": (999, XY, gg.geom_smooth()),
    "gam": (1000, XY, gg.geom_smooth()),
}


def made(rows):
    i = np.arange(1, rows + 1)
    x, z = np.exp(2 * np.sin(i * 1.7)).round(2), np.cos(i * 2.3)
    y = np.sin(x) + z**2 + np.tan(1.4 * np.sin(i * 5.1)) / 4
    return pd.DataFrame({"x": x, "z": z, "u": np.sin(i * 0.9), "v": np.cos(i * 0.4), "w": 1 + i % 4, "y": y, "g": "a"})


def spaced(values):
    return np.asarray(values, dtype=float)[(np.linspace(0, 1, 9) * (len(values) - 1)).astype(int)]


@pytest.mark.parametrize(
    ("name", "formula", "rows", "options"),
    [
        ("5001", "y ~ x + z", 5001, {}),
        ("10001", "y ~ x + z", 10001, {}),
        ("wide", "y ~ x", 80, {"span": 1.6}),
        ("approximate", "y ~ x + z + u + v", 400, {"span": 0.2, "degree": 1, "trace_hat": "approximate"}),
    ],
)
def test_loess(name, formula, rows, options):
    model, expected = rl.loess(formula, made(rows), **options), ANSWERS["loess"][name]
    errors = model.predict(made(5), se=True).se_fit
    found = [model.enp, model.trace_hat, model.s, model.two_delta, *spaced(model.fitted()), *errors]
    np.testing.assert_allclose(found[: len(expected)], expected, rtol=1e-7)


def test_lowess_with_ties():
    data = made(90)
    found = [spaced(lowess(data.x.round().to_numpy(), data.y.to_numpy(), f)[1]) for f in (0.05, 0.2, 0.7)]
    np.testing.assert_allclose(found, ANSWERS["lowess"], rtol=1e-8)


@pytest.mark.parametrize("name", LAYERS)
def test_weighted_layers(name):
    rows, mapping, layer = LAYERS[name]
    found = (gg.ggplot(made(rows), mapping) + layer).layer_data()
    for column, expected in ANSWERS["layers"][name].items():
        np.testing.assert_allclose(spaced(found[column]), expected, atol=1e-7, err_msg=column)


def test_a_group_too_small_for_loess_leaves_the_others_drawn():
    data = made(30).assign(g=["a"] * 27 + ["b"] * 3)
    with pytest.warns(rl.RlearnWarning, match="left out"):
        found = (gg.ggplot(data, gg.aes("x", "y", color="g")) + gg.geom_smooth()).layer_data()
    assert len(found) == 80


@pytest.mark.parametrize(
    "picture",
    [
        lambda data: gg.ggplot(data, gg.aes("g", "y", fill="g")) + gg.geom_boxplot() + gg.facet_wrap("g"),
        lambda data: rl.boxplot("y ~ g", data) + gg.theme_minimal(),
        lambda data: rl.boxplot("y ~ g", data) | rl.boxplot("x ~ g", data),
    ],
)
def test_dollars_are_drawn_as_typed(picture):
    label = r"$1^$2"  # not even valid as mathematics
    figure = picture(made(20).assign(g=[label, "other"] * 10)).draw()
    figure.canvas.draw()
    texts = [text for text in figure.findobj(Text) if "$" in text.get_text()]
    assert texts and all(text.get_text() == label and not text.get_parse_math() for text in texts)
