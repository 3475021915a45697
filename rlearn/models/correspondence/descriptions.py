"""What sets each cluster apart (Lebart, Morineau and Piron, 1995), laid out as FactoMineR's observed output."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from rlearn.arrays import Floats, Integers
from rlearn.engines.inertia import group_means, ratio, v_tests
from rlearn.formula.variables import Factor
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import frame_layout, series_layout
from rlearn.report.settings import settings

ByCluster: TypeAlias = dict[int, pd.DataFrame]  # from 1


def _underlined(title: str) -> str:
    return f"\n{title}\n{'=' * len(title)}"


def _listed(tables: ByCluster) -> Iterator[Block]:
    for cluster, table in tables.items():
        yield from (f"$`{cluster}`", frame_layout(table) if len(table) else "NULL", "")


@record
class Description(Report):
    """How clusters relate to variables, at the chosen level of significance.

    `test_chi2` and `quanti_var` test whole variables. `category`, `quanti` and `frequency` hold a table for each
    cluster, by its number.
    """

    test_chi2: pd.DataFrame | None = None
    category: ByCluster | None = None
    quanti_var: pd.DataFrame | None = None
    quanti: ByCluster | None = None
    frequency: ByCluster | None = None

    def blocks(self) -> Iterator[Block]:
        if self.test_chi2 is not None:
            yield _underlined("Link between the cluster variable and the categorical variables (chi-square test)")
            yield frame_layout(self.test_chi2)
        if self.category is not None:
            yield _underlined("Description of each cluster by the categories")
            yield from _listed(self.category)
        if self.quanti_var is not None:
            yield _underlined("Link between the cluster variable and the quantitative variables")
            yield frame_layout(self.quanti_var)
        if self.quanti is not None:
            yield _underlined("Description of each cluster by quantitative variables")
            yield from _listed(self.quanti)
        if self.frequency is not None:
            yield from _listed(self.frequency)
            yield 'attr(,"class")\n[1] "descfreq" "list"    '


@record
class Examples(Report):
    """Some individuals of each cluster, with their distances. Index it by the cluster's number."""

    members: dict[int, pd.Series]

    def __getitem__(self, cluster: int) -> pd.Series:
        return self.members[cluster]

    def blocks(self) -> Iterator[Block]:
        for cluster, distances in self.members.items():
            if cluster > 1:
                yield "-" * (3 * settings.width // 4) + " "
            yield from (f"Cluster: {cluster}", series_layout(distances))


@record
class Individuals(Report):
    """`para` has those closest to their cluster's centre, and `dist` those farthest from all other centres."""

    para: Examples
    dist: Examples

    def blocks(self) -> Iterator[Block]:
        yield from ("$para", *self.para.blocks(), "\n$dist", *self.dist.blocks(), "")


def typical(points: Floats, index: pd.Index, codes: Integers, centres: Floats, count: int) -> Individuals:
    closest, farthest = {}, {}
    for code in range(len(centres)):
        members, names = points[codes == code], index[codes == code]
        distances = np.column_stack([np.linalg.norm(members - centre, axis=1) for centre in centres])
        own = pd.Series(distances[:, code], names)
        others = pd.Series(np.delete(distances, code, axis=1).min(axis=1), names)
        closest[code + 1] = own.sort_values(kind="stable").head(count)
        farthest[code + 1] = others.sort_values(ascending=False, kind="stable").head(count)
    return Individuals(para=Examples(members=closest), dist=Examples(members=farthest))


def _significant(table: pd.DataFrame, column: str, proba: float) -> pd.DataFrame | None:
    kept = table[table[column] <= proba].sort_values(column, kind="stable")
    return kept if len(kept) else None


def _by_cluster(columns: Mapping[str, Floats], names: list[str], proba: float) -> ByCluster:
    """From measures with a row for each cluster, and a column for each name."""
    shaped = dict(zip(columns, np.broadcast_arrays(*columns.values()), strict=True))
    tables = {}
    for code in range(len(shaped["v.test"])):
        table = pd.DataFrame({header: values[code] for header, values in shaped.items()}, names)
        table = table[table["p.value"] <= proba]
        tables[code + 1] = table.sort_values("v.test", kind="stable").iloc[::-1]
    return tables


def _if_any(tables: ByCluster) -> ByCluster | None:
    return tables if any(len(table) for table in tables.values()) else None


def by_numbers(table: pd.DataFrame, codes: Integers, weights: Floats, proba: float) -> Description:
    """Each cluster's means against the overall ones."""
    from scipy.special import fdtrc, ndtr

    count, total, values = codes.max() + 1, weights.sum(), table.to_numpy()
    overall = weights @ values / total
    variances = np.where(np.ptp(values, axis=0) > 0, weights @ (values - overall) ** 2 / total, np.nan)
    means, sizes = group_means(values, codes, count, weights)
    within, _ = group_means((values - means[codes]) ** 2, codes, count, weights)
    between = sizes @ (means - overall) ** 2
    freedom = len(values) - count
    statistics = ratio(between * freedom, sizes @ within * (count - 1))
    p_values = np.where(np.isnan(variances), np.nan, fdtrc(count - 1, freedom, statistics))
    links = {"Eta2": between / (total * variances), "P-value": p_values}
    tests = v_tests((means - overall) / np.sqrt(variances), sizes, total)
    columns = {
        "v.test": tests,
        "Mean in category": means,
        "Overall mean": overall,
        "sd in category": np.sqrt(within),
        "Overall sd": np.sqrt(variances),
        "p.value": 2 * ndtr(-np.abs(tests)),
    }
    whole = _significant(pd.DataFrame(links, table.columns), "P-value", proba)
    tables = _by_cluster(columns, list(table.columns), proba)
    return Description(quanti_var=whole, quanti=tables if whole is not None else _if_any(tables))


def _drawing_tests(counts: Floats, total: float, halves_ties: bool) -> dict[str, Floats]:
    """Each count against drawing its cluster at random, without replacement."""
    from scipy.special import ndtri
    from scipy.stats import hypergeom

    sizes, margins = counts.sum(axis=1, keepdims=True), counts.sum(axis=0)
    law = hypergeom(round(total), margins.round(), sizes.round())
    observed = counts.round()
    is_high = counts * total > sizes * margins
    above, below, tie = law.sf(observed), law.cdf(observed - 1), law.pmf(observed)
    tail = np.minimum(above, below) + tie / 2 if halves_ties else np.where(is_high, above, below) + tie
    p_values = (2 * tail).clip(max=1)
    return {"p.value": p_values, "v.test": np.where(is_high, -1, 1) * ndtri(p_values / 2)}


def _independence(counts: Floats) -> tuple[float, int]:
    from scipy.special import chdtrc

    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    freedom = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    return chdtrc(freedom, ((counts - expected) ** 2 / expected).sum()) if freedom else np.nan, freedom


def by_categories(factors: Mapping[str, Factor], codes: Integers, weights: Floats, proba: float) -> Description:
    """Each cluster's share of each category against the overall one."""
    count, total = codes.max() + 1, weights.sum()
    crossed: dict[str, np.ndarray] = {}
    for name, factor in factors.items():
        width = len(factor.levels)
        crossed[name] = np.bincount(codes * width + factor.codes, weights, count * width).reshape(count, width)
    links = pd.DataFrame(map(_independence, crossed.values()), list(crossed), ["p.value", "df"])
    counts = np.hstack(list(crossed.values()))
    margins = counts.sum(axis=0)
    columns = {
        "Cla/Mod": 100 * counts / margins,
        "Mod/Cla": 100 * counts / np.bincount(codes, weights)[:, None],
        "Global": 100 * margins / total,
    }
    tests = [_drawing_tests(part, total, halves_ties=True) for part in crossed.values()]
    columns |= {header: np.hstack([test[header] for test in tests]) for header in tests[0]}
    names = [f"{name}={level}" for name, factor in factors.items() for level in factor.levels]
    tables = _by_cluster(columns, names, proba)
    whole = _significant(links, "p.value", proba)
    return Description(test_chi2=whole, category=None if whole is None else _if_any(tables))


def by_variables(
    numbers: pd.DataFrame, factors: Mapping[str, Factor], codes: Integers, weights: Floats, proba: float
) -> Description:
    found = by_numbers(numbers, codes, weights, proba) if numbers.size else Description()
    if not factors:
        return found
    return replace(by_categories(factors, codes, weights, proba), quanti_var=found.quanti_var, quanti=found.quanti)


def by_frequencies(table: pd.DataFrame, codes: Integers, proba: float) -> Description:
    """Each cluster's profile against that of the whole table of counts."""
    counts = table.groupby(codes).sum().to_numpy(float)
    margins, total = counts.sum(axis=0), counts.sum()
    columns = {
        "Intern %": 100 * counts / counts.sum(axis=1, keepdims=True),
        "glob %": 100 * margins / total,
        "Intern freq": counts,
        "Glob freq ": margins,
    }
    columns |= _drawing_tests(counts, total, halves_ties=False)
    return Description(frequency=_by_cluster(columns, list(table.columns), proba))
