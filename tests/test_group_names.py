"""A map of many groups names them in place."""

import plotnine as p9
import pytest

from rlearn import data, plot, prcomp


def names_on(picture):
    return [layer.geom.data for layer in picture.layers if isinstance(layer.geom, p9.geom_label)]


@pytest.fixture(scope="module")
def digits():
    return data("digits").head(300)


def test_ten_groups_are_named_among_their_points(digits):
    model = prcomp(digits.drop(columns="digit"))
    (names,) = names_on(plot(model, which="individuals", group=digits["digit"]))
    assert list(names["text"]) == list("0123456789")
    for name in names.itertuples():
        members = model.x[digits["digit"] == name.text]
        assert members["PC1"].min() < name.x < members["PC1"].max()
        assert members["PC2"].min() < name.y < members["PC2"].max()


@pytest.mark.parametrize("count", [8, 20, 31])
def test_few_groups_small_ones_and_very_many_are_not(digits, count):
    groups = [f"g{row % count}" for row in range(len(digits))]
    assert names_on(plot(prcomp(digits.drop(columns="digit")), which="individuals", group=groups)) == []
