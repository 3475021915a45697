"""Pre-processing of a formula's variables: learned from the training rows, and replayed on all others."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rlearn.arguments import choose
from rlearn.arrays import Floats, Integers
from rlearn.engines.selection import too_correlated
from rlearn.errors import ArgumentError, DataError
from rlearn.formula.design import Design
from rlearn.formula.frame import Blueprint, ModelFrame
from rlearn.formula.terms import Terms
from rlearn.formula.variables import (
    Factor,
    Logical,
    Matrix,
    Value,
    as_factor,
    as_numbers,
    as_vector,
    emptied,
    is_missing,
)
from rlearn.random.stream import stream
from rlearn.syntax.deparse import quote_name
from rlearn.syntax.nodes import Name

# In the order in which they run, with the default of each step's one setting.
STEPS: dict[str, Any] = {
    "zv": None,
    "nzv": None,
    "impute": None,
    "dummies": None,
    "corr": 0.9,
    "select": 10,
    "center": None,
    "scale": None,
    "range": None,
    "pca": 0.95,
    "up": None,
    "down": None,
}
Columns = dict[str, Value]
UNVALIDATED = (
    "The step 'select' saw the response of every training row, so those rows cannot estimate the error.\n"
    "Use cross_validate(model), which selects afresh in each fold."
)


def read_steps(given: Any) -> dict[str, Any]:
    """Steps and their settings, from a name, a list of names, or a dict from name to setting."""
    named = given if isinstance(given, Mapping) else dict.fromkeys([given] if np.ndim(given) == 0 else given)
    steps = {}
    for name, setting in named.items():
        name = choose("A step of pre_process", "impute" if name == "medianImpute" else name, STEPS)
        if setting not in (None, True) and (
            STEPS[name] is None or not isinstance(setting, int | float) or setting <= 0
        ):
            raise ArgumentError(
                f"The step {name!r} takes {'no setting' if STEPS[name] is None else 'a positive number'}."
            )
        steps[name] = STEPS[name] if setting is None or setting is True else setting
    if "pca" in steps:
        steps |= {"center": None, "scale": None}
    if steps.keys() >= {"up", "down"} or ("range" in steps and steps.keys() & {"center", "scale"}):
        raise ArgumentError("Choose one of up and down, and either range or centring and scaling.")
    return {name: steps[name] for name in STEPS if name in steps}


@dataclass(frozen=True, eq=False)
class Filling:
    """A median or commonest level for each variable."""

    values: Columns

    def __call__(self, columns: Columns) -> Columns:
        def filled(value: Any, fill: Any) -> Value:
            if isinstance(value, Factor):
                return replace(value, codes=np.where(value.codes < 0, fill.codes, value.codes))
            numbers = np.where(np.isnan(as_numbers(value)), as_numbers(fill), as_numbers(value))
            return numbers if isinstance(value, np.ndarray) else replace(value, values=numbers)

        return columns | {label: filled(columns[label], fill) for label, fill in self.values.items()}


@dataclass(frozen=True, eq=False)
class Shifting:
    """A centre and a spread for each numeric variable."""

    scales: dict[str, tuple[Any, Any]]

    def __call__(self, columns: Columns) -> Columns:
        moved = dict(columns)
        for label, (centre, spread) in self.scales.items():
            old = columns[label]
            numbers = (as_numbers(old) - centre) / spread
            moved[label] = Matrix(numbers, old.names) if isinstance(old, Matrix) else numbers
        return moved


@dataclass(frozen=True, eq=False)
class Recombining:
    """New variables: the columns of a design, times a `rotation` if there is one."""

    design: Design
    rotation: Floats | None
    names: list[str]

    def __call__(self, columns: Columns) -> Columns:
        x = self.design.matrix(columns, len(next(iter(columns.values()))))
        return columns | dict(zip(self.names, x.T if self.rotation is None else self.rotation.T @ x.T, strict=True))


@dataclass(frozen=True, eq=False)
class PreparedBlueprint(Blueprint):
    """A formula's blueprint, `inner`, followed by the `transforms` that pre-processing learned.

    `selected` says that the response decided which predictors remain.
    """

    inner: Any = None
    transforms: list[Callable[[Columns], Columns]] = field(default_factory=list)
    selected: bool = False

    @property
    def source(self) -> Blueprint:
        return self.inner

    def prepared(self, frame: ModelFrame) -> ModelFrame:
        columns = frame.columns
        for transform in self.transforms:
            columns = transform(columns)
        return replace(frame, blueprint=self, columns=columns)

    def frame(self, newdata: Any, keep_missing: bool = False) -> ModelFrame:
        imputes = any(isinstance(transform, Filling) for transform in self.transforms)
        return self.prepared(self.inner.frame(newdata, keep_missing or imputes))


def prepare(frame: ModelFrame, steps: Mapping[str, Any], classes: Factor | None) -> ModelFrame:
    """Learn each step in turn, and apply it. `classes` is the response of a classification."""
    inner, transforms = frame.blueprint, []
    selected = False

    def advance(transform: Callable[[Columns], Columns] | None = None, terms: Terms | None = None) -> None:
        nonlocal frame
        columns = frame.columns
        if transform is not None:
            columns = transform(columns)
            transforms.append(transform)
        prototypes = {label: emptied(value) for label, value in columns.items()}
        parts = terms or frame.terms, inner.memory, prototypes, inner.requested_contrasts, inner.offsets
        blueprint = PreparedBlueprint(*parts, inner=inner, transforms=transforms, selected=selected)
        frame = replace(frame, columns=columns, blueprint=blueprint)

    advance()
    for step, setting in steps.items():
        terms, used = frame.terms, {label: frame.columns[label] for label in frame.terms.predictors}
        numeric = {label: as_numbers(value) for label, value in used.items() if not isinstance(value, Factor | Logical)}
        if step in ("zv", "nzv", "corr", "select"):
            dropped = _unwanted(step, setting, used, numeric, frame.response if classes is None else classes)
            if dropped and len(dropped) == len(used):
                raise DataError(f"The step {step!r} of pre_process would drop every predictor.")
            selected = step == "select" and bool(dropped)
            advance(terms=replace(terms, terms=tuple(term for term in terms.terms if not dropped.intersection(term))))
        elif step == "impute":
            advance(Filling({label: _typical(value, label) for label, value in used.items()}))
        elif step in ("center", "scale", "range"):
            advance(Shifting({label: _scale(step, x) for label, x in numeric.items()}))
        elif step in ("pca", "dummies"):
            merged = [term for term in terms.terms if step == "dummies" or numeric.keys() >= set(term)]
            if merged:
                transform = _recombining(frame, frame.blueprint.design_for(merged, "predictors"), setting)
                kept = (*zip(transform.names), *(term for term in terms.terms if term not in merged))
                variables = terms.variables | {name: Name(name) for name in transform.names}
                advance(transform, replace(terms, variables=variables, terms=kept))
        elif classes is None:
            raise ArgumentError(f"{step}-sampling balances classes, so it needs a classification.")
        else:
            rows = np.sort(balanced_rows(classes, step))  # in the data's order, which gbm's train_fraction reads
            frame = replace(frame.take(rows), padded=False)
    return frame


def balanced_rows(classes: Factor, direction: str) -> Integers:
    """Rows that give each class the size of the largest ("up") or of the smallest ("down")."""
    groups = [np.flatnonzero(classes.codes == code) for code in np.flatnonzero(classes.counts())]
    random = stream()
    if direction == "down":
        return np.concatenate([rows[random.positions(len(rows), min(map(len, groups)))] for rows in groups])
    extra = (rows[random.positions(len(rows), max(map(len, groups)) - len(rows), replace=True)] for rows in groups)
    return np.concatenate([np.append(rows, more) for rows, more in zip(groups, extra, strict=True)])


def _typical(value: Value, label: str) -> Value:
    known = value[~is_missing(value)]
    if not len(known):
        raise DataError(f"{label} is missing in every training row, so it cannot be imputed.")
    if isinstance(known, Factor | Logical):
        levels = as_factor(known)
        return known[np.flatnonzero(levels.codes == levels.counts().argmax())[:1]]
    return np.median(as_numbers(known), axis=0, keepdims=True)


def _scale(step: str, x: Floats) -> tuple[Any, Any]:
    if np.isnan(x).all() or len(x) < 2:
        return 0, 1
    low, width = np.nanmin(x, axis=0), np.nanmax(x, axis=0) - np.nanmin(x, axis=0)
    if step == "center":
        return np.nanmean(x, axis=0), 1
    if step == "range":
        return low, np.where(width > 0, width, 1)
    count = (~np.isnan(x)).sum(axis=0)
    spread = np.sqrt(np.nanvar(x, axis=0) * count / np.maximum(count - 1, 1))
    return 0, np.where(width > 0, spread, 1)


def _unwanted(step: str, setting: Any, used: Columns, numeric: dict[str, Floats], response: Any) -> set[str]:
    single = {label: value for label, value in used.items() if not isinstance(value, Matrix) or len(value.names) == 1}
    if step in ("zv", "nzv"):
        return {label for label, value in single.items() if _is_nearly_constant(value, step == "nzv")}
    if step == "select":
        if response is None:
            raise ArgumentError("The step 'select' ranks predictors by the response, so it needs one.")
        return set(sorted(used, key=lambda label: -_association(used[label], response))[int(setting) :])
    labels = [label for label in numeric if label in single and not _is_nearly_constant(used[label], False)]
    x = np.array([numeric[label].ravel() for label in labels]).T
    if len(labels) < 2:
        return set()
    x = x[~np.isnan(x).any(axis=1)]
    if len(x) < 3:
        return set()
    return {labels[i] for i in too_correlated(np.abs(np.nan_to_num(np.corrcoef(x.T))), setting, len(labels) < 100)}


def _is_nearly_constant(value: Value, nearly: bool) -> bool:
    """caret's rule: the commonest value is over 19 times as frequent as the next, and at most a tenth are distinct."""
    known = value[~is_missing(value)]
    counts = np.sort(np.unique(known.codes if isinstance(known, Factor) else as_vector(known), return_counts=True)[1])
    return len(counts) < 2 or (nearly and counts[-1] > 19 * counts[-2] and len(counts) <= 0.1 * len(value))


