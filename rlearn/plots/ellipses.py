"""Ellipses of two-dimensional normal distributions."""

import numpy as np
import pandas as pd
from plotnine import aes, geom_path, geom_point, ggplot, labs

from rlearn.arrays import Floats
from rlearn.formula.values import Factor
from rlearn.plots.style import plain


def ellipse(centre: Floats, covariance: Floats, level: float = 0.95) -> pd.DataFrame:
    """The outline, in columns x and y, that holds the share `level` of the distribution."""
    angles, (variances, axes) = np.linspace(0, 2 * np.pi, 101), np.linalg.eigh(covariance)
    radii = np.sqrt(-2 * np.log1p(-level) * variances.clip(0))
    return pd.DataFrame(centre + np.column_stack([np.cos(angles), np.sin(angles)]) * radii @ axes.T, columns=["x", "y"])


def class_ellipses(points: Floats, names: list[str], outcome: Factor) -> ggplot:
    """Two columns of points, with the 95% ellipse of each class."""
    labels = np.array([plain(level) for level in outcome.levels])
    rows = pd.DataFrame(points, columns=["x", "y"]).assign(label=labels[outcome.codes])
    parts = {label: points[outcome.codes == k] for k, label in enumerate(labels)}
    outlines = pd.concat(ellipse(part.mean(axis=0), np.cov(part.T)).assign(label=key) for key, part in parts.items())
    titles = labs(x=plain(names[0]), y=plain(names[1]), color="Class", title="95% ellipse of each class")
    return ggplot(rows, aes("x", "y", color="label")) + geom_point(alpha=0.6) + geom_path(data=outlines) + titles
