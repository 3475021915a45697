"""Multiple correspondence analysis of categorical variables, as FactoMineR's `MCA`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from rlearn.arguments import Count, checked
from rlearn.arrays import Booleans, Data, PerRow
from rlearn.core.request import Training
from rlearn.core.unsupervised import unsupervised
from rlearn.engines.inertia import Geometry, ratio
from rlearn.errors import DataError, LimitError, listing
from rlearn.formula.frame import ModelFrame
from rlearn.formula.variables import Factor, Logical, as_factor
from rlearn.models.correspondence import roles as variables
from rlearn.models.correspondence.base import FactorAnalysis, active_rows, cloud_of, extra_rows
from rlearn.models.correspondence.points import Cloud, Points, categories_of
from rlearn.models.correspondence.printing import Section, Shown, first_names, ratios_section, titled
from rlearn.models.correspondence.roles import Roles, Selection, names_of, weights_of
from rlearn.report.base import record

MAX_CATEGORIES = 5_000
_CONTENTS = {
    "$eig": "eigenvalues",
    "$var": "results for the variables",
    "$var$coord": "coord. of the categories",
    "$var$cos2": "cos2 for the categories",
    "$var$contrib": "contributions of the categories",
    "$var$v.test": "v-test for the categories",
    "$var$eta2": "coord. of variables",
    "$ind": "results for the individuals",
    "$ind$coord": "coord. for the individuals",
    "$ind$cos2": "cos2 for the individuals",
    "$ind$contrib": "contributions of the individuals",
    "$ind.sup": "results for the supplementary individuals",
    "$ind.sup$coord": "coord. for the supplementary individuals",
    "$ind.sup$cos2": "cos2 for the supplementary individuals",
    "$quanti.sup": "results for the supplementary quantitative variables",
    "$quanti.sup$coord": "coord. of the supplementary quantitative variables",
    "$quali.sup": "results for the supplementary categorical variables",
    "$quali.sup$coord": "coord. for the supplementary categories",
    "$quali.sup$cos2": "cos2 for the supplementary categories",
    "$quali.sup$v.test": "v-test for the supplementary categories",
    "$call": "intermediate results",
    "$call$marge.col": "weights of columns",
    "$call$marge.li": "weights of rows",
}

Levels = dict[str, tuple[str | None, ...]]  # each active variable's categories, with None for the missing values


@record
class MultipleCorrespondence(FactorAnalysis):
    """The axes of several categorical variables.

    Attributes
    ----------
    ind
        The rows' `coord`, `cos2` (how well an axis shows a point) and `contrib` (how much the point
        shapes the axis).
    var
        The same for the categories, with `v_test`, and `eta2` for their variables.
    ind_sup
        The supplementary rows.
    """

    ind: Points
    var: Points
    ind_sup: Points | None
    levels: Levels

    def _table_for(self, frame: ModelFrame) -> Booleans:
        return _indicators(frame, self.levels)

    def _new_frame(self, newdata: Data | None) -> ModelFrame:
        """A missing value has a place only if it was a category of the analysis."""
        frame = self.frame_for(newdata)
        is_placed = np.ones(len(frame), bool)
        for label, levels in self.levels.items():
            if None not in levels:
                is_placed &= as_factor(frame.columns[label]).codes >= 0
        return frame if is_placed.all() else frame.take(np.flatnonzero(is_placed))

    def _categorical(self) -> list[str]:
        return [label for label in self.frame.terms.predictors if label not in self.roles.extra["quanti_sup"]]

    def _factors(self, frame: ModelFrame) -> dict[str, Factor]:
        return _named_categories(frame, self.roles)

    def _heading(self) -> list[str]:
        count = len(self.frame.terms.predictors)
        return [
            "**Results of the Multiple Correspondence Analysis (MCA)**",
            f"The analysis was performed on {len(self.frame)} individuals, described by {count} variables",
        ]

    def _contents(self) -> dict[str, str]:
        return _CONTENTS

    def _sections(self, shown: Shown) -> tuple[list[Section], list[str]]:
        most = shown.elements
        sections = [
            Section("Individuals", self.ind, shown.individuals),
            Section(titled("Supplementary individual", self.ind_sup), self.ind_sup, most),
            Section("Categories", self.var, most),
            ratios_section("Categorical variables (eta2)", self.var, most),
            Section("Supplementary categories", self.quali_sup, most),
            ratios_section("Supplementary categorical variables (eta2)", self.quali_sup, most),
            Section(titled("Supplementary continuous variable", self.quanti_sup), self.quanti_sup, most),
        ]
        names = [name for points in self._sets().values() for name in first_names(points, most)]
        return sections, [*names, *first_names(self.ind)]


def _indicators(frame: ModelFrame, levels: Levels) -> Booleans:
    """A column for each category, true in the rows that have it."""
    table = np.empty((len(frame), sum(map(len, levels.values()))), bool, order="F")
    start = 0
    for label, known in levels.items():
        factor = as_factor(frame.columns[label])
        place = {level: j for j, level in enumerate(known)}
        own = (*factor.levels, None)
        codes = np.array([place.get(level, -1) for level in own], np.int16)[factor.codes]
        if codes.min(initial=0) < 0:
            level = own[factor.codes[codes.argmin()]]
            value = "a missing value" if level is None else f"the level {level!r}"
            raise DataError(f"{label} has {value} in a row to be placed, but in no active row, so it has no position.")
        table[:, start : start + len(known)] = np.equal.outer(np.arange(len(known), dtype=np.int16), codes).T
        start += len(known)
    return table


def _named_categories(frame: ModelFrame, roles: Roles) -> dict[str, Factor]:
    """These variables as factors whose categories all have different names. Missing values are a category."""
    factors = variables.distinctly_named(variables.factors_in(frame, [*roles.active, *roles.extra["quali_sup"]]))
    active = names_of(roles.active)
    if any(factors[name].codes.min() < 0 for name in active):  # FactoMineR then sorts the levels of all these
        factors |= {name: as_factor(replace(factors[name], kind="character")) for name in active}
    return {name: variables.with_missing_level(factor, f"{name}.NA") for name, factor in factors.items()}


def _with_clear_answers(factors: Mapping[str, Factor]) -> dict[str, Factor]:
    named = {}
    for name, factor in factors.items():
        levels = (f"{name}.{level}" if level in variables.YES_AND_NO else level for level in factor.levels)
        named[name] = Factor(factor.codes, tuple(levels))
    return named


def _require_categories(frame: ModelFrame, labels: list[str]) -> None:
    numeric = [label for label in labels if not isinstance(frame.columns[label], Factor | Logical)]
    if numeric:
        raise DataError(
            f"mca needs categorical variables, but these are numeric: {listing(numeric, 5)}. "
            f"Convert them with factor() or cut(), or give quanti_sup={names_of(numeric)[:5]!r}."
        )


def _levels(frame: ModelFrame, labels: list[str], named: Mapping[str, Factor]) -> Levels:
    """The data's own value for each named category."""
    levels: Levels = {}
    for label, categories in zip(labels, named.values(), strict=True):
        example = np.empty(len(categories.levels), np.intp)
        example[categories.codes] = np.arange(len(frame))
        levels[label] = tuple(as_factor(frame.columns[label])[example].strings())
    count = sum(map(len, levels.values()))
    if count > MAX_CATEGORIES:
        widest = max(levels, key=lambda label: len(levels[label]))
        raise LimitError(
            f"mca takes at most {MAX_CATEGORIES:,} categories, not {count:,}. "
            f"{widest} alone has {len(levels[widest]):,}: leave it out, or merge its levels."
        )
    return levels


