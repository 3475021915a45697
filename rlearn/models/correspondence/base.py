"""What PCA, CA and MCA share."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arguments import Count, choose
from rlearn.arrays import Data, Floats, Integers
from rlearn.core.request import call_text
from rlearn.engines.inertia import Axes, Geometry, decompose
from rlearn.errors import DataError
from rlearn.formula.frame import ModelFrame
from rlearn.formula.variables import Factor, to_pandas
from rlearn.models.correspondence.descriptions import Description, by_variables
from rlearn.models.correspondence.points import Cloud, Points
from rlearn.models.correspondence.printing import Section, Shown, Summary, contents, shifted_call
from rlearn.models.correspondence.roles import Roles, completed, factors_in, names_of, with_missing_level
from rlearn.models.reduction.base import Reduction
from rlearn.report.base import Block, record

if TYPE_CHECKING:
    from plotnine import ggplot

Picture: TypeAlias = Literal["map", "individuals", "variables", "quanti_sup", "scree", "contributions"]


def cloud_of(table: np.ndarray, geometry: Geometry, weights: Floats, rank: int, ncp: int, prefix: str) -> Cloud:
    """The active rows on their first `ncp` axes. The columns span at most `rank` dimensions."""
    if rank < 1 or not (table != table[0]).any():
        raise DataError("All the active rows are alike, so there are no axes.")
    axes = decompose(table, geometry, weights / weights.sum(), min(rank, len(table) - 1), ncp)
    return cloud_on(axes, table, weights, prefix)


def cloud_on(axes: Axes, table: np.ndarray, weights: Floats, prefix: str) -> Cloud:
    names = [f"{prefix}{j + 1}" for j in range(axes.vectors.shape[1])]
    return Cloud(axes, table, weights, *axes.project(table), names)


def active_rows(cloud: Cloud, index: pd.Index) -> Points:
    points = cloud.points(cloud.coordinates, cloud.squares, index)
    return replace(points, contrib=cloud.contributions(cloud.coordinates, cloud.masses, index))


def extra_rows(cloud: Cloud, table: np.ndarray, index: pd.Index) -> Points | None:
    return cloud.points(*cloud.axes.project(table), index) if len(index) else None


def mean_rows(cloud: Cloud, factors: Mapping[str, Factor], standardised_tests: bool) -> Points | None:
    """Supplementary categories, each at the mean of its rows."""
    if not factors:
        return None
    means, sizes = cloud.means(cloud.table, factors)
    coordinates, squares = cloud.axes.project(means)
    gaps = cloud.standardised(coordinates)
    tests = cloud.v_tests(gaps if standardised_tests else coordinates, sizes, factors)
    points = cloud.points(coordinates, squares, tests.index)
    return replace(points, v_test=tests, eta2=cloud.correlation_ratios(gaps, sizes, factors))


@record
class FactorAnalysis(Reduction):
    """Axes of inertia, with the points on them. `row_w` weighs the active rows.

    A subclass names its two active `sides` and its `supplements`, and supplies `_table_for` and `_sections`.

    Attributes
    ----------
    eig
        Each axis's eigenvalue, and its share of the total.
    quanti_sup
        The supplementary numeric variables, placed on the axes, or None.
    quali_sup
        The same for the supplementary categories.
    """

    sides: ClassVar[tuple[str, str]] = ("ind", "var")
    supplements: ClassVar[tuple[str, ...]] = ("ind_sup", "quanti_sup", "quali_sup")
    axis_word: ClassVar[str] = "dim"

    axes: Axes
    roles: Roles
    row_w: Floats
    quanti_sup: Points | None
    quali_sup: Points | None

    def _table_for(self, frame: ModelFrame) -> np.ndarray:
        """Rows as the decomposition sees them."""
        raise NotImplementedError

    def _heading(self) -> list[str]:
        raise NotImplementedError

    def _contents(self) -> dict[str, str]:
        raise NotImplementedError

    def _sections(self, shown: Shown) -> tuple[list[Section], list[str]]:
        """The tables of the summary, and the names that set the width of their first column."""
        raise NotImplementedError

    def _notes(self) -> list[str]:
        return []

    def _sets(self) -> dict[str, Points]:
        """Each set of points that this analysis has, under its field's name."""
        sets = {name: getattr(self, name) for name in (*self.sides, *self.supplements)}
        return {name: points for name, points in sets.items() if points is not None}

    def _names(self) -> list[str]:
        return list(self._sets()[self.sides[0]].coord.columns)

    def _coordinates(self, frame: ModelFrame) -> Floats:
        return self.axes.project(self._table_for(frame))[0]

    def frame_for(self, newdata: Data | None) -> ModelFrame:
        """New rows need only the active variables."""
        if newdata is None or not any(self.roles.extra.values()):
            return super().frame_for(newdata)
        active = self.frame.with_terms([(label,) for label in self.roles.active])
        return active.blueprint.frame(newdata, keep_missing=True)

    def _new_frame(self, newdata: Data | None) -> ModelFrame:
        return self.frame if newdata is None else super()._new_frame(newdata)

    def weights_for(self, side: str) -> Floats:  # noqa: ARG002
        """The weights of the points that `hcpc` clusters."""
        return self.row_w

    def described_for(self, side: str) -> pd.DataFrame:  # noqa: ARG002
        """The data of those points, as the analysis saw them."""
        labels = self.frame.terms.predictors
        numeric = [label for label in labels if label not in self._categorical()]
        columns = dict(zip(names_of(numeric), completed(self.frame, numeric)[self.roles.rows].T, strict=True))
        active = self.frame.take(self.roles.rows)
        columns |= {name: to_pandas(factor) for name, factor in self._factors(active).items()}
        return pd.DataFrame({name: columns[name] for name in names_of(labels)}, active.index)

    def _categorical(self) -> list[str]:
        return self.roles.extra["quali_sup"]

    def _factors(self, frame: ModelFrame) -> dict[str, Factor]:
        """The categorical variables, with missing values as a category."""
        factors = factors_in(frame, self._categorical())
        return {name: with_missing_level(factor, "NA") for name, factor in factors.items()}

    def description_for(self, side: str, codes: Integers, proba: float) -> Description:
        """How clusters of those points differ."""
        numbers = self.described_for(side).select_dtypes(float)
        factors = self._factors(self.frame.take(self.roles.rows))
        return by_variables(numbers, factors, codes, self.row_w, proba)

    def project(self, newdata: Data) -> Points:
        """New rows as supplementary ones: their `coord`, `cos2` and `dist`."""
        frame = self._new_frame(newdata)
        coordinates, squares = self.axes.project(self._table_for(frame))
        coord = frame.label(coordinates, self._names())
        dist = frame.label(np.sqrt(squares))
        return Points(coord=coord, cos2=(coord**2).div(dist.to_numpy() ** 2, axis=0), dist=dist)

    @property
    def _shares(self) -> Floats:
        return self.axes.eigenvalues / self.axes.eigenvalues.sum()

    @property
    def eig(self) -> pd.DataFrame:
        """Each axis's eigenvalue, and its percentage of the total."""
        table = {
            "eigenvalue": self.axes.eigenvalues,
            "percentage of variance": 100 * self._shares,
            "cumulative percentage of variance": 100 * self._shares.cumsum(),
        }
        return pd.DataFrame(table, [f"{self.axis_word} {j + 1}" for j in range(len(self._shares))])

    @property
    def call(self) -> str:
        return call_text(shifted_call(self.training.request))

    def nobs(self) -> int:
        """The number of active rows."""
        return len(self.roles.rows)

    def blocks(self) -> Iterator[Block]:
        yield from self._heading()
        yield "*The results are available in the following objects:\n"
        absent = tuple("$" + name.replace("_", ".") for name in self.supplements if getattr(self, name) is None)
        yield contents({name: text for name, text in self._contents().items() if not name.startswith(absent)})

    def summary(self, nb_dec: int = 3, nbelements: float = 10, nbind: float | None = None, ncp: Count = 3) -> Summary:
        """The eigenvalues, and the first `nbelements` points of each set (`nbind` individuals) on `ncp` axes."""
        shown = Shown.of(nb_dec, nbelements, nbind, min(ncp, len(self._names())))
        sections, names = self._sections(shown)
        return Summary(call=self.call, notes=self._notes(), eig=self.eig, sections=sections, names=names, shown=shown)

    def tidy(self, matrix: str = "eig") -> pd.DataFrame:
        """A row for each axis or, given the name of a set of points such as "var", for each point on each axis."""
        if matrix == "eig":
            table = {"eigenvalue": self.axes.eigenvalues, "percent": self._shares, "cumulative": self._shares.cumsum()}
            return pd.DataFrame({"dimension": 1 + np.arange(len(self._shares)), **table})
        points = self._sets()[choose("matrix", matrix, self._sets())]
        count, width = points.coord.shape
        table = {"name": points.coord.index.repeat(width), "dimension": np.tile(1 + np.arange(width), count)}
        measures = {name: part for name, part in points.parts().items() if part.ndim == 2 and name != "eta2"}
        return pd.DataFrame(table | {name: part.to_numpy().ravel() for name, part in measures.items()})

    def _figures(self) -> dict[str, Any]:
        kept = len(self._names())
        return {"dimensions": kept, "inertia": self.axes.eigenvalues.sum(), "explained": self._shares[:kept].sum()}

    def plot(
        self,
        which: Picture = "map",
        *,
        axes: Any = None,
        group: Any = None,
        invisible: str | Sequence[str] = (),
        of: str | None = None,
    ) -> "ggplot":
        """The "map" of all the points, the "individuals" alone, the "variables", or the circle of "quanti_sup".

        Or the "scree" plot, or the "contributions" of a set of points (`of` "ind", "var", "row" or "col").
        `axes` count from 1. `group`, a column or a value for each row, colours the individuals. `invisible` names the
        sets of points to leave off a map, such as "ind" or "quali_sup".
        """
        from rlearn.models.correspondence import pictures

        return pictures.draw(self, which, axes, group, invisible, of)
