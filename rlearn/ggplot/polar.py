"""Polar coordinates, which plotnine lacks: pies, doughnuts and roses."""

import dataclasses
from typing import Any, Literal

import numpy as np
import pandas as pd
import plotnine
from plotnine.iapi import panel_ranges, panel_view, scale_view

from rlearn.arguments import checked
from rlearn.arrays import Floats

_REACH = 1.25  # of the panel, in radii, which leaves room for labels


@dataclasses.dataclass
class _PolarView(panel_view):
    """`x` and `y` are the square that holds the circle. `flat` has the data's own ranges and breaks."""

    flat: panel_view


class coord_polar(plotnine.coord_cartesian):
    """`theta` runs clockwise from twelve o'clock, or from `start` radians after it; the other axis runs outward.

    >>> from rlearn.ggplot import *
    >>> pie = ggplot(data("mtcars"), aes("''", fill="factor(cyl)")) + geom_bar(width=1) + coord_polar("y")
    """

    is_linear = False

    @checked
    def __init__(self, theta: Literal["x", "y"] = "x", start: float = 0, direction: Literal[1, -1] = 1) -> None:
        super().__init__(expand=False)
        self.theta, self.radius = theta, "y" if theta == "x" else "x"
        self.start, self.direction = start, direction

    def aspect(self, panel_params: panel_view) -> float:  # noqa: ARG002
        return 1

    def setup_panel_params(self, scale_x: Any, scale_y: Any) -> panel_view:
        flat = super().setup_panel_params(scale_x, scale_y)
        square = {"range": (-_REACH, _REACH), "breaks": [], "minor_breaks": np.empty(0), "labels": []}
        return _PolarView(dataclasses.replace(flat.x, **square), dataclasses.replace(flat.y, **square), flat)

    def backtransform_range(self, panel_params: Any) -> panel_ranges:
        return panel_ranges(panel_params.flat.x.range, panel_params.flat.y.range)

    def _polar(self, places: Any, panel_params: Any) -> tuple[Floats, Floats]:
        turns, radii = (_share(places[axis], getattr(panel_params.flat, axis)) for axis in (self.theta, self.radius))
        return self.direction * (self.start + 2 * np.pi * turns), radii

    def distance(self, x: Any, y: Any, panel_params: panel_view) -> Floats:
        angles, radii = self._polar({"x": x, "y": y}, panel_params)
        return np.hypot(np.diff(angles) * np.maximum(radii[1:], radii[:-1]), np.diff(radii)) / (2 * np.pi)

    def transform(self, data: pd.DataFrame, panel_params: panel_view, munch: bool = False) -> pd.DataFrame:
        data = self.munch(data, panel_params) if munch else data.copy()
        for x, y in (("x", "y"), ("xend", "yend")):
            if x in data and y in data:
                angles, radii = self._polar({"x": data[x], "y": data[y]}, panel_params)
                data[x], data[y] = radii * np.sin(angles), radii * np.cos(angles)
        return data

    def draw_labels(self, ax: Any, panel_params: Any) -> None:
        """The labels of `theta`, around the circle."""
        view = getattr(panel_params.flat, self.theta)
        turns = _share(view.breaks, view)
        for turn, label in zip(turns, view.labels, strict=False):
            if turn < 1 or turns[0] > 0:  # a full turn would cover the first label
                angle = self.direction * (self.start + 2 * np.pi * turn)
                ax.text(
                    1.12 * np.sin(angle), 1.12 * np.cos(angle), label, ha="center", va="center", c="#4D4D4D", size=9
                )


def _share(values: Any, view: scale_view) -> Floats:
    low, high = view.range
    return (np.asarray(values, dtype=float) - low) / (high - low)
