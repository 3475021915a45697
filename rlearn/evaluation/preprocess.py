"""`pre_process` on its own, as caret's `preProcess`.

Parameters
----------
y : str or values
    The name of the column of classes, or a class for each row.
yname
    If the classes are not a column of the data, the name of the column that they become, as in
    caret.

References
----------
Kuhn and Johnson (2013), Applied Predictive Modeling, chapters 3 and 16.
"""

from collections.abc import Iterator
from typing import Any, TypeVar, cast

import pandas as pd

import rlearn
from rlearn.arguments import Count, checked
from rlearn.core.cleaning import Flagging, Merging, Unskewing
from rlearn.core.copies import mark_copies, origins_in
from rlearn.core.preparation import PreparedBlueprint, Recombining, balanced_rows, prepare, read_steps, with_any_levels
from rlearn.describe.inputs import factor
from rlearn.errors import ArgumentError, DataError
from rlearn.evaluation.splits import column_of
from rlearn.formula.columns import as_frame
from rlearn.formula.evaluate import Evaluator
from rlearn.formula.terms import Formula
from rlearn.formula.training import model_frame
from rlearn.formula.variables import to_pandas
from rlearn.random.stream import Seed, private_stream
from rlearn.report.base import Block, Report, record
from rlearn.report.numbers import number_text, round_decimals

T = TypeVar("T")
# In the order of caret's printout.
DESCRIPTIONS = {
    "center": "centered",
    "ignore": "ignored",
    "indicate_missing": "missing value indicators",
    "knn_impute": "nearest neighbor imputation",
    "impute": "median imputation",
    "merge_rare": "merging of rare levels",
    "pca": "principal component signal extraction",
    "range": "re-scaling to [0, 1]",
    "remove": "removed",
    "scale": "scaled",
    "yeo_johnson": "Yeo-Johnson transformation",
}
_FOR_LABELS = ("indicate_missing", "merge_rare")
_MOST_LAMBDAS_LISTED = 10


@record
class PreProcess(Report):
    """Steps learned from a frame, which `predict` replays.

    `blueprint` is that of the numeric columns, and `labelled` that of the factors and text, if a
    step reads them.

    Attributes
    ----------
    steps
        Each step, with its setting.
    yj
        The lambdas of "yeo_johnson".
    """

    blueprint: PreparedBlueprint
    steps: dict[str, Any]
    numeric: list[str]
    shape: tuple[int, int]
    labelled: PreparedBlueprint | None = None

    @property
    def yj(self) -> pd.Series:
        """Yeo-Johnson's lambda for each column that it transforms."""
        powers = {label.strip("`"): power for step in self._learned(Unskewing) for label, power in step.powers.items()}
        return pd.Series(powers, dtype=float)

    def _learned(self, kind: type[T]) -> list[T]:
        return [step for blueprint in (self.blueprint, self.labelled) if blueprint for step in blueprint.learned(kind)]

    def _counts(self) -> dict[str, int]:
        """How many columns each step touches."""
        flags = {name for step in self._learned(Flagging) for name in step.sources}
        kept = len(set(self.blueprint.terms.predictors) - flags)
        for components in self._learned(Recombining):
            kept = len(components.design.names)
        own = {
            "indicate_missing": len(flags),
            "merge_rare": sum(len(step.levels) for step in self._learned(Merging)),
            "yeo_johnson": len(self.yj),
        }
        counts = {step: own.get(step, kept) for step in self.steps}
        labels = self.labelled.source.terms.predictors if self.labelled else ()
        counts["ignore"] = self.shape[1] - len(self.numeric) - len(labels)
        if kept < len(self.numeric):
            counts["remove"] = len(self.numeric) - kept
        return counts

    def blocks(self) -> Iterator[Block]:
        counts, (rows, columns) = self._counts(), self.shape
        if self.steps.keys() - {"zv", "nzv", "corr"} == {"yeo_johnson"}:  # caret counts no column that it leaves be
            columns = counts["yeo_johnson"] + counts["ignore"] + counts.get("remove", 0)
        yield f"Created from {rows} samples and {columns} variables\n\nPre-processing:"
        for step, words in DESCRIPTIONS.items():
            if step in counts:
                neighbours = f"{self.steps[step]:g} " if step == "knn_impute" else ""
                yield f"  - {neighbours}{words} ({counts[step]})"
        if len(self.yj):
            yield "\nLambda estimates for Yeo-Johnson transformation:"
            if len(self.yj) > _MOST_LAMBDAS_LISTED:
                yield from rlearn.summary(self.yj).blocks()
                yield ""
            else:
                yield ", ".join(map(number_text, round_decimals(self.yj, 2)))
        for components in self._learned(Recombining):
            share, count = self.steps["pca"], len(components.names)
            if share < 1:
                yield f"\nPCA needed {count} components to capture {100 * share:g} percent of the variance"
            else:
                yield f"\nPCA used {count} components as specified"

    def predict(self, newdata: Any) -> pd.DataFrame:
        """`newdata` with its columns transformed."""
        data = as_frame(newdata, "newdata")
        result = dict(self.blueprint.frame(data, keep_missing=True).to_pandas().items())
        if self.labelled is not None:
            result |= _changed_labels(self.labelled, data)
        removed = [name for name in self.numeric if name not in result]
        return data.drop(columns=removed).assign(**{name: column.array for name, column in result.items()})


