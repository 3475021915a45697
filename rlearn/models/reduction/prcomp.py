"""Principal components, as R's `prcomp`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Count, Proportion, checked, passes_on
from rlearn.arrays import Data, Floats, PerRow
from rlearn.core.request import Training
from rlearn.core.unsupervised import Space, unsupervised
from rlearn.engines.components import principal_axes
from rlearn.errors import ArgumentError, DataError
from rlearn.formula.frame import ModelFrame
from rlearn.models.reduction.base import Reduction
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import frame_layout, vector_lines
from rlearn.report.numbers import format_numbers, round_decimals
from rlearn.report.settings import settings

if TYPE_CHECKING:
    from plotnine import ggplot

    from rlearn.models.correspondence.base import FactorAnalysis
    from rlearn.models.correspondence.points import Points
    from rlearn.models.correspondence.roles import Roles

_WEIGHTED_OPTIONS = ("scale_unit", "ncp", "row_w", "col_w")


@record
class ComponentSummary(Report):
    """`importance` has each component's standard deviation and its share of the variance."""

    importance: pd.DataFrame
    kept: int

    def blocks(self) -> Iterator[Block]:
        count = self.importance.shape[1]
        part = f"first k={self.kept} (out of {count}) " if self.kept < count else ""
        yield f"Importance of {part}components:"
        yield frame_layout(self.importance.iloc[:, : self.kept], settings.fewer_digits())


