"""The confusion matrix, and the statistics that follow from it."""

import math
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import checked
from rlearn.arrays import Floats, Integers
from rlearn.core.classes import Classes
from rlearn.core.decisions import positive_class
from rlearn.describe.inputs import as_column, factor, same_length
from rlearn.describe.tables import Table, as_table, cross_count
from rlearn.errors import ArgumentError, DataError, counted, listing, warn
from rlearn.formula.variables import Factor
from rlearn.pairing import check_same_rows
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import Grid, frame_layout, pad_all
from rlearn.report.numbers import format_number, format_numbers, format_p_values, round_decimals

if TYPE_CHECKING:
    from plotnine import ggplot

_HIDDEN = {
    "sens_spec": ["Precision", "Recall", "F1"],
    "prec_recall": ["Sensitivity", "Specificity", "Pos Pred Value", "Neg Pred Value"],
    "everything": [],
}


def check_paired(**inputs: Any) -> None:
    """Two inputs must have the same length and, if both are labelled, the same order."""
    same_length(**{name: value if hasattr(value, "__len__") else [value] for name, value in inputs.items()})
    check_same_rows(inputs)


def known_rows(missing: np.ndarray) -> np.ndarray:
    """The rows that can be scored. Leaving any out is said aloud."""
    if missing.all():
        raise DataError("No row has both a prediction and an observed value.")
    if missing.any():
        warn(f"The score leaves out {counted(int(missing.sum()), 'row')} with a missing prediction or response.")
    return ~missing


def _has_fractions(labels: Factor) -> bool:
    return any(re.fullmatch(r"-?\d+(\.\d+|(\.\d+)?e-\d+)", level) for level in labels.levels)


def _refuse_scores(name: str, values: Any, given: Factor, other: Factor) -> None:
    """Fractions beside labels that have none are probabilities, even if some are exactly 0 or 1."""
    if not _has_fractions(given) or _has_fractions(other):
        return
    scores = as_column(values, name)
    if scores.dtype.kind != "f":
        return
    if scores.min() < 0 or scores.max() > 1:  # to cut log odds at 0.5 would be a silent mistake
        raise DataError(
            f"{name} holds numbers from {scores.min():.3g} to {scores.max():.3g}, which are neither class labels nor "
            'probabilities. For a glm, predict gives log odds unless you ask for type="class" or type="response".'
        )
    raise DataError(
        f"{name} holds probabilities, not class labels. Turn them into labels first, as in {_labelling(other)}, "
        "or use evaluate(model, test)."
    )


def _labelling(truth: Factor) -> str:
    """Code that turns the probability of the second class into labels."""
    first, second = truth.levels if len(truth.levels) == 2 else ("no", "yes")
    return f"np.where(p > 0.5, {second!r}, {first!r})"


def paired_classes(predicted: Any, observed: Any) -> tuple[Factor, Factor]:
    """Both under the observed levels, then any others that are predicted."""
    if isinstance(predicted, pd.DataFrame):
        raise ArgumentError(
            'The predictions must be labels, not probabilities. Use predict(model, data, type="class").'
        )
    said, truth = factor(predicted, "predicted"), factor(observed, "observed")
    check_paired(predicted=predicted, observed=observed)
    _refuse_scores("predicted", predicted, said, truth)
    _refuse_scores("observed", observed, truth, said)
    if not set(said.levels) & set(truth.levels) and len(truth.levels) + len(said.levels) > 2:
        is_logical = set(said.levels) <= {"FALSE", "TRUE"}
        advice = f" Give both the same labels, as in {_labelling(truth)}." if is_logical else ""
        raise DataError(
            f"No label is common to the predictions ({listing(said.levels, 4)}) and the truth "
            f"({listing(truth.levels, 4)}).{advice}"
        )
    known = known_rows((said.codes < 0) | (truth.codes < 0))
    levels = tuple(dict.fromkeys(truth.levels + said.without_unused().levels))
    levels = said.levels if set(said.levels) == set(levels) != set(truth.levels) else levels
    return said[known].with_levels(levels), truth[known].with_levels(levels)


