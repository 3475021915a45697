"""A port's state ends with its session, and `rlearn.r` leaves Python's names their meaning."""

import pytest

import rlearn
from rlearn import r
from rlearn.r import session
from rlearn.r.graphics.device import Device


def test_a_fresh_session_neither_sees_nor_leaves_state():
    pages = []
    with session.fresh(session.Session(device=Device(pages.append))):
        r.attach(r.data("cars"))
        r.renamed({"a.b": "other"})
        r.palette(r.c("red", "blue"))
        r.par(mfrow=r.c(1, 2))
        r.options(digits=3)
        r.plot(r.get("speed"))
        with session.fresh() as inner:
            assert inner == session.Session()
            assert not r.exists("speed")
            assert rlearn.options()["digits"] == 7
        assert r.exists("speed")
        assert rlearn.options()["digits"] == 3
    assert len(pages) == 1
    assert not r.exists("speed")
    assert len(r.palette()) == 8


def test_attached_columns_stand_behind_variables_and_with_in_front():
    cars = r.data("cars")
    speed = 2 * cars["speed"].to_numpy()  # noqa: F841
    slope = rlearn.lm("dist ~ speed", cars).coefficients["speed"]
    with session.fresh():
        r.attach(cars)
        assert rlearn.lm("dist ~ speed").coefficients["speed"] == pytest.approx(slope / 2)
        assert r.with_(cars, lambda _: rlearn.lm("dist ~ speed")).coefficients["speed"] == pytest.approx(slope)


def test_a_local_named_like_a_module_of_the_port_is_itself():
    def slope(r):
        return rlearn.lm("dist ~ r", rlearn.data("cars")).coefficients["r"]

    assert slope(rlearn.data("cars")["speed"].to_numpy()) == pytest.approx(3.932409)
