"""Compiled code against the same code interpreted."""

import numpy as np
import pytest

from rlearn import kernels
from rlearn.engines import centroids


@pytest.mark.parametrize("algorithm", ["Hartigan-Wong", "Lloyd", "MacQueen"])
def test_compiled_kmeans_is_the_same(algorithm, monkeypatch):
    x = np.random.default_rng(0).normal(size=(200, 3))
    monkeypatch.setattr(kernels.Kernel, "sized", lambda self, _: self.function)
    expected = centroids.solve(x, x[:4], algorithm, 50)
    monkeypatch.setattr(kernels.Kernel, "sized", lambda self, _: self.compiled)
    for found, wanted in zip(centroids.solve(x, x[:4], algorithm, 50), expected, strict=True):
        np.testing.assert_array_equal(found, wanted)