def positive_of(classes: Classes | None, positive: Any, default: int = 1) -> str | None:
    """The class that rates are of: the one asked for or, of two, the `default`. None stands for means over classes."""
    if classes is None:
        if positive is not None:
            raise ArgumentError("positive applies to a classifier.")
        return None
    if positive is None and len(classes) > 2:
        return None
    return positive_class(classes.levels, positive, default)


@np.errstate(invalid="ignore", divide="ignore")
def cohen_kappa(counts: Floats | Integers) -> float:
    chance = counts.sum(axis=0) @ counts.sum(axis=1).astype(float) / float(counts.sum()) ** 2
    return float((counts.trace() / counts.sum() - chance) / (1 - chance))


@np.errstate(invalid="ignore", divide="ignore")
def class_rates(counts: Table) -> pd.DataFrame:
    """Each class against all the others. Rows of `counts` are predictions."""
    hits, total = counts.values.diagonal(), counts.values.sum()
    said, are = counts.values.sum(axis=1), counts.values.sum(axis=0)
    recall, precision, rejected = hits / are, hits / said, total - said - are + hits
    specificity = rejected / (total - are)
    rates = {"Sensitivity": recall, "Specificity": specificity, "Pos Pred Value": precision}
    rates |= {"Neg Pred Value": rejected / (total - said), "Precision": precision, "Recall": recall}
    rates |= {"F1": 2 * hits / (said + are), "Prevalence": are / total, "Detection Rate": hits / total}
    rates |= {"Detection Prevalence": said / total, "Balanced Accuracy": (recall + specificity) / 2}
    return pd.DataFrame(rates, counts.levels[0])


@record
class ConfusionMatrix(Report):
    """A confusion matrix, with caret's statistics.

    Attributes
    ----------
    table
        The counts, with predictions in the rows and true classes in the columns.
    overall
        The accuracy with its 95% interval, kappa, and a test against always guessing the commonest
        class.
    by_class
        Sensitivity, specificity, precision and other rates: of the `positive` class, or of each if
        there are more than two.
    """

    table: Table
    positive: str | None
    overall: pd.Series
    by_class: Any
    mode: str

    def blocks(self) -> Iterator[Block]:
        yield "Confusion Matrix and Statistics\n"
        yield from self.table.blocks()
        shown = [format_number(x) for x in round_decimals(self.overall.iloc[:5], 4)]
        p_values = format_p_values(self.overall.iloc[5:], 4)
        rows = [("Accuracy :", shown[0]), ("95% CI :", f"({shown[2]}, {shown[3]})")]
        rows += [("No Information Rate :", shown[4])]
        rows += [("P-Value [Acc > NIR] :", p_values[0]), ("", ""), ("Kappa :", shown[1].replace("NA", "NaN")), ("", "")]
        rows += [("Mcnemar's Test P-Value :", p_values[1]), ("", "")]
        hidden = _HIDDEN[self.mode]
        if self.positive is None:
            yield "\nOverall Statistics"
        else:
            rates = self.by_class.drop(hidden)
            rows += zip(rates.index + " :", _spelled(rates, format_numbers(rates, 4)), strict=True)
            rows += [("", ""), ("'Positive' Class :", self.positive), ("", "")]
        labels, cells = zip(*rows, strict=True)
        yield Grid([""] * len(rows), ["", ""], [pad_all(labels, "right"), cells], left=[1])
        if self.positive is None:
            rates = self.by_class.drop(columns=hidden).T
            grid = frame_layout(rates, 4)
            yield "Statistics by Class:\n"
            columns = [_spelled(rates[name], column) for name, column in zip(rates, grid.columns, strict=True)]
            yield Grid(grid.rows, grid.headers, columns)

    def tidy(self) -> pd.DataFrame:
        """A row of rates for each class."""
        return class_rates(self.table).rename_axis("class").reset_index()

    def glance(self) -> pd.DataFrame:
        """The overall statistics."""
        return self.overall.to_frame().T

    def plot(self) -> "ggplot":
        """A heat map: each count, coloured by its share of the observed class."""
        from rlearn.plots.scores import confusion_plot

        return confusion_plot(self.table.to_pandas(), f"Confusion matrix (accuracy {self.overall['Accuracy']:.1%})")