@record
class PrincipalComponents(Reduction):
    """The directions along which the rows vary most.

    Attributes
    ----------
    sdev
        The standard deviation of each component.
    rotation
        The loadings: each variable's weight in each component.
    x
        The scores: each row's value on each component.
    center
        What was subtracted from each column.
    scale
        What each column was divided by.
    correlations
        Those of the variables with the components.
    ind_sup
        The supplementary rows, placed on the components.
    quanti_sup
        The supplementary numeric variables.
    quali_sup
        The supplementary categories.
    """

    sdev: Floats
    rotation: pd.DataFrame
    spreads: Floats
    supplemented: "FactorAnalysis | None" = None

    def analysis_for(self) -> "FactorAnalysis":
        """These components with the aids of a factor analysis."""
        return self.supplemented or self._analysed(self.training, _roles(self.frame))

    def _analysed(self, training: Training, roles: "Roles") -> "FactorAnalysis":
        from rlearn.engines.inertia import Axes, Geometry
        from rlearn.models.correspondence.pca import on_given_axes

        space, rows = self._space(), len(self.frame)
        if space.center is None:
            raise ArgumentError("Supplementary points and hcpc need centred components. Leave out center=False.")
        ones = np.ones(len(space.names))
        geometry = Geometry(space.center, ones if space.scale is None else space.scale, ones)
        axes = Axes(geometry, self.sdev**2 * (rows - 1) / rows, self.rotation.to_numpy())
        return on_given_axes(training, roles, axes, space.scale is not None)

    @property
    def ind_sup(self) -> "Points | None":
        """The supplementary rows: their scores `coord`, with `cos2` and `dist`."""
        return None if self.supplemented is None else self.supplemented._sets().get("ind_sup")

    @property
    def quanti_sup(self) -> "Points | None":
        """The supplementary numeric variables, with their correlations `cor`."""
        return None if self.supplemented is None else self.supplemented.quanti_sup

    @property
    def quali_sup(self) -> "Points | None":
        """The supplementary categories: their mean scores `coord`, with `cos2`, `v_test` and `eta2`."""
        return None if self.supplemented is None else self.supplemented.quali_sup

    def _names(self) -> list[str]:
        return list(self.rotation.columns)

    def _coordinates(self, frame: ModelFrame) -> Floats:
        rotation = np.ascontiguousarray(self.rotation.to_numpy())
        scores, start = np.empty((len(frame), rotation.shape[1])), 0
        for chunk in self._space().chunks(frame):
            np.matmul(chunk, rotation, out=scores[start : start + len(chunk)])
            start += len(chunk)
        return scores

    @cached_property
    def x(self) -> pd.DataFrame:
        return self.predict()

    @property
    def center(self) -> pd.Series | Literal[False]:
        values = self._space().center
        return False if values is None else pd.Series(values, self.rotation.index)

    @property
    def scale(self) -> pd.Series | Literal[False]:
        values = self._space().scale
        return False if values is None else pd.Series(values, self.rotation.index)

    @property
    def _shares(self) -> Floats:
        return self.sdev**2 / (self.sdev**2).sum()

    @property
    def correlations(self) -> pd.DataFrame:
        """Of each variable with each component: its place in the correlation circle."""
        loadings = self.rotation * self.sdev[: self.rotation.shape[1]]
        return loadings.div(np.where(self.spreads > 0, self.spreads, np.nan), axis=0)

    @property
    def cos2(self) -> pd.DataFrame:
        """The share of each variable that each component shows."""
        return self.correlations**2

    @property
    def contributions(self) -> pd.DataFrame:
        """The percentage of each component that is due to each variable."""
        return 100 * self.rotation**2

    def individuals(self, what: Literal["cos2", "contributions"] = "cos2") -> pd.DataFrame:
        """The same two measures for the rows."""
        squares = self.x**2
        if what == "contributions":
            return 100 * squares / squares.sum()
        return squares.div(self.frame.label(np.square(self._points()).sum(axis=1)).to_numpy(), axis=0)

    def reconstruct(self, q: Count, newdata: Data | None = None) -> pd.DataFrame:
        """The rows as the first `q` components remember them, in the data's units."""
        if q > self.rotation.shape[1]:
            raise ArgumentError(f"q must be at most the {self.rotation.shape[1]} components.")
        frame, space = self._new_frame(newdata), self._space()
        points = self._coordinates(frame)[:, :q] @ self.rotation.to_numpy()[:, :q].T
        return frame.label(space.restored(points), space.names)

    def blocks(self) -> Iterator[Block]:
        yield from (f"Standard deviations (1, .., p={len(self.sdev)}):", *vector_lines(format_numbers(self.sdev)))
        yield from ("\nRotation (n x k) = ({} x {}):".format(*self.rotation.shape), frame_layout(self.rotation))

    def summary(self) -> ComponentSummary:
        """Each component's share of the variance."""
        rows = {
            "Standard deviation": self.sdev,
            "Proportion of Variance": round_decimals(self._shares, 5),
            "Cumulative Proportion": round_decimals(self._shares.cumsum(), 5),
        }
        table = pd.DataFrame(rows, [f"PC{j + 1}" for j in range(len(self.sdev))]).T
        return ComponentSummary(importance=table, kept=self.rotation.shape[1])

    def tidy(self, matrix: Literal["pcs", "loadings", "scores"] = "pcs") -> pd.DataFrame:
        """A row for each component, each loading, or each score."""
        if matrix == "pcs":
            table = {"std.dev": self.sdev, "percent": self._shares, "cumulative": self._shares.cumsum()}
            return pd.DataFrame({"PC": 1 + np.arange(len(self.sdev)), **table})
        wide, name = (self.rotation, "column") if matrix == "loadings" else (self.x, "row")
        numbered = wide.set_axis(range(1, wide.shape[1] + 1), axis=1)
        return numbered.stack().rename_axis([name, "PC"]).reset_index(name="value")

    def _figures(self) -> dict[str, Any]:
        kept = self.rotation.shape[1]
        return {"components": kept, "explained": self._shares[:kept].sum()}

    @property
    def _directions(self) -> pd.DataFrame:
        return self.rotation

    def plot(
        self,
        which: Literal["scree", "individuals", "variables", "biplot", "contributions"] | None = None,
        *,
        group: Any = None,
        choices: Any = (1, 2),
        ellipses: bool = True,
    ) -> "ggplot":
        """The scree plot; the "individuals", with an ellipse for each `group`; or the "variables" in their circle.

        Or the "contributions" of the variables to the components in `choices`, which may be just one.
        `ellipses=False` leaves out the ellipses, each of which holds 95% of a normal group.
        """
        from rlearn.plots import components

        which = which or ("scree" if group is None else "individuals")
        if group is not None and which != "individuals":
            raise ArgumentError("group colours the plot of individuals.")
        if which == "scree":
            return components.scree_plot(self._shares)
        if which == "contributions":
            chosen = components.axes_chosen(choices, self.rotation.shape[1], "choices")
            return components.contributions_plot(self.contributions, self.sdev**2, chosen)
        if which == "biplot":
            return biplot(self, choices)
        axes, titles = plane_of(self, choices)
        if self.supplemented is not None and group is None:
            return self.supplemented.plot("map" if which == "individuals" else "variables", axes=choices)
        if which == "individuals":
            return self._map(group, axes, titles, ellipses)
        return components.circle_plot(self.correlations.iloc[:, axes].dropna(), titles)