def _association(value: Value, response: Value) -> float:
    """The adjusted share of variance that one variable and the response have in common."""
    known = ~is_missing(value)
    count = int(known.sum())
    if count < 3:
        return -1.0
    x, y = value[known], response[known]
    if isinstance(y, Factor):
        sizes = y.counts()
        total = count - np.square(sizes, dtype=float).sum() / count
    else:
        total = np.square(_centred(y)).sum()
    if isinstance(x, Factor):
        rank = np.count_nonzero(x.counts()) - 1
        explained = _between_levels(x, y)
    else:
        axes, lengths, _ = np.linalg.svd(_centred(x), full_matrices=False)
        axes = axes[:, lengths > lengths[0] * count * np.finfo(float).eps]
        rank = axes.shape[1]
        if isinstance(y, Factor):
            explained = sum(np.square(np.bincount(y.codes, axis)).sum() for axis in axes.T)
        else:
            explained = np.square(axes.T @ _centred(y)).sum()
    if rank >= count - 1:  # an identifier fits anything, and predicts nothing
        return -1.0
    return 1 - (total - explained) / (total or 1) * (count - 1) / (count - 1 - rank)


def _centred(value: Value) -> Floats:
    columns = as_numbers(value).reshape(len(value), -1)
    return columns - columns.mean(axis=0)


