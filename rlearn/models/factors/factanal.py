"""Factor analysis by maximum likelihood, as R's `factanal`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arguments import Count, Level, checked
from rlearn.arrays import Data, Floats, PerRow
from rlearn.core.model import call_block
from rlearn.core.request import Training
from rlearn.core.unsupervised import Space, unsupervised
from rlearn.engines import factors as engine
from rlearn.errors import DataError, counted, warn
from rlearn.models.factors.base import LoadedReduction
from rlearn.report.base import Block, record
from rlearn.report.layout import frame_layout, series_layout
from rlearn.report.loadings import loading_blocks
from rlearn.report.numbers import format_number, round_decimals, signif

if TYPE_CHECKING:
    from plotnine import ggplot

Scores: TypeAlias = Literal["none", "regression", "Bartlett"]
Rotation: TypeAlias = Literal["varimax", "promax", "none"]
_ROTATIONS = {"varimax": engine.varimax, "promax": engine.promax}


def _degrees_of_freedom(variables: int, factors: int) -> int:
    return ((variables - factors) ** 2 - variables - factors) // 2


@record
class FactorAnalysis(LoadedReduction):
    """Common factors, fitted by maximum likelihood.

    Attributes
    ----------
    uniquenesses
        The share of each variable's variance that the factors leave unexplained.
    statistic
        The chi-squared statistic of the test that there are enough factors.
    dof
        Its degrees of freedom.
    pval
        Its p-value. A small one calls for more factors.
    correlation
        The correlations of the variables.
    rotmat
        The rotation that was applied.
    """

    uniquenesses: pd.Series
    correlation: pd.DataFrame
    rotmat: Floats
    objective: float
    converged: bool

    @property
    def factors(self) -> int:
        return self.loadings.shape[1]

    @property
    def dof(self) -> int:
        return _degrees_of_freedom(len(self.loadings), self.factors)

    @property
    def statistic(self) -> float:
        """The likelihood ratio against any correlations at all, with Bartlett's correction."""
        rows = self.n_obs - 1 - (2 * len(self.loadings) + 5) / 6 - 2 * self.factors / 3
        return rows * self.objective if self.dof else np.nan

    @property
    def pval(self) -> float:
        from scipy.special import chdtrc

        return float(chdtrc(self.dof, self.statistic))

    @property
    def factor_correlations(self) -> pd.DataFrame:
        """They are zero unless the rotation is oblique."""
        return pd.DataFrame(np.linalg.pinv(self.rotmat.T @ self.rotmat), self._names(), self._names())

    def printout(self, digits: int = 3, cutoff: float = 0.1, sort: bool = False) -> list[Block]:
        """The printout, with loadings below `cutoff` left blank. `sort` groups the variables by factor."""
        rounded = pd.Series(round_decimals(self.uniquenesses, digits), self.uniquenesses.index)
        blocks: list[Block] = [call_block(self.call), "Uniquenesses:", series_layout(rounded)]
        blocks += loading_blocks(self.loadings, digits, cutoff, sort)
        if not np.allclose(self.factor_correlations, np.eye(self.factors)):
            blocks += ["\nFactor Correlations:", frame_layout(self.factor_correlations, digits)]
        return [*blocks, self._test()]

    def blocks(self) -> Iterator[Block]:
        return iter(self.printout())

    def _test(self) -> str:
        if not self.dof:
            fit = format_number(float(round_decimals(self.objective, 4)))
            return f"\nThe degrees of freedom for the model is 0 and the fit was {fit} "
        subject = "1 factor is" if self.factors == 1 else f"{self.factors} factors are"
        statistic = format_number(float(round_decimals(self.statistic, 2)))
        return (
            f"\nTest of the hypothesis that {subject} sufficient.\n"
            f"The chi square statistic is {statistic} on {counted(self.dof, 'degree').replace(',', '')} of freedom.\n"
            f"The p-value is {format_number(float(signif(self.pval, 3)))} "
        )

    def tidy(self) -> pd.DataFrame:
        """A row for each variable, with its uniqueness and its loadings."""
        table = self.loadings.set_axis([f"fl{number + 1}" for number in range(self.factors)], axis=1)
        table.insert(0, "uniqueness", self.uniquenesses)
        return table.reset_index(names="variable")

    def _figures(self) -> dict[str, Any]:
        explained = 1 - self.uniquenesses.mean()
        test = {"statistic": self.statistic, "p.value": self.pval, "df": self.dof}
        return {"n.factors": self.factors, "total.variance": explained, **test, "converged": self.converged}

    def plot(self) -> "ggplot":
        """Each variable's loading on each factor."""
        from rlearn.models.factors.plots import loadings_plot

        return loadings_plot(self.loadings)


