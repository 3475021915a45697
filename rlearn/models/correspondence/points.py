"""Sets of points on the axes, with the aids to reading them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields

import numpy as np
import pandas as pd

from rlearn.arrays import Floats, Integers
from rlearn.engines.inertia import Axes, group_means, ratio, v_tests
from rlearn.formula.variables import Factor
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import frame_layout, series_layout


@record
class Points(Report):
    """Rows, variables or categories on the axes. What does not apply to them is None.

    `coord` has their coordinates, `cos2` the share of each point that each axis shows, and `contrib` the percentage of
    each axis that is due to each point. `cor` has correlations with the axes, `v_test` the test values of categories,
    and `eta2` the squared correlation ratios of their variables. `dist` is the distance from the centre.
    """

    coord: pd.DataFrame
    cor: pd.DataFrame | None = None
    cos2: pd.DataFrame | None = None
    contrib: pd.DataFrame | None = None
    v_test: pd.DataFrame | None = None
    dist: pd.Series | None = None
    eta2: pd.DataFrame | None = None
    inertia: pd.Series | None = None

    def parts(self) -> dict[str, pd.DataFrame | pd.Series]:
        """What these points have, under R's names."""
        values = {field.name.replace("_", "."): getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if value is not None}

    def blocks(self) -> Iterator[Block]:
        for name, part in self.parts().items():
            yield f"${name}"
            yield series_layout(part) if isinstance(part, pd.Series) else frame_layout(part)
            yield ""


@dataclass(frozen=True, eq=False)
class Cloud:
    """The active rows on their axes. Everything else is placed by its relation to them."""

    axes: Axes
    table: np.ndarray
    weights: Floats
    coordinates: Floats
    squares: Floats
    names: list[str]

    @property
    def masses(self) -> Floats:
        return self.weights / self.weights.sum()

    def labelled(self, values: Floats, index: Sequence[str] | pd.Index) -> pd.DataFrame:
        return pd.DataFrame(values, index, self.names, copy=False)

    def points(self, coordinates: Floats, squares: Floats, index: Sequence[str] | pd.Index) -> Points:
        """Points with these squared distances from the centre."""
        cos2 = ratio(coordinates**2, squares[:, None])
        distances = pd.Series(np.sqrt(squares), index)
        return Points(coord=self.labelled(coordinates, index), cos2=self.labelled(cos2, index), dist=distances)

    def standardised(self, coordinates: Floats) -> Floats:
        return ratio(coordinates, self.axes.deviations)

    def contributions(self, coordinates: Floats, masses: Floats, index: Sequence[str] | pd.Index) -> pd.DataFrame:
        return self.labelled(ratio(100 * masses[:, None] * coordinates**2, self.axes.deviations**2), index)

    def correlations(self, variables: Floats, names: Sequence[str]) -> pd.DataFrame:
        masses = self.masses
        centred = variables - masses @ variables
        covariances = centred.T @ (masses[:, None] * self.coordinates)
        deviations = np.sqrt(masses @ centred**2)
        return self.labelled(ratio(covariances, np.outer(deviations, self.axes.deviations)), names)

    def means(self, values: Floats, factors: Mapping[str, Factor]) -> tuple[Floats, Floats]:
        """The mean of `values` in each category of each factor, and the weight of the category."""
        parts = [group_means(values, f.codes, len(f.levels), self.weights) for f in factors.values()]
        return np.vstack([means for means, _ in parts]), np.concatenate([sizes for _, sizes in parts])

    def v_tests(self, gaps: Floats, sizes: Floats, factors: Mapping[str, Factor]) -> pd.DataFrame:
        return self.labelled(v_tests(gaps, sizes, self.weights.sum()), categories_of(factors))

    def correlation_ratios(self, gaps: Floats, sizes: Floats, factors: Mapping[str, Factor]) -> pd.DataFrame:
        """From the categories' mean coordinates, in standard deviations."""
        between = np.nan_to_num(gaps**2) * sizes[:, None] / self.weights.sum()
        starts = np.cumsum([0, *(len(factor.levels) for factor in factors.values())])[:-1]
        return self.labelled(np.add.reduceat(between, starts), list(factors))


def categories_of(factors: Mapping[str, Factor]) -> list[str]:
    return [level for factor in factors.values() for level in factor.levels]


def along_first_axis(codes: Integers, points: Floats) -> Integers:
    """Clusters numbered by their means on the first axis."""
    means = np.bincount(codes, points[:, 0]) / np.bincount(codes)
    return np.argsort(np.argsort(means, kind="stable"))[codes]
