"""The steps of pre-processing that deal with messy data: gaps, rare levels and skew. Each is learned, then called."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rlearn.arrays import Booleans, Floats, Integers
from rlearn.engines import yeo_johnson
from rlearn.errors import DataError, counted
from rlearn.formula.variables import Factor, Logical, Matrix, Value, aligned, as_numbers, is_missing
from rlearn.syntax.deparse import quote_name

Columns = dict[str, Value]
MERGED_LEVEL = "other"


@dataclass(frozen=True, eq=False)
class Flagging:
    """A logical variable for each one that had gaps in training. `sources` says, by its label, which one it marks."""

    sources: dict[str, str]

    @classmethod
    def learn(cls, used: Columns) -> "Flagging":
        gappy = [label for label, value in used.items() if is_missing(value).any()]
        sources = {quote_name(label.replace("`", "") + "_missing"): label for label in gappy}
        for name in sources:
            if name in used:
                raise DataError(f"The step 'indicate_missing' would add {name}, which is already there. Rename it.")
        return cls(sources)

    def __call__(self, columns: Columns) -> Columns:
        flags = {name: Logical(is_missing(columns[label]).astype(float)) for name, label in self.sources.items()}
        return columns | flags


@dataclass(frozen=True, eq=False)
class Merging:
    """The levels that remain of each factor that had rare ones. Every other value becomes the merged level."""

    levels: dict[str, tuple[str, ...]]

    @classmethod
    def learn(cls, used: Columns, least: float) -> "Merging":
        """A level is rare below `least`, a share of the known values or a count. The commonest always remains."""
        levels = {}
        for label, value in used.items():
            if not isinstance(value, Factor) or not value.levels:
                continue
            counts = value.counts()
            sizes = counts if least >= 1 else counts / max(counts.sum(), 1)
            common = sizes >= least
            common[counts.argmax()] = True
            if counts[~common].any():
                kept = [level for level, is_common in zip(value.levels, common, strict=True) if is_common]
                levels[label] = tuple(dict.fromkeys([*kept, MERGED_LEVEL]))
        return cls(levels)

    def __call__(self, columns: Columns) -> Columns:
        merged = dict(columns)
        for label, levels in self.levels.items():
            codes = aligned(columns[label], levels).codes
            merged[label] = Factor(np.where(codes < len(levels), codes, levels.index(MERGED_LEVEL)), levels)
        return merged


@dataclass(frozen=True, eq=False)
class Unskewing:
    """A Yeo-Johnson power for each variable that has one."""

    powers: dict[str, float]

    @classmethod
    def learn(cls, numeric: dict[str, Floats]) -> "Unskewing":
        powers = {label: yeo_johnson.best_power(x) for label, x in numeric.items() if x.size == len(x)}
        return cls({label: power for label, power in powers.items() if power is not None})

    def __call__(self, columns: Columns) -> Columns:
        moved = dict(columns)
        for label, power in self.powers.items():
            moved[label] = with_numbers(columns[label], yeo_johnson.transformed(as_numbers(columns[label]), power))
        return moved


@dataclass(frozen=True, eq=False)
class Borrowing:
    """Fills a row's gaps with the mean of the `k` complete training rows, `donors`, nearest in what it does have.

    This is the imputation of Troyanskaya and others (2001), Bioinformatics 17, unweighted as in caret.
    """

    labels: list[str]
    donors: Floats
    k: int

    @classmethod
    def learn(cls, numeric: dict[str, Floats], k: int) -> "Borrowing":
        x = np.column_stack(list(numeric.values()))
        donors = x[~np.isnan(x).any(axis=1)]
        if len(donors) < k:
            worst = max(numeric, key=lambda label: np.isnan(numeric[label]).mean())
            raise DataError(
                f"The step 'knn_impute' needs {counted(k, 'complete training row')}, but has {len(donors)}. "
                f"{worst} is missing most often. Leave it out, ask for fewer neighbours, or use 'impute'."
            )
        return cls(list(numeric), donors, k)

    def __call__(self, columns: Columns) -> Columns:
        parts = [as_numbers(columns[label]) for label in self.labels]
        x = np.column_stack(parts)
        gaps = np.isnan(x)
        incomplete = np.flatnonzero(gaps.any(axis=1))
        if not len(incomplete):
            return columns
        patterns = pd.Series(pattern_codes(gaps[incomplete]))
        for members in patterns.groupby(patterns).indices.values():
            rows = incomplete[members]
            x[np.ix_(rows, gaps[rows[0]])] = self._estimates(x[rows])
        filled, start = dict(columns), 0
        for label, part in zip(self.labels, parts, strict=True):
            stop = start + part.size // len(x)
            filled[label] = with_numbers(columns[label], x[:, start:stop].reshape(part.shape))
            start = stop
        return filled

    def _estimates(self, rows: Floats) -> Floats:
        """For rows that lack the same columns. Of donors that are equally near, the earlier ones count."""
        from rlearn.engines.neighbours import nearest_rows

        lacking = np.isnan(rows[0])
        offered = self.donors[:, lacking]
        if lacking.all():
            return offered.mean(axis=0)
        return offered[nearest_rows(self.donors[:, ~lacking], rows[:, ~lacking], self.k)].mean(axis=1)


def with_numbers(old: Value, numbers: Floats) -> Value:
    """A numeric variable with other values."""
    return replace(old, values=numbers) if isinstance(old, Matrix) else numbers


def pattern_codes(gaps: Booleans) -> Integers:
    """A number for each row, shared by the rows with the same gaps."""
    codes = np.zeros(len(gaps), dtype=np.int64)
    for eight_columns in np.packbits(gaps, axis=1).T:
        codes, _ = pd.factorize(codes * 256 + eight_columns)
    return codes
