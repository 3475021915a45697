"""The top level, argument checks, reports, bundled data and the command line."""

import builtins
import pkgutil
import subprocess
import sys

import numpy as np
import pytest

import rlearn as rl
from rlearn.cli import main

cars = rl.data("cars")


def test_star_import_is_light_and_shadows_nothing():
    code = "from rlearn import *; import sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"statsmodels", "sklearn", "scipy.stats", "numba", "plotnine", "matplotlib"} & set(loaded)
    assert not {"rlearn.r", "rdata"} & set(loaded)
    assert not set(rl.__all__) & {*dir(builtins), *(module.name for module in pkgutil.iter_modules(rl.__path__))}


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: rl.logLik, "Did you mean 'log_lik'"),
        (lambda: rl.lm("dist ~ speed", cars, Weights="speed"), "Did you mean 'weights'"),
        (lambda: rl.lm(), "needs formula"),
        (lambda: rl.lm("dist ~ speed", "cars"), 'pass data\\("cars"\\)'),
        (lambda: rl.fit("dist ~ speed", cars, task="classification", method="lm"), "does regression"),
        (lambda: rl.predict(rl.lm("dist ~ speed", cars), interval="both"), "interval must be one of"),
        (lambda: rl.confint(rl.lm("dist ~ speed", cars), level=95), "strictly between 0 and 1, not 95"),
        (lambda: rl.summary(rl.lm("dist ~ speed", cars)).rsquared, "Did you mean 'r_squared'"),
        (lambda: rl.coef(cars), "needs a fitted model, not a DataFrame"),
        (lambda: rl.data("Iris"), "Did you mean 'iris'"),
    ],
)
def test_mistakes_get_the_right_spelling(mistake, message):
    with pytest.raises(rl.RlearnError, match=message):
        mistake()


def test_html_keeps_text_as_text():
    html = rl.summary(rl.lm("dist ~ .", cars.rename(columns={"speed": "<script>"})))._repr_html_()
    assert "<table>" in html and "&lt;script&gt;" in html and "<script>" not in html


def test_data_are_fresh_copies_with_sources():
    for name in ("iris", "digits", "Nile", "CO2", "co2", "state.x77"):
        frame = rl.data(name)
        del frame[frame.columns[0]]
        assert rl.data(name).shape[1] == frame.shape[1] + 1
    assert rl.data().loc["steps", "source"].startswith("Synthetic")


def test_steps_gives_the_course_figures():
    steps = rl.data("steps")
    assert steps.head(3).to_numpy().tolist() == [[12000, 65, "no"], [8000, 70, "no"], [5000, 85, "yes"]]
    np.testing.assert_allclose(rl.coef(rl.lm("weight ~ I(steps / 1000)", steps)), [98.6, -2.8], atol=5e-3)
    intercept, slope = rl.coef(rl.lm("flue == 'yes' ~ steps", steps))
    assert (round((1 - intercept) / slope), round(-intercept / slope)) == (3348, 10813)
    by_class = steps.groupby("flue")["steps"]
    assert by_class.max()["yes"] > by_class.min()["no"]


def test_command_line(capsys, tmp_path):
    cars.to_csv(path := tmp_path / "cars.csv", index=False)
    for source in ("cars", str(path)):
        assert main(["fit", "dist ~ speed", source, "--method", "lm"]) == 0
        assert capsys.readouterr().out == f"{rl.summary(rl.lm('dist ~ speed', cars))}\n"
    assert main(["fit", "dist ~ sped", "cars"]) == 1
    assert capsys.readouterr().err.startswith("Error: There is no column 'sped'. Did you mean 'speed'?")
