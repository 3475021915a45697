"""What every reduction offers."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rlearn.arrays import Data, Floats
from rlearn.core.unsupervised import UnsupervisedModel
from rlearn.describe.inputs import factor, same_length
from rlearn.errors import ArgumentError, counted, suggest
from rlearn.formula.frame import ModelFrame
from rlearn.formula.variables import Factor
from rlearn.report.base import Block, record
from rlearn.report.layout import frame_layout, row_names, series_layout

if TYPE_CHECKING:
    from plotnine import ggplot


@record
class Reduction(UnsupervisedModel):
    """A subclass supplies `_names` and `_coordinates`."""

    def _names(self) -> list[str]:
        raise NotImplementedError

    def _coordinates(self, frame: ModelFrame) -> Floats:
        raise NotImplementedError

    def predict(self, newdata: Data | None = None) -> pd.DataFrame:
        """The coordinates of each row."""
        frame, names = self._new_frame(newdata), self._names()
        return frame.label(self._coordinates(frame) if len(frame) else np.empty((0, len(names))), names, copy=False)

    def augment(self, newdata: Data | None = None) -> pd.DataFrame:
        """The data with the coordinates."""
        return self._augmented(newdata, dict(self.predict(newdata).add_prefix(".fitted").items()))

    def _groups(self, group: Any) -> Factor:
        data, frame = self.training.request.data, self.frame
        if isinstance(group, str):
            if data is None or group not in data:
                raise ArgumentError(f"The data have no column {group!r}.{suggest(group, () if data is None else data)}")
            group = data[group]
        groups = factor(group, "group")
        same_length(group=groups, data=frame.all_rows)
        return groups if frame.positions is None else groups[frame.positions]

    def _map(self, group: Any, axes: list[int], titles: list[str], ellipses: bool) -> "ggplot":
        from rlearn.plots.components import map_plot
        from rlearn.plots.ellipses import group_names, grouped_scatter

        points = np.pad(self._coordinates(self.frame), ((0, 0), (0, 1)))[:, axes]
        named = {"title": self.training.request.method.title, "x": titles[0], "y": titles[1]}
        if group is None:
            return map_plot(points, self._row_labels(), named)
        legend = group if isinstance(group, str) else getattr(group, "name", None) or "Group"
        groups = self._groups(group)
        return grouped_scatter(points, groups, named | {"color": legend}, ellipses) + group_names(points, groups)

    def _row_labels(self) -> list[str] | None:
        index = self.frame.index
        return row_names(index) if len(index) <= 100 and index.dtype.kind not in "iu" else None


@record
class Embedding(Reduction):
    """A map of the rows in a few dimensions.

    Attributes
    ----------
    points
        The coordinates of the training rows.
    quality
        The method's own measures of fit.
    """

    coordinates: Floats
    quality: dict[str, float]

    def _names(self) -> list[str]:
        return [f"Dim{j + 1}" for j in range(self.coordinates.shape[1])]

    def _placed(self, x: Floats) -> Floats:  # noqa: ARG002
        raise self._no_prediction()

    def _coordinates(self, frame: ModelFrame) -> Floats:
        return self.coordinates.copy() if frame is self.frame else self._placed(self._space().points(frame))

    @property
    def points(self) -> pd.DataFrame:
        return self.predict()

    def blocks(self) -> Iterator[Block]:
        rows, dimensions = self.coordinates.shape
        yield f"{self.training.request.method.title} of {rows:,} rows in {counted(dimensions, 'dimension')}\n"
        yield series_layout(pd.Series(self.quality), 4)

    def _details(self) -> tuple[Block, ...]:
        return "", frame_layout(self.points.agg(["min", "median", "max", "std"]), 4)

    def tidy(self) -> pd.DataFrame:
        """The coordinates."""
        return self.points.reset_index(names="row")

    def _figures(self) -> dict[str, Any]:
        return self.quality

    def plot(self, group: Any = None) -> "ggplot":
        """The first two coordinates, coloured by `group`: a column of the data, or a value for each row."""
        return self._map(group, [0, 1], [*self._names(), ""], ellipses=False)
