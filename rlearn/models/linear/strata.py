"""The analysis of variance in several error strata: split plots and repeated measures.

It follows Chambers, Freeny and Heiberger, in Statistical Models in S (1992), chapter 5. The response and the design are
projected on what each term of `Error()` adds to those before it, and least squares is done in each such stratum.
"""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from rlearn.arrays import Floats, Integers
from rlearn.engines.least_squares import (
    TOLERANCE,
    Solution,
    is_course_sized,
    rotate,
    solve_with_residuals,
    triangular_factor,
)
from rlearn.errors import warn
from rlearn.formula.frame import ModelFrame
from rlearn.formula.terms import Formula, Term
from rlearn.formula.variables import Factor, Logical, as_factor
from rlearn.models.linear.partition import Partition, response_names

# A stratum's name, its degrees of freedom, and rows that have the sums of products of the design and response in it.
Projection = tuple[str, int, Floats]


def error_terms(frame: ModelFrame) -> tuple[Term, ...]:
    assert frame.terms.error is not None
    return Formula(None, frame.terms.error.arguments[0].value).terms().terms


def partitions(frame: ModelFrame, y: Floats) -> dict[str, Partition]:
    """The fit in each stratum that has degrees of freedom. `y` has a column for each response."""
    design, terms = frame.blueprint.design(), error_terms(frame)
    values = design.matrix(frame.columns, len(frame), spare=y.shape[1])
    values[:, design.width :] = y
    least = TOLERANCE * np.linalg.norm(values[:, : design.width], axis=0)
    found = {}
    for name, df, rows in _projections(frame, terms, values):
        if not df:
            continue
        columns = np.flatnonzero(np.linalg.norm(rows[:, : design.width], axis=0) > least)
        fits = [_fit(rows, columns, response) for response in range(design.width, rows.shape[1])]
        solutions, residuals = zip(*fits, strict=True)
        products = np.array(residuals) @ np.array(residuals).T
        np.fill_diagonal(products, [solution.rss for solution in solutions])
        found[name] = Partition(
            design=design,
            columns=columns,
            responses=response_names(frame),
            solutions=solutions,
            products=products,
            df_residual=df - solutions[0].rank,
        )
    return found


def _fit(rows: Floats, columns: Integers, response: int) -> tuple[Solution, Floats]:
    return solve_with_residuals(np.asfortranarray(rows[:, np.append(columns, response)]))


def _projections(frame: ModelFrame, terms: Sequence[Term], values: Floats) -> Iterator[Projection]:
    """Large designs whose groups are nested need only group means."""
    factors = {label: as_factor(value) for label, value in frame.columns.items() if isinstance(value, Factor | Logical)}
    if numeric := [label for term in terms for label in term if label not in factors]:
        warn(f"{numeric[0]} in Error() is numeric, so it is one slope. If it names groups, write factor({numeric[0]}).")
        return _by_rotation(frame, terms, values)
    groups = {":".join(term): _cells([factors[label] for label in term]) for term in terms}
    possible = [math.prod(len(factors[label].levels) for label in term) for term in terms]
    for (name, cells), count in zip(groups.items(), possible, strict=True):
        if cells.max() + 1 < count:
            warn(f"The Error() model is singular: only {cells.max() + 1:,} of the {count:,} cells of {name} have data.")
            break
    if not is_course_sized(len(frame), max(possible, default=0)) and _are_nested(list(groups.values())):
        return _by_means(groups, values, frame.terms.intercept)
    return _by_rotation(frame, terms, values)


def _cells(factors: Sequence[Factor]) -> Integers:
    """Numbers from 0 for the combinations of levels that occur."""
    cells = np.zeros(len(factors[0]), dtype=np.intp)
    for factor in factors:
        cells = np.unique(cells * len(factor.levels) + factor.codes, return_inverse=True)[1]
    return cells


def _are_nested(groups: Sequence[Integers]) -> bool:
    for outer, inner in itertools.pairwise(groups):
        holder = np.empty(inner.max() + 1, dtype=np.intp)
        holder[inner] = outer
        if (holder[inner] != outer).any():
            return False
    return True


def _by_means(groups: Mapping[str, Integers], values: Floats, intercept: bool) -> Iterator[Projection]:
    """Sweep out the means of each grouping in turn. `values` are overwritten."""
    whole = {"(Intercept)": np.zeros(len(values), dtype=np.intp)} if intercept else {}
    used = 0
    for name, cells in {**whole, **groups}.items():
        sizes = np.bincount(cells)
        means = np.array([np.bincount(cells, column) / sizes for column in values.T])
        values -= means[:, cells].T
        yield name, len(sizes) - used, triangular_factor([(means * np.sqrt(sizes)).T])
        used = len(sizes)
    yield "Within", len(values) - used, triangular_factor([values])


def _by_rotation(frame: ModelFrame, terms: Sequence[Term], values: Floats) -> Iterator[Projection]:
    """One QR decomposition of the error model. Any contrasts span the same strata; Helmert's round as R does."""
    design = frame.blueprint.recoded("contr.helmert").design_for(terms)
    matrix = design.matrix(frame.columns, len(frame), spare=values.shape[1])
    matrix[:, design.width :] = values
    is_large = not is_course_sized(len(frame), design.width)
    if is_large:
        matrix = np.asfortranarray(triangular_factor([matrix]))
    strata = design.assign[rotate(matrix, design.width, triangular=is_large)]
    rotated = matrix[:, design.width :]
    for number, name in enumerate(["(Intercept)", *map(":".join, terms)]):
        rows = np.flatnonzero(strata == number)
        yield name, len(rows), rotated[rows]
    yield "Within", len(frame) - len(strata), rotated[len(strata) :]