def _between_levels(x: Factor, y: Value) -> float:
    """The sum of squares of `y`, or of its indicators, between the levels of `x`. No indicators are built."""
    sizes = x.counts().clip(1)
    if not isinstance(y, Factor):
        return sum((np.bincount(x.codes, column, len(sizes)) ** 2 / sizes).sum() for column in _centred(y).T)
    cells, counts = np.unique(x.codes.astype(np.int64) * len(y.levels) + y.codes, return_counts=True)
    return (counts**2 / sizes[cells // len(y.levels)]).sum() - np.square(y.counts(), dtype=float).sum() / len(y)


def _recombining(frame: ModelFrame, design: Design, setting: float | None) -> Recombining:
    """A design's own columns or, given a share of the variance or a count, its leading principal components."""
    design.check_size(len(frame))
    if setting is None:
        return Recombining(design, None, [name if name in frame.columns else quote_name(name) for name in design.names])
    x = design.matrix(frame.columns, len(frame))
    _, sizes, axes = np.linalg.svd(x[~np.isnan(x).any(axis=1)], full_matrices=False)
    count = int(setting)
    if setting < 1:
        count = max(2, int(np.searchsorted(np.cumsum(sizes**2), setting * sizes @ sizes)) + 1)
    return Recombining(design, axes[:count].T, [f"PC{i + 1}" for i in range(len(axes[:count]))])
