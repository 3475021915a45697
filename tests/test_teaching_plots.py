"""What the figures for lectures show, and that they stay legible on a slide."""

import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from rlearn.models.trees.rules import picture
from tests.legibility import SETTINGS, faults

mtcars, iris, arrests = rl.data("mtcars"), rl.data("iris"), rl.data("USArrests")
two_species = iris[:100].assign(Species=lambda rows: rows["Species"].cat.remove_unused_categories())


def layers_of(plot, geom):
    return [layer for layer in plot.layers if type(layer.geom).__name__ == geom]


def awkward_rows():
    random = np.random.default_rng(0)
    income = random.uniform(0, 1e6, 400)
    region = random.choice([f"a rather long name of region {i}" for i in range(6)], 400)
    band = [f"income band {int(value // 1e5)}" for value in income]
    price = income + 1e6 * (region < "a rather long name of region 3")
    return pd.DataFrame({"income": income, "region": region, "band": band, "price": price})


def test_each_diagnostic_panel_has_its_axis_titles():
    figure = rl.plot(rl.lm("mpg ~ wt", mtcars), which=[1, 2]).draw()
    titles = [(ax.get_xlabel(), ax.get_ylabel()) for ax in figure.axes]
    assert titles == [("Fitted values", "Residuals"), ("Theoretical quantiles", "Std. residuals")]


def test_a_leader_runs_from_each_arrow_to_its_own_label():
    plot = rl.plot(rl.prcomp(mtcars, scale=True), "variables")
    leaders = layers_of(plot, "geom_segment")[-1]._data.set_index("text")
    tips = rl.prcomp(mtcars, scale=True).correlations.iloc[:, :2]
    np.testing.assert_allclose(leaders.loc[tips.index, ["tip_x", "tip_y"]], tips)
    assert ((leaders["edge_x"] - leaders["x"]).abs() <= leaders["half"]).all()


def test_ellipses_are_optional_and_not_on_embeddings():
    pca = rl.prcomp(iris.iloc[:, :4])
    assert layers_of(rl.plot(pca, group=iris["Species"]), "geom_path")
    assert not layers_of(rl.plot(pca, group=iris["Species"], ellipses=False), "geom_path")
    assert not layers_of(rl.plot(rl.fit("~ .", mtcars, "isomap"), group="cyl"), "geom_path")


@pytest.mark.parametrize(
    ("extra", "label"),  # rpart.plot's labels of one leaf
    [
        (0, "versicolor"),
        (1, "versicolor\n0  49  5"),
        (2, "versicolor\n49 / 54"),
        (3, "versicolor\n5 / 54"),
        (5, ".00  .91  .09"),
        (7, "0.91"),
        (8, "versicolor\n0.91"),
        (9, "versicolor\n.00  .33  .03"),
        (11, "0.33"),
        (104, "versicolor\n.00  .91  .09\n36%"),
    ],
)
def test_extra_is_rpart_plots(extra, label):
    root = picture(rl.rpart("Species ~ .", iris), 2, extra=extra)
    assert "\n".join(root.children[1].children[0].lines) == label


def test_types_of_tree_and_large_numbers():
    tree = rl.rpart("y ~ x", pd.DataFrame({"x": [5e5, 7e5] * 20, "y": [1e5, 3e6] * 20}))
    assert (picture(tree, 2).question, picture(tree, 2).children[1].lines[0]) == ("x < 600,000", "3,000,000")
    assert picture(tree, 2, 0).lines == [] and picture(tree, 2, 1).heading == "x < 600,000"
    assert [child.heading for child in picture(tree, 2, 4).children] == ["x < 600,000", "x >= 600,000"]
    assert (picture(tree, 2, 5).lines, picture(tree, 2, 5).children[0].heading) == (["x"], "< 600,000")
    for options in ({"type": 6}, {"extra": 12}, {"extra": 104}):
        with pytest.raises(rl.ArgumentError, match=next(iter(options))):
            rl.rpart_plot(tree, **options)


def test_standardised_coefficients_are_those_of_scaled_data():
    shown = rl.plot_coefficients(rl.lm("mpg ~ wt + hp + factor(cyl)", mtcars), standardize=True).data
    scaled = rl.lm("scale(mpg) ~ scale(wt) + scale(hp) + factor(cyl)", mtcars)
    np.testing.assert_allclose(shown["estimate"], rl.coef(scaled)[1:])
    np.testing.assert_allclose(shown[["low", "high"]], rl.confint(scaled)[1:])


def test_odds_ratios_stand_on_a_logarithmic_axis():
    model = rl.glm("am ~ wt", "binomial", mtcars)
    plot = rl.plot_coefficients(model, standardize=True, exponentiate=True)
    assert plot.labels.x.startswith("Odds ratio per SD")
    np.testing.assert_allclose(plot.data["estimate"], rl.coef(model)["wt"] * mtcars["wt"].std())
    [ax] = plot.draw().axes
    np.testing.assert_allclose([float(tick.get_text()) for tick in ax.get_xticklabels()], np.exp(ax.get_xticks()))


def test_each_group_is_fitted_over_its_own_range():
    curves = rl.plot_fit(rl.lm("Sepal.Length ~ Petal.Length * Species", iris)).data
    drawn = curves.groupby("group", observed=True)["x"].agg(["min", "max"])
    np.testing.assert_allclose(drawn, iris.groupby("Species", observed=True)["Petal.Length"].agg(["min", "max"]))


def test_shading_is_the_probability_of_the_predicted_class():
    model = rl.fit("Species ~ Sepal.Length + Sepal.Width", iris, "lda")
    cells = rl.plot_boundary(model, resolution=9, probabilities=True).data
    rows = {"Sepal.Length": cells["x"], "Sepal.Width": cells["y"]}
    np.testing.assert_allclose(cells["probability"], rl.predict(model, rows, type="prob").max(axis=1))


