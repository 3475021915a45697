"""The tables and tests that a Cox model prints."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from rlearn.core.model import missing_note
from rlearn.models.linear.inference import chi_square_p
from rlearn.report.base import Block, Report, record
from rlearn.report.coefficients import coefficient_blocks
from rlearn.report.layout import frame_layout
from rlearn.report.numbers import format_number, format_p_values, round_decimals
from rlearn.report.settings import settings


def chi_square_test(statistic: float, df: int) -> pd.Series:
    return pd.Series({"test": statistic, "df": df, "pvalue": chi_square_p(statistic, df)})


def rounded(value: float, decimals: int) -> str:
    return format_number(float(round_decimals(value, decimals)), settings.fewer_digits())


def missing_lines(count: int) -> list[str]:
    return [f"   ({missing_note(count)})"] if count else []


@record
class CoxSummary(Report):
    """The coefficients with their tests, hazard ratios with limits (`conf_int`), and three tests of the whole model."""

    call: str
    n: int
    nevent: int
    n_missing: int
    loglik: np.ndarray
    coefficients: pd.DataFrame
    conf_int: pd.DataFrame
    logtest: pd.Series
    waldtest: pd.Series
    sctest: pd.Series
    robscore: pd.Series | None
    rsq: pd.Series
    concordance: pd.Series

    def blocks(self) -> Iterator[Block]:
        yield f"Call:\n{self.call}\n\n  n= {self.n}, number of events= {self.nevent} "
        yield from (*missing_lines(self.n_missing), "")
        yield from coefficient_blocks(self.coefficients)
        yield from ("", frame_layout(self.conf_int, settings.fewer_digits()), "")
        share, error = (rounded(value, 3) for value in self.concordance)
        yield f"Concordance= {share}  (se = {error} )"
        yield f"Likelihood ratio test= {_test_text(self.logtest)}"
        yield f"Wald test            = {_test_text(self.waldtest)}"
        score = f"Score (logrank) test = {_test_text(self.sctest)}"
        if self.robscore is None:
            yield score + "\n"
            return
        yield f"{score},   Robust = {rounded(self.robscore['test'], 2)}  p={_p_text(self.robscore)}\n"
        yield "  (Note: the likelihood ratio and score tests assume independence of"
        yield "     observations within a cluster, the Wald and robust score tests do not)."


def _p_text(test: pd.Series) -> str:
    return format_p_values([test["pvalue"]], max(1, settings.digits - 6))[0]


def _test_text(test: pd.Series) -> str:
    return f"{rounded(test['test'], 2)}  on {test['df']:g} df,   p={_p_text(test)}"
