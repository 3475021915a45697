"""Fitting again from what a stored model kept. The answer is the one that all the data would give, or a refusal."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rlearn.errors import DataError, FormulaError, listing
from rlearn.formula.columns import as_frame
from rlearn.formula.evaluate import Evaluator, Replayer
from rlearn.formula.frame import ModelFrame
from rlearn.formula.terms import Formula, Terms
from rlearn.syntax.nodes import Call, Index, Name, Node, names_in, walk


def variables_of(terms: Terms) -> dict[str, Node]:
    """The response and all that the right side mentions."""
    left = terms.formula.left
    return terms.variables if left is None else {str(terms.response): left} | terms.variables


def _gone(need: str) -> DataError:
    return DataError(
        f"{need}, and a stored model keeps only what it used. Give the data again: update(model, data=...)."
    )


@dataclass(frozen=True, eq=False)
class LostRows:
    """What the rows that are gone gave to the fit.

    `labels` are those of the kept rows. `n_missing` of the others were incomplete, perhaps in the variables `gaps`.
    The `variables` learned their transforms, `learned`, from all rows and from `env`. Unless `exact`, that is not
    enough to compute them again. `cut` names the arguments and variables that lost rows too.
    """

    labels: pd.Index
    subset: Any
    n_missing: int
    gaps: tuple[str, ...]
    keeps_missing: bool
    variables: tuple[str, ...]
    learned: dict[str, Any]
    env: dict[str, Any]
    cut: tuple[str, ...]
    exact: bool = True

    def check_changes(self, changes: Mapping[str, Any]) -> None:
        """Refuse changes that could bring the lost rows back, or pair new data with values that were cut."""
        if changes.get("data") is None:
            choosers = ("subset", "na_action", "weights", "offset") if self.n_missing else ("subset",)
            if changed := [name for name in choosers if name in changes]:
                raise _gone(f"A change of {changed[0]} may need other rows")
            return
        given = {*changes, *(changes.get("env") or ()), *as_frame(changes["data"]).columns.intersection(list(self.env))}
        if absent := [name for name in self.cut if name not in given]:
            raise DataError(
                f"A stored model keeps {listing(absent)} only for the rows that it used. Give that again beside data=, "
                "as an argument or in env=."
            )

    def frame(self, evaluator: Evaluator, build: Callable[[], ModelFrame], keeps_missing: bool) -> ModelFrame:
        changed = {name for name, value in self.env.items() if evaluator.env.get(name) is not value}
        if not self.exact or changed.intersection(self.cut):
            raise _gone("The formula draws on rows outside the fit")
        if not changed:
            evaluator.memory.learned.update(self.learned)
        frame = build()
        variables = variables_of(frame.terms)
        if self.n_missing and (keeps_missing != self.keeps_missing or not variables.keys() >= set(self.gaps)):
            raise _gone("The new fit may be able to use rows that were incomplete")
        for label, node in variables.items():
            if (changed or label not in self.variables) and not _is_by_row(node, evaluator):
                raise _gone(f"{label} is computed from all rows of the data")
        if not isinstance(frame.padded, bool) and len(np.unique(frame.padded)) < len(self.labels):
            frame = replace(frame, padded=True)  # the stored subset passes over the incomplete rows
        return replace(frame, all_rows=self.labels, n_missing=frame.n_missing + self.n_missing)


def unwrapped(node: Node) -> Node:
    """The x of `factor(x)`, or else the node."""
    if isinstance(node, Call) and node.function in ("factor", "as.factor") and len(node.arguments) == 1:
        return node.arguments[0].value
    return node


def _is_by_row(node: Node, evaluator: Evaluator) -> bool:
    """Whether a variable's value in one row is independent of the other rows."""
    node = unwrapped(node)
    for part in walk(node):
        if isinstance(part, Index) or (isinstance(part, Call) and part.function in ("lag", *evaluator.env)):
            return False
    inputs = {name: evaluator.sources[name] for name in names_in(node) if name in evaluator.memory.inputs}
    if any(np.ndim(source) > 1 for source in inputs.values()):
        return isinstance(node, Name)
    replayer = Replayer(pd.DataFrame(inputs), replace(evaluator.memory, learned={}))
    try:
        replayer.value(node)
    except FormulaError:  # such as cumsum
        return False
    return not replayer.memory.learned


@dataclass(frozen=True, eq=False)
class Remnant:
    """What is known of all the data, of which `data` is left.

    `attrs` are those of its attributes that a fit reads. `removed` names the columns that only a minus mentioned.
    """

    data: pd.DataFrame | None
    attrs: dict[str, Any]
    lost_columns: bool
    removed: tuple[str, ...]
    rows: LostRows | None = None

    def padded(self, data: pd.DataFrame | None, formula: Formula) -> pd.DataFrame | None:
        """The data with a stand-in for each removed column that the formula still mentions to no effect."""
        if data is None or not self.removed:
            return data
        terms = formula.terms(data.columns.tolist())
        idle = idle_names(variables_of(terms), {str(terms.response), *terms.predictors, *terms.offsets})
        return data.assign(**{name: 1.0 for name in self.removed if name in idle and name not in data})

    def frame(
        self, evaluator: Evaluator, build: Callable[[], ModelFrame], nodes: list[Node], keeps_missing: bool
    ) -> ModelFrame:
        """Build a frame from `data`. `nodes` are the formula and the other expressions."""
        try:
            return build() if self.rows is None else self.rows.frame(evaluator, build, keeps_missing)
        except FormulaError as error:
            known = {".", *evaluator.sources, *evaluator.env, *(() if self.data is None else self.data.columns)}
            absent = [name for node in nodes for name in names_in(node) if name not in known]
            if not absent:
                raise
            raise _gone(f"{absent[0]} is not among the stored variables or in env=") from error


def idle_names(variables: Mapping[str, Node], used: set[str]) -> set[str]:
    """The names that none of the `used` variables mentions."""
    mentioned = {name for node in variables.values() for name in names_in(node)}
    return mentioned - {name for label, node in variables.items() if label in used for name in names_in(node)}
