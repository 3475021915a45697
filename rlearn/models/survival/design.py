"""A model frame as the arrays of a Cox model, which has no intercept and no columns for its strata."""

from typing import NamedTuple

import numpy as np

from rlearn.arrays import Floats, Integers
from rlearn.engines.cox import Problem
from rlearn.engines.risk_sets import RiskSets, totals
from rlearn.errors import DataError
from rlearn.formula.design import Design, plan
from rlearn.formula.frame import ModelFrame
from rlearn.models.survival import response


class Columns(NamedTuple):
    """The design, and the label of each of its terms."""

    design: Design
    terms: list[str]

    @property
    def names(self) -> list[str]:
        return self.design.names

    def matrix(self, frame: ModelFrame) -> Floats:
        if not self.terms:
            return np.empty((len(frame), 0))
        return self.design.matrix(frame.columns, len(frame))

    def spans(self) -> dict[str, slice]:
        """The columns of each term."""
        return {term: slice(part.start, part.stop) for term, part in zip(self.terms, self.design.blocks, strict=True)}


def columns_of(frame: ModelFrame) -> Columns:
    strata, blueprint = set(response.strata_labels(frame)), frame.blueprint
    terms = [term for term in frame.terms.terms if not strata.issuperset(term)]
    crossed = {label for term in terms for label in term}
    planned = [term for term in frame.terms.terms if crossed.issuperset(term)]  # a stratum's term sets the contrasts
    whole = plan(planned, True, blueprint.prototypes, blueprint.coding, "predictors")
    blocks, start = [], 0
    for term, block in zip(planned, whole.blocks, strict=True):
        if not strata.issuperset(term):
            blocks.append(block._replace(start=start, stop=start + block.stop - block.start))
            start = blocks[-1].stop
    return Columns(Design(False, tuple(blocks)), [":".join(term) for term in terms])


def risk_sets(frame: ModelFrame) -> RiskSets:
    y = response.survival_times(frame)
    response.require_events(frame, y)
    return RiskSets(y, response.strata_of(frame).codes)


def problem_of(frame: ModelFrame, ties: str, columns: slice | Integers = slice(None)) -> Problem:
    """The problem in all columns, or in some."""
    sets, weights = risk_sets(frame), response.weights_of(frame)
    if not weights.all():
        raise DataError(f"coxph needs positive weights, but row {frame.index[weights.argmin()]} has 0. Use subset.")
    offset = np.zeros(len(frame)) if frame.offset is None else frame.offset
    return Problem(columns_of(frame).matrix(frame)[:, columns], sets, weights, offset, efron=ties == "efron")


def stratum_means(frame: ModelFrame) -> Floats:
    strata, weights = response.strata_of(frame), response.weights_of(frame)
    sums = totals(strata.codes, columns_of(frame).matrix(frame) * weights[:, None], len(strata.levels))
    return sums / totals(strata.codes, weights, len(strata.levels))[:, None]
