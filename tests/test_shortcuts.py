"""Each shortcut taken for speed gives the answer of the long way round."""

import copy
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import eigh
from scipy.sparse import csgraph
from scipy.spatial.distance import cdist

import rlearn as rl
from rlearn.engines import arma, network
from rlearn.engines.components import _spectrum
from rlearn.formula import matrix
from rlearn.random.edges import evaluate


def test_importing_every_name_leaves_the_heavy_libraries_unloaded():
    program = """
import sys, scipy.special  # which in scipy 1.14 loads more of scipy
before = set(sys.modules)
from rlearn import *
print(*sys.modules.keys() - before)
"""
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert not {"scipy.optimize", "scipy.linalg", "scipy.sparse", "scipy.stats", "sklearn", "numba"} & set(loaded)


@pytest.mark.parametrize("formula", ["mpg ~ 1", "mpg ~ wt * factor(cyl) + poly(hp, 2):factor(am)", "mpg ~ 0 + wt:hp"])
def test_a_design_matrix_is_the_one_of_formulaics_public_method(formula, monkeypatch):
    cars = rl.data("mtcars")
    quick = rl.model_matrix(formula, cars)
    monkeypatch.setattr(matrix._Materializer, "columns", lambda self, spec: list(self.get_model_matrix(spec)))
    pd.testing.assert_frame_equal(quick, rl.model_matrix(formula, cars), check_exact=True)


def test_what_scale_used_is_copied_and_saved_as_a_list():
    used = rl.scale(rl.data("women")).attrs
    copied = copy.deepcopy(used)
    assert copied == used
    copied["center"][0] = 0
    assert used["center"][0] == 65
    assert pickle.loads(pickle.dumps(used)) == used
    assert b"rlearn" not in pickle.dumps(used)


@pytest.mark.parametrize("n", [2, 3, 10, 200])
@pytest.mark.parametrize("rank", [1, 4, 300])
def test_the_leading_eigenvectors_are_lapacks_with_their_signs(n, rank):
    x = np.random.default_rng(n).normal(size=(n, rank))
    k = min(n - 1, rank, 3)
    values, vectors = _spectrum(x @ x.T, k)
    all_values, all_vectors = eigh(x @ x.T, driver="evr")
    np.testing.assert_allclose(values, all_values[::-1], atol=1e-10)
    np.testing.assert_allclose(vectors, all_vectors[:, ::-1][:, :k], atol=1e-10)


def test_isomap_walks_edges_both_ways_and_between_equal_rows():
    x = np.random.default_rng(1).normal(size=(60, 3))
    x[1] = x[0]
    apart = cdist(x, x)
    apart[apart > np.sort(apart)[:, [11]]] = np.inf
    paths = csgraph.shortest_path(csgraph.csgraph_from_dense(apart, null_value=np.inf), directed=False)
    geodesics = rl.isomap(x, neighbours=11).geodesics
    assert geodesics[0, 1] == 0
    np.testing.assert_allclose(geodesics[2:, 2:], paths[2:, 2:])


@pytest.mark.parametrize(
    ("family", "parameters"),
    [
        ("norm", (1, 2)),
        ("norm", (1, 0)),
        ("norm", (np.nan, 1)),
        ("unif", (1, 3)),
        ("exp", (2,)),
        ("chisq", (3, 0)),
        ("t", (np.inf, 0)),
        ("binom", (50, 0.3)),
        ("binom", (5, 1)),
        ("pois", (700,)),
    ],
)
@pytest.mark.parametrize("lower", [True, False])
def test_one_parameter_for_all_points_is_as_one_for_each(family, parameters, lower):
    p = np.r_[np.random.default_rng(1).random(40), 0, 1, 0.5, 1e-200, np.nan]
    shared = [np.broadcast_to(float(value), len(p)) for value in parameters]
    separate = [values.copy() for values in shared]
    q = evaluate(f"q{family}", [p, *separate], lower, False)
    for kind, at in (("q", p), ("p", q), ("d", q)):
        quick = evaluate(kind + family, [at, *shared], lower, False)
        np.testing.assert_allclose(quick, evaluate(kind + family, [at, *separate], lower, False), rtol=1e-14)


@pytest.mark.parametrize("seed", range(40))
def test_the_banded_likelihood_is_the_kalman_filters(seed, monkeypatch):
    random = np.random.default_rng(seed)
    form = arma.Orders(tuple(random.integers(3, size=3)), tuple(random.integers(2, size=3)), random.choice([2, 4, 12]))
    count = sum(form.order[::2] + form.seasonal[::2]) + (len(form.differencing) == 1)
    parameters = form.mapped(random.normal(size=count), arma._from_partials, (0, 2))
    y = 50 + random.normal(size=random.choice([5, 30, 150])).cumsum()
    with monkeypatch.context() as patch:
        patch.delattr(arma, "_kalman")
        quick = form.filtered(y, parameters)
    monkeypatch.setattr(arma, "_banded", lambda *_: None)
    np.testing.assert_allclose(quick, form.filtered(y, parameters), rtol=1e-6, atol=1e-6)


def test_a_networks_gradient_does_not_depend_on_the_runs_of_rows(monkeypatch):
    random = np.random.default_rng(1)
    net = network.Network((3, 4, 2, 1), "tanh", "linear", entropy=False)
    arguments = random.normal(size=net.weight_count), random.normal(size=(3, 50)), random.normal(size=(1, 50))
    whole = net.loss(*arguments)[1]
    monkeypatch.setattr(network, "_ROWS_IN_CACHE", 7)
    np.testing.assert_array_equal(net.loss(*arguments)[1], whole)
