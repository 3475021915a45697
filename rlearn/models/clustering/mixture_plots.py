"""Pictures of a Gaussian mixture, on the plane that `base.plane` chooses."""

import numpy as np
import pandas as pd
import plotnine as p9

from rlearn.engines.mixtures import Mixture
from rlearn.formula.variables import Factor
from rlearn.models.clustering.base import clusters_plot, plane
from rlearn.plots.curves import curve_plot
from rlearn.plots.ellipses import ellipse, outlines
from rlearn.plots.figure import Plot
from rlearn.plots.raster import Raster
from rlearn.plots.style import LINE, colours, titled


def _density_plot(table: pd.DataFrame, mixture: Mixture) -> p9.ggplot:
    from scipy.stats import multivariate_normal

    origin, axes, (x, y) = plane(table)
    axes = axes[:, : len(origin)]
    points = (table.to_numpy() - origin) @ axes
    grid = np.stack(np.meshgrid(*np.linspace(points.min(axis=0), points.max(axis=0), 120).T), axis=-1)
    density = sum(
        weight * multivariate_normal((mean - origin) @ axes, axes.T @ spread @ axes).pdf(grid)
        for weight, mean, spread in zip(mixture.weights, mixture.means, mixture.covariances, strict=True)
    )
    if len(origin) == 1:
        return curve_plot(pd.DataFrame({"density": density}, grid.ravel()), {"x": x, "y": "Density"})
    cells = pd.DataFrame(grid.reshape(-1, 2), columns=["x", "y"]).assign(density=np.ravel(density))
    plot = Plot(cells, p9.aes("x", "y", fill="density")) + Raster()
    plot += p9.scale_fill_gradient(low="white", high=LINE)
    return titled(plot, {"title": "Density of the mixture", "x": x, "y": y, "fill": "Density"})


def mixture_plot(table: pd.DataFrame, mixture: Mixture, what: str, title: str = "Gaussian mixture") -> p9.ggplot:
    """The "classification" with each component's 95% ellipse, each row's "uncertainty", or the "density"."""
    if what == "density":
        return _density_plot(table, mixture)
    shares = mixture.posterior(table.to_numpy().T)[0]
    levels = tuple(str(number + 1) for number in range(len(shares)))
    origin, axes, (x, y) = plane(table)
    if what == "uncertainty":
        points = pd.DataFrame((table.to_numpy() - origin) @ axes, columns=["x", "y"])
        points = points.assign(cluster=(shares.argmax(axis=0) + 1).astype(str), doubt=1 - shares.max(axis=0))
        plot = Plot(points, p9.aes("x", "y", color="cluster", size="doubt")) + p9.geom_point(alpha=0.7)
        plot += p9.scale_color_manual(colours(len(levels)), limits=levels)
        return titled(plot, {"title": title, "x": x, "y": y, "color": "Cluster", "size": "Uncertainty"})
    parts = zip(levels, mixture.means, mixture.covariances, strict=True)
    shapes = {level: ellipse((mean - origin) @ axes, axes.T @ spread @ axes) for level, mean, spread in parts}
    plot = clusters_plot(table, Factor(shares.argmax(axis=0), levels), title)
    return plot + (outlines(shapes, list(shapes)) if len(origin) > 1 else None)
