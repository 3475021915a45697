"""What the charts of ported scripts draw. Their printouts are compared with R's in test_ports.py."""

import copy

import numpy as np
import pytest

import rlearn
from rlearn import r
from rlearn.plots.mosaics import mosaic_plot
from tests.ports.harness import fresh_session, in_python


def page_of(source):
    pages = []
    in_python(source, present=pages.append)
    assert len(pages) == 1
    return pages[0]


def layers_of(source):
    page = copy.deepcopy(page_of(source))
    page._build()
    return [layer.data for layer in page.layers]


def texts_of(source):
    from matplotlib.text import Text

    return {text.get_text() for text in page_of(source).draw().findobj(Text)}


@pytest.mark.parametrize("seed", range(5))
def test_a_mosaics_tiles_do_not_overlap_and_follow_the_counts(seed):
    rng = np.random.default_rng(seed)
    counts = rng.integers(1, 50, rng.integers(2, 4, 3)).astype(float)
    tiles = mosaic_plot(counts, [list("abc"[:size]) for size in counts.shape], ["red"], {}).data
    left, right, down, up = tiles[["left", "right", "down", "up"]].to_numpy().T
    overlaps = (left[:, None] < right) & (right[:, None] > left) & (down[:, None] < up) & (up[:, None] > down)
    assert overlaps.sum() == counts.size
    areas = (tiles["width"] * tiles["height"]).to_numpy().reshape(counts.shape)
    assert np.allclose(areas / areas.sum(-1, keepdims=True), counts / counts.sum(-1, keepdims=True))


def test_a_panel_function_draws_each_group_in_its_own_panel():
    points, lines = layers_of("coplot(mpg ~ wt | factor(cyl), mtcars, panel = panel.smooth)")
    assert points["PANEL"].value_counts(sort=False).tolist() == [11, 7, 14]
    assert lines["PANEL"].nunique() == 3


def test_subset_keeps_rows_and_their_groups_together():
    (points,) = layers_of("lattice::xyplot(mpg ~ wt, mtcars, groups = am, subset = cyl == 8)")
    assert points.groupby("group").size().tolist() == [12, 2]
    assert len(layers_of("plot(mpg ~ wt, mtcars, subset = cyl == 8)")[1]) == 14


def test_a_lattice_histogram_has_percentages_of_each_panel():
    (bars,) = layers_of("lattice::histogram(~ Sepal.Length | Species, iris)")
    assert np.allclose(bars.groupby("PANEL", observed=True)["y"].sum(), 100)


def test_a_slice_of_a_pie_has_its_share_of_the_circle():
    bars = 'ggplot(data.frame(n = c(1, 3), g = c("a", "b")), aes("", n, fill = g)) + geom_col(width = 1)'
    source = f'{bars} + coord_polar("y")'
    slices = page_of(source).draw().axes[0].collections
    corners = [path.vertices.T for shape in slices for path in shape.get_paths()]
    areas = sorted(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2 for x, y in corners)
    assert areas == pytest.approx([np.pi / 4, 3 * np.pi / 4], rel=0.01)


def test_contours_join_points_of_equal_height():
    (lines,) = layers_of("ggplot(expand.grid(x = 1:9, y = 1:9), aes(x, y, z = x + y)) + geom_contour(breaks = c(5, 8))")
    assert set(np.round(lines["x"] + lines["y"], 9)) == {5, 8}


def test_whole_numbers_in_strips_and_labels_have_no_point():
    source = "ggplot(mtcars, aes(wt, mpg, label = hp)) + geom_text_repel() + facet_wrap(~am, labeller = label_both)"
    assert {"am: 0", "am: 1", "335"} <= texts_of(source)


def test_mathematical_labels():
    page = page_of("k <- 3; plot(1:2, xlab = expression(x[i]^2 %+-% sqrt(Delta)), main = bquote(alpha == .(k + 1)))")
    assert (page.labels.x, page.labels.title) == ("xᵢ² ± √(Δ)", "\N{GREEK SMALL LETTER ALPHA} = 4")


def test_a_setting_that_chooses_the_data_is_not_left_out():
    assert "subset" in rlearn.port("stripchart(len ~ dose, ToothGrowth, subset = len > 9)", literal=True).problems[0][1]


def test_partimat_has_a_panel_for_each_pair():
    page = page_of('klaR::partimat(Species ~ ., data = iris[-1], method = "qda")')
    first_row, last = page.items
    assert [(plot.labels.x, plot.labels.y) for plot in (*first_row.items, last)] == [
        ("Sepal.Width", "Petal.Length"),
        ("Sepal.Width", "Petal.Width"),
        ("Petal.Length", "Petal.Width"),
    ]


def test_a_step_function_spans_its_panel():
    _, steps = layers_of("plot(stepfun(1:2, c(1, 3, 2)), xlim = c(0, 4))")
    assert steps[["x", "y"]].to_numpy().tolist() == [[0, 1], [1, 3], [2, 2], [4, 2]]


def test_ts_plot_follows_gpars_or_says_that_it_does_not():
    assert "Lynx" in texts_of('ts.plot(lynx, gpars = list(ylab = "Lynx"))')
    with fresh_session(), pytest.warns(rlearn.errors.RlearnWarning, match="gpars: xaxt"):
        r.ts_plot(r.data("lynx"), gpars=r.list(xaxt="n"))


def test_times_and_durations_can_be_drawn():
    moments = 't <- as.POSIXct(c("2020-01-01", "2020-01-03"), tz = "GMT")'
    frame = 'd <- data.frame(t, h = difftime(t, t[1], units = "hours"))'
    (points,) = layers_of(f"library(ggplot2); {moments}; {frame}; ggplot(d, aes(t, h)) + geom_point()")
    assert points["y"].tolist() == [0, 48]
    assert np.diff(points["x"]).tolist() == [2]
