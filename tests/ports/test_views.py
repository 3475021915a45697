"""Each family's R view, and what a new family gets with and without one."""

import importlib
import pkgutil
import subprocess
import sys

import pytest

import rlearn
from rlearn.core.r_view import Link, view_in
from rlearn.r.adapter.views import homes

MODEL = """
from dataclasses import dataclass

import numpy as np

from rlearn.core.method import Method
from rlearn.core.model import SupervisedModel


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Middle(SupervisedModel):
    mid_point: float

    def response_for(self, frame):
        return np.full(len(frame.index), self.mid_point)

    def blocks(self):
        yield f"The middle is {self.mid_point:g}"


def learn(training, *, shift: float = 0):
    return Middle(training=training, mid_point=float(np.median(training.frame.to_pandas().iloc[:, 0])) + shift)


MIDDLE = Method("middle", "The median", learn, ("regression",))
"""
VIEW = """
from rlearn.core.r_view import Link, RClass

CLASSES = {"Middle": RClass("middleFit", fields="mid.point call")}
FUNCTIONS = [Link("middleFit", "middles", "formula data shift verbose", ignored="verbose", target="middle")]
"""
RUNNER = """
import sys
import rlearn.models.registry as registry

sys.modules["rlearn.models"].__path__.append(sys.argv[1])
registry.METHODS["middle"] = "middles.middle:MIDDLE"
registry.FAMILIES += ("rlearn.models.middles",)
exec(sys.modules["rlearn"].port(sys.argv[2], literal=True), {})
"""


def printed(folder, files, script):
    (folder / "middles").mkdir()
    for name, text in {"__init__.py": "", "middle.py": MODEL, **files}.items():
        (folder / "middles" / name).write_text(text)
    done = subprocess.run([sys.executable, "-c", RUNNER, str(folder), script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return [line.strip() for line in done.stdout.splitlines()]


def test_a_family_without_a_view_works_in_a_port(tmp_path):
    script = "m <- middle(dist ~ speed, cars, shift = 1); class(m); m$mid.point; predict(m, cars[1:2, ]); summary(m)"
    lines = printed(tmp_path, {}, script)
    assert lines[:4] == ['[1] "middle"', "[1] 37", "1  2", "37 37"]
    assert "The middle is 37" in lines[4:]


def test_a_view_gives_a_family_its_names_in_r(tmp_path):
    script = "m <- middles::middleFit(dist ~ speed, cars, 2, verb = TRUE); class(m); names(m); m$mid"
    assert printed(tmp_path, {"r_view.py": VIEW}, script) == ['[1] "middleFit"', '[1] "mid.point" "call"', "[1] 38"]


@pytest.mark.parametrize("home", [home for home in homes() if view_in(home)])
def test_a_view_names_only_what_exists(home):
    view, package = view_in(home), importlib.import_module(home)
    if classes := getattr(view, "CLASSES", {}):
        modules = [importlib.import_module(found.name) for found in pkgutil.walk_packages(package.__path__, f"{home}.")]
        defined = {name for m in modules for name, x in vars(m).items() if getattr(x, "__module__", "") == m.__name__}
        assert classes.keys() <= defined
    for link in getattr(view, "FUNCTIONS", ()):
        if isinstance(link, Link) and link.formals:
            ruled = [rule.partition("=")[0] for rule in f"{link.ignored} {link.unsupported}".split()]
            assert {*ruled, *link.aliases.values()} <= {*link.formals.split()}
        elif not isinstance(link, Link) and isinstance(link.draw, str):
            assert link.draw in rlearn.__all__


def test_views_load_when_a_port_first_needs_them():
    script = 'cat(do.call("skewness", list(c(1, 2, 3))), exists("kmeans"))'
    check = "import sys; from rlearn import r; print([m for m in sys.modules if m.endswith('.r_view')])\n"
    shown = subprocess.run(
        [sys.executable, "-c", check + rlearn.port(script, literal=True)], capture_output=True, text=True
    )
    assert shown.stdout.splitlines() == ["['rlearn.core.r_view']", "0 TRUE"]
