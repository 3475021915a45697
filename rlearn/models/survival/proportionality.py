"""`cox_zph`: do a Cox model's effects stay the same over time?"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Count, checked
from rlearn.arrays import Floats
from rlearn.engines.cox import inverse
from rlearn.engines.risk_sets import RiskSets
from rlearn.errors import ArgumentError, DataError
from rlearn.language.ranks import average_ranks
from rlearn.models.linear.inference import chi_square_p, positions_of
from rlearn.models.survival.design import columns_of
from rlearn.models.survival.model import CoxModel
from rlearn.models.survival.response import survival_times
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import Grid
from rlearn.report.numbers import format_numbers, format_p_values
from rlearn.report.settings import settings

if TYPE_CHECKING:
    from plotnine import ggplot


@record
class ProportionalityTest(Report):
    """The test of proportional hazards.

    Attributes
    ----------
    table
        The score test of each term, and of all together.
    time, x, y
        By event: its time, the transformed time, and the scaled Schoenfeld residuals.
    """

    table: pd.DataFrame
    x: Floats
    time: Floats
    y: pd.DataFrame
    estimates: pd.Series
    transform: str

    def blocks(self) -> Iterator[Block]:
        digits = settings.fewer_digits(4)
        chisq, df, p = self.table.to_numpy().T
        columns = [format_numbers(chisq, digits), format_numbers(df), format_p_values(p, digits - 1)]
        yield Grid(self.table.index.tolist(), self.table.columns.tolist(), columns)

    def tidy(self) -> pd.DataFrame:
        """The tests under broom's names."""
        return self.table.set_axis(["statistic", "df", "p.value"], axis=1).rename_axis("term").reset_index()

    @checked
    def plot(self, var: str | list[str] | None = None, resid: bool = True, df: Count = 4) -> "ggplot":
        """Each term's effect over time, or that of `var`: a spline with `df` degrees of freedom through the residuals.

        Under proportional hazards it stays near the dashed line of the model's estimate.
        """
        from rlearn.models.survival.plots import effect_plot

        return effect_plot(self, self.y.columns[positions_of(var, self.y.columns.tolist())], resid, df)


def _transformed(y: Floats, transform: str) -> Floats:
    """Each row's last time, on the scale of the test."""
    sets = RiskSets(y)
    time = sets.time[sets.last]
    if transform == "km":
        return 1 - sets.just_before(sets.product_limit(np.ones(len(y))))[sets.last]
    if transform == "log":
        if (time[sets.is_event] <= 0).any():
            raise DataError('An event at time 0 has no logarithm. Use transform="km".')
        return np.log(np.where(time > 0, time, 1))
    return average_ranks(time) if transform == "rank" else time


@checked
def cox_zph(
    fit: CoxModel, transform: Literal["km", "rank", "identity", "log"] = "km", terms: bool = True
) -> ProportionalityTest:
    """Test the assumption of proportional hazards.

    Parameters
    ----------
    fit : a model from `coxph`
        A small p-value says that a term's effect changes with time; `strata` may then suit it
        better.
    transform : "km", "rank", "identity" or "log"
        The scale of time along which a trend is sought. "km" is the share of subjects who have had
        the event.
    terms : bool
        One test for each term, or else for each coefficient.

    Returns
    -------
    ProportionalityTest
        `plot` draws each effect over time.

    Notes
    -----
    In R: `cox.zph`, of the survival package.

    See Also
    --------
    coxph : Fits the model.

    References
    ----------
    Grambsch and Therneau (1994), Proportional hazards tests and diagnostics based on weighted residuals, Biometrika 81.

    Examples
    --------
    >>> trial = {"weeks": [6, 7, 10, 13, 16, 22], "relapsed": [1, 1, 0, 1, 1, 0], "dose": [1, 3, 2, 2, 4, 3]}
    >>> cox_zph(coxph("Surv(weeks, relapsed) ~ dose", trial)).table.index.tolist()
    ['dose', 'GLOBAL']
    """
    if not isinstance(fit, CoxModel) or fit.coefficients.isna().all():
        raise ArgumentError("cox_zph needs a model from coxph, with at least one coefficient.")
    likelihood, known = fit.likelihood_for(), np.flatnonzero(fit.coefficients.notna())
    problem, count = likelihood.problem, len(fit.coefficients)
    spans = columns_of(fit.frame).spans() if terms else {n: slice(i, i + 1) for i, n in enumerate(fit.var.index)}
    groups = {name: np.intersect1d(np.arange(count)[span], known) for name, span in spans.items()}
    groups = {name: columns for name, columns in groups.items() if len(columns)}

    times = _transformed(survival_times(fit.frame), transform)
    trend = np.zeros(problem.sets.size)
    trend[problem.slots] = times[problem.events] - times[problem.events].mean()
    residuals = likelihood.schoenfeld()
    score = (problem.weights[problem.events] * trend[problem.slots]) @ residuals
    plain, mixed, squared = (likelihood.information(trend**power) for power in range(3))
    variance = squared - mixed @ fit.naive_var.to_numpy() @ mixed  # given that the constant effects were estimated
    rows = {}
    for name, columns in [*groups.items(), ("GLOBAL", known)]:
        statistic = score[columns] @ inverse(variance[np.ix_(columns, columns)]) @ score[columns]
        rows[name] = (statistic, len(columns), chi_square_p(statistic, len(columns)))

    # A term of several columns is drawn as one, its part in the linear predictor, whose coefficient is 1.
    merging, estimates = np.zeros((count, len(groups))), np.ones(len(groups))
    for number, columns in enumerate(groups.values()):
        if len(columns) == 1:
            merging[columns, number], estimates[number] = 1, likelihood.coefficients[columns[0]]
        else:
            merging[columns, number] = likelihood.coefficients[columns]
    scaled = residuals @ merging @ inverse(merging.T @ plain @ merging) * fit.nevent + estimates
    time = problem.sets.time[problem.slots]
    return ProportionalityTest(
        table=pd.DataFrame(list(rows.values()), list(rows), ["chisq", "df", "p"], dtype=float),
        x=times[problem.events],
        time=time,
        y=pd.DataFrame(scaled, pd.Index(time, name="time"), list(groups)),
        estimates=pd.Series(estimates, list(groups)),
        transform=transform,
    )
