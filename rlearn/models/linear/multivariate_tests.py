"""Tests of several responses at once, with the F approximations in Rencher, Methods of Multivariate Analysis, ch. 6."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arrays import Floats
from rlearn.core.model import missing_note
from rlearn.errors import DataError
from rlearn.models.linear.inference import check_comparable
from rlearn.models.linear.partition import Partition
from rlearn.models.linear.tables import AnovaTable
from rlearn.models.linear.variance import TITLE, comparison_table, falls
from rlearn.report.base import Block, Report, record
from rlearn.report.coefficients import anova_blocks

if TYPE_CHECKING:
    from rlearn.models.linear.multivariate import MultivariateModel

Test: TypeAlias = Literal["Pillai", "Wilks", "Hotelling-Lawley", "Roy"]

_F_COLUMNS = ("approx F", "num Df", "den Df", "Pr(>F)")
_TIDY_NAMES = {"Pillai": "pillai", "Wilks": "wilks", "Hotelling-Lawley": "hl", "Roy": "roy"}
_TIDY_NAMES |= {"approx F": "statistic", "num Df": "num.df", "den Df": "den.df"}


@record
class MultivariateTable(AnovaTable):
    """A table of multivariate tests."""

    def tidy(self) -> pd.DataFrame:
        """The table under broom's column names."""
        return super().tidy().rename(columns=_TIDY_NAMES)


@record
class MultivariateSummary(MultivariateTable):
    """`stats` is the table. `ss` has each term's sums of squares and products, and `eigenvalues` its roots."""

    ss: dict[str, pd.DataFrame]
    eigenvalues: pd.DataFrame

    @property
    def stats(self) -> pd.DataFrame:
        return self.table


@record
class ResponseTables(Report):
    """An ANOVA table for each response. `result["y"]` gives one.

    Attributes
    ----------
    tables
        The table of each of several responses.
    """

    tables: dict[str, AnovaTable]
    label_width: int
    n_missing: int

    def __getitem__(self, response: str) -> AnovaTable:
        return self.tables[response]

    def blocks(self) -> Iterator[Block]:
        for name, report in self.tables.items():
            yield f" Response {name} :"
            yield from anova_blocks(report.table.rename(lambda label: label.ljust(self.label_width)))
            yield ""
        if self.n_missing:
            yield missing_note(self.n_missing)

    def tidy(self) -> pd.DataFrame:
        """A row for each response and term."""
        tables = {name: table.tidy() for name, table in self.tables.items()}
        return pd.concat(tables, names=["response"]).reset_index(level=0).reset_index(drop=True)


def _whitener(partition: Partition) -> Floats:
    """A matrix that turns the responses into ones whose residual sums of squares and products are the identity."""
    count, squares = len(partition.responses), partition.products.diagonal()
    if partition.df_residual < count:
        raise DataError(
            f"A test of {count} responses needs as many residual degrees of freedom, but there are "
            f"{partition.df_residual}. Use fewer responses or terms."
        )
    totals = squares + (partition.effects**2).sum(axis=0)
    if (squares > 1e-26 * totals).all():
        lengths = np.sqrt(squares)
        values, vectors = np.linalg.eigh(partition.products / np.outer(lengths, lengths))
        if values[0] > 1e-10:
            return vectors / np.sqrt(values) / lengths[:, None]
    raise DataError("One response is determined by the terms and the other responses, so leave it out.")


def _roots(hypothesis: Floats, whitener: Floats) -> Floats:
    """The eigenvalues of the hypothesis over the error, largest first."""
    return np.linalg.eigvalsh(whitener.T @ hypothesis @ whitener)[::-1]