def _categories(cloud: Cloud, factors: Mapping[str, Factor]) -> Points:
    """Each category at the mean of its rows, in standard deviations."""
    means, sizes = cloud.means(cloud.coordinates, factors)
    gaps = cloud.standardised(means)
    points = cloud.points(gaps, (ratio(cloud.weights.sum(), sizes) - 1).clip(0), categories_of(factors))
    ratios = cloud.correlation_ratios(gaps, sizes, factors)
    return replace(points, v_test=cloud.v_tests(gaps, sizes, factors), eta2=ratios)


def _learn(
    training: Training,
    *,
    ncp: Count = 5,
    ind_sup: Selection = None,
    quanti_sup: Selection = None,
    quali_sup: Selection = None,
    row_w: Any = None,
) -> MultipleCorrespondence:
    frame = training.frame
    roles = Roles.of(frame, ("ind_sup", ind_sup), quanti_sup=quanti_sup, quali_sup=quali_sup)
    active, extra = frame.take(roles.rows), frame.take(roles.extra_rows)
    _require_categories(active, roles.active)
    weights = weights_of(row_w, active.index, "row_w")
    factors = _with_clear_answers(_named_categories(active, roles))
    extra_factors = {name: factors.pop(name) for name in names_of(roles.extra["quali_sup"])}
    levels = _levels(active, roles.active, factors)

    shares = np.concatenate([np.bincount(factor.codes, weights) for factor in factors.values()]) / weights.sum()
    geometry = Geometry(shares, shares, shares / len(factors))
    cloud = cloud_of(_indicators(active, levels), geometry, weights, len(shares) - len(factors), ncp, "Dim ")
    var = _categories(cloud, factors)
    correlated = None
    if roles.extra["quanti_sup"]:
        labels = roles.extra["quanti_sup"]
        numbers = variables.completed(active, labels, warns=True)
        correlated = Points(coord=cloud.correlations(numbers, names_of(labels)))
    return MultipleCorrespondence(
        training=training,
        space=None,
        axes=cloud.axes,
        roles=roles,
        row_w=weights,
        levels=levels,
        ind=active_rows(cloud, active.index),
        var=replace(var, contrib=cloud.contributions(cloud.axes.columns, geometry.metric, var.coord.index)),
        ind_sup=extra_rows(cloud, _indicators(extra, levels), extra.index),
        quanti_sup=correlated,
        quali_sup=_categories(cloud, extra_factors) if extra_factors else None,
    )


