"""The statistics that plotnine computes otherwise than ggplot2, fitted to ggplot2's observed `layer_data`."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd
import plotnine
from plotnine.scales.scale import scale
from plotnine.stats.stat_ellipse import cov_trob

from rlearn.arrays import Floats
from rlearn.engines.smoothing import binned_density, silverman_bandwidth
from rlearn.errors import ArgumentError, DataError
from rlearn.formula.terms import Formula


def _weights(data: pd.DataFrame) -> Floats:
    if "weight" not in data:
        return np.ones(len(data))
    weights = data["weight"].to_numpy(dtype=float, na_value=0)
    if (weights < 0).any() or not np.isfinite(weights).all():
        raise DataError("The weights of a plot must be finite, and not negative.")
    return weights


class stat_r_boxplot(plotnine.stat_boxplot):
    """A weighted quartile is the lowest value that reaches its share of the weight."""

    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        box = super().compute_group(data.drop(columns="weight", errors="ignore"), scales)
        weights = _weights(data)
        if "weight" not in data or not weights.any():
            return box
        y = data["y"].to_numpy(dtype=float)
        lower, middle, upper = np.quantile(y, [0.25, 0.5, 0.75], weights=weights, method="inverted_cdf")
        reach = self.params["coef"] * (upper - lower)
        outlying = (y < lower - reach) | (y > upper + reach)
        notch = 1.58 * (upper - lower) / np.sqrt(weights.sum())
        box = box.assign(ymin=y[~outlying].min(), lower=lower, middle=middle, upper=upper, ymax=y[~outlying].max())
        box = box.assign(notchlower=middle - notch, notchupper=middle + notch, relvarwidth=np.sqrt(weights.sum()))
        return box.assign(outliers=[y[outlying]])


def _with_r_density(curve: pd.DataFrame, data: pd.DataFrame, axis: str, params: dict[str, Any]) -> pd.DataFrame:
    """plotnine's curve with the heights of R's `density`, unless it uses settings that only plotnine has."""
    bandwidth, values, weights = params["bw"], data[axis].to_numpy(dtype=float), _weights(data)
    bounded = np.isfinite([*params.get("bounds", ()), *params.get("clip", ())]).any()
    if len(curve) < 2 or len(values) < 2 or bounded or params["kernel"] not in ("gau", "gaussian"):
        return curve
    if bandwidth == "nrd0":
        bandwidth = silverman_bandwidth(values)
    if isinstance(bandwidth, str):
        return curve
    low, high = curve[axis].min(), curve[axis].max()
    if axis == "y" and not params["trim"]:
        low, high = values.min() - 3 * bandwidth, values.max() + 3 * bandwidth
    at = np.linspace(low, high, len(curve))
    heights = binned_density(values, weights, bandwidth * params["adjust"], at)
    scaled = heights / heights.max()
    curve = curve.assign(density=heights, scaled=scaled, ndensity=scaled, count=heights * len(values))
    return curve.assign(wdensity=heights * weights.sum(), **{axis: at})


class stat_r_density(plotnine.stat_density):
    DEFAULT_PARAMS: ClassVar = plotnine.stat_density.DEFAULT_PARAMS | {"n": 512}

    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        return _with_r_density(super().compute_group(data, scales), data, "x", self.params)


class stat_r_ydensity(plotnine.stat_ydensity):
    DEFAULT_PARAMS: ClassVar = plotnine.stat_ydensity.DEFAULT_PARAMS | {"n": 512}

    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        return _with_r_density(super().compute_group(data, scales), data, "y", self.params)


class stat_r_ecdf(plotnine.stat_ecdf):
    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        steps, x = super().compute_group(data, scales), data["x"].to_numpy(dtype=float)
        order = x.argsort()
        totals = np.append(0, _weights(data)[order].cumsum())
        return steps.assign(ecdf=totals[np.searchsorted(x[order], steps["x"], side="right")] / totals[-1])


class stat_r_ellipse(plotnine.stat_ellipse):
    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        from scipy.special import fdtri

        kind, level = self.params["type"], self.params["level"]
        if len(data) < 4 or kind not in ("t", "norm", "euclid"):
            return super().compute_group(data, scales)  # which says what is wrong
        points, weights = data[["x", "y"]].to_numpy(dtype=float), _weights(data)
        centre, spread = np.average(points, axis=0, weights=weights), np.cov(points.T, aweights=weights)
        radius = np.sqrt(2 * fdtri(2, len(data) - 1, level))
        if kind == "t":
            robust = cov_trob(points, wt=weights / weights.mean())
            centre, spread = robust["center"], robust["cov"]
        elif kind == "euclid":
            spread, radius = np.eye(2), level
        angles = np.linspace(0, 2 * np.pi, self.params["segments"] + 1)
        outline = radius * np.linalg.cholesky(spread) @ [np.cos(angles), np.sin(angles)]
        return pd.DataFrame(outline.T + centre, columns=["x", "y"])


class stat_r_bin_2d(plotnine.stat_bin_2d):
    """Bins are closed on the right, and their edges are multiples of their width."""

    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        if any(getattr(self.params["breaks"], axis, None) is not None for axis in "xy") or not self.params["drop"]:
            return super().compute_group(data, scales)
        edges = self._edges(data, "x", scales.x) | self._edges(data, "y", scales.y)
        bins = pd.DataFrame(edges | {"count": _weights(data)})
        bins = bins.groupby(["ymin", "ymax", "xmin", "xmax"], as_index=False).sum()
        return bins.assign(density=bins["count"] / bins["count"].sum())

    def _edges(self, data: pd.DataFrame, axis: str, ruler: scale) -> dict[str, Floats]:
        values = data[axis].to_numpy(dtype=float)
        if isinstance(ruler, plotnine.scale_x_discrete | plotnine.scale_y_discrete):
            return {f"{axis}min": values - 0.5, f"{axis}max": values + 0.5}
        low, high = ruler.dimension()
        width = self._setting("binwidth", axis) or (high - low) / max(self._setting("bins", axis) - 1, 1) or 0.1
        index = np.maximum(np.ceil(values / width - 1e-8) - 1, np.floor(low / width))
        return {f"{axis}min": index * width, f"{axis}max": (index + 1) * width}

    def _setting(self, name: str, axis: str) -> Any:
        """One value for both axes, a pair, or an object with x and y."""
        given = getattr(self.params[name], axis, self.params[name])
        return given[axis] if isinstance(given, dict) else np.broadcast_to(given, 2)["xy".index(axis)]


class stat_r_quantile(plotnine.stat_quantile):
    """Quantile regression lines, each the exact solution of Koenker and Bassett's (1978) linear programme."""

    def setup_params(self, data: pd.DataFrame) -> None:  # noqa: ARG002
        if str(Formula.read(self.params["formula"] or "y ~ x")) != "y ~ x":
            raise ArgumentError("geom_quantile fits straight lines. Transform x in aes instead of in the formula.")

    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:  # noqa: ARG002
        from scipy.optimize import linprog

        x, y = data[["x", "y"]].to_numpy(dtype=float).T
        at, weights, lines = np.linspace(x.min(), x.max(), 100), _weights(data), []
        for share in np.atleast_1d(self.params["quantiles"]):
            bounds = np.outer(weights, [share - 1, share])
            dual = linprog(-y, A_eq=[np.ones(len(x)), x - x.min()], b_eq=[0, 0], bounds=bounds)
            start, slope = -dual.eqlin.marginals
            line = {"x": at, "y": start + slope * (at - x.min()), "quantile": share}
            lines.append(pd.DataFrame(line | {"group": f"{data['group'].iloc[0]}-{share}"}))
        return pd.concat(lines, ignore_index=True)


_OURS = (stat_r_boxplot, stat_r_density, stat_r_ydensity, stat_r_ecdf, stat_r_ellipse, stat_r_bin_2d, stat_r_quantile)
_REPLACEMENTS = {ours.__base__: ours for ours in _OURS}


def as_in_ggplot2(stat: Any) -> Any:
    """The statistic with the same settings that gives ggplot2's numbers."""
    ours = _REPLACEMENTS.get(type(stat))
    return stat if ours is None else ours(**stat._kwargs)