def _tested(test: Test, roots: Floats, df: float, spare: int) -> tuple[float, ...]:
    """The statistic, its F, the two degrees of freedom of that, and the p-value."""
    from scipy.special import fdtrc

    count = len(roots)
    fewer, more = sorted((count, df))
    above: float = count * df
    if test == "Pillai":
        statistic = np.sum(roots / (1 + roots))
        ratio, below = statistic / (fewer - statistic), fewer * (spare - count + fewer)
    elif test == "Wilks":
        statistic, size = np.float64(np.prod(1 / (1 + roots))), count**2 + df**2 - 5
        power = math.sqrt((above**2 - 4) / size) if size > 0 else 1
        ratio, below = statistic ** (-1 / power) - 1, power * (spare - (count - df + 1) / 2) - (above - 2) / 2
    elif test == "Hotelling-Lawley":
        statistic = roots.sum()
        ratio, below = statistic / fewer, fewer * (spare - count - 1) + 2
    else:
        statistic = roots[0]
        ratio, above, below = statistic, more, spare - more + df
    f = ratio * below / above
    return statistic, f, above, below, fdtrc(above, below, f)


def term_tests(partition: Partition, test: Test, intercept: bool, heading: str = "") -> MultivariateSummary:
    """Each term, after those before it."""
    effects, terms, names = partition.effects, partition.terms(intercept), list(partition.responses)
    products: dict[str, Floats] = {
        label: effects[positions].T @ effects[positions] for label, positions in terms.items()
    }
    rows = {label: [float(len(positions))] for label, positions in terms.items()}
    roots: dict[str, Floats] = {}
    if partition.df_residual and terms:
        whitener = _whitener(partition)
        for label, positions in terms.items():
            roots[label] = _roots(products[label], whitener)
            rows[label] += _tested(test, roots[label], len(positions), partition.df_residual)
    if partition.df_residual:
        rows["Residuals"] = [partition.df_residual, *[math.nan] * 5]
        products["Residuals"] = partition.products
    columns = ["Df", test, *_F_COLUMNS] if partition.df_residual else ["Df"]
    return MultivariateSummary(
        heading=heading if partition.df_residual else f"{heading}No error degrees of freedom\n",
        table=pd.DataFrame(list(rows.values()), list(rows), columns, dtype=float),
        ss={label: pd.DataFrame(matrix, names, names) for label, matrix in products.items()},
        eigenvalues=pd.DataFrame(list(roots.values()), list(roots)),
    )


def effect_tests(partition: Partition, effects: Mapping[str, Floats], test: Test, heading: str) -> MultivariateTable:
    """The test of each term's effects, which have a row for each degree of freedom, under car's column names."""
    whitener = _whitener(partition)
    rows = [
        (len(own), *_tested(test, _roots(own.T @ own, whitener), len(own), partition.df_residual))
        for own in effects.values()
    ]
    table = pd.DataFrame(rows, list(effects), ["Df", "test stat", *_F_COLUMNS], dtype=float)
    return MultivariateTable(heading=heading, table=table)


def model_tests(models: Sequence["MultivariateModel"], test: Test) -> MultivariateTable:
    """Each model against the one before, on the scale of the largest."""
    check_comparable(models)
    partitions = [model.partition_for() for model in models]
    spare = np.array([partition.df_residual for partition in partitions], dtype=float)
    largest = partitions[int(spare.argmin())]
    whitener, df = _whitener(largest), -falls(spare)
    tests = np.full((len(models), 5), math.nan)
    for row in np.flatnonzero(np.nan_to_num(df)):
        hypothesis = np.sign(df[row]) * (partitions[row].products - partitions[row - 1].products)
        tests[row] = _tested(test, _roots(hypothesis, whitener), abs(df[row]), largest.df_residual)
    log_volumes = np.array([np.linalg.slogdet(partition.products)[1] for partition in partitions])
    columns = {"Res.Df": spare, "Df": df, "Gen.var.": np.exp(log_volumes / len(whitener)) / spare}
    columns |= dict(zip((test, *_F_COLUMNS), tests.T, strict=True))
    return MultivariateTable(**vars(comparison_table(TITLE, models, columns)))
