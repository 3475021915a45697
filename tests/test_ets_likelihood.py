"""ets counts its likelihood and parameters as the forecast package does."""

import pytest

import rlearn as rl


def test_the_aic_is_that_of_forecast():
    assert rl.ets(rl.data("Nile"), "ANN").likelihood.aic() == pytest.approx(1458.781, abs=1e-3)
    chosen = rl.ets(rl.data("Nile"))
    assert (chosen.method, chosen.likelihood.aic()) == ("ETS(M,N,N)", pytest.approx(1458.302, abs=1e-3))
    assert rl.ets(rl.data("AirPassengers"), "MAM", damped=True).likelihood.df == 18