def test_partial_dependence_on_two_predictors():
    model = rl.lm("mpg ~ wt * hp + qsec", mtcars)
    table = rl.partial_dependence(model, "wt", "hp", n_pt=4).table
    np.testing.assert_allclose(table["mpg"], rl.predict(model, table.assign(qsec=mtcars["qsec"].mean())))
    assert table.shape == (16, 3) and table.equals(rl.partial_dependence(model, ["wt", "hp"], n_pt=4).table)
    with pytest.raises(rl.ArgumentError, match="two different"):
        rl.partial_dependence(model, "wt", "wt")


def test_col_follows_the_rows_that_are_drawn():
    air = rl.data("airquality")
    months = air.dropna(subset="Ozone")["Month"].astype(str).tolist()
    assert rl.plot("Ozone ~ Wind", air, col="Month").data["col"].tolist() == months
    assert rl.plot(air["Wind"], air["Ozone"], col=air["Month"]).data["col"].tolist() == months
    assert rl.plot([1, 2], [3, 4], col=["red", "grey50"]).data["col"].tolist() == ["#FF0000", "#7F7F7F"]
    [bars] = rl.hist(mtcars["mpg"], col="red").draw().axes[0].collections
    assert (bars.get_facecolor() == (1, 0, 0, 1)).all()
    with pytest.raises(rl.ArgumentError, match="steelblue"):
        rl.hist(mtcars["mpg"], col="steelbleu")
    with pytest.raises(rl.ArgumentError, match="each of the 2 rows"):
        rl.plot([1, 2], [3, 4], col=[1, 2, 3])


def test_a_correlation_matrix_is_not_scaled():
    correlations = rl.cor(mtcars)
    np.testing.assert_allclose(np.sort(rl.heatmap(correlations).data["value"]), np.sort(np.ravel(correlations)))
    assert rl.heatmap(correlations, "column").data["value"].max() > 1.1


def test_every_step_of_the_perceptron_shows_its_line():
    model = rl.fit("Species ~ Sepal.Length + Sepal.Width", two_species, "perceptron")
    plot = rl.plot(model)
    ends = layers_of(plot, "geom_path")[0]._data
    assert (ends["panel"].value_counts() == 2).all()
    regions = layers_of(plot, "geom_polygon")[0]._data.groupby("panel", observed=True)[["x", "y"]]
    assert len(regions.agg(["min", "max"]).round(9).drop_duplicates()) == 1
    weights = model.history.iloc[[int(panel.split()[1]) - 1 for panel in ends["panel"]], 2:].to_numpy()
    np.testing.assert_allclose(weights[:, 0] + (weights[:, 1:] * ends[["x", "y"]]).sum(axis=1), 0, atol=1e-9)


def test_merges_are_drawn_with_their_heights():
    tree = rl.hclust(rl.dist(pd.DataFrame({"x": [0, 1, 5, 7], "y": 0.0})), "single")
    bands = rl.plot(tree, which="steps").data
    assert list(bands["panel"].cat.categories) == ["Merge 1: height 1", "Merge 2: height 2", "Merge 3: height 4"]
    newest = bands[(bands["panel"] == "Merge 2: height 2") & (bands["colour"] == "#D55E00")]
    assert 4 < newest["x"].min() < 5 and newest["x"].max() > 7
    with pytest.raises(rl.ArgumentError, match="from 1 to 3"):
        rl.plot(tree, merges=[4])


def test_descent_follows_the_gradient_of_the_mean_squared_error():
    model = rl.lm("mpg ~ wt", mtcars)
    x, y = np.column_stack([np.ones(32), mtcars["wt"]]), mtcars["mpg"].to_numpy()
    path = [np.zeros(2)]
    for _ in range(5):
        path.append(path[-1] - 0.05 * 2 * x.T @ (x @ path[-1] - y) / 32)
    np.testing.assert_allclose(rl.plot_descent(model, 0.05, steps=5).data[["x", "y"]], path, atol=1e-10)
    losses = [np.mean((x @ step - y) ** 2) for step in path]
    np.testing.assert_allclose(rl.plot_descent(model, 0.05, steps=5, which="loss").data["y"], losses)
    assert ["diverges" in panel for panel in rl.plot_descent(model).data["panel"].cat.categories] == [0, 0, 0, 1]
    with pytest.raises(rl.ArgumentError, match="two coefficients"):
        rl.plot_descent(rl.lm("mpg ~ wt + hp", mtcars))


FIGURES = {
    "ten classes": lambda: rl.rpart_plot(rl.rpart("band ~ income", awkward_rows()), extra=104),
    "long levels": lambda: rl.rpart_plot(rl.rpart("price ~ income + region", awkward_rows()), type=4, extra=101),
    "diagnostics": lambda: rl.plot(rl.glm("am ~ wt", "binomial", mtcars)),
    "shading": lambda: rl.plot_boundary(rl.fit("Species ~ .", iris, "lda"), resolution=20, probabilities=True),
    "two predictors": lambda: rl.plot(rl.partial_dependence(rl.lm("Sepal.Width ~ .", iris), "Species", "Petal.Width")),
    "merges": lambda: rl.plot(rl.hclust(rl.dist(arrests[:7])), merges=[1, 5]),
    "descent": lambda: rl.plot_descent(rl.lm("mpg ~ scale(wt)", mtcars), [0.1, 1.05]),
}


@pytest.mark.parametrize("name", FIGURES)
def test_figures_are_legible_in_large_type(name):
    assert faults(SETTINGS["large"](FIGURES[name]())) == []
