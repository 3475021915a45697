"""The link and variance functions of generalized linear models (McCullagh and Nelder, 1989, chapter 2)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from rlearn.arrays import Booleans, Floats

EPSILON = float(np.finfo(float).eps)


class Link(NamedTuple):
    """The link, its inverse, the slope of that inverse, and which linear predictors are `allowed`."""

    eta: Callable[[Floats], Floats]
    mean: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]
    allowed: Callable[[Floats], Booleans] = np.isfinite


class Variance(NamedTuple):
    """The variance at a mean, each row's deviance given y and the mean, and which means are `allowed`."""

    at: Callable[[Floats], Floats]
    deviance: Callable[[Floats, Floats], Floats]
    allowed: Callable[[Floats], Booleans] = np.isfinite


def _inside(mu: Floats) -> Floats:
    return np.clip(mu, EPSILON, 1 - EPSILON)


def _floored(values: Floats) -> Floats:
    return np.maximum(values, EPSILON)


def _odds(eta: Floats) -> Floats:
    """As in R, odds beyond exp(30) count as the most extreme that can be told from certainty."""
    if not (far := np.abs(eta) > 30).any():
        return np.exp(eta)
    return np.where(far, EPSILON ** -np.sign(eta), np.exp(np.clip(eta, -30, 30)))


def _exp(eta: Floats) -> Floats:
    return np.exp(np.minimum(eta, 700))


def _binomial_deviance(y: Floats, mu: Floats) -> Floats:
    if (y * (1 - y)).any():
        return 2 * (special.rel_entr(y, mu) + special.rel_entr(1 - y, 1 - mu))
    return -2 * np.log(np.abs(1 - y - mu))


def _gamma_deviance(y: Floats, mu: Floats) -> Floats:
    return np.maximum(2 * ((y - mu) / mu - np.log(np.where(y == 0, 1, y) / mu)), 0)


LINKS = {
    "logit": Link(
        lambda mu: np.log(mu / (1 - mu)),
        lambda eta: (odds := _odds(eta)) / (1 + odds),
        lambda eta: (odds := _odds(eta)) / (1 + odds) ** 2,
    ),
    "probit": Link(
        special.ndtri,
        lambda eta: _inside(special.ndtr(eta)),
        lambda eta: _floored(np.exp(-(eta**2) / 2) / np.sqrt(2 * np.pi)),
    ),
    "cauchit": Link(
        lambda mu: np.tan(np.pi * (mu - 0.5)),
        lambda eta: _inside(np.arctan2(1, -eta) / np.pi),
        lambda eta: _floored(1 / (np.pi * (1 + eta**2))),
    ),
    "cloglog": Link(
        lambda mu: np.log(-np.log1p(-mu)),
        lambda eta: _inside(-np.expm1(-_exp(eta))),
        lambda eta: _floored(_exp(eta) * np.exp(-_exp(eta))),
    ),
    "identity": Link(np.positive, np.positive, np.ones_like),
    "log": Link(np.log, lambda eta: _floored(np.exp(eta)), lambda eta: _floored(np.exp(eta))),
    "sqrt": Link(np.sqrt, np.square, lambda eta: 2 * eta, lambda eta: eta > 0),
    "inverse": Link(np.reciprocal, np.reciprocal, lambda eta: -1 / eta**2),
    "1/mu^2": Link(lambda mu: 1 / mu**2, lambda eta: 1 / np.sqrt(eta), lambda eta: -0.5 / eta**1.5),
}

VARIANCES = {
    "constant": Variance(np.ones_like, lambda y, mu: (y - mu) ** 2),
    "mu(1-mu)": Variance(lambda mu: mu * (1 - mu), _binomial_deviance, lambda mu: (mu > 0) & (mu < 1)),
    "mu": Variance(np.positive, lambda y, mu: 2 * special.kl_div(y, mu), lambda mu: mu > 0),
    "mu^2": Variance(np.square, _gamma_deviance, lambda mu: mu > 0),
    "mu^3": Variance(lambda mu: mu**3, lambda y, mu: (y - mu) ** 2 / (y * mu**2), lambda mu: mu > 0),
}