def _spelled(rates: pd.Series, cells: Any) -> list[str]:
    """caret shows a predictive value of 0/0 as NaN, and other undefined rates as NA."""
    return [
        cell.replace(" NA", "NaN") if "Pred Value" in name else cell
        for name, cell in zip(rates.index, cells, strict=True)
    ]


@checked
def confusion_matrix(
    data: Any,
    reference: Any = None,
    positive: Any = None,
    *,
    mode: Literal["sens_spec", "prec_recall", "everything"] = "sens_spec",
) -> ConfusionMatrix:
    """Count predicted labels against the true ones, and give the rates that follow.

    It shows which classes are mistaken for which, as accuracy alone cannot.

    Parameters
    ----------
    data : values or table
        The predicted labels; or a table, with predictions in its rows.
    reference : values
        The true labels.
    positive : class label
        Of two classes, the one that the rates are of. By default the first, as in caret.
    mode
        Which rates to print: sensitivity and specificity, precision and recall, or all.

    Returns
    -------
    ConfusionMatrix
        It prints as caret's does, and `plot` draws it.

    Notes
    -----
    In R: `confusionMatrix`, of the caret package.

    See Also
    --------
    evaluate : Predicts and scores in one step.
    roc : Looks at every threshold.

    References
    ----------
    Kuhn and Johnson (2013), Applied Predictive Modeling, chapter 11.

    Examples
    --------
    >>> result = confusion_matrix(["a", "b", "a", "b"], ["a", "b", "b", "b"], positive="b")
    >>> result.by_class[["Precision", "Recall"]].round(2).tolist()
    [1.0, 0.67]
    """
    from scipy.special import betainc, betaincinv, chdtrc

    if reference is None:
        table = as_table(data)
    else:
        table = cross_count(paired_classes(data, reference), ("Prediction", "Reference"))
    if len(table.shape) != 2 or table.levels[0] != table.levels[1] or len(table.levels[0]) < 2:
        raise DataError("A confusion matrix needs at least two classes, the same in its rows and its columns.")
    counts, levels = table.values, table.levels[0]
    if len(levels) > 2 and positive is not None:
        raise ArgumentError("positive applies to two classes. With more, each is shown against all the others.")
    n, right, commonest = counts.sum(), counts.trace(), counts.sum(axis=0).max() / counts.sum()
    upper = np.triu_indices(len(levels), 1)
    gaps, sums = np.abs(counts - counts.T)[upper], (counts + counts.T)[upper]
    gaps = gaps - 1 if len(levels) == 2 and gaps.any() else gaps
    overall = {"Accuracy": right / n, "Kappa": cohen_kappa(counts)}
    overall["AccuracyLower"] = betaincinv(right, n - right + 1, 0.025) if right else 0
    overall["AccuracyUpper"] = betaincinv(right + 1, n - right, 0.975) if right < n else 1
    overall |= {"AccuracyNull": commonest, "AccuracyPValue": betainc(right, n - right + 1, commonest) if right else 1}
    overall["McnemarPValue"] = chdtrc(len(sums), (gaps**2 / sums).sum()) if sums.all() else math.nan
    level = positive_class(levels, positive, 0) if len(levels) == 2 else None
    rates = class_rates(table)
    by_class = rates.rename("Class: {}".format) if level is None else rates.loc[level].rename(None)
    return ConfusionMatrix(table=table, positive=level, overall=pd.Series(overall), by_class=by_class, mode=mode)
