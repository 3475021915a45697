"""Options of multivariate models, as scripts and students give them."""

import pytest

import rlearn
from rlearn import RlearnError, data, roc
from rlearn.plots.showing import saved
from rlearn.r.graphics.device import Device
from tests.ports.harness import in_python

PCA = "res <- FactoMineR::PCA(iris, quali.sup = 5, graph = FALSE)\n"


def drawn_by(script, monkeypatch):
    pictures = []
    monkeypatch.setattr(Device, "start", lambda self, picture, **options: pictures.append(picture))
    in_python(script)
    return pictures


@pytest.mark.parametrize(
    ("given", "which", "options"),
    [
        ('choix = "var"', "variables", {}),
        ("axes = c(1, 3)", "map", {"axes": (1, 3)}),
        ("habillage = 5", "map", {"group": "Species"}),
        ('invisible = "ind"', "map", {"invisible": "ind"}),
    ],
)
def test_a_ported_plot_takes_factominers_options(given, which, options, monkeypatch):
    [picture] = drawn_by(f"{PCA}plot(res, {given})", monkeypatch)
    expected = rlearn.fit("~ .", data("iris"), method="weighted_pca", quali_sup="Species").plot(which, **options)
    assert picture.labels.y == expected.labels.y
    assert picture.data.equals(expected.data)


def test_print_names_the_arguments_that_it_takes():
    with pytest.raises(RlearnError, match="cutoff"):
        in_python("print(loadings(princomp(USArrests)), threshold = 0.3)")


@pytest.mark.parametrize("right", ["(Start | Number)", "Start + (1 | Start)", "Error(Start)", "Start + Error(Start)"])
def test_roc_refuses_random_and_error_terms(right):
    with pytest.raises(rlearn.FormulaError, match="cannot use the"):
        roc(f"Kyphosis ~ {right}", data("kyphosis"))


def test_a_plot_is_kept_when_another_script_saves_one_meanwhile(tmp_path):
    from matplotlib.figure import Figure

    class Overtaken:
        def draw(self):
            (tmp_path / "Rplot001.png").write_bytes(b"other")
            return Figure()

    assert saved(Overtaken(), tmp_path).name == "Rplot002.png"
    assert (tmp_path / "Rplot001.png").read_bytes() == b"other"


@pytest.mark.parametrize(("script", "slices"), [("pie(1:25)", 25), ('pie(c(1, 1, 2), c("a", "a", "b"))', 3)])
def test_a_ported_pie_keeps_every_slice(script, slices, monkeypatch):
    [picture] = drawn_by(script, monkeypatch)
    assert len(picture.draw().axes[0].collections[0].get_paths()) == slices


def test_biplot_and_screeplot_take_princomp(monkeypatch):
    model = rlearn.princomp(data("USArrests"), cor=True)
    script = "p <- princomp(USArrests, cor = TRUE)\nbiplot(p, choices = c(1, 3), scale = 0)\nscreeplot(p)"
    ported, scree = drawn_by(script, monkeypatch)
    for picture in (ported, rlearn.biplot(model, (1, 3), scale=0)):
        assert picture.labels.y == "Comp.3 (8.9%)"
        assert picture.data["y"].tolist() == pytest.approx(model.scores["Comp.3"].tolist())
    assert scree.data.equals(rlearn.screeplot(model).data)
