"""From a formula and training data to a model frame: evaluate, subset, drop incomplete rows, learn the levels."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arrays import Booleans, Data, Floats, Integers, PerRow
from rlearn.errors import ArgumentError, DataError, FormulaError, counted, listing, suggest, warn
from rlearn.formula.columns import as_frame, as_value, refuse_numbers_as_text
from rlearn.formula.contrasts import DefaultKinds, default_kinds, requested_in
from rlearn.formula.evaluate import Evaluator, naming
from rlearn.formula.frame import Blueprint, ModelFrame, missing_rows, of_length, total
from rlearn.formula.subsetting import chosen_rows
from rlearn.formula.terms import Formula, Terms
from rlearn.formula.variables import Factor, Logical, Value, as_factor, as_vector, emptied
from rlearn.syntax.deparse import deparse
from rlearn.syntax.nodes import Call, Node
from rlearn.syntax.parser import parse

# "omit" drops incomplete rows; "exclude" also pads fitted values and residuals with NA for them; "pass" keeps
# rows whose predictors are incomplete, for the methods that can use them.
NaAction: TypeAlias = Literal["omit", "exclude", "fail", "pass"]


def model_frame(
    formula: Formula,
    evaluator: Evaluator,
    *,
    subset: PerRow | None = None,
    weights: PerRow | None = None,
    offset: PerRow | None = None,
    contrasts: Mapping[str, Any] | None = None,
    spare_contrasts: bool = False,
    na_action: NaAction = "omit",
    drop_levels: bool = True,
    levels_from: Mapping[str, Value] | None = None,
) -> ModelFrame:
    """Build the frame. As in R, variables are computed on all rows, before any is left out.

    A factor takes the levels that it has in `levels_from`, so that a fold can encode a level that it lacks. With
    `spare_contrasts`, `contrasts` may name factors that have left the formula.
    """
    data = evaluator.data
    terms = formula.terms(None if data is None else data.columns.tolist())
    nodes = terms.variables
    if formula.left is not None:
        nodes = {str(terms.response): formula.left} | nodes
    variables = {label: evaluator.value(node) for label, node in nodes.items()}
    index = _row_labels(evaluator, variables)
    for label, value in variables.items():
        of_length(value, len(index), label)

    offsets: dict[str, Node | None] = {label: terms.variables[label] for label in terms.offsets}
    if offset is not None:
        offsets["(offset)"] = parse(offset) if isinstance(offset, str) else None
    for name, given in (("weights", weights), ("offset", offset)):
        if given is not None:
            variables[f"({name})"] = _numbers(of_length(_argument(given, name, evaluator), len(index), name), name)

    positions, unknown = None, 0
    shown: bool | Integers = True
    if subset is not None:
        picks = _argument(subset, "subset", evaluator)
        positions, shown, unknown = chosen_rows(picks, index, isinstance(subset, str))
        if unknown and na_action == "fail":
            raise DataError(f'subset is missing in {counted(unknown, "row")}, and na_action is "fail".')
        variables = {label: value[positions] for label, value in variables.items()}
    chosen = index if positions is None else index[positions]
    usable = _usable_rows(variables, chosen, na_action, tolerated=terms.variables.keys() - {terms.response, *offsets})
    wanted = dict.fromkeys([*terms.predictors, *offsets, terms.response, "(weights)"])
    variables = {
        label: value if usable is None else value[usable] for label, value in variables.items() if label in wanted
    }
    if usable is not None:
        positions = usable if positions is None else positions[usable]

    kept = chosen if usable is None else chosen[usable]
    for label, value in variables.items():
        if isinstance(value, Factor):
            if not isinstance(nodes[label], Call):
                refuse_numbers_as_text(value, label, kept)
            with naming(label):
                drops = drop_levels or label == terms.response
                variables[label] = _with_final_levels(value, drops, (levels_from or {}).get(label))
    columns = {label: variables[label] for label in terms.predictors}
    prototypes = {label: emptied(value) for label, value in columns.items()}
    memory = evaluator.settle(len(index))
    codings = _default_contrasts(terms, prototypes) | _stored_contrasts(evaluator, prototypes)
    codings |= _checked_contrasts(contrasts, prototypes, spare_contrasts)
    return ModelFrame(
        Blueprint(terms, memory, prototypes, codings, offsets),
        columns,
        index,
        positions,
        response=None if terms.response is None else variables[terms.response],
        weights=None if weights is None else _checked_weights(as_vector(variables["(weights)"])),
        offset=total({label: _numbers(variables[label], label) for label in offsets}),
        n_missing=unknown + len(chosen) - len(kept),
        padded=shown if na_action == "exclude" else False,
    )


def _with_final_levels(value: Factor, drop_levels: bool, whole: Value | None) -> Factor:
    if drop_levels or value.kind == "character":
        value = value.without_unused()
    factor = as_factor(value)
    if isinstance(whole, Factor) and set(factor.levels) < set(whole.levels):
        return factor.with_levels(whole.levels)
    return factor


def _row_labels(evaluator: Evaluator, variables: Mapping[str, Value]) -> pd.Index:
    """The data's index or, when the variables have another length, that of a Series among them."""
    data, lengths = evaluator.data, Counter(map(len, variables.values()))
    disagree = len(lengths) > 1 and bool(evaluator.memory.inputs)
    if data is not None and (len(data) in lengths or not lengths or disagree):
        return data.index
    if not lengths:
        raise DataError("The formula has no variables, so it needs data to tell the number of rows.")
    rows = lengths.most_common(1)[0][0]
    indexes = (source.index for source in evaluator.sources.values() if isinstance(source, pd.Series))
    return next((index for index in indexes if len(index) == rows), pd.RangeIndex(rows))


