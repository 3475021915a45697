"""Inference where it meets other features: stored models, `aov`, and the porter."""

import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from tests.ports.harness import in_python


def stored(model, folder):
    rl.save_model(model, folder / "model.rlearn")
    return rl.load_model(folder / "model.rlearn")


@pytest.mark.parametrize("options", [{}, {"subset": "Day > 5"}, {"na_action": "exclude"}])
def test_a_stored_model_takes_columns_of_the_whole_data(options, tmp_path):
    air = rl.data("airquality")
    model = rl.lm("Ozone ~ Wind", air, **options)
    again = stored(model, tmp_path)
    pd.testing.assert_frame_equal(rl.vcov_cl(again, air["Month"]), rl.vcov_cl(model, "Month"))
    pd.testing.assert_frame_equal(rl.vcov_cl(again, air[["Month", "Day"]]), rl.vcov_cl(model, "~ Month + Day"))
    assert rl.bptest(again, "~ Temp", data=air).p_value == pytest.approx(rl.bptest(model, "~ Temp").p_value)


def test_a_stored_model_refuses_the_clusters_of_other_data(tmp_path):
    air = rl.data("airquality")
    renumbered = air.iloc[20:].reset_index(drop=True)
    again = stored(rl.lm("Ozone ~ Wind", renumbered), tmp_path)
    with pytest.raises(rl.DataError, match="153 values"):
        rl.vcov_cl(again, air["Month"])


def test_clustered_errors_of_aov_have_the_default_of_r():
    covariance = rl.vcov_cl(rl.aov("mpg ~ wt", rl.data("mtcars")), "carb")
    np.testing.assert_allclose(np.diag(covariance), [9.516703, 0.6951323], rtol=1e-6)


@pytest.mark.parametrize("kind", ["contr.sum", "contr.helmert", "contr.poly"])
def test_a_port_takes_contrasts_as_functions(kind):
    script = "coef(lm(breaks ~ tension, warpbreaks, contrasts = list(tension = {})))"
    printout = in_python(script.format(kind))
    assert printout == in_python(script.format(f'"{kind}"'))
    assert "tensionM" not in printout


def test_a_refusal_says_what_to_use():
    mtcars = rl.data("mtcars")
    with pytest.raises(rl.ArgumentError, match="final_model"):
        rl.coeftest(rl.train("mpg ~ wt", mtcars, method="lm", seed=1))
    with pytest.raises(rl.ArgumentError, match="each by itself"):
        rl.coeftest(rl.lm("cbind(mpg, hp) ~ wt", mtcars))
    with pytest.raises(rl.ArgumentError, match="lmer"):
        rl.coeftest(rl.aov("yield ~ N + Error(block)", rl.data("npk")))
    with pytest.raises(rl.ArgumentError, match="from lm or aov"):
        rl.av_plots(rl.glm("am ~ wt", "binomial", mtcars))
