"""MASS's table of likelihood ratio tests between nested models."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from rlearn.report.base import Block, Report, record
from rlearn.report.layout import frame_layout
from rlearn.syntax.deparse import deparse

_TIDY_NAMES = {
    "Model": "term",
    "Resid. df": "df.residual",
    "Resid. Dev": "residual.deviance",
    "Df": "df",
    "LR stat.": "statistic",
    "Pr(Chi)": "p.value",
}


@record
class NestedModels(Report):
    """Nested models, smallest first. `table` holds the numbers, and `result["Pr(Chi)"]` gives a column."""

    heading: str
    table: pd.DataFrame

    def __getitem__(self, column: str) -> pd.Series:
        return self.table[column]

    def blocks(self) -> Iterator[Block]:
        yield self.heading
        indented = {name: f"   {name}" for name in ("Df", "df", "2 x log-lik.")}
        yield frame_layout(self.table.rename(columns=indented), na="")

    def tidy(self) -> pd.DataFrame:
        """The table under broom's column names."""
        return self.table.drop(columns="Test").rename(columns=_TIDY_NAMES)


def nested_models(kind: str, models: Sequence[Any], columns: Mapping[str, Any], df_name: str) -> NestedModels:
    """The test of each model against the one before, after these `columns` about each."""
    from scipy.special import chdtr

    table = pd.DataFrame({"Model": [deparse(model.frame.terms.formula.right, 500) for model in models], **columns})
    table["Test"] = ["", *(f"{number} vs {number + 1}" for number in range(1, len(models)))]
    df = 0 - table["Resid. df"].diff()
    statistic = pd.Series([2 * model.log_lik() for model in models]).diff()
    table[df_name], table["LR stat."] = df, statistic
    table["Pr(Chi)"] = 1 - chdtr(df.where(df > 0), statistic.clip(lower=0))
    heading = f"Likelihood ratio tests of {kind}\n\nResponse: {models[0].frame.terms.response}"
    return NestedModels(heading=heading, table=table)
