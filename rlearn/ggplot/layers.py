"""The layers and facets in which plotnine's defaults differ from ggplot2's."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotnine
from plotnine.stats.smoothers import predictdf

from rlearn.arguments import Count, Level, Positive, checked
from rlearn.arrays import Floats
from rlearn.engines.smoothing import penalised_spline
from rlearn.errors import ArgumentError, DataError, warn
from rlearn.formula.terms import Formula
from rlearn.models.fitting import fit
from rlearn.models.registry import METHODS
from rlearn.syntax.nodes import Name

_LOESS_LIMIT = 1000
_GGPLOT2_BLUE = "#3366FF"


def _spelled(options: dict[str, Any]) -> dict[str, Any]:
    """R also accepts `col` for colour."""
    return {"color" if name == "col" else name: value for name, value in options.items()}


def aes(x: Any = None, y: Any = None, **others: Any) -> plotnine.aes:
    """Map variables to aesthetics. A string is a column's name, or an R expression such as "log(hp)".

    >>> aes("wt", "mpg", col="factor(cyl)")["color"]
    'factor(cyl)'
    """
    return plotnine.aes(x, y, **_spelled(others))


def facet_wrap(facets: Any = None, **options: Any) -> plotnine.facet_wrap:
    """A panel for each level. `facets` is a column, a list of columns, or a formula such as "~ a + b".

    >>> facet_wrap("~ car.type + cyl").vars
    ['car.type', 'cyl']
    """
    if isinstance(facets, str) and "~" in facets:
        formula = Formula.read(facets)
        sides = [side for side in (formula.left, formula.right) if side is not None and side != Name(".")]
        facets = [label.strip("`") for side in sides for label in Formula(None, side).terms().variables]
    return plotnine.facet_wrap(facets, **options)


class stat_r_bin(plotnine.stat_bin):
    """ggplot2's bins: thirty by default, the first and last centred on the extremes."""

    params: dict[str, Any]

    def setup_params(self, data: pd.DataFrame) -> None:
        self.params["bins"] = self.params["bins"] or 30
        super().setup_params(data)

    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        params, (low, high) = self.params, scales.x.dimension()
        if params["breaks"] is None and params["binwidth"] is None and params["bins"] > 1 and high > low:
            width = (high - low) / (params["bins"] - 1)
            placed = params["center"] is not None or params["boundary"] is not None
            self.params = params | {"binwidth": width} | ({} if placed else {"boundary": low - width / 2})
        # A value on a break, give or take rounding, belongs to the side that is closed.
        nudged = data["x"] + (high - low) * (-1e-10 if params["closed"] == "right" else 1e-10)
        try:
            return super().compute_group(data.assign(x=nudged.clip(low, high)), scales)
        finally:
            self.params = params


def stat_bin(mapping: plotnine.aes | None = None, data: Any = None, **options: Any) -> Any:
    """Counts in ggplot2's bins.

    >>> layer = stat_bin(bins=10, geom="point")
    """
    return stat_r_bin(mapping, data, **_spelled(options))


def geom_histogram(mapping: plotnine.aes | None = None, data: Any = None, **options: Any) -> Any:
    """A histogram with ggplot2's bins.

    >>> layer = geom_histogram(bins=20, col="white")
    """
    return plotnine.geom_histogram(mapping, data, **{"stat": stat_r_bin} | _spelled(options))


def geom_freqpoly(mapping: plotnine.aes | None = None, data: Any = None, **options: Any) -> Any:
    """A frequency polygon with ggplot2's bins.

    >>> layer = geom_freqpoly(bins=20)
    """
    return plotnine.geom_freqpoly(mapping, data, **{"stat": stat_r_bin, "pad": True} | _spelled(options))


class stat_r_smooth(plotnine.stat_smooth):
    """ggplot2's smoothers, with rlearn's models behind them."""

    def setup_params(self, data: pd.DataFrame) -> None:
        method = self.params["method"]
        if method == "auto":
            method = "loess" if data.groupby(["group", "PANEL"], observed=True).size().max() < _LOESS_LIMIT else "gam"
        if method == "gam":
            self.params["method"] = _spline_curve
        elif method == "loess":
            self.params["method"] = _loess_curve
        elif method in METHODS:
            self.params["method"] = functools.partial(_model_curve, method)
        else:
            self.params["method"] = functools.partial(_plotnine_curve, method)


def _plotnine_curve(method: Any, data: pd.DataFrame, at: Floats, params: dict[str, Any]) -> pd.DataFrame:
    return predictdf(data, at, params | {"method": method, "method_args": dict(params["method_args"])})


def _spline_curve(data: pd.DataFrame, at: Floats, params: dict[str, Any]) -> pd.DataFrame:
    from scipy.special import ndtri

    x, y, weights = data.assign(weight=data.get("weight", 1))[["x", "y", "weight"]].to_numpy(dtype=float).T
    curve, errors = penalised_spline(x, y, weights, np.asarray(at, dtype=float))
    margin = ndtri((1 + params["level"]) / 2) * errors
    band = pd.DataFrame({"x": at, "y": curve, "ymin": curve - margin, "ymax": curve + margin})
    return band if params["se"] else band[["x", "y"]]


def _loess_curve(data: pd.DataFrame, at: Floats, params: dict[str, Any]) -> pd.DataFrame:
    settings = {"span": params["span"], **params["method_args"]}
    try:
        return _model_curve("loess", data, at, params | {"method_args": settings})
    except DataError as error:  # as in ggplot2, the rest of the plot is still drawn
        warn(f"A smooth curve is left out. {error}")
        return pd.DataFrame({"x": [], "y": []})


def _model_curve(method: str, data: pd.DataFrame, at: Floats, params: dict[str, Any]) -> pd.DataFrame:
    model = fit(params["formula"] or "y ~ x", data, method, weights=data.get("weight"), **params["method_args"])
    band = model.band_for(pd.DataFrame({"x": at}), params["level"])
    band = band.rename(columns={"fit": "y", "lwr": "ymin", "upr": "ymax"})
    return (band if params["se"] else band[["y"]]).assign(x=at)


@checked
def geom_smooth(
    mapping: plotnine.aes | None = None,
    data: Any = None,
    *,
    method: Any = "auto",
    formula: str | None = None,
    se: bool = True,
    span: Positive = 0.75,
    level: Level = 0.95,
    n: Count = 80,
    method_args: Mapping[str, Any] | None = None,
    **options: Any,
) -> Any:
    """A smooth curve with its band: by default loess, or a penalised spline from 1,000 rows in a group, as in R.

    `method` is `lm`, "loess", "gam" or any method of `fit`, which takes `formula` (in x and y) and `method_args`.

    >>> from rlearn.ggplot import *
    >>> layer = geom_smooth(method=lm, formula="y ~ poly(x, 2)")
    """
    if getattr(method, "__module__", "").startswith("rlearn."):
        method = method.__name__
    if formula is not None and str(Formula.read(formula)) != "y ~ x" and (method not in METHODS or method == "loess"):
        raise ArgumentError("A formula other than y ~ x needs a model as the method, such as method=lm.")
    settings = {"method": method, "formula": formula, "se": se, "span": span, "level": level, "n": n}
    settings |= {"method_args": dict(method_args or {}), "stat": stat_r_smooth}
    return geom_r_smooth(mapping, data, **settings | _spelled(options))


class geom_r_smooth(plotnine.geom_smooth):
    """With ggplot2's blue line."""

    DEFAULT_AES = plotnine.geom_smooth.DEFAULT_AES | {"color": _GGPLOT2_BLUE}


stat_smooth = geom_smooth