def _argument(given: PerRow, name: str, evaluator: Evaluator) -> Value:
    """`weights`, `offset` or `subset`: an R expression in the data's columns, or values in the data's row order."""
    if isinstance(given, str):
        return evaluator.value(parse(given))
    return as_value(evaluator.beside_others(name, given), name)


def extra_variable(given: PerRow, name: str, data: Data | None, frame: ModelFrame) -> Floats:
    """Numbers for the rows of a frame: one for all, one for each row of `data`, or an R expression in its columns."""
    evaluator = Evaluator(None if data is None else as_frame(data), {}, {})
    numbers = _numbers(_argument(given, name, evaluator), name)
    if len(numbers) == 1:
        return np.repeat(numbers, len(frame))
    of_length(numbers, len(frame.all_rows), name)
    return numbers if frame.positions is None else numbers[frame.positions]


def _numbers(value: Value, label: str) -> Floats:
    with naming(label):
        return as_vector(value)


def _usable_rows(
    variables: Mapping[str, Value], index: pd.Index, na_action: NaAction, tolerated: set[str]
) -> Integers | None:
    """The positions of the complete rows, or None if that is all of them."""
    if not len(index):
        raise DataError("The data have no rows.")
    missing = missing_rows(variables, index)
    counts = sorted(((int(rows.sum()), label) for label, rows in missing.items()), reverse=True)
    culprits = listing((f"{label} is missing in {counted(count, 'row')}" for count, label in counts), 5)
    if missing and na_action == "fail":
        raise DataError(f'There are missing values, and na_action is "fail": {culprits}.')
    masks: list[Booleans] = [rows for label, rows in missing.items() if na_action != "pass" or label not in tolerated]
    if not masks:
        return None
    if not len(usable := np.flatnonzero(~np.logical_or.reduce(masks))):
        raise DataError(f"None of the {len(index):,} rows is complete: {culprits}.")
    return usable


def _checked_weights(weights: Floats) -> Floats:
    if (weights < 0).any() or not weights.any():
        raise DataError("weights must not be negative, and not all zero.")
    return weights


def _default_contrasts(terms: Terms, prototypes: Mapping[str, Value]) -> dict[str, Any]:
    """Those that a ported script has chosen for all factors."""
    if default_kinds == DefaultKinds():
        return {}
    return {
        label: default_kinds.of(as_factor(value).kind == "ordered")
        for label, value in prototypes.items()
        if isinstance(value, Factor | Logical) and requested_in(terms.variables[label]) is None
    }


def _stored_contrasts(evaluator: Evaluator, prototypes: Mapping[str, Value]) -> dict[str, Any]:
    """The contrasts that were set on factors in R. As there, they hold only while the levels stay the same."""
    requests = {}
    for label, factor in prototypes.items():
        name = label.rpartition("$")[2].strip("`")
        source = evaluator.sources.get(name)
        if not isinstance(factor, Factor) or not isinstance(source, pd.Series):
            continue
        stored = source.attrs.get("contrasts", {}).get(source.name)
        if stored is None:
            continue
        coding = stored["coding"]
        if list(factor.levels) == stored["levels"]:
            requests[label] = coding if isinstance(coding, str) else pd.DataFrame(coding)
        else:
            warn(f"The contrasts set on {name} are dropped, because its levels have changed.")
    return requests


def _checked_contrasts(
    contrasts: Mapping[str, Any] | None, prototypes: Mapping[str, Value], spare: bool
) -> dict[str, Any]:
    if not isinstance(contrasts, Mapping | None):
        raise ArgumentError('contrasts must be a dict such as {"group": "contr.sum"}.')
    factors = [label for label, value in prototypes.items() if isinstance(value, Factor | Logical)]
    requests = {}
    for name, request in (contrasts or {}).items():
        label = next((spelling for spelling in (name, f"`{name}`") if spelling in factors), None)
        if label is None:
            label = _as_label(str(name))
        if label in factors:
            requests[label] = request
        elif not spare:
            raise ArgumentError(
                f"contrasts names {name!r}, which is not a factor of the formula.{suggest(name, factors)}"
            )
    return requests


def _as_label(name: str) -> str:
    """An expression in the formula's own spacing."""
    try:
        return deparse(parse(name))
    except FormulaError:
        return name
