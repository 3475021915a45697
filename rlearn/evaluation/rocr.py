"""ROCR's `prediction` and `performance`, for ported scripts. Fitted to its help pages and its observed output."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rlearn.arrays import Floats
from rlearn.errors import listing
from rlearn.language.text import collation_key
from rlearn.language.values import RError, Vector, factor_of, marked, vec
from rlearn.report.base import Block, Report, record


class Counts(NamedTuple):
    """The four cells of the confusion matrix, at each cutoff from the highest down."""

    tp: Floats
    fp: Floats
    tn: Floats
    fn: Floats

    @property
    def size(self) -> Floats:
        return self.tp + self.fp + self.tn + self.fn


def _phi(c: Counts) -> Floats:
    return (c.tp * c.tn - c.fp * c.fn) / np.sqrt((c.tp + c.fn) * (c.tn + c.fp) * (c.tp + c.fp) * (c.tn + c.fn))


def _tpr(c: Counts) -> Floats:
    return c.tp / (c.tp + c.fn)


def _fpr(c: Counts) -> Floats:
    return c.fp / (c.fp + c.tn)


def _ppv(c: Counts) -> Floats:
    return c.tp / (c.tp + c.fp)


def _f_measure(c: Counts, alpha: float) -> Floats:
    return 1 / (alpha / _ppv(c) + (1 - alpha) / _tpr(c))


def _cost(c: Counts, cost_fp: float, cost_fn: float) -> Floats:
    return (cost_fp * c.fp + cost_fn * c.fn) / c.size


def _area(c: Counts, fpr_stop: float) -> Floats:
    x, y = _fpr(c), _tpr(c)
    inside = int(x.searchsorted(fpr_stop, "right"))
    edge = np.interp(fpr_stop, x[inside - 1 : inside + 1], y[inside - 1 : inside + 1])
    return np.array([np.trapezoid(np.append(y[:inside], edge), np.append(x[:inside], fpr_stop))])


# For each formula, its measures' names and titles.
_FORMULAS: list[tuple[Callable[..., Floats], dict[str, str]]] = [
    (lambda c: (c.tp + c.tn) / c.size, {"acc": "Accuracy"}),
    (lambda c: (c.fp + c.fn) / c.size, {"err": "Error Rate"}),
    (_fpr, {"fpr": "False positive rate", "fall": "Fallout"}),
    (_tpr, {"tpr": "True positive rate", "rec": "Recall", "sens": "Sensitivity"}),
    (lambda c: c.fn / (c.tp + c.fn), {"fnr": "False negative rate", "miss": "Miss"}),
    (lambda c: c.tn / (c.fp + c.tn), {"tnr": "True negative rate", "spec": "Specificity"}),
    (_ppv, {"ppv": "Positive predictive value", "prec": "Precision"}),
    (lambda c: c.tn / (c.tn + c.fn), {"npv": "Negative predictive value"}),
    (lambda c: c.fp / (c.tp + c.fp), {"pcfall": "Prediction-conditioned fallout"}),
    (lambda c: c.fn / (c.tn + c.fn), {"pcmiss": "Prediction-conditioned miss"}),
    (lambda c: (c.tp + c.fp) / c.size, {"rpp": "Rate of positive predictions"}),
    (lambda c: (c.tn + c.fn) / c.size, {"rnp": "Rate of negative predictions"}),
    (_phi, {"phi": "Phi correlation coefficient", "mat": "Matthews correlation coefficient"}),
    (lambda c: c.tp * c.tn / (c.fn * c.fp), {"odds": "Odds ratio"}),
    (lambda c: _tpr(c) / ((c.tp + c.fp) / c.size), {"lift": "Lift value"}),
    (_f_measure, {"f": "Precision-Recall F measure"}),
    (_cost, {"cost": "Explicit cost"}),
    (_area, {"auc": "Area under the ROC curve"}),
]
_MEASURES = {name: (title, formula) for formula, titles in _FORMULAS for name, title in titles.items()}
_SETTINGS = {"f": ("alpha",), "cost": ("cost_fp", "cost_fn"), "auc": ("fpr_stop",)}


class Run(NamedTuple):
    """One set of scores and labels."""

    predictions: Vector
    labels: Vector
    cutoffs: Vector
    counts: Counts


def _run(predictions: Vector, labels: Vector, ordering: Vector | None) -> Run:
    if predictions.size != labels.size:
        raise RError(f"There are {predictions.size:,} predictions, but {labels.size:,} labels.")
    if predictions.levels is not None or predictions.kind == "character":
        raise RError("The predictions must be numbers, such as probabilities, not classes.")
    scores, texts = predictions.numbers(), pd.Series(labels.texts())
    if np.isnan(scores).any() or texts.hasnans:
        raise RError("The predictions and labels must have no missing values.")
    levels = _levels(labels, texts.dropna().unique().tolist(), ordering)
    is_case = (texts == levels[1]).to_numpy()
    order = np.argsort(-scores, kind="stable")
    is_last = np.append(scores[order][1:] != scores[order][:-1], True)  # of its ties
    tp, fp = (np.append(0.0, side[order].cumsum()[is_last]) for side in (is_case, ~is_case))
    rows = order[is_last]
    names = None if predictions.labels is None else ["", *np.asarray(predictions.labels)[rows].tolist()]
    cutoffs = Vector(np.append(np.inf, scores[rows]), names=names)
    classes = factor_of(is_case.astype(np.intp), levels).but(classes=("ordered", "factor"))
    return Run(predictions, classes, cutoffs, Counts(tp, fp, fp[-1] - fp, tp[-1] - tp))


def _levels(labels: Vector, present: list[str], ordering: Vector | None) -> list[str]:
    """The negative class and the positive one. Unless a factor is ordered, its own order plays no part."""
    if len(present) != 2:
        raise RError(f"ROCR needs labels of two classes, but there are {len(present):,}.")
    if ordering is not None:
        if sorted(ordering.words()) != sorted(present):
            raise RError(f"label.ordering must name the two classes, {listing(present)}.")
        return list(ordering.words())
    if labels.levels is not None and "ordered" in labels.classes:
        return [level for level in labels.levels if level in present]
    if labels.levels is None and labels.kind in ("double", "integer"):
        return sorted(present, key=float)
    return sorted(present, key=collation_key)


def _columns(given: Any) -> list[Vector]:
    """A vector, or each member of a list, frame or matrix."""
    values = vec(given)
    if values.kind == "list":
        return [vec(member) for member in values]
    if values.dim is None or len(values.dim) != 2:
        return [values]
    return [Vector(column, values.kind, names=values.axis(0)) for column in values.grid.T]


@record
class Prediction(Report):
    runs: list[Run]

    @classmethod
    def of(cls, predictions: Any, labels: Any, ordering: Vector | None) -> "Prediction":
        scores, classes = _columns(predictions), _columns(labels)
        if len(scores) != len(classes):
            raise RError(
                f"There are {len(scores):,} sets of predictions, but {len(classes):,} of labels. "
                "Of a matrix of probabilities, give one column, as in p[, 2]."
            )
        return cls(runs=[_run(*pair, ordering) for pair in zip(scores, classes, strict=True)])

    def blocks(self) -> Iterator[Block]:
        sizes = [run.labels.size for run in self.runs]
        lengths = "equal" if len(set(sizes)) == 1 else "different"
        yield "A prediction instance"
        if len(sizes) == 1:
            yield f"  with {sizes[0]} data points"
        else:
            yield f"  with {len(sizes)} cross validation runs ({lengths} lengths)"

    @np.errstate(divide="ignore", invalid="ignore")
    def _measured(self, name: str, settings: dict[str, float]) -> tuple[str, list[Vector]]:
        if name not in _MEASURES:
            raise RError(f"performance has no measure {name!r} here. It has {listing(_MEASURES, 40)}.")
        title, formula = _MEASURES[name]
        own = {key: value for key, value in settings.items() if key in _SETTINGS.get(name, ())}
        return title, [Vector(marked(formula(run.counts, **own))) for run in self.runs]

    def performance(self, measure: str, x_measure: str, settings: dict[str, float]) -> "Performance":
        y_name, y = self._measured(measure, settings)
        cutoffs = [run.cutoffs for run in self.runs]
        if x_measure == "cutoff":
            x_name, x = ("None", []) if measure == "auc" else ("Cutoff", cutoffs)
            return Performance(x_name=x_name, y_name=y_name, alpha_name="none", x=x, y=y, alpha=[])
        if {measure, x_measure} & {"auc", "cost"}:
            raise RError("The measures auc and cost cannot be combined with another.")
        x_name, x = self._measured(x_measure, settings)
        alpha = [Vector(values.numbers()) for values in cutoffs]
        return Performance(x_name=x_name, y_name=y_name, alpha_name="Cutoff", x=x, y=y, alpha=alpha)


@record
class Performance(Report):
    """`x`, `y` and `alpha` have a vector for each run."""

    x_name: str
    y_name: str
    alpha_name: str
    x: list[Vector]
    y: list[Vector]
    alpha: list[Vector]

    def blocks(self) -> Iterator[Block]:
        yield "A performance instance"
        if not self.x:
            yield f"  {self.y_name!r}"
            return
        yield f"  {self.x_name!r} vs. {self.y_name!r} (alpha: {self.alpha_name!r})"
        yield (
            f"  with {self.y[0].size} data points"
            if len(self.y) == 1
            else f"  for {len(self.y)} cross validation runs "
        )

    def path(self) -> pd.DataFrame:
        """The points to join, with a gap after each run."""
        if not self.x:
            raise RError(f"{self.y_name} is one number, so there is no curve to plot. Read it with @y.values.")
        points = np.column_stack(
            [np.concatenate([[*run.numbers(), np.nan] for run in side]) for side in (self.x, self.y)]
        )
        points[~np.isfinite(points).all(axis=1)] = np.nan
        return pd.DataFrame(points, columns=[self.x_name, self.y_name])
