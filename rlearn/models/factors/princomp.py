"""Principal components with the conventions of R's `princomp`: variances over n, and positive first loadings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Proportion, checked
from rlearn.arrays import Data, Floats, PerRow
from rlearn.core.request import Training
from rlearn.core.unsupervised import Space, unsupervised
from rlearn.engines.components import principal_axes
from rlearn.errors import DataError
from rlearn.models.factors.base import LoadedReduction
from rlearn.models.reduction.prcomp import biplot, plane_of
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import frame_layout, series_layout
from rlearn.report.loadings import loading_blocks

if TYPE_CHECKING:
    from plotnine import ggplot


@record
class VarianceSummary(Report):
    """`importance` has each component's standard deviation and its share of the variance."""

    importance: pd.DataFrame
    loadings: pd.DataFrame
    cutoff: float | None  # None where the loadings are not printed

    def blocks(self, digits: int = 3) -> Iterator[Block]:
        yield "Importance of components:"
        yield frame_layout(self.importance)
        if self.cutoff is not None:
            yield from loading_blocks(self.loadings, digits, self.cutoff, sums=False)


@record
class CovarianceComponents(LoadedReduction):
    """Principal components of a covariance or correlation matrix.

    Attributes
    ----------
    sdev
        The standard deviation of each component.
    center
        What was subtracted from each column.
    scale
        What each column was divided by.
    """

    sdev: pd.Series

    @property
    def center(self) -> pd.Series:
        return pd.Series(self._space().center, self.loadings.index)

    @property
    def scale(self) -> pd.Series:
        spreads = self._space().scale
        return pd.Series(1.0 if spreads is None else spreads, self.loadings.index)

    @property
    def _shares(self) -> Floats:
        variances = np.square(self.sdev.to_numpy())
        return variances / variances.sum()

    def blocks(self) -> Iterator[Block]:
        yield f"Call:\n{self.call}\n\nStandard deviations:"
        yield series_layout(self.sdev)
        yield f"\n {len(self.loadings)}  variables and  {self.n_obs} observations."

    def summary(self, loadings: bool = False, cutoff: Proportion = 0.1) -> VarianceSummary:
        """Each component's share of the variance and, with `loadings`, those that reach `cutoff`."""
        rows = {
            "Standard deviation": self.sdev,
            "Proportion of Variance": self._shares,
            "Cumulative Proportion": self._shares.cumsum(),
        }
        table = pd.DataFrame(rows).T
        return VarianceSummary(importance=table, loadings=self.loadings, cutoff=cutoff if loadings else None)

    def tidy(self) -> pd.DataFrame:
        """A row for each component."""
        table = {"std.dev": self.sdev.to_numpy(), "percent": self._shares, "cumulative": self._shares.cumsum()}
        return pd.DataFrame({"PC": 1 + np.arange(len(self.sdev)), **table})

    @property
    def _directions(self) -> pd.DataFrame:
        return self.loadings

    def plot(
        self,
        which: Literal["scree", "individuals", "biplot"] = "scree",
        *,
        group: PerRow | None = None,
        choices: Sequence[int] = (1, 2),
        ellipses: bool = True,
    ) -> "ggplot":
        """The scree plot, the "individuals" coloured by `group`, or a "biplot" of the components in `choices`.

        Each group has its 95% ellipse, unless `ellipses` is False.
        """
        from rlearn.plots.components import scree_plot

        if which == "scree" and group is None:
            return scree_plot(self._shares)
        if len(self.sdev) < 2:
            raise DataError("A map needs two components, but there is one variable.")
        if which == "biplot" and group is None:
            return biplot(self, choices)
        return self._map(group, *plane_of(self, choices), ellipses)


def _learn(training: Training, *, cor: bool = False) -> CovarianceComponents:
    frame = training.frame
    rows = len(frame)
    space = Space.of(training, cor, center=True)
    if rows < len(space.names):
        raise DataError("princomp needs at least as many rows as variables. Use prcomp.")
    if space.scale is not None:
        space = replace(space, scale=space.scale * np.sqrt(1 - 1 / rows))
    sizes, axes = principal_axes(lambda: space.chunks(frame), rows, len(space.names))
    if not sizes[0] > 0:
        raise DataError("All the rows are the same, so there are no components.")
    axes = axes * np.where(axes[0] < 0, -1, 1)
    names = [f"Comp.{number + 1}" for number in range(len(sizes))]
    loadings = pd.DataFrame(axes, space.names, names)
    sdev = pd.Series(sizes / np.sqrt(rows), names)
    return CovarianceComponents(training=training, space=space, loadings=loadings, scoring=axes, sdev=sdev)


PRINCOMP = unsupervised("princomp", "Principal components", _learn, "reduction")


@checked
def princomp(
    x: str | Data,
    data: Data | None = None,
    *,
    cor: bool = False,
    subset: PerRow | None = None,
    na_action: Literal["omit", "exclude", "fail"] | None = None,
) -> CovarianceComponents:
    """Principal components, with variances divided by n.

    They are the uncorrelated directions along which the rows vary most. `prcomp` finds the same
    axes, but divides by n - 1.

    Parameters
    ----------
    cor
        Whether to scale each variable to unit variance first, as you should when units differ.

    Returns
    -------
    CovarianceComponents
        `summary` gives each component's share of the variance.

    Notes
    -----
    In R: `princomp`.

    See Also
    --------
    prcomp : The usual function for this.
    biplot, screeplot : Draw the result.

    References
    ----------
    Mardia, Kent and Bibby (1979), Multivariate Analysis.

    Examples
    --------
    >>> princomp(data("USArrests"), cor=True).sdev.round(2).tolist()
    [1.57, 0.99, 0.6, 0.42]
    """
    return PRINCOMP.fit_either(x, data, cor=cor, subset=subset, na_action=na_action)
