"""Clustering and principal components. The answers are a sum of squares, a height, or a score."""

import numpy as np

import rlearn as rl
from benchmarks.measure import Workload, gaussian


def points(rows, columns):
    return lambda: gaussian(rows, columns).drop(columns="y")


def scikit_kmeans(frame):
    from sklearn.cluster import KMeans

    return KMeans(10, init="random", n_init=5, random_state=1).fit(frame).inertia_


def scipy_height(frame, method):
    from scipy.cluster.hierarchy import linkage

    return linkage(frame, method)[-1, 2]


def linking(method, rows, r=None):
    return Workload(
        f"{method} linkage, {rows:,} x 10",
        points(rows, 10),
        lambda frame: rl.hclust(rl.dist(frame), method).height[-1],
        {"scipy": lambda frame: scipy_height(frame, method.removesuffix(".D2"))},
        r,
    )


def scikit_isomap(frame):
    from sklearn.manifold import Isomap

    return abs(Isomap(n_neighbors=10).fit_transform(frame)[0, 0])


def scikit_pca(frame):
    from sklearn.decomposition import PCA
    from sklearn.preprocessing import scale

    return abs(PCA().fit_transform(scale(frame))[0, 0])


def scikit_mixture(frame):
    from sklearn.mixture import GaussianMixture

    return GaussianMixture(4, tol=1e-6, random_state=1).fit(frame).score(frame) * len(frame)


def scikit_dbscan(frame):
    from sklearn.cluster import DBSCAN

    return len(DBSCAN(0.1).fit(frame).core_sample_indices_)


def blobs():
    return points(100_000, 5)() + 4 * np.eye(5)[np.arange(100_000) % 4]


WORKLOADS = [
    Workload(
        "k-means, 2e5 x 10, k = 10, 5 starts",
        points(200_000, 10),
        lambda frame: rl.kmeans(frame, 10, nstart=5, seed=1).tot_withinss,
        {"scikit-learn": scikit_kmeans},
        "set.seed(1); kmeans(d, 10, nstart = 5)$tot.withinss",
        tolerance=1e-2,
    ),
    linking("complete", 10_000, "max(hclust(dist(d))$height)"),
    linking("ward.D2", 10_000),
    linking("single", 10_000),
    Workload(
        "hclust of scaled rows, 64 x 6,830",
        points(64, 6830),
        lambda frame: rl.hclust(rl.dist(rl.scale(frame))).height[-1],
        {"scipy": lambda frame: scipy_height((frame - frame.mean()) / frame.std(), "complete")},
    ),
    Workload(
        "spectral, 1e4 x 3, 64 distinct rows",
        lambda: np.random.default_rng(0).integers(4, size=(10_000, 3)),
        lambda x: rl.spectral(x, 3, seed=1).k,
    ),
    Workload(
        "isomap, 2,500 x 3",
        points(2500, 3),
        lambda frame: abs(rl.isomap(frame).points.iloc[0, 0]),
        {"scikit-learn": scikit_isomap},
        tolerance=1e-4,
    ),
    Workload(
        "scaled PCA with scores, 2e5 x 100",
        points(200_000, 100),
        lambda frame: abs(rl.prcomp(frame, scale=True).x.iloc[0, 0]),
        {"scikit-learn": scikit_pca},
        "abs(prcomp(d, scale. = TRUE)$x[1, 1])",
        tolerance=1e-5,
    ),
    Workload(
        "mixture of 4, 1e5 x 5",
        blobs,
        lambda frame: rl.gmm(frame, 4, "full").loglik,
        {"scikit-learn": scikit_mixture},
    ),
    Workload(
        "DBSCAN, 1e5 x 3",
        points(100_000, 3),
        lambda frame: rl.dbscan(frame, 0.1).core.sum(),
        {"scikit-learn": scikit_dbscan},
    ),
]