MCA = unsupervised("mca", "Multiple correspondence analysis", _learn, "reduction", "MCA")


@checked
def mca(
    x: Any,
    data: Data | None = None,
    *,
    ncp: Count = 5,
    ind_sup: Selection = None,
    quanti_sup: Selection = None,
    quali_sup: Selection = None,
    row_w: Any = None,
    subset: PerRow | None = None,
    na_action: Literal["omit", "exclude", "fail"] | None = None,
    env: Mapping[str, Any] | None = None,
) -> MultipleCorrespondence:
    """Multiple correspondence analysis: a map of individuals and of their categories.

    It does for categorical variables what principal components do for numbers, by decomposing the
    table of indicators. Individuals that lie close gave like answers. The missing values of a
    variable are a category of their own.

    Parameters
    ----------
    x : DataFrame or str
        A frame of categorical variables, such as the answers to a survey; or a formula.
    data : DataFrame
        The table that holds a formula's variables.
    row_w : values
        A weight for each active row.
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
    MultipleCorrespondence
        `plot` draws the map.

    Notes
    -----
    In R: `MCA`, of the FactoMineR package.

    See Also
    --------
    ca : For one table of counts.
    hcpc : Clusters the individuals.

    References
    ----------
    Husson, Lê and Pagès (2017), Exploratory Multivariate Analysis by Example Using R, chapter 3.

    Examples
    --------
    >>> cars = data("mtcars")[["cyl", "gear", "am"]].apply(factor)
    >>> mca(cars).var.eta2["Dim 1"].round(2).tolist()
    [0.69, 0.89, 0.75]
    """
    supplements = {"ind_sup": ind_sup, "quanti_sup": quanti_sup, "quali_sup": quali_sup}
    framing = {"subset": subset, "na_action": na_action, "env": env}
    return MCA.fit_either(x, data, ncp=ncp, **supplements, row_w=row_w, **framing)