def _changed_labels(blueprint: PreparedBlueprint, data: pd.DataFrame) -> dict[str, pd.Series]:
    """The merged factors and the indicators. No model waits for these columns, so any level may come."""
    changed = [label for step in blueprint.learned(Merging) for label in step.levels]
    changed += [label for step in blueprint.learned(Flagging) for label in step.sources]
    frame = blueprint.prepared(with_any_levels(blueprint.source, blueprint.source.prototypes).frame(data, True))
    return {label.strip("`"): pd.Series(to_pandas(frame.columns[label])) for label in changed}


@checked
def pre_process(x: Any, method: Any = ("center", "scale"), *, k: Count | None = None) -> PreProcess:
    """Learn steps of pre-processing from a frame, for `predict` to replay on any rows.

    Prefer the argument `pre_process=` of `fit`, `cross_validate` and `train`, which cannot leak
    test rows into training.

    Parameters
    ----------
    x
        The training rows.
    method
        A step, a list of steps, or a dict from step to setting. "center", "scale", "range",
        "yeo_johnson", "impute", "knn_impute", "zv", "nzv", "corr" and "pca" work on the numeric
        columns. "merge_rare" makes one level, "other", of those that under 5% of the rows have.
        "indicate_missing" adds a logical column for each that has gaps, and imputes the numeric
        ones.
    k
        The number of neighbours for "knn_impute", by default 5. That step also centres and scales.

    Returns
    -------
    PreProcess
        The learned steps. `predict(steps, rows)` gives the changed frame.

    Notes
    -----
    In R: `preProcess`, of the caret package.

    See Also
    --------
    scale : Only standardises.
    missing_values : Shows the gaps to fill.

    Examples
    --------
    >>> learning, test = split_data(data("iris"), seed=1)
    >>> predict(pre_process(learning, {"pca": 2}), test).columns.tolist()
    ['Species', 'PC1', 'PC2']
    """
    data, steps = as_frame(x, "x"), read_steps(method)
    if refused := steps.keys() & {"up", "down", "select", "dummies"}:
        raise ArgumentError(f"The step {refused.pop()!r} needs a formula: pass it to fit(pre_process=...).")
    if k is not None:
        if "knn_impute" not in steps:
            raise ArgumentError("k is the number of neighbours of the step 'knn_impute', which is not in method.")
        steps["knn_impute"] = k
    numeric = data.select_dtypes("number")
    labels = data.select_dtypes(["category", "object", "string", "boolean"])
    label_steps = {step: steps[step] for step in _FOR_LABELS if step in steps}
    return PreProcess(
        blueprint=_blueprint(numeric, steps),
        steps=steps,
        numeric=list(numeric),
        shape=(int(data.notna().all(axis=1).sum()), data.shape[1]),
        labelled=_blueprint(labels, label_steps) if label_steps and labels.shape[1] else None,
    )


def _blueprint(columns: pd.DataFrame, steps: dict[str, Any]) -> PreparedBlueprint:
    formula = Formula.read("~ ." if columns.shape[1] else "~ 1")
    frame = model_frame(formula, Evaluator(columns, {}, {}), na_action="pass")
    return cast(PreparedBlueprint, prepare(frame, steps, None).blueprint)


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
    """Balance the classes by repeating random rows of the smaller ones until all match the largest.

    It stops a model from ignoring a rare class. The frame remembers its copies, so `split_data`,
    resampling and a model's own validation keep them together. A split of your own does not: split
    first, or use `pre_process="up"`.

    Returns
    -------
    DataFrame
        Every row, and the copies.

    Notes
    -----
    In R: `upSample`, of the caret package.

    See Also
    --------
    down_sample : Drops rows instead.
    train : Its `costs` move the threshold instead.

    Examples
    --------
    >>> up_sample(data("kyphosis"), "Kyphosis", seed=1).shape
    (128, 4)
    """
    return _balanced(data, y, "up", yname, seed)


@checked
def down_sample(data: Any, y: Any, *, yname: str = "Class", seed: Seed | None = None) -> pd.DataFrame:
    """Balance the classes by keeping as many random rows of each as the smallest has.

    It stops a model from ignoring a rare class, at the price of data. Balance only the training
    rows, so that the test rows keep the real proportions.

    Returns
    -------
    DataFrame
        The rows that are kept.

    Notes
    -----
    In R: `downSample`, of the caret package.

    See Also
    --------
    up_sample : Repeats rows instead.
    split_data : Sets test rows aside first.

    Examples
    --------
    >>> down_sample(data("kyphosis"), "Kyphosis", seed=1).shape
    (34, 4)
    """
    return _balanced(data, y, "down", yname, seed)
