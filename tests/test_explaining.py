"""Importance, partial dependence, decision regions, tree layout and progress."""

import io
import itertools
import sys
import threading

import numpy as np
import pytest

import rlearn as rl
from rlearn import running
from rlearn.plots.tree import TreeNode, tree_plot

mtcars = rl.data("mtcars")


def test_partial_dependence_of_an_additive_model_is_its_term():
    model = rl.lm("mpg ~ wt + hp", mtcars)
    table = rl.partial_dependence(model, "wt", n_pt=120).table
    np.testing.assert_allclose(np.diff(table["mpg"]) / np.diff(table["wt"]), rl.coef(model)["wt"])
    rl.plot(rl.partial_dependence(rl.lm("mpg ~ factor(cyl)", mtcars), "cyl")).draw()


def test_permutation_moves_all_terms_of_a_predictor_together():
    scores = rl.importance(rl.lm("mpg ~ poly(wt, 2) + wt:am + drat", mtcars), seed=1)
    assert set(scores.index) == {"wt", "am", "drat"} and scores["wt"] > 10 * scores["drat"]


def test_regions_are_the_predictions():
    model = rl.fit("am ~ wt + factor(cyl)", mtcars, "logistic")
    cells = rl.plot_boundary(model, resolution=30).data
    predicted = rl.predict(model, {"wt": cells["x"], "cyl": 4 + 2 * cells["y"]})
    assert predicted.tolist() == cells["label"].astype(float).tolist()
    with pytest.raises(rl.ArgumentError, match="has no classes"):
        rl.plot_boundary(rl.lm("mpg ~ wt + hp", mtcars))


@pytest.mark.parametrize("leaves", [1, 2, 40])
def test_no_two_boxes_of_a_tree_overlap(leaves):
    random = np.random.default_rng(leaves)

    def grow(count):
        left = int(random.integers(1, max(count, 2)))
        return TreeNode(
            ["x" * random.integers(3, 15)],
            0,
            0.5,
            "a < 1" * (count > 1),
            [grow(left), grow(count - left)] if count > 1 else (),
        )

    picture = tree_plot(grow(leaves), ["a"])
    for a, b in itertools.combinations(picture.data.itertuples(), 2):
        assert a.top != b.top or abs(a.x - b.x) > a.half + b.half
    assert len(picture.data) == 2 * leaves - 1 and picture.draw().axes


@pytest.mark.parametrize("terminal", [True, False])
def test_a_bar_shows_on_a_terminal_only(monkeypatch, terminal):
    screen = type("Screen", (io.StringIO,), {"isatty": lambda _: terminal})()
    monkeypatch.setattr("sys.stderr", screen)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    monkeypatch.setattr(running, "SECONDS_BEFORE_BAR", -1)
    assert running.each(abs, range(-3, 0), "Work") == [3, 2, 1]
    assert ("Work" in screen.getvalue()) == terminal


def test_an_interruption_cancels_the_work_that_has_not_started():
    started, never = [], threading.Event()

    def work(item):
        started.append(item)
        if item == 0:
            raise KeyboardInterrupt
        never.wait(0.05)

    with pytest.raises(KeyboardInterrupt):
        running.each(work, range(1000), "Work")
    assert len(started) < 500
