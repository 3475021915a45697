"""factanal, princomp, pam and daisy, beyond their agreement with R."""

import numpy as np
import pandas as pd
import pytest

import rlearn as rl

ARRESTS, SWISS = rl.data("USArrests"), rl.data("swiss")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: rl.factanal(SWISS, 4), "allow 3"),
        (lambda: rl.factanal(SWISS.iloc[:, :2], 1), "three variables"),
        (lambda: rl.factanal(SWISS.assign(twice=2 * SWISS["Catholic"]), 1), "combination"),
        (lambda: rl.princomp(ARRESTS[:3]), "prcomp"),
        (lambda: rl.pam(ARRESTS, 50), "fewer"),
        (lambda: rl.pam(ARRESTS, 2, medoids=[0, 0]), "different positions"),
        (lambda: rl.pam(rl.data("iris"), 3), "Species"),
        (lambda: rl.daisy(ARRESTS, type={"asymm": "Murder"}), "not binary"),
        (lambda: rl.daisy(ARRESTS, type={"symm": "murder"}), "Did you mean 'Murder'"),
        (lambda: rl.daisy(ARRESTS, weights=[1, 2, 1, 1]), "gower"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(rl.RlearnError, match=cause):
        call()


@pytest.mark.parametrize("options", [{}, {"metric": "manhattan", "stand": True}])
def test_pam_predicts_its_own_clusters(options):
    model = rl.pam(ARRESTS, 4, **options)
    pd.testing.assert_series_equal(rl.predict(model, ARRESTS), model.clustering)


def test_blocks_of_rows_change_no_answer(monkeypatch):
    mixed = rl.data("airquality").assign(Month=lambda rows: rows["Month"].astype("category"))
    whole = rl.pam(rl.daisy(mixed), 4)
    monkeypatch.setattr("rlearn.engines.distances._CELLS_PER_BLOCK", 1000)
    parts = rl.pam(rl.daisy(mixed), 4)
    np.testing.assert_array_equal(parts.diss, whole.diss)
    pd.testing.assert_frame_equal(rl.tidy(parts), rl.tidy(whole))
