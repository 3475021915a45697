"""The survival times and the groups in a model frame."""

from collections.abc import Sequence

import numpy as np

from rlearn.arrays import Floats
from rlearn.errors import DataError, FormulaError, counted
from rlearn.formula.frame import ModelFrame
from rlearn.formula.terms import Terms
from rlearn.formula.variables import Factor, Matrix, as_factor, to_variable, to_vector
from rlearn.language.survival import COUNTING, RIGHT, combinations
from rlearn.syntax.nodes import Call


def survival_times(frame: ModelFrame) -> Floats:
    """The columns time and status, or start, stop and status."""
    y, name = frame.response, frame.terms.response
    if not isinstance(y, Matrix) or y.names not in (RIGHT, COUNTING) or not np.isin(y.values[:, -1], (0, 1)).all():
        raise FormulaError(f'The response must be made by Surv, as in "Surv(time, status) ~ x", but it is {name}.')
    is_negative = y.values[:, 0] < 0
    if y.names == RIGHT and is_negative.any():
        row = int(is_negative.argmax())
        raise DataError(
            f"{name} has a negative time in {counted(int(is_negative.sum()), 'row')}, first {y.values[row, 0]:g} in "
            f"row {frame.index[row]}. Times count from each subject's entry: correct or remove those rows."
        )
    return y.values


def require_events(frame: ModelFrame, y: Floats) -> None:
    if not y[:, -1].any():
        raise DataError(
            f"{frame.terms.response} has no events: all {len(y):,} rows are censored, so there is nothing to compare. "
            "The status must be 1 or TRUE for an event."
        )


def weights_of(frame: ModelFrame) -> Floats:
    return np.ones(len(frame)) if frame.weights is None else frame.weights


def are_sampling_weights(weights: Floats) -> bool:
    """Whole numbers count repeated rows. Others call for robust standard errors, as in R."""
    return bool((weights % 1).any())


def strata_calls(terms: Terms) -> list[str]:
    nodes = {label: terms.variables[label] for label in terms.predictors}
    return [label for label, node in nodes.items() if isinstance(node, Call) and node.function == "strata"]


def strata_labels(frame: ModelFrame) -> list[str]:
    return strata_calls(frame.terms)


def groups_of(frame: ModelFrame, labels: Sequence[str], named: bool = True) -> Factor:
    """The combinations of these variables. Without any, all rows are in one group, which has no name."""
    if not labels:
        return Factor(np.zeros(len(frame), np.intp), ("",))
    parts = [(label.strip("`") if named else "", to_vector(as_factor(frame.columns[label]))) for label in labels]
    return as_factor(to_variable(combinations(parts, aligned=named)))


def strata_of(frame: ModelFrame) -> Factor:
    return groups_of(frame, strata_labels(frame), named=False)


def refuse_interactions(frame: ModelFrame) -> None:
    for term in frame.terms.terms:
        if len(term) > 1:
            raise FormulaError(f"{':'.join(term)} is an interaction. For each combination, write {' + '.join(term)}.")
