"""From a model frame to its best subsets and their criteria."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from rlearn.arrays import Floats, Integers
from rlearn.core.request import Training
from rlearn.engines.least_squares import Solution, solve, triangular_factor, weighted
from rlearn.errors import ArgumentError, DataError, FormulaError, LimitError, listing, suggest, warn

Algorithm = Literal["exhaustive", "backward", "forward"]
MOST_COLUMNS, MOST_NODES, MOST_BEST = 50, 1_000_000, 1_000
_WIDEST = {"exhaustive": 1_000, "backward": 1_000, "forward": 5_000}


@dataclass(frozen=True, eq=False)
class Search:
    """`factor` is the triangular factor of the design's `columns` and the response. `names`, `free`, `dependent` and
    `subsets` refer to its columns: those before `free` are in every model, and those after it in none.
    """

    algorithm: Algorithm
    nbest: int
    nvmax: int
    rows: int
    intercept: bool
    columns: Integers
    names: list[str]
    factor: Floats
    free: range
    dependent: list[int]
    subsets: list[Integers]
    rss: Floats
    full_rss: float

    @property
    def null_rss(self) -> float:
        return float((self.factor[int(self.intercept) :, -1] ** 2).sum())

    def solution(self, row: int) -> Solution:
        return solve(self.factor, self.subsets[row], tolerance=0)

    def criteria(self) -> pd.DataFrame:
        n, counts = self.rows, np.array([len(subset) for subset in self.subsets])
        variance = self.full_rss / (n - self.free.stop) if n > self.free.stop else math.nan
        with np.errstate(all="ignore"):
            unexplained = self.rss / self.null_rss
            columns = {
                "rsq": 1 - unexplained,
                "rss": self.rss,
                "adjr2": 1 - unexplained * (n - self.intercept) / (n - counts),
                "cp": self.rss / variance - n + 2 * counts,
                "bic": n * np.log(unexplained) + counts * math.log(n),
            }
        return pd.DataFrame(columns, pd.Index(counts - self.intercept, name="size"))


def search(
    training: Training,
    algorithm: Algorithm,
    nbest: int,
    nvmax: int | None,
    force_in: object,
    force_out: object,
    intercept: bool,
    really_big: bool,
) -> Search:
    from rlearn.engines import subsets

    frame = training.frame
    skipped, intercept = int(frame.terms.intercept), intercept and frame.terms.intercept
    all_names = list(frame.blueprint.design().names)
    candidates = all_names[skipped:]
    inside, outside = _positions("force_in", force_in, candidates), _positions("force_out", force_out, candidates)
    if both := [candidates[j] for j in inside if j in outside]:
        raise ArgumentError(f"{listing(both)} cannot be forced both in and out.")
    if not (others := [j for j in range(len(candidates)) if j not in inside + outside]):
        raise FormulaError("No predictor is left to choose from. Add some to the formula, or force fewer in or out.")
    if (largest := min((nvmax or len(candidates)) - len(inside), len(others))) < 1:
        raise ArgumentError(f"nvmax counts the columns that are forced in, so it must be above {len(inside)}.")
    if len(candidates) > _WIDEST[algorithm] or nbest > MOST_BEST:
        raise LimitError(f"The {algorithm} search takes {_WIDEST[algorithm]:,} columns and nbest={MOST_BEST} at most.")
    slow = 'Use method="forward" or "backward", a smaller nvmax, or really_big=True to wait for it.'
    if algorithm == "exhaustive" and len(others) > MOST_COLUMNS and not really_big:
        raise LimitError(f"An exhaustive search of more than {MOST_COLUMNS} columns can take very long. {slow}")

    ones = [0] if intercept else []
    columns = np.array(ones + [j + skipped for j in inside + others + outside])
    names, start = [all_names[j] for j in columns], intercept + len(inside)
    free = range(start, start + len(others))
    chunks = weighted(frame.chunks(spare=1), training.y, frame.weights)
    factor = triangular_factor(np.asfortranarray(chunk[:, np.append(columns, -1)]) for chunk in chunks)
    factor = np.pad(factor, ((0, factor.shape[1] - len(factor)), (0, 0)))  # square, however few the rows
    full = solve(factor)
    if dependent := np.setdiff1d(np.arange(len(columns)), full.kept).tolist():
        named = listing(names[j] for j in dependent)
        if dependent[0] < start or not np.isin(full.kept, free).any():
            raise DataError(f"These columns are determined by the intercept and those forced in: {named}.")
        warn(f"Linear dependencies found. Earlier columns determine {named}; no model holds a dependent set.")

    lengths = np.linalg.norm(factor, axis=0)
    if np.linalg.norm(factor[int(intercept) :, -1]) <= 1e-13 * lengths[-1]:
        raise DataError(f"The response {frame.terms.response} is constant, so no subset is better than another.")
    problem = subsets.triangular((factor / np.where(lengths > 0, lengths, 1))[start:, [*free, -1]])
    leaders = subsets.Leaders(min(largest, int(np.isin(full.kept, free).sum())), nbest)
    if algorithm != "exhaustive":
        getattr(subsets, algorithm)(problem, leaders)
    elif not subsets.exhaustive(problem, leaders, math.inf if really_big else MOST_NODES):
        raise LimitError(f"The exhaustive search was not done after {MOST_NODES:,} branches. {slow}")
    chosen = [np.r_[:start, np.add(subset, start)] for subset in leaders.subsets()]
    rss = np.array([solve(factor, subset, tolerance=0).rss for subset in chosen])
    nvmax = min(nvmax or len(candidates), full.rank - intercept)
    return Search(
        algorithm, nbest, nvmax, len(frame), intercept, columns, names, factor, free, dependent, chosen, rss, full.rss
    )


def _positions(argument: str, given: object, names: list[str]) -> list[int]:
    """Columns given by name, by position from 1, or by a flag for each."""
    items = [] if given is None else np.ravel(np.array(given, dtype=object)).tolist()
    if len(items) == len(names) and all(isinstance(item, bool | np.bool_) for item in items):
        return np.flatnonzero(items).tolist()
    known = {key: j for j, name in enumerate(names) for key in (name.strip("`"), name, j + 1)}
    for item in items:
        if isinstance(item, bool) or not np.isscalar(item) or item not in known:
            raise ArgumentError(
                f"{argument} has {item!r}, which is neither a column nor a position from 1 to {len(names)}."
                f"{suggest(item, names)} The columns are: {listing(names)}."
            )
    return sorted({known[item] for item in items})