def _roles(frame: ModelFrame, ind_sup: Any = None, quanti_sup: Any = None, quali_sup: Any = None) -> "Roles":
    from rlearn.models.correspondence.roles import Roles

    return Roles.of(frame, ("ind_sup", ind_sup), quanti_sup=quanti_sup, quali_sup=quali_sup)


def _learn(
    training: Training,
    *,
    center: bool = True,
    scale: bool = False,
    rank: Count | None = None,
    ind_sup: Any = None,
    quanti_sup: Any = None,
    quali_sup: Any = None,
) -> PrincipalComponents:
    if ind_sup is None and quanti_sup is None and quali_sup is None:
        return _decomposed(training, center, scale, rank)
    roles = _roles(training.frame, ind_sup, quanti_sup, quali_sup)
    model = _decomposed(replace(training, frame=roles.active_frame(training.frame)), center, scale, rank)
    return replace(model, supplemented=model._analysed(training, roles))


def _decomposed(training: Training, center: bool, scale: bool, rank: int | None) -> PrincipalComponents:
    frame, space = training.frame, Space.of(training, scale, center)
    frame.blueprint.design("one_hot").check_size(len(frame))
    sizes, axes = principal_axes(lambda: space.chunks(frame), len(frame), len(space.names))
    if not sizes[0] > 0:
        raise DataError("All the rows are the same, so there are no components.")
    sdev = sizes / np.sqrt(len(frame) - 1)
    rotation = pd.DataFrame(axes[:, :rank], space.names).rename(columns=lambda j: f"PC{j + 1}")
    spreads = np.linalg.norm(axes * sdev, axis=1)
    return PrincipalComponents(training=training, space=space, sdev=sdev, rotation=rotation, spreads=spreads)


PCA = unsupervised("pca", "Principal components", _learn, "reduction", "prcomp")


@checked
@passes_on(_learn)
def prcomp(
    x: Any,
    data: Data | None = None,
    *,
    center: bool = True,
    scale: bool = False,
    rank: Count | None = None,
    ind_sup: Any = None,
    quanti_sup: Any = None,
    quali_sup: Any = None,
    subset: PerRow | None = None,
    na_action: Literal["omit", "exclude", "fail"] | None = None,
    env: Mapping[str, Any] | None = None,
    **options: Any,
) -> PrincipalComponents:
    """Principal component analysis. `pca` and `prcomp` are the same function.

    It finds the direction along which the rows vary most, then the next at right angles to it, and
    so on. The first few often hold most of the variance, and can stand in for many correlated
    columns. The sign of a component is arbitrary.

    Parameters
    ----------
    x : DataFrame or str
        A frame of numeric columns, or a formula such as "~ . - Species".
    data : DataFrame
        The table that holds a formula's variables.
    center
        Whether to subtract each column's mean.
    scale
        Whether to give each column a variance of 1. Use it when units differ, or the largest
        numbers dominate.
    rank
        How many components to keep. By default, all.
    ind_sup : names or positions
        Supplementary rows, by name or by position from 0. They are placed on the components, and do
        not shape them.
    quanti_sup : names or positions
        Supplementary numeric variables, by name or by position from 0. They do not shape the axes,
        and are related to them afterwards.
    quali_sup : names or positions
        Supplementary categorical variables, likewise.

    Returns
    -------
    PrincipalComponents
        `summary` gives each component's share of the variance, and `predict` the scores of new
        rows.

    Notes
    -----
    In R: `prcomp`.

    See Also
    --------
    biplot, screeplot : Draw the result.
    weighted_pca : FactoMineR's form, with weights.

    Examples
    --------
    >>> summary(prcomp(data("USArrests"), scale=True))
    Importance of components:
                              PC1    PC2     PC3     PC4
    Standard deviation     1.5749 0.9949 0.59713 0.41645
    Proportion of Variance 0.6201 0.2474 0.08914 0.04336
    Cumulative Proportion  0.6201 0.8675 0.95664 1.00000
    """
    for name in _WEIGHTED_OPTIONS:
        if name in options:
            raise ArgumentError(f"{name} belongs to weighted_pca, which is FactoMineR's PCA. Here, use scale and rank.")
    supplements = {"ind_sup": ind_sup, "quanti_sup": quanti_sup, "quali_sup": quali_sup}
    framing = {"subset": subset, "na_action": na_action, "env": env}
    return PCA.fit_either(x, data, center=center, scale=scale, rank=rank, **supplements, **options, **framing)


