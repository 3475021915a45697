"""Weighted principal components with supplementary points, as FactoMineR's `PCA`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Count, checked
from rlearn.arrays import Data, Floats, PerRow
from rlearn.core.request import Training
from rlearn.core.unsupervised import unsupervised
from rlearn.engines.inertia import Axes, Geometry, ratio
from rlearn.formula.frame import ModelFrame
from rlearn.formula.variables import Factor
from rlearn.models.correspondence import roles as variables
from rlearn.models.correspondence.base import FactorAnalysis, active_rows, cloud_of, cloud_on, extra_rows, mean_rows
from rlearn.models.correspondence.points import Cloud, Points
from rlearn.models.correspondence.printing import Section, Shown, first_names, titled
from rlearn.models.correspondence.roles import Roles, Selection, names_of, weights_of
from rlearn.report.base import record

_CONTENTS = {
    "$eig": "eigenvalues",
    "$var": "results for the variables",
    "$var$coord": "coord. for the variables",
    "$var$cor": "correlations variables - dimensions",
    "$var$cos2": "cos2 for the variables",
    "$var$contrib": "contributions of the variables",
    "$ind": "results for the individuals",
    "$ind$coord": "coord. for the individuals",
    "$ind$cos2": "cos2 for the individuals",
    "$ind$contrib": "contributions of the individuals",
    "$ind.sup": "results for the supplementary individuals",
    "$ind.sup$coord": "coord. for the supplementary individuals",
    "$ind.sup$cos2": "cos2 for the supplementary individuals",
    "$quanti.sup": "results for the supplementary quantitative variables",
    "$quanti.sup$coord": "coord. for the supplementary quantitative variables",
    "$quanti.sup$cor": "correlations suppl. quantitative variables - dimensions",
    "$quali.sup": "results for the supplementary categorical variables",
    "$quali.sup$coord": "coord. for the supplementary categories",
    "$quali.sup$v.test": "v-test of the supplementary categories",
    "$call": "summary statistics",
    "$call$centre": "mean of the variables",
    "$call$ecart.type": "standard error of the variables",
    "$call$row.w": "weights for the individuals",
    "$call$col.w": "weights for the variables",
}


@record
class WeightedComponents(FactorAnalysis):
    """Principal components, with the aids to reading them.

    Attributes
    ----------
    ind
        The rows' `coord`, `cos2` (how well an axis shows a point), `contrib` (how much the point
        shapes the axis) and `dist`.
    var
        The variables' `coord`, `cos2`, `contrib` and `cor`.
    ind_sup
        The supplementary rows.
    """

    axis_word: ClassVar[str] = "comp"

    ind: Points
    var: Points
    ind_sup: Points | None

    def _table_for(self, frame: ModelFrame) -> Floats:
        return variables.completed(frame, self.roles.active)

    def _factors(self, frame: ModelFrame) -> dict[str, Factor]:
        return _categories(frame, self._categorical())

    def _heading(self) -> list[str]:
        count = len(self.frame.terms.predictors)
        return [
            "**Results for the Principal Component Analysis (PCA)**",
            f"The analysis was performed on {len(self.frame)} individuals, described by {count} variables",
        ]

    def _contents(self) -> dict[str, str]:
        return _CONTENTS

    def _sections(self, shown: Shown) -> tuple[list[Section], list[str]]:
        most = shown.elements
        sections = [
            Section("Individuals", self.ind, shown.individuals, "dist"),
            Section(titled("Supplementary individual", self.ind_sup), self.ind_sup, most, "dist"),
            Section("Variables", self.var, most),
            Section(titled("Supplementary continuous variable", self.quanti_sup), self.quanti_sup, most),
            Section("Supplementary categories", self.quali_sup, most, "dist"),
        ]
        names = [name for section in sections for name in first_names(section.points, most)]
        return sections, [*names, *first_names(self.var)]


def _deviations(table: Floats, masses: Floats) -> Floats:
    """Weighted standard deviations, exactly 0 for a constant column."""
    deviations = np.sqrt(masses @ (table - masses @ table) ** 2)
    return np.where(np.ptp(table, axis=0) > 0, deviations, 0)


def _variables(cloud: Cloud, coordinates: Floats, lengths: Floats, names: list[str]) -> Points:
    correlations = cloud.labelled(ratio(coordinates, np.where(lengths > 0, lengths, np.nan)[:, None]), names)
    return Points(coord=cloud.labelled(coordinates, names), cor=correlations, cos2=correlations**2)


def _extra_variables(cloud: Cloud, table: Floats, names: list[str], scale_unit: bool) -> Points | None:
    if not names:
        return None
    lengths = _deviations(table, cloud.masses)
    if scale_unit:
        lengths = np.sign(lengths)
    correlations = np.nan_to_num(cloud.correlations(table, names).to_numpy(), posinf=0, neginf=0)
    return _variables(cloud, correlations * lengths[:, None], lengths, names)


def _categories(frame: ModelFrame, labels: list[str]) -> dict[str, Factor]:
    factors = variables.factors_in(frame, labels)
    named = variables.distinctly_named(factors)
    for name, factor in factors.items():
        if factor.levels == tuple(str(code + 1) for code in range(len(factor.levels))):
            named[name] = variables.prefixed(factor, f"{name}_")
    return {name: variables.with_missing_level(factor, f"{name}.NA") for name, factor in named.items()}


def _learn(
    training: Training,
    *,
    scale_unit: bool = True,
    ncp: Count = 5,
    ind_sup: Selection = None,
    quanti_sup: Selection = None,
    quali_sup: Selection = None,
    row_w: Any = None,
    col_w: Any = None,
) -> WeightedComponents:
    frame = training.frame
    roles = Roles.of(frame, ("ind_sup", ind_sup), quanti_sup=quanti_sup, quali_sup=quali_sup)
    names = names_of(roles.active)
    numbers = variables.completed(frame, roles.active, warns=True)
    table = roles.active_part(numbers)
    weights = weights_of(row_w, frame.index[roles.rows], "row_w")
    metric = weights_of(col_w, pd.Index(names), "col_w")

    masses = weights / weights.sum()
    deviations = _deviations(table, masses)
    spread = np.where(deviations > 0, deviations, 1) if scale_unit else np.ones(len(names))
    centre = np.where(deviations > 0, masses @ table, table[0])
    cloud = cloud_of(table, Geometry(centre, spread, metric), weights, len(names), ncp, "Dim.")
    return _assembled(training, roles, cloud, numbers[roles.extra_rows], scale_unit)


def on_given_axes(training: Training, roles: Roles, axes: Axes, is_scaled: bool) -> WeightedComponents:
    """The points and aids on axes that `prcomp` found."""
    numbers = variables.completed(training.frame, roles.active, warns=True)
    cloud = cloud_on(axes, roles.active_part(numbers), np.ones(len(roles.rows)), "PC")
    return _assembled(training, roles, cloud, numbers[roles.extra_rows], is_scaled)


def _assembled(training: Training, roles: Roles, cloud: Cloud, extra: Floats, scale_unit: bool) -> WeightedComponents:
    frame, geometry = training.frame, cloud.axes.geometry
    names, extra_labels = names_of(roles.active), roles.extra["quanti_sup"]
    extra_table = roles.active_part(variables.completed(frame, extra_labels, warns=True))
    columns = cloud.axes.columns
    var = _variables(cloud, columns, _deviations(cloud.table, cloud.masses) / geometry.spread, names)
    categories = _categories(frame.take(roles.rows), roles.extra["quali_sup"])
    for name, factor in categories.items():
        if variables.YES_AND_NO.intersection(factor.levels):
            categories[name] = variables.prefixed(factor, f"{name}.")
    return WeightedComponents(
        training=training,
        space=None,
        axes=cloud.axes,
        roles=roles,
        row_w=cloud.weights,
        ind=active_rows(cloud, frame.index[roles.rows]),
        var=replace(var, contrib=cloud.contributions(columns, geometry.metric, names)),
        ind_sup=extra_rows(cloud, extra, frame.index[roles.extra_rows]),
        quanti_sup=_extra_variables(cloud, extra_table, names_of(extra_labels), scale_unit),
        quali_sup=mean_rows(cloud, categories, standardised_tests=True),
    )


WEIGHTED_PCA = unsupervised("weighted_pca", "Principal component analysis", _learn, "reduction", "PCA")


@checked
def weighted_pca(
    x: Any,
    data: Data | None = None,
    *,
    scale_unit: bool = True,
    ncp: Count = 5,
    ind_sup: Selection = None,
    quanti_sup: Selection = None,
    quali_sup: Selection = None,
    row_w: Any = None,
    col_w: Any = None,
    subset: PerRow | None = None,
    na_action: Literal["omit", "exclude", "fail"] | None = None,
    env: Mapping[str, Any] | None = None,
) -> WeightedComponents:
    """Principal component analysis, with weights and the aids to reading it.

    Unlike `prcomp`, it standardises by default and divides variances by n. As in R, a missing
    number is replaced by the mean of its column, with a warning.

    Parameters
    ----------
    x : DataFrame or str
        A frame, or a formula such as "~ . - name".
    data : DataFrame
        The table that holds a formula's variables.
    row_w : values
        A weight for each active row.
    col_w : values
        A weight for each active variable.
    scale_unit
        Whether to give each variable a variance of 1.
    ncp
        The number of axes to keep.
    ind_sup : names or positions
        Supplementary rows, by name or by position from 0. They are placed on the axes, and do not
        shape them.
    quanti_sup : names or positions
        Supplementary numeric variables, by name or by position from 0. They do not shape the axes,
        and are related to them afterwards.
    quali_sup : names or positions
        Supplementary categorical variables, likewise.

    Returns
    -------
    WeightedComponents
        `plot` draws the map. Supplementary points have `coord` and `cos2`, and categories also
        `v_test` and `eta2`.

    Notes
    -----
    In R: `PCA`, of the FactoMineR package.

    See Also
    --------
    prcomp : Base R's principal components.
    hcpc : Clusters the rows on the axes.

    References
    ----------
    Husson, Lê and Pagès (2017), Exploratory Multivariate Analysis by Example Using R, chapter 1.

    Examples
    --------
    >>> model = weighted_pca(data("iris"), quali_sup="Species")
    >>> model.quali_sup.coord["Dim.1"].round(2).tolist()
    [-2.22, 0.5, 1.73]
    """
    supplements = {"ind_sup": ind_sup, "quanti_sup": quanti_sup, "quali_sup": quali_sup}
    weights = {"row_w": row_w, "col_w": col_w}
    framing = {"subset": subset, "na_action": na_action, "env": env}
    return WEIGHTED_PCA.fit_either(x, data, scale_unit=scale_unit, ncp=ncp, **supplements, **weights, **framing)
