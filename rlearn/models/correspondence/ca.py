"""Correspondence analysis of a table of counts, as FactoMineR's `CA`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Count, checked
from rlearn.arrays import Data, Floats, Integers, PerRow
from rlearn.core.request import Training
from rlearn.core.unsupervised import unsupervised
from rlearn.describe.tables import Table
from rlearn.engines.inertia import Geometry, ratio
from rlearn.errors import DataError, listing, warn
from rlearn.formula.frame import ModelFrame
from rlearn.models.correspondence import roles as variables
from rlearn.models.correspondence.base import FactorAnalysis, active_rows, cloud_of, extra_rows, mean_rows
from rlearn.models.correspondence.descriptions import Description, by_frequencies, by_variables
from rlearn.models.correspondence.points import Cloud, Points
from rlearn.models.correspondence.printing import Section, Shown, first_names, titled
from rlearn.models.correspondence.roles import Roles, Selection, names_of
from rlearn.report.base import record
from rlearn.report.numbers import format_number

_CONTENTS = {
    "$eig": "eigenvalues",
    "$col": "results for the columns",
    "$col$coord": "coord. for the columns",
    "$col$cos2": "cos2 for the columns",
    "$col$contrib": "contributions of the columns",
    "$row": "results for the rows",
    "$row$coord": "coord. for the rows",
    "$row$cos2": "cos2 for the rows",
    "$row$contrib": "contributions of the rows",
    "$row.sup$coord": "coord. for supplementary rows",
    "$row.sup$cos2": "cos2 for supplementary rows",
    "$col.sup$coord": "coord. for supplementary columns",
    "$col.sup$cos2": "cos2 for supplementary columns",
    "$quanti.sup$coord": "coord. for supplementary continuous var.",
    "$quanti.sup$cos2": "cos2 for supplementary continuous var.",
    "$quali.sup$coord": "coord. for supplementary categorical var.",
    "$quali.sup$cos2": "cos2 for supplementary categorical var.",
    "$call": "summary called parameters",
    "$call$marge.col": "weights of the columns",
    "$call$marge.row": "weights of the rows",
}


@record
class Correspondence(FactorAnalysis):
    """The axes of a table of counts.

    Attributes
    ----------
    row
        The rows' `coord`, `cos2` (how well an axis shows a point), `contrib` (how much the point
        shapes the axis) and `inertia`.
    col
        The same for the columns.
    row_sup, col_sup
        The supplementary ones, with `coord` and `cos2`.
    """

    sides: ClassVar[tuple[str, str]] = ("row", "col")
    supplements: ClassVar[tuple[str, ...]] = ("row_sup", "col_sup", "quanti_sup", "quali_sup")

    row: Points
    col: Points
    row_sup: Points | None
    col_sup: Points | None

    def _table_for(self, frame: ModelFrame) -> Floats:
        return _profiles(counts_in(frame, self.roles.active))

    def frame_for(self, newdata: Any) -> ModelFrame:
        return super().frame_for(_as_counts(newdata))

    def weights_for(self, side: str) -> Floats:
        return self.row_w if side == "row" else self.row_w.sum() * self.axes.geometry.metric

    def described_for(self, side: str) -> pd.DataFrame:
        counts = self.frame.take(self.roles.rows).to_pandas()
        return counts if side == "row" else counts[names_of(self.roles.active)].T

    def description_for(self, side: str, codes: Integers, proba: float) -> Description:
        table = self.described_for(side)
        if side == "col":
            return by_frequencies(table, codes, proba)
        counts = table[names_of([*self.roles.active, *self.roles.extra["col_sup"]])]
        active, labels = self.frame.take(self.roles.rows), self.roles.extra["quanti_sup"]
        numbers = pd.DataFrame(variables.completed(active, labels), columns=names_of(labels))
        others = by_variables(numbers, self._factors(active), codes, counts.sum(axis=1).to_numpy(float), proba)
        return replace(others, frequency=by_frequencies(counts, codes, proba).frequency)

    def _notes(self) -> list[str]:
        from scipy.special import chdtrc

        statistic = self.row_w.sum() * self.axes.eigenvalues.sum()
        p_value = chdtrc((len(self.row.coord) - 1) * (len(self.col.coord) - 1), statistic)
        return [
            "The chi square of independence between the two variables is equal to "
            f"{format_number(statistic)} (p-value =  {format_number(p_value)} )."
        ]

    def _heading(self) -> list[str]:
        rows, columns = len(self.row.coord), len(self.col.coord)
        return [
            "**Results of the Correspondence Analysis (CA)**",
            f"The row variable has  {rows}  categories; the column variable has {columns} categories",
            *self._notes(),
        ]

    def _contents(self) -> dict[str, str]:
        return _CONTENTS

    def _sections(self, shown: Shown) -> tuple[list[Section], list[str]]:
        most = shown.elements
        sections = [
            Section("Rows", self.row, shown.individuals, "inertia"),
            Section("Columns", self.col, most, "inertia"),
            Section(titled("Supplementary row", self.row_sup), self.row_sup, most),
            Section(titled("Supplementary column", self.col_sup), self.col_sup, most),
            Section(titled("Supplementary continuous variable", self.quanti_sup), self.quanti_sup, most),
            Section("Supplementary categorical variables", self.quali_sup, most, tells_count=False),
        ]
        names = [name for section in sections for name in first_names(section.points, most)]
        return sections, [*names, *first_names(self.row)]


def _as_counts(x: Any) -> Any:
    if not isinstance(x, Table):
        return x
    if x.values.ndim != 2:
        raise DataError(f"ca needs a table of two variables, not {x.values.ndim}. For more, use mca on the data.")
    return pd.DataFrame(x.values, list(x.levels[0]), list(x.levels[1]))


def counts_in(frame: ModelFrame, labels: list[str]) -> Floats:
    counts = variables.numbers_in(frame, labels)
    faulty = np.flatnonzero(~(counts >= 0).all(axis=0))
    if faulty.size:
        names = listing((labels[j] for j in faulty), 5)
        raise DataError(f"ca needs counts, but there are negative or missing values in {names}.")
    return counts


def _profiles(counts: Floats) -> Floats:
    return ratio(counts, counts.sum(axis=1, keepdims=True))


def _without_empty(frame: ModelFrame, roles: Roles) -> Roles:
    """A row or column with no counts has no profile, and so no place."""
    counts = counts_in(frame.take(roles.rows), roles.active)
    has_row, has_column = counts.any(axis=1), counts.any(axis=0)
    if has_row.sum() < 2 or has_column.sum() < 2:
        raise DataError("ca needs counts in at least 2 active rows and 2 active columns.")
    if not has_row.all():
        warn(f"Rows with no counts are left out: {variables.rows_listed(frame.index[roles.rows[~has_row]])}.")
    labels = np.array(roles.active, dtype=object)
    if not has_column.all():
        warn(f"Columns with no counts are left out: {listing(labels[~has_column], 5)}.")
    return replace(roles, rows=roles.rows[has_row], active=labels[has_column].tolist())


def _columns(cloud: Cloud, counts: Floats, names: list[str]) -> Points:
    """Columns by their profiles over the active rows."""
    profiles = _profiles(counts.T)
    squares = ((profiles - cloud.masses) ** 2 / cloud.masses).sum(axis=1)
    return cloud.points(cloud.standardised(profiles @ cloud.coordinates), squares, names)


def _with_inertia(points: Points, masses: Floats) -> Points:
    assert points.dist is not None
    return replace(points, inertia=masses * points.dist**2)


def _correlated(cloud: Cloud, frame: ModelFrame, labels: list[str]) -> Points | None:
    if not labels:
        return None
    correlations = cloud.correlations(variables.completed(frame, labels, warns=True), names_of(labels))
    correlations.columns = correlations.columns.str.replace(" ", ".")
    return Points(coord=correlations, cos2=correlations**2)


def _learn(
    training: Training,
    *,
    ncp: Count = 5,
    row_sup: Selection = None,
    col_sup: Selection = None,
    quanti_sup: Selection = None,
    quali_sup: Selection = None,
) -> Correspondence:
    frame = training.frame
    roles = Roles.of(frame, ("row_sup", row_sup), col_sup=col_sup, quanti_sup=quanti_sup, quali_sup=quali_sup)
    roles = _without_empty(frame, roles)
    active, extra = frame.take(roles.rows), frame.take(roles.extra_rows)
    counts, names = counts_in(active, roles.active), names_of(roles.active)
    margin = counts.sum(axis=0) / counts.sum()
    geometry = Geometry(margin, margin, margin)
    cloud = cloud_of(_profiles(counts), geometry, counts.sum(axis=1), len(names) - 1, ncp, "Dim ")

    columns = cloud.axes.columns
    col = cloud.points(columns, cloud.masses @ (cloud.table / margin - 1) ** 2, names)
    col = replace(col, contrib=cloud.contributions(columns, margin, names))
    extra_columns = None
    if roles.extra["col_sup"]:
        labels = roles.extra["col_sup"]
        extra_columns = _columns(cloud, counts_in(active, labels), names_of(labels))
    categories = {
        name: variables.prefixed(variables.with_missing_level(factor, "NA"), f"{name}.")
        for name, factor in variables.factors_in(active, roles.extra["quali_sup"]).items()
    }
    return Correspondence(
        training=training,
        space=None,
        axes=cloud.axes,
        roles=roles,
        row_w=cloud.weights,
        row=_with_inertia(active_rows(cloud, active.index), cloud.masses),
        col=_with_inertia(col, margin),
        row_sup=extra_rows(cloud, _profiles(counts_in(extra, roles.active)), extra.index),
        col_sup=extra_columns,
        quanti_sup=_correlated(cloud, active, roles.extra["quanti_sup"]),
        quali_sup=mean_rows(cloud, categories, standardised_tests=False),
    )


CA = unsupervised("ca", "Correspondence analysis", _learn, "reduction", "CA")


@checked
def ca(
    x: Any,
    data: Data | None = None,
    *,
    ncp: Count = 5,
    row_sup: Selection = None,
    col_sup: Selection = None,
    quanti_sup: Selection = None,
    quali_sup: Selection = None,
    subset: PerRow | None = None,
    na_action: Literal["omit", "exclude", "fail"] | None = None,
    env: Mapping[str, Any] | None = None,
) -> Correspondence:
    """Correspondence analysis: a map of how a table's rows and columns depart from independence.

    Rows that lie close have like profiles over the columns. A row and a column that lie far out in
    one direction occur together more often than chance would have it.

    Parameters
    ----------
    x : DataFrame, table or str
        A frame of counts, or a two-way `table`; or a formula that picks columns of counts.
    data : DataFrame
        The table that holds a formula's columns.
    ncp
        The number of axes to keep.
    row_sup, col_sup : names or positions
        Supplementary rows and columns of counts, by name or by position from 0. They do not shape
        the axes.
    quanti_sup : names or positions
        Supplementary numeric variables, by name or by position from 0. They do not shape the axes,
        and are related to them afterwards.
    quali_sup : names or positions
        Supplementary categorical variables, likewise.

    Returns
    -------
    Correspondence
        `plot` draws the map. `quanti_sup` and `quali_sup` have `coord` and `cos2`, and the last
        also `v_test` and `eta2`.

    Notes
    -----
    In R: `CA`, of the FactoMineR package.

    See Also
    --------
    mca : For more than two categorical variables.
    chisq_test : Tests whether there is any departure.

    References
    ----------
    Husson, Lê and Pagès (2017), Exploratory Multivariate Analysis by Example Using R, chapter 2.

    Examples
    --------
    >>> cars = data("mtcars")
    >>> ca(table(cars["cyl"], cars["gear"])).eig["percentage of variance"].round(1).tolist()
    [99.8, 0.2]
    """
    supplements = {"row_sup": row_sup, "col_sup": col_sup, "quanti_sup": quanti_sup, "quali_sup": quali_sup}
    framing = {"subset": subset, "na_action": na_action, "env": env}
    return CA.fit_either(_as_counts(x), data, ncp=ncp, **supplements, **framing)
