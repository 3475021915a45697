"""Pre-processing of a formula's variables: learned from the training rows, and replayed on all others."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from rlearn.arguments import choose
from rlearn.arrays import Floats, Integers
from rlearn.core.cleaning import Borrowing, Columns, Flagging, Merging, Unskewing, with_numbers
from rlearn.core.screening import unwanted
from rlearn.errors import ArgumentError, DataError
from rlearn.formula.design import Design
from rlearn.formula.frame import Blueprint, ModelFrame
from rlearn.formula.terms import Term, Terms
from rlearn.formula.variables import Factor, Logical, Value, as_factor, as_numbers, emptied, is_missing
from rlearn.random.stream import stream
from rlearn.syntax.deparse import quote_name
from rlearn.syntax.nodes import Name

# In the order in which they run, with the default of each step's one setting.
STEPS: dict[str, Any] = {
    "indicate_missing": None,
    "merge_rare": 0.05,
    "zv": None,
    "nzv": None,
    "impute": None,
    "dummies": None,
    "corr": 0.9,
    "select": 10,
    "yeo_johnson": None,
    "center": None,
    "scale": None,
    "range": None,
    "knn_impute": 5,
    "pca": 0.95,
    "up": None,
    "down": None,
}
IMPUTING = frozenset({"impute", "knn_impute"})
_CARET_NAMES = {"medianImpute": "impute", "knnImpute": "knn_impute", "YeoJohnson": "yeo_johnson"}
T = TypeVar("T")
Transform = Callable[[Columns], Columns]
UNVALIDATED = (
    "The step 'select' saw the response of every training row, so those rows cannot estimate the error.\n"
    "Use cross_validate(model), which selects afresh in each fold."
)


def read_steps(given: Any) -> dict[str, Any]:
    """Steps and their settings, from a name, a list of names, or a dict from name to setting."""
    named = given if isinstance(given, Mapping) else dict.fromkeys([given] if np.ndim(given) == 0 else given)
    steps = {}
    for name, setting in named.items():
        name = choose("A step of pre_process", _CARET_NAMES.get(name, name), STEPS)
        if setting not in (None, True) and (
            STEPS[name] is None or not isinstance(setting, int | float) or setting <= 0
        ):
            raise ArgumentError(
                f"The step {name!r} takes {'no setting' if STEPS[name] is None else 'a positive number'}."
            )
        steps[name] = STEPS[name] if setting is None or setting is True else setting
    return _completed(steps)


def _completed(steps: dict[str, Any]) -> dict[str, Any]:
    """The steps and those that they imply, in the order in which they run."""
    if "pca" in steps or ("knn_impute" in steps and "range" not in steps):
        steps |= {"center": None, "scale": None}
    if "indicate_missing" in steps and IMPUTING.isdisjoint(steps):
        steps["impute"] = None
    if steps.keys() >= {"up", "down"} or ("range" in steps and steps.keys() & {"center", "scale"}):
        raise ArgumentError("Choose one of up and down, and either range or centring and scaling.")
    if steps.keys() >= IMPUTING:
        raise ArgumentError("Choose one of impute and knn_impute.")
    if steps.get("knn_impute", 1) % 1:
        raise ArgumentError("The step 'knn_impute' takes a whole number of neighbours.")
    order = list(STEPS)
    if "yeo_johnson" in steps:  # its powers are those of the observed values
        order.remove("impute")
        order.insert(order.index("knn_impute"), "impute")
    return {name: steps[name] for name in order if name in steps}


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
            moved[label] = with_numbers(columns[label], (as_numbers(columns[label]) - centre) / spread)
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
    transforms: list[Transform] = field(default_factory=list)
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
        imputes = bool(self.learned(Filling))
        merged = {label for merging in self.learned(Merging) for label in merging.levels}
        return self.prepared(with_any_levels(self.inner, merged).frame(newdata, keep_missing or imputes))

    def learned(self, kind: type[T]) -> list[T]:
        """The transforms of one kind."""
        return [transform for transform in self.transforms if isinstance(transform, kind)]


def with_any_levels(blueprint: Blueprint, labels: Iterable[str]) -> Blueprint:
    """A blueprint that takes these variables of new data as they come, since it does not know them as factors."""
    return replace(blueprint, prototypes=blueprint.prototypes | dict.fromkeys(labels, np.empty(0)))


def prepare(frame: ModelFrame, steps: Mapping[str, Any], classes: Factor | None) -> ModelFrame:
    """Learn each step in turn, and apply it. `classes` is the response of a classification."""
    inner = frame.blueprint
    parts = inner.terms, inner.memory, inner.prototypes, inner.requested_contrasts, inner.offsets
    frame = _advanced(replace(frame, blueprint=PreparedBlueprint(*parts, inner=inner)))
    for step, setting in steps.items():
        if step in ("zv", "nzv", "corr", "select"):
            frame = _screened(frame, step, setting, frame.response if classes is None else classes)
        elif step in ("pca", "dummies"):
            frame = _recombined(frame, step, setting)
        elif step == "indicate_missing":
            flagging = Flagging.learn(_used(frame))
            terms = (*frame.terms.terms, *zip(flagging.sources))
            frame = _advanced(frame, [flagging], _with_new_variables(frame.terms, flagging.sources, terms))
        elif step not in ("up", "down"):
            frame = _advanced(frame, _learned(step, setting, _used(frame)))
        elif classes is None:
            raise ArgumentError(f"{step}-sampling balances classes, so it needs a classification.")
        else:
            rows = np.sort(balanced_rows(classes, step))  # in the data's order, which gbm's train_fraction reads
            frame = replace(frame.take(rows), padded=False)
    return frame


def _advanced(
    frame: ModelFrame, transforms: Sequence[Transform] = (), terms: Terms | None = None, selected: bool = False
) -> ModelFrame:
    """The frame after more transforms, under a blueprint that replays them."""
    old, columns = frame.blueprint, frame.columns
    assert isinstance(old, PreparedBlueprint)
    for transform in transforms:
        columns = transform(columns)
    prototypes = {label: emptied(value) for label, value in columns.items()}
    parts = terms or old.terms, old.memory, prototypes, old.requested_contrasts, old.offsets
    blueprint = PreparedBlueprint(
        *parts, inner=old.inner, transforms=[*old.transforms, *transforms], selected=old.selected or selected
    )
    return replace(frame, columns=columns, blueprint=blueprint)


def _used(frame: ModelFrame) -> Columns:
    return {label: frame.columns[label] for label in frame.terms.predictors}


def _numeric(used: Columns) -> dict[str, Floats]:
    return {label: as_numbers(value) for label, value in used.items() if not isinstance(value, Factor | Logical)}


def _with_new_variables(old: Terms, names: Iterable[str], terms: tuple[Term, ...]) -> Terms:
    return replace(old, variables=old.variables | {name: Name(name) for name in names}, terms=terms)


def _learned(step: str, setting: Any, used: Columns) -> list[Transform]:
    """The transforms of a step that changes values, and no terms."""
    numeric = _numeric(used)
    if step == "merge_rare":
        return [Merging.learn(used, setting)]
    if step == "yeo_johnson":
        return [Unskewing.learn(numeric)]
    if step not in IMPUTING:
        return [Shifting({label: _scale(step, x) for label, x in numeric.items()})]
    if step == "impute" or not numeric:
        return [Filling({label: _typical(value, label) for label, value in used.items()})]
    commonest = {label: _typical(value, label) for label, value in used.items() if label not in numeric}
    return [Borrowing.learn(numeric, int(setting)), Filling(commonest)]


def _screened(frame: ModelFrame, step: str, setting: Any, response: Value | None) -> ModelFrame:
    used = _used(frame)
    dropped = unwanted(step, setting, used, _numeric(used), response)
    if dropped and len(dropped) == len(used):
        raise DataError(f"The step {step!r} of pre_process would drop every predictor.")
    kept = tuple(term for term in frame.terms.terms if dropped.isdisjoint(term))
    return _advanced(frame, terms=replace(frame.terms, terms=kept), selected=step == "select" and bool(dropped))


def _recombined(frame: ModelFrame, step: str, setting: float | None) -> ModelFrame:
    numeric = _numeric(_used(frame))
    merged = [term for term in frame.terms.terms if step == "dummies" or numeric.keys() >= set(term)]
    if not merged:
        return frame
    transform = _recombining(frame, frame.blueprint.design_for(merged, "predictors"), setting)
    kept = (*zip(transform.names), *(term for term in frame.terms.terms if term not in merged))
    return _advanced(frame, [transform], _with_new_variables(frame.terms, transform.names, kept))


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
    # Sums in extended precision give R's last bits, which decide the ties among nearest neighbours.
    count = (~np.isnan(x)).sum(axis=0)
    centre = np.nansum(x, axis=0, dtype=np.longdouble) / count
    if step == "center":
        return centre.astype(float), 1
    if step == "range":
        return low, np.where(width > 0, width, 1)
    variance = np.nansum((x - centre) ** 2, axis=0) / np.maximum(count - 1, 1)
    return 0, np.where(width > 0, np.sqrt(variance.astype(float)), 1)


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