def _correlations(points: Floats, factors: int) -> Floats:
    rows, count = points.shape
    if count < 3:
        raise DataError("Factor analysis needs at least three variables.")
    if factors >= count or _degrees_of_freedom(count, factors) < 0:
        most = max(number for number in range(1, count) if _degrees_of_freedom(count, number) >= 0)
        raise DataError(f"{factors} factors are too many for {count} variables, which allow {most}.")
    correlation = points.T @ points / (rows - 1)
    if np.linalg.eigvalsh(correlation)[0] < 1e-12:
        raise DataError("A variable is a combination of the others, or there are too few rows. Leave some out.")
    return correlation


def _learn(
    training: Training,
    *,
    factors: Count,
    scores: Scores = "none",
    rotation: Rotation = "varimax",
    lower: Level = 0.005,
) -> FactorAnalysis:
    space = Space.of(training, scale=True)
    correlation = _correlations(space.points(training.frame), factors)
    solution = engine.maximum_likelihood(correlation, factors, lower)
    if not solution.converged:
        warn("The factor analysis did not converge. Try fewer factors, or a larger value of lower.")
    unrotated = solution.loadings @ engine.arrangement(solution.loadings)
    rotmat = _ROTATIONS[rotation](unrotated) if rotation in _ROTATIONS and factors > 1 else np.eye(factors)
    rotmat = rotmat @ engine.arrangement(unrotated @ rotmat)
    loadings = unrotated @ rotmat
    if scores == "Bartlett":
        weighted = loadings / solution.uniquenesses[:, None]
        scoring = weighted @ np.linalg.pinv(loadings.T @ weighted)
    else:
        scoring = np.linalg.solve(correlation, loadings)
    return FactorAnalysis(
        training=training,
        space=space,
        loadings=pd.DataFrame(loadings, space.names, [f"Factor{number + 1}" for number in range(factors)]),
        scoring=scoring,
        uniquenesses=pd.Series(solution.uniquenesses, space.names),
        correlation=pd.DataFrame(correlation, space.names, space.names),
        rotmat=rotmat,
        objective=solution.objective,
        converged=solution.converged,
    )


FACTANAL = replace(
    unsupervised("factanal", "Factor analysis", _learn, "reduction"),
    call_order=("formula", "factors", "data", "subset", "na_action", "scores", "rotation"),
)


@checked
def factanal(
    x: str | Data,
    factors: Count,
    data: Data | None = None,
    *,
    subset: PerRow | None = None,
    na_action: Literal["omit", "exclude", "fail"] | None = None,
    scores: Scores = "none",
    rotation: Rotation = "varimax",
    lower: Level = 0.005,
) -> FactorAnalysis:
    """Explain the correlations of many variables by a few unseen factors.

    Each variable is a weighted sum of the factors plus noise of its own, fitted by maximum
    likelihood. Name a factor after the variables that load heavily on it.

    Parameters
    ----------
    factors
        How many. The printout tests whether they suffice.
    scores
        How `scores` and `predict` estimate the factors: by regression, unless this is "Bartlett".
    rotation
        "varimax" keeps the factors uncorrelated, and "promax" lets them correlate.
    lower
        The least uniqueness allowed. A variable that reaches it is all but a factor by itself.

    Returns
    -------
    FactorAnalysis
        It prints the loadings, with small ones left blank.

    Notes
    -----
    In R: `factanal`.

    See Also
    --------
    prcomp : Summarises all the variance, shared or not.

    References
    ----------
    Lawley and Maxwell (1971), Factor Analysis as a Statistical Method.

    Examples
    --------
    >>> factanal(data("swiss"), 2).uniquenesses.round(3).tolist()
    [0.42, 0.492, 0.27, 0.005, 0.061, 0.96]
    """
    options = {"scores": scores, "rotation": rotation, "lower": lower, "subset": subset, "na_action": na_action}
    return FACTANAL.fit_either(x, data, factors=factors, **options)
