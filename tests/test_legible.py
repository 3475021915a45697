"""No plot has overlapping or clipped text. RLEARN_ALL_PLOTS=1 draws every plot in every setting, in some minutes."""

import ast
import inspect
import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import plotnine as p9
import pytest

import rlearn as rl
from rlearn import ggplot as gg
from tests.gallery import PLOTS, RESULTS
from tests.legibility import SETTINGS, drawn_texts, faults
from tests.test_contract import UNAVAILABLE

pytestmark = pytest.mark.filterwarnings(
    "ignore::rlearn.errors.RlearnWarning", "error::plotnine.exceptions.PlotnineWarning"
)
EVERYTHING = bool(os.environ.get("RLEARN_ALL_PLOTS"))
BESIDE = ("barplot", "pie", "plot_roc", "plot survfit", "rpart_plot")
CASES = [(name, "large") for name in PLOTS] + [(name, "beside") for name in BESIDE]
CASES += [("plot tukey_hsd", "large beside")]  # whose first layout has no room
if EVERYTHING:
    CASES = [(name, setting) for name in PLOTS for setting in SETTINGS]
LARGE = p9.theme_bw(base_size=20)
PARTS_OF_OTHERS = {"Series", "Descent"}  # these draw for the results that hold them
NEED_TORCH = {"Autoencoder", "ConvolutionalNetwork"}
drawn = set()


def words_of(plot):
    return [text.get_text() for text in drawn_texts((plot + p9.theme()).draw())]


@pytest.mark.parametrize(("name", "setting"), CASES)
def test_text_is_legible(name, setting):
    plot = PLOTS[name]()
    assert isinstance(plot, p9.ggplot | p9.composition.Compose)
    last = getattr(plot, "last_plot", plot)
    kind = (setting, last.labels.x, last.labels.y, *(type(layer.geom) for layer in last.layers))
    if EVERYTHING or kind not in drawn:  # many methods share a picture
        drawn.add(kind)
        assert faults(SETTINGS[setting](plot)) == []


def test_no_plotting_function_is_forgotten():
    functions = {name: getattr(rl, name) for name in rl.__all__ if inspect.isfunction(getattr(rl, name))}
    returns = {
        name: str(inspect.unwrap(function).__annotations__.get("return")) for name, function in functions.items()
    }
    plotting = {name for name in functions if "plot" in name or "ggplot" in returns[name]}
    assert plotting - {name.split()[0] for name in PLOTS} == set()


def test_no_result_with_a_plot_is_forgotten():
    package, plotted = Path(rl.__file__).parent, set()
    for path in package.rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        if re.search(r"def plot\(\s*self", source) and not re.match(r"r/|.*/r_", path.relative_to(package).as_posix()):
            classes = [node for node in ast.parse(source).body if isinstance(node, ast.ClassDef)]
            plotted |= {node.name for node in classes if any(getattr(part, "name", "") == "plot" for part in node.body)}
    shown = {kind.__name__ for result in RESULTS.values() for kind in type(result()).__mro__}
    assert plotted - shown == PARTS_OF_OTHERS | (NEED_TORCH if UNAVAILABLE else set())


@pytest.mark.parametrize(
    ("x", "fault"), [([0.5, 0.51], "overlaps"), ([0.2, 1.04], "clipped by"), ([0.2, 0.8], None)], ids=str
)
def test_the_check_sees_faults(x, fault):
    plot = p9.ggplot(pd.DataFrame({"x": x, "y": 0}), p9.aes("x", "y")) + p9.geom_text(label="Some words")
    found = faults(plot + p9.coord_cartesian(xlim=(0, 1)))
    assert [fault in sentence for sentence in found] == ([True] if fault else [])


@pytest.mark.parametrize("name", ["rpart_plot", "plot confusion_matrix", "plot q_learning"])
def test_a_larger_theme_drops_no_label_and_adds_no_axis(name):
    plot = PLOTS[name]()
    assert sorted("".join(words_of(plot + LARGE)).replace("\n", "").replace(" ", "")) == sorted(
        "".join(words_of(plot)).replace("\n", "").replace(" ", "")
    )


def test_labels_follow_the_theme():
    plot = rl.screeplot(rl.prcomp(rl.data("USArrests"), scale=True))
    usual, large = ((plot + theme).draw().axes[0].texts[0].get_fontsize() for theme in (p9.theme(), LARGE))
    assert large == pytest.approx(usual * 20 / 12)


def test_a_composition_has_room_for_its_parts_unless_given_a_size():
    plot = rl.hist("~ mpg", rl.data("mtcars"))
    np.testing.assert_allclose(((plot | plot) / plot).draw().get_size_inches(), (14, 9.6))
    np.testing.assert_allclose(((plot | plot) + p9.theme(figure_size=(9, 3))).draw().get_size_inches(), (9, 3))


def test_a_pie_stays_round_beside_another_plot():
    pie = PLOTS["pie"]()
    figure = (pie | PLOTS["hist"]()).draw()
    width, height = figure.axes[0].bbox.size
    assert width == pytest.approx(height, rel=0.02)


def test_huge_and_tiny_ticks_keep_their_values():
    data = pd.DataFrame({"x": [1e-12, 3e-12], "y": [0, 4e9]})
    assert {"1e-12", "2e-12", "0", "4e9"} <= set(words_of(rl.plot("y ~ x", data)))


def test_a_users_own_labels_stay_where_they_were_put():
    plot = gg.ggplot(pd.DataFrame({"x": [0] * 40, "y": 0}), gg.aes("x", "y")) + gg.geom_text(label="Here")
    assert words_of(plot).count("Here") == 40
