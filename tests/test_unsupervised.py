"""Clustering and reduction, beyond what the parity cases compare with R."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from sklearn import cluster, manifold, metrics, mixture

import rlearn as rl
from rlearn.engines import centroids

IRIS = rl.data("iris")
FLOWERS = IRIS.iloc[:, :4]


def rings():
    random = np.random.default_rng(0)
    angle, ring = random.uniform(0, 2 * np.pi, 600), np.repeat([1, 3], 300)
    return np.column_stack([np.cos(angle), np.sin(angle)]) * ring[:, None] + random.normal(0, 0.08, (600, 2)), ring


def test_graphs_separate_rings_that_kmeans_cannot():
    x, ring = rings()
    assert rl.adjusted_rand_index(rl.kmeans(x, 2, nstart=5, seed=1), ring) < 0.1
    assert rl.adjusted_rand_index(rl.spectral(x, 2, seed=1), ring) == 1
    assert rl.adjusted_rand_index(model := rl.dbscan(x, 0.6), ring) == 1
    assert rl.predict(model, np.array([[1, 0], [0, 3], [9, 9]])).tolist() == [1, 2, 0]
    assert rl.adjusted_rand_index(rl.dbscan(x, 0.2).core, np.isin(range(600), _cores(x, 0.2))) == 1


def _cores(x, eps):
    return cluster.DBSCAN(eps).fit(x).core_sample_indices_


def test_bic_recovers_three_components_in_any_units():
    random = np.random.default_rng(1)
    shapes = [[[1, 0.8], [0.8, 1]], [[1, -0.6], [-0.6, 0.7]], [[0.3, 0], [0, 2]]]
    parts = zip([(0, 0), (6, 0), (3, 7)], shapes, strict=True)
    x = np.concatenate([random.multivariate_normal(mean, shape, 150) for mean, shape in parts])
    for unit in (1, 1e-9):
        model = rl.gmm(x * unit)
        assert (model.k, model.covariance) == (3, "full")
    assert rl.purity(model, np.repeat([1, 2, 3], 150)) > 0.98
    np.testing.assert_allclose(rl.predict(model, x * unit, type="prob").sum(axis=1), 1)


@pytest.mark.parametrize("covariance", ["full", "tied", "diag", "spherical"])
def test_mixtures_reach_the_likelihood_of_scikit_learn(covariance):
    x = rl.data("faithful").to_numpy()
    theirs = mixture.GaussianMixture(2, covariance_type=covariance, tol=1e-9, random_state=0).fit(x)
    assert rl.bic(rl.gmm(x, 2, covariance)) == pytest.approx(theirs.bic(x), rel=1e-6)


@given(st.integers(0, 10**6))
def test_scores_agree_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    x, (a, b) = random.normal(size=(30, 3)), random.integers(4, size=(2, 30))
    assert rl.adjusted_rand_index(a, b) == pytest.approx(metrics.adjusted_rand_score(a, b))
    assert rl.mutual_information(a, b, True) == pytest.approx(metrics.normalized_mutual_info_score(a, b))
    assert rl.davies_bouldin(a, x) == pytest.approx(metrics.davies_bouldin_score(x, a), rel=1e-5)
    assert rl.calinski_harabasz(a, x) == pytest.approx(metrics.calinski_harabasz_score(x, a))
    assert rl.silhouette(a, x).avg_width == pytest.approx(metrics.silhouette_score(x, a))


@pytest.mark.parametrize("method", ["elbow", "silhouette", "gap"])
def test_choose_k_finds_three_blobs(method):
    x = np.random.default_rng(2).normal(size=(45, 2)) + np.repeat([[0, 0], [12, 0], [6, 11]], 15, axis=0)
    assert rl.choose_k(x, method, 6, nstart=3, b=5, seed=1).k == 3


def test_skipping_settled_rows_ends_where_no_transfer_helps():
    x = np.random.default_rng(3).normal(size=(12_000, 2))
    found = centroids.solve(x, x[:3], "Hartigan-Wong", 50, runs=100)  # compiled
    sizes, rows = np.bincount(found.labels), np.arange(len(x))
    squares = np.square(x[:, None] - found.centres).sum(axis=2)
    staying = (squares * sizes / (sizes - 1))[rows, found.labels]
    joining = np.where(np.eye(3)[found.labels], np.inf, squares * sizes / (sizes + 1)).min(axis=1)
    assert found.fault == 0 and (staying <= joining).all()


def test_components_reconstruct_and_correlate():
    model = rl.prcomp(FLOWERS, scale=True)
    pd.testing.assert_frame_equal(model.reconstruct(4), FLOWERS)
    np.testing.assert_allclose(model.correlations, rl.cor(FLOWERS, model.x))
    np.testing.assert_allclose(model.individuals().sum(axis=1), 1)
    assert rl.predict(model, FLOWERS[:2].mask(np.eye(2, 4) * [1, 0, 0, 0] > 0))["PC1"].isna().tolist() == [True, False]


def test_maps_place_new_rows():
    x = rl.data("swiss")
    np.testing.assert_allclose(rl.predict(rl.mds(x), x), rl.cmdscale(rl.dist(x)), atol=1e-9)
    expected = manifold.Isomap(n_neighbors=10).fit(x[5:].to_numpy()).transform(x[:5].to_numpy())
    np.testing.assert_allclose(abs(rl.predict(rl.isomap(x[5:]), x[:5])), abs(expected), rtol=1e-6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rl.kmeans(IRIS, 3), "Species is not.*drop"),
        (lambda: rl.fit("~ .", IRIS, "pca"), "~ . - Species"),
        (lambda: rl.prcomp(rl.data("airquality")), "Ozone in 37 rows.*dropna"),
        (lambda: rl.prcomp(FLOWERS.assign(c=0.1), scale=True), "c cannot be scaled"),
        (lambda: rl.kmeans([1, 1, 2, 2], 3), "2 distinct rows"),
        (lambda: rl.dist(np.zeros(2_000_000)), "16,000.0 GB"),
        (lambda: rl.predict(rl.hclust(FLOWERS), FLOWERS), "nothing about new rows"),
        (lambda: rl.cutree(rl.hclust(FLOWERS), 151), "from 1 to the 150"),
    ],
)
def test_errors_name_the_cause(call, message):
    with pytest.raises(rl.RlearnError, match=message):
        call()