pca = prcomp


def plane_of(model: Any, choices: Any) -> tuple[list[int], list[str]]:
    """The positions and titles of two components."""
    names = model._names()
    if np.shape(choices) != (2,) or not set(choices) <= set(range(1, len(names) + 1)):
        raise ArgumentError(f"choices must be two of the components, which run from 1 to {len(names)}.")
    axes = [int(choice) - 1 for choice in choices]
    return axes, [f"{names[axis]} ({model._shares[axis]:.1%})" for axis in axes]


@checked
def screeplot(model: Any) -> "ggplot":
    """Draw each component's share of the variance, and their running total.

    Keep the components before the shares level off.

    Parameters
    ----------
    model : fitted reduction
        The result of `prcomp`, `princomp`, `weighted_pca`, `ca` or `mca`.

    Returns
    -------
    plot
        A plotnine plot.

    Notes
    -----
    In R: `screeplot`, which draws the variances themselves.

    See Also
    --------
    biplot : Shows the rows and the variables on two components.

    Examples
    --------
    >>> picture = screeplot(prcomp(data("USArrests"), scale=True))
    """
    if not hasattr(type(model), "_shares"):
        raise ArgumentError(f"screeplot needs the result of prcomp, princomp, ca or mca, not a {type(model).__name__}.")
    return model.plot("scree")


@checked
def biplot(model: Any, choices: Any = (1, 2), scale: Proportion = 1) -> "ggplot":
    """Draw the rows as points and the variables as arrows, on two principal components.

    Arrows that point the same way are correlated variables. A row that lies far along an arrow
    tends to be high on that variable.

    Parameters
    ----------
    model : principal components
        The result of `prcomp` or `princomp`.
    choices : pair of int
        The two components, counted from 1.
    scale
        With 1, the angles between arrows best show the correlations. With 0, the points are the
        scores themselves.

    Returns
    -------
    plot
        A plotnine plot.

    Notes
    -----
    In R: `biplot`.

    See Also
    --------
    screeplot : Shows how much of the variance the components hold.

    References
    ----------
    Gabriel (1971), The biplot graphic display of matrices with application to principal component
    analysis, Biometrika 58.

    Examples
    --------
    >>> picture = biplot(prcomp(data("USArrests"), scale=True))
    """
    from rlearn.plots.components import biplot_plot

    if not hasattr(type(model), "_directions"):
        raise ArgumentError(f"biplot needs the result of prcomp or princomp, not a {type(model).__name__}.")
    axes, titles = plane_of(model, choices)
    units = (np.asarray(model.sdev)[axes] * np.sqrt(model.nobs())) ** scale
    points = model._coordinates(model.frame)[:, axes] / np.where(units > 0, units, 1)
    return biplot_plot(points, model._row_labels(), model._directions.iloc[:, axes] * units, titles)
