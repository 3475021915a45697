"""`pre_process` on its own, as caret's `preProcess`."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from rlearn.arguments import checked
from rlearn.core.copies import mark_copies, origins_in
from rlearn.core.preparation import balanced_rows, prepare, read_steps
from rlearn.describe.inputs import factor
from rlearn.errors import ArgumentError, DataError
from rlearn.evaluation.splits import column_of
from rlearn.formula.columns import as_frame
from rlearn.formula.evaluate import Evaluator
from rlearn.formula.frame import Blueprint
from rlearn.formula.terms import Formula
from rlearn.formula.training import model_frame
from rlearn.random.stream import Seed, private_stream
from rlearn.report.base import Block, Report, record

DESCRIPTIONS = {
    "center": "centered",
    "impute": "median imputation",
    "pca": "principal component signal extraction",
    "range": "re-scaling to [0, 1]",
    "scale": "scaled",
}


@record
class PreProcess(Report):
    """Steps learned from the numeric columns of a frame. `predict` replays them, and leaves other columns alone."""

    blueprint: Blueprint
    steps: dict[str, Any]
    numeric: list[str]
    shape: tuple[int, int]

    def blocks(self) -> Iterator[Block]:
        result = self.blueprint.terms.predictors
        kept = len(self.blueprint.transforms[-1].design.names) if "pca" in self.steps else len(result)  # type: ignore[attr-defined]
        counts = {DESCRIPTIONS[step]: kept for step in self.steps if step in DESCRIPTIONS}
        counts["ignored"] = self.shape[1] - len(self.numeric)
        if kept < len(self.numeric):
            counts["removed"] = len(self.numeric) - kept
        yield f"Created from {self.shape[0]} samples and {self.shape[1]} variables\n\nPre-processing:"
        yield from (f"  - {name} ({count})" for name, count in sorted(counts.items()))
        share = self.steps.get("pca", 0)
        if 0 < share < 1:
            yield f"\nPCA needed {len(result)} components to capture {100 * share:g} percent of the variance"
        elif share:
            yield f"\nPCA used {len(result)} components as specified"

    def predict(self, newdata: Any) -> pd.DataFrame:
        """`newdata` with its numeric columns transformed."""
        data = as_frame(newdata, "newdata")
        result = self.blueprint.frame(data, keep_missing=True).to_pandas()
        removed = [name for name in self.numeric if name not in result]
        return data.drop(columns=removed).assign(**{name: column.array for name, column in result.items()})


@checked
def pre_process(x: Any, method: Any = ("center", "scale")) -> PreProcess:
    """Learn "center", "scale", "range", "impute", "zv", "nzv", "corr" or "pca" from the numeric columns of `x`.

    Prefer the argument `pre_process=` of `fit`, `cross_validate` and `train`, which cannot leak test rows into
    training.

    >>> learning, test = split_data(data("iris"), seed=1)
    >>> predict(pre_process(learning, {"pca": 2}), test).columns.tolist()
    ['Species', 'PC1', 'PC2']
    """
    data, steps = as_frame(x, "x"), read_steps(method)
    if refused := steps.keys() & {"up", "down", "select", "dummies"}:
        raise ArgumentError(f"The step {refused.pop()!r} needs a formula: pass it to fit(pre_process=...).")
    numeric = data.select_dtypes("number")
    frame = model_frame(Formula.read("~ ."), Evaluator(numeric, {}, {}), na_action="pass")
    shape = int(data.notna().all(axis=1).sum()), data.shape[1]
    return PreProcess(blueprint=prepare(frame, steps, None).blueprint, steps=steps, numeric=list(numeric), shape=shape)


def _balanced(data: Any, y: Any, direction: str, yname: str, seed: int | None) -> pd.DataFrame:
    frame = as_frame(data)
    column = column_of(frame, y, "y")
    if frame.empty:
        raise DataError("There are no rows to sample.")
    is_own_column = isinstance(y, str) or (column.name in frame and frame[column.name].equals(column))
    if not is_own_column:
        if yname in frame:
            raise ArgumentError(f"The data already have a column {yname!r}. Give the classes another name with yname.")
        frame[yname] = column.array
    with private_stream(seed):
        rows = balanced_rows(factor(column, "y"), direction)
    result = frame.iloc[rows].reset_index(drop=True)
    earlier = origins_in(frame)
    if earlier is not None or direction == "up":
        mark_copies(result, rows if earlier is None else earlier[rows])
    return result


@checked
def up_sample(data: Any, y: Any, *, yname: str = "Class", seed: Seed | None = None) -> pd.DataFrame:
    """The rows, with those of smaller classes repeated at random until all match the largest.

    `y` names or holds the classes. If they are not a column of the data, they become the column `yname`, as in caret.
    The frame remembers its copies, so `split_data`, resampling and a model's own validation keep them together. A
    split of your own does not: split first, or use `pre_process="up"`.

    >>> up_sample(data("kyphosis"), "Kyphosis", seed=1).shape
    (128, 4)
    """
    return _balanced(data, y, "up", yname, seed)


@checked
def down_sample(data: Any, y: Any, *, yname: str = "Class", seed: Seed | None = None) -> pd.DataFrame:
    """As many random rows of each class as the smallest has. The arguments are those of `up_sample`.

    >>> down_sample(data("kyphosis"), "Kyphosis", seed=1).shape
    (34, 4)
    """
    return _balanced(data, y, "down", yname, seed)
