"""Layers of ggplot2 and ggrepel that plotnine lacks, or whose arguments differ."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import plotnine
from plotnine.stats.stat import stat

from rlearn.describe.charts import pretty
from rlearn.errors import DataError
from rlearn.plots.components import placed_labels


class stat_contour(stat):
    """Lines of equal `z`, from a row for each point of a grid."""

    REQUIRED_AES: ClassVar[set[str]] = {"x", "y", "z"}
    DEFAULT_PARAMS: ClassVar[dict[str, Any]] = {
        "geom": "path",
        "position": "identity",
        "na_rm": False,
        "bins": 10,
        "breaks": None,
    }
    CREATES: ClassVar[set[str]] = {"level"}

    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:  # noqa: ARG002
        from contourpy import contour_generator

        if data["x"].nunique() * data["y"].nunique() > 4 * len(data):
            raise DataError("Contours need x and y on a grid. For scattered points, use geom_density_2d.")
        grid = data.pivot_table("z", "y", "x")
        levels = self.params["breaks"]
        if levels is None:
            levels = pretty(data["z"].min(), data["z"].max(), int(self.params["bins"]))
        tracer = contour_generator(grid.columns, grid.index, grid.to_numpy())
        lines = [(level, np.asarray(line)) for level in np.ravel(levels) for line in tracer.lines(level)]
        group = data["group"].iloc[0]
        pieces = [
            pd.DataFrame(line, columns=["x", "y"]).assign(level=level, group=f"{group}-{number:05}")
            for number, (level, line) in enumerate(lines)
        ]
        return pd.concat(pieces, ignore_index=True) if pieces else pd.DataFrame()


class geom_contour(plotnine.geom_path):
    """Lines of equal `z`, at `breaks` or at about `bins` round values.

    >>> layer = geom_contour(plotnine.aes(z="density"), bins=5)
    """

    DEFAULT_AES = plotnine.geom_path.DEFAULT_AES | {"color": "#3366FF"}
    DEFAULT_PARAMS = plotnine.geom_path.DEFAULT_PARAMS | {"stat": "contour", "bins": 10, "breaks": None}


class _Repelled:
    def draw_panel(self, data: pd.DataFrame, panel_params: Any, coord: Any, ax: Any) -> None:
        points = coord.transform(data.copy(), panel_params)[["x", "y"]].to_numpy(dtype=float)
        span = np.ptp([panel_params.x.range, panel_params.y.range], axis=1) * data["size"].max() / 7
        places = placed_labels(points, data["label"].tolist(), span, reach=5)
        low, high = sorted(panel_params.x.range)
        places["x"] = np.clip(places["x"], low + places["half"], high - places["half"])
        for row, x, y in places[["x", "y"]].itertuples():
            if abs(y - points[row, 1]) > 0.04 * span[1]:
                ax.plot([points[row, 0], x], [points[row, 1], y], color="#AAAAAA", linewidth=0.5)
        moved = data.iloc[places.index].assign(x=places["x"].to_numpy(), y=places["y"].to_numpy())
        super().draw_panel(moved, panel_params, plotnine.coord_cartesian(), ax)  # type: ignore[misc]


class geom_text_repel(_Repelled, plotnine.geom_text):
    """Labels beside their points, where they cover no other. One without room is left out.

    >>> layer = geom_text_repel(plotnine.aes(label="name"))
    """


class geom_label_repel(_Repelled, plotnine.geom_label):
    """`geom_text_repel`, with a box around each label.

    >>> layer = geom_label_repel(plotnine.aes(label="name"))
    """


def stat_summary(
    mapping: plotnine.aes | None = None,
    data: Any = None,
    *,
    fun: Callable[..., Any] | None = None,
    fun_min: Callable[..., Any] | None = None,
    fun_max: Callable[..., Any] | None = None,
    **options: Any,
) -> Any:
    """A summary of y at each x: by default the mean and its standard error, as in ggplot2.

    >>> layer = stat_summary(fun=np.median, geom="point")
    """
    functions = {"fun_y": fun, "fun_ymin": fun_min, "fun_ymax": fun_max}
    if fun is not None and options.get("geom", "pointrange") == "pointrange":  # a point without a range
        functions |= {"fun_ymin": fun_min or fun, "fun_ymax": fun_max or fun}
    given = {name: function for name, function in functions.items() if function is not None}
    return plotnine.stat_summary(mapping, data, **{"fun_data": "mean_se"} | given | options)
