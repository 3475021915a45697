"""`survdiff`: do groups share one survival curve?"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arguments import checked
from rlearn.arrays import Data, PerRow
from rlearn.core.method import Method
from rlearn.core.model import missing_note
from rlearn.core.request import Training, call_text
from rlearn.engines.cox import inverse
from rlearn.engines.risk_sets import RiskSets, ratio
from rlearn.errors import DataError, FormulaError, LimitError
from rlearn.models.linear.inference import chi_square_p
from rlearn.models.survival import response
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import frame_layout
from rlearn.report.numbers import format_number, format_p_values, round_decimals
from rlearn.report.settings import settings

MAX_GROUPS = 200


@record
class LogRankTest(Report):
    """Each group's size `n`, its observed and expected events, the covariance of their differences, and the test.

    Attributes
    ----------
    n, obs, exp
        Each group's size, and its observed and expected events.
    var
        The covariance of observed less expected.
    chisq, df, pvalue
        The statistic, its degrees of freedom and its p-value.
    """

    call: str
    n: pd.Series
    obs: pd.Series
    exp: pd.Series
    var: pd.DataFrame
    chisq: float
    df: int
    pvalue: float
    n_missing: int

    def blocks(self) -> Iterator[Block]:
        digits = settings.fewer_digits(4)
        yield f"Call:\n{self.call}\n"
        if self.n_missing:
            yield f"n={self.n.sum()}, {missing_note(self.n_missing)}.\n"
        squares = (self.obs - self.exp) ** 2
        columns = {"N": self.n, "Observed": self.obs, "Expected": self.exp}
        columns |= {"(O-E)^2/E": squares / self.exp, "(O-E)^2/V": squares / np.diag(self.var)}
        yield frame_layout(pd.DataFrame(columns), digits, na="NaN")
        statistic, p = format_number(float(round_decimals(self.chisq, 1)), digits), format_p_values([self.pvalue], 1)[0]
        yield f"\n Chisq= {statistic}  on {self.df} degrees of freedom, p= {p} "

    def tidy(self) -> pd.DataFrame:
        """A row for each group."""
        return pd.DataFrame({"N": self.n, "obs": self.obs, "exp": self.exp}).rename_axis("group").reset_index()

    def glance(self) -> pd.DataFrame:
        """The test in one row."""
        return pd.DataFrame([{"statistic": self.chisq, "df": self.df, "p.value": self.pvalue}])


def _test(training: Training, *, rho: float = 0) -> LogRankTest:
    frame = training.frame
    response.refuse_interactions(frame)
    y, strata = response.survival_times(frame), response.strata_labels(frame)
    if y.shape[1] == 3:
        raise FormulaError("survdiff needs Surv(time, status). With start and stop times, use the score test of coxph.")
    response.require_events(frame, y)
    groups = response.groups_of(frame, [label for label in frame.terms.predictors if label not in strata])
    labels = list(groups.levels)
    if len(labels) < 2:
        raise DataError(f"survdiff compares two or more groups, but {frame.terms.formula} gives one.")
    if len(labels) > MAX_GROUPS:
        raise LimitError(f"There are {len(labels):,} groups; the limit is {MAX_GROUPS}. For a number, use coxph.")
    sets, members = RiskSets(y, response.strata_of(frame).codes), np.eye(len(labels))[groups.codes]
    at_risk, events = sets.at_risk(members), sets.ending(members * y[:, 1:])
    size, count = at_risk.sum(axis=1), events.sum(axis=1)
    weight = sets.just_before(sets.product_limit(np.ones(len(y)))) ** rho
    shares = at_risk / size[:, None]
    observed, expected = weight @ events, (weight * count) @ shares
    spread = weight**2 * count * ratio(size - count, size - 1)
    variance = np.diag(spread @ shares) - (shares.T * spread) @ shares
    precision, df = inverse(variance, 100 * spread @ shares), int((expected > 0).sum()) - 1
    if not precision.any():
        raise DataError("No event happens while two groups are at risk in one stratum, so they cannot be compared.")
    chisq = float((observed - expected) @ precision @ (observed - expected))
    return LogRankTest(
        call=call_text(training.request.call()),
        n=pd.Series(groups.counts(), labels),
        obs=pd.Series(observed, labels),
        exp=pd.Series(expected, labels),
        var=pd.DataFrame(variance, labels, labels),
        chisq=chisq,
        df=df,
        pvalue=float(chi_square_p(chisq, df)),
        n_missing=frame.n_missing,
    )


_SURVDIFF = Method("survdiff", "Log-rank test", _test, ("survival",), accepts=(), matrix_response=True)


@checked
def survdiff(
    formula: Any,
    data: Data | None = None,
    subset: PerRow | None = None,
    na_action: str = "omit",
    rho: float = 0,
    *,
    env: Mapping[str, Any] | None = None,
) -> LogRankTest:
    """The log-rank test that groups have the same survival curve.

    Parameters
    ----------
    formula : str
        "Surv(time, status) ~ group". With "+ strata(centre)", groups are compared within each
        centre.
    data : frame
        The formula's columns.
    rho : float
        Each event counts as the share then surviving, to this power. 0 is the log-rank test, and 1
        is Peto and Peto's, which stresses early events.

    Returns
    -------
    LogRankTest
        A small p-value says that the curves differ.

    Notes
    -----
    In R: `survdiff`, of the survival package.

    See Also
    --------
    survfit, coxph : The curves, and the size of the difference.

    References
    ----------
    Harrington and Fleming (1982), A class of rank test procedures for censored survival data, Biometrika 69.

    Examples
    --------
    >>> trial = {"weeks": [6, 7, 10, 13, 16, 22], "relapsed": [1, 1, 0, 1, 1, 0], "arm": list("AABABB")}
    >>> survdiff("Surv(weeks, relapsed) ~ arm", trial).obs.to_dict()
    {'arm=A': 3.0, 'arm=B': 1.0}
    """
    return _SURVDIFF.fit(**locals())
