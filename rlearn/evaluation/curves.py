"""ROC and precision-recall curves, and the areas under them.

Parameters
----------
response : values, model or formula
    The true classes; a fitted model; or "outcome ~ score", which names two columns.
curve
    The result of `roc`, or the first argument that `roc` would take.
predictor : values or DataFrame
    After true classes, a score for each row or a frame of class probabilities. After a model or a
    formula, the test data.
models
    A list or dict of fitted models or of curves, or the result of `compare`.
data : DataFrame
    The test rows.

References
----------
Fawcett (2006), An introduction to ROC analysis, Pattern Recognition Letters 27.
"""

import math
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Level, checked
from rlearn.arrays import Floats
from rlearn.core.call import data_label, variable_name
from rlearn.core.decisions import positive_class
from rlearn.core.model import SupervisedModel, call_block
from rlearn.describe.inputs import factor, numbers, variables
from rlearn.errors import ArgumentError, DataError, FormulaError, listing
from rlearn.evaluation.confusion import check_paired, known_rows
from rlearn.evaluation.metrics import Noted, area_under
from rlearn.formula.terms import Formula
from rlearn.language.ranks import average_ranks
from rlearn.language.text import level_text
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import frame_layout
from rlearn.report.numbers import format_number

if TYPE_CHECKING:
    from plotnine import ggplot


@record
class Roc(Report):
    """The scores of the `cases`, of the `positive` class, and of the `controls`.

    With direction ">", cases score lower. `data_name` is that of the frame, if a formula named the
    columns.

    Attributes
    ----------
    auc
        The area under the curve. With more than two classes, the mean of their areas.
    """

    cases: Floats
    controls: Floats
    positive: str
    negative: str
    direction: str
    names: tuple[str, str]
    data_name: str | None = None

    def oriented(self) -> tuple[Floats, Floats]:
        """The scores of the cases and of the controls, turned so that cases score higher."""
        return (self.cases, self.controls) if self.direction == "<" else (-self.cases, -self.controls)

    @property
    def auc(self) -> float:
        scores = np.concatenate(self.oriented())
        area = area_under(scores, np.arange(len(scores)) < len(self.cases))
        return Noted(area, f"Area under the curve: {format_number(area, 4)}")

    def tidy(self) -> pd.DataFrame:
        """A row for each threshold between two scores, from calling every row positive to calling none."""
        cases, controls = map(np.sort, self.oriented())
        values = np.unique(np.concatenate([cases, controls]))
        lowest = np.append(values, np.nan)  # the least score that is called positive; NaN sorts after them all
        found, false = (len(side) - side.searchsorted(lowest) for side in (cases, controls))
        thresholds = np.concatenate([[-np.inf], values[:-1] / 2 + values[1:] / 2, [np.inf]])
        table = {"threshold": thresholds if self.direction == "<" else -thresholds, "sensitivity": found / len(cases)}
        table["specificity"] = 1 - false / len(controls)
        table["precision"] = found / np.where(found + false, found + false, np.nan)
        return pd.DataFrame(table)

    @property
    def thresholds(self) -> Floats:
        return self.tidy()["threshold"].to_numpy()

    @property
    def sensitivities(self) -> Floats:
        return self.tidy()["sensitivity"].to_numpy()

    @property
    def specificities(self) -> Floats:
        return self.tidy()["specificity"].to_numpy()

    def interval(self, conf_level: float) -> tuple[float, float]:
        """From the variance of DeLong, DeLong and Clarke-Pearson (1988), by ranks."""
        from scipy.special import ndtri

        cases, controls = self.oriented()
        if min(len(cases), len(controls)) < 2:
            return math.nan, math.nan
        ranks = average_ranks(np.concatenate([cases, controls]))
        placements = (
            (ranks[: len(cases)] - average_ranks(cases)) / len(controls),
            (ranks[len(cases) :] - average_ranks(controls)) / len(cases),
        )
        margin = ndtri((1 + conf_level) / 2) * math.sqrt(sum(part.var(ddof=1) / len(part) for part in placements))
        return max(0, self.auc - margin), min(1, self.auc + margin)

    def blocks(self) -> Iterator[Block]:
        response, predictor = self.names
        if self.data_name is None:
            yield call_block(f"roc.default(response = {response}, predictor = {predictor})")
        else:
            yield call_block(f"roc.formula(formula = {response} ~ {predictor}, data = {self.data_name})")
        controls = f"{len(self.controls)} controls ({response} {self.negative})"
        yield f"Data: {predictor} in {controls} {self.direction} {len(self.cases)} cases ({response} {self.positive})."
        yield repr(self.auc)

    def plot(self) -> "ggplot":
        return _plot({self.names[1]: self}, type(self))


@record
class PrecisionRecall(Roc):
    """The same scores, read as precision against recall."""

    @property
    def auc(self) -> float:
        """The average precision: each gain in recall, times the precision there."""
        table = self.tidy()
        area = float(-np.diff(table["sensitivity"]) @ table["precision"].to_numpy()[:-1])
        return Noted(area, f"Average precision: {format_number(area, 4)}")

    def blocks(self) -> Iterator[Block]:
        share = len(self.cases) / (len(self.cases) + len(self.controls))
        yield f"Precision-recall curve of {self.names[1]} (positive class: {self.positive}, {share:.1%} of the rows)"
        yield repr(self.auc)


@record
class OneVersusRest(Report):
    """A curve for each class against all the others. `auc` is the mean of their areas."""

    curves: dict[str, Roc]

    def __getitem__(self, level: Any) -> Roc:
        return self.curves[positive_class(tuple(self.curves), level, 0)]

    @property
    def auc(self) -> float:
        area = float(np.mean([curve.auc for curve in self.curves.values()]))
        return Noted(area, f"Mean area under the curves: {format_number(area, 4)}")

    def blocks(self) -> Iterator[Block]:
        areas = pd.DataFrame({"cases": len(c.cases), "area": float(c.auc)} for c in self.curves.values())
        yield from ("Each class against the rest:", frame_layout(areas.set_axis(list(self.curves)), 4), repr(self.auc))

    def tidy(self) -> pd.DataFrame:
        tables = {level: curve.tidy() for level, curve in self.curves.items()}
        return pd.concat(tables, names=["class"]).reset_index(level=0).reset_index(drop=True)

    def plot(self) -> "ggplot":
        return _plot(self.curves, type(next(iter(self.curves.values()))))


def _from_formula(formula: str, data: Any) -> tuple[pd.Series, pd.Series]:
    """The classes and the score of pROC's `classes ~ score`."""
    frame = variables(formula, data).to_pandas()
    if Formula.read(formula).left is None or frame.shape[1] != 2:
        raise FormulaError('A curve needs the classes and one score, as in "outcome ~ score".')
    return frame.iloc[:, 0], frame.iloc[:, 1]


def _scored(response: Any, predictor: Any) -> tuple[Any, Any, tuple[str, str]]:
    """The classes, their scores and the names of both, from any form that `roc` takes."""
    names = data_label(response, "response"), data_label(predictor, "predictor")
    if isinstance(response, SupervisedModel):
        model = response
        if predictor is None:
            raise ArgumentError("Give the test data too: a model always looks better on the rows that it learned from.")
        names = str(model.frame.terms.response), variable_name(model) or model.method
        response = pd.Categorical(model.truth_in(predictor), model.classes.levels)
        predictor = model.predictions_for("prob", predictor)
    elif predictor is None:
        raise ArgumentError("Give the observed classes and a score for each row, or a model and test data.")
    elif isinstance(response, str):
        response, predictor = _from_formula(response, predictor)
        names = str(response.name), str(predictor.name)
    return response, predictor, names


def _curves(kind: type[Roc], response: Any, predictor: Any, positive: Any, direction: str) -> Any:
    data_name = data_label(predictor, "data") if isinstance(response, str) else None
    response, predictor, names = _scored(response, predictor)
    truth = factor(response, "response")
    check_paired(predictor=predictor, response=response)
    present = truth.without_unused().levels
    if len(present) < 2:
        raise DataError(f"A curve needs rows of at least two classes, but there is only {listing(present) or 'none'}.")

    def curve(level: str, scores: Floats, direction: str) -> Roc:
        known, is_case = known_rows(np.isnan(scores) | (truth.codes < 0)), truth.codes == truth.levels.index(level)
        cases, controls = scores[known & is_case], scores[known & ~is_case]
        if not len(cases) or not len(controls):
            raise DataError("All the rows that have a score are of one class.")
        if direction == "auto":
            direction = "<" if np.median(controls) <= np.median(cases) else ">"
        others = "/".join(other for other in present if other != level)
        return kind(
            cases=cases,
            controls=controls,
            positive=level,
            negative=others,
            direction=direction,
            names=names,
            data_name=data_name,
        )

    if not isinstance(predictor, pd.DataFrame):
        if len(present) > 2 and positive is None:
            if len(factor(predictor, "predictor").without_unused().levels) == 2:
                raise DataError(
                    f"The classes have {len(present):,} values and the scores only 2, so they seem to be swapped. "
                    "Give the observed classes first, and then the scores."
                )
            raise DataError(
                f"There are {len(present)} classes. Give a column of probabilities for each, or name the positive one."
            )
        return curve(positive_class(present, positive, 1), numbers(predictor, "predictor"), direction)
    columns = {level_text(name): column.to_numpy(dtype=float) for name, column in predictor.items()}
    wanted = present if len(present) > 2 and positive is None else [positive_class(present, positive, 1)]
    if unknown := [level for level in wanted if level not in columns]:
        raise DataError(f"There is no column of probabilities for the class {listing(unknown)}.")
    curves = {level: curve(level, columns[level], ">" if direction == ">" else "<") for level in wanted}
    return curves[wanted[0]] if len(wanted) == 1 else OneVersusRest(curves=curves)


def _as_curve(kind: type[Roc], given: Any, predictor: Any, positive: Any, direction: str) -> Any:
    """A curve that is ready, or that of these arguments."""
    if not isinstance(given, Roc | OneVersusRest):
        return _curves(kind, given, predictor, positive, direction)
    if positive is None:
        return given
    if isinstance(given, OneVersusRest):
        return given[positive]
    if level_text(positive) != given.positive:
        raise ArgumentError(f"This curve's positive class is {given.positive}. Give positive when you make the curve.")
    return given


@checked
def roc(
    response: Any,
    predictor: Any = None,
    *,
    data: Any = None,
    positive: Any = None,
    direction: Literal["auto", "<", ">"] = "auto",
) -> Roc | OneVersusRest:
    """The ROC curve: the sensitivity and specificity of a score at every threshold.

    It shows how well a score separates two classes, whatever threshold is chosen. Call it as
    `roc(observed, scores)`, `roc(model, test)` or `roc("outcome ~ score", data)`.

    Parameters
    ----------
    direction
        "<" if positive rows score higher, and ">" if lower. With "auto", as in pROC, a plain score
        is turned round if the positives' median is the lower one; probabilities never are.

    Returns
    -------
    Roc or OneVersusRest
        `plot` draws it, and `tidy` gives its points. More than two classes give a curve for each
        against the rest: pick one with `curves[level]`.

    Notes
    -----
    In R: `roc`, of the pROC package.

    See Also
    --------
    auc : The area under it.
    coords : Finds a threshold.
    plot_roc : Draws several models.

    Examples
    --------
    >>> kyphosis = data("kyphosis")
    >>> auc(roc(kyphosis["Kyphosis"], kyphosis["Start"]))
    Area under the curve: 0.8235
    """
    if data is not None:
        if predictor is not None or not isinstance(response, str | SupervisedModel):
            raise ArgumentError('data goes with a formula or a model, as in roc("outcome ~ score", data).')
        predictor = data
    return _curves(Roc, response, predictor, positive, direction)


@checked
def pr_curve(response: Any, predictor: Any = None, *, positive: Any = None) -> Roc | OneVersusRest:
    """The precision-recall curve: at each threshold, how many alarms are right and how many positives are found.

    It says more than a ROC curve when positives are rare. A high score speaks for the `positive`
    class.

    Returns
    -------
    PrecisionRecall or OneVersusRest
        `plot` draws it, and `tidy` gives its points. Its area is the average precision. More than
        two classes give a curve for each against the rest.

    Notes
    -----
    In R: `pr.curve`, of the PRROC package, is the nearest.

    See Also
    --------
    roc : Sensitivity against specificity.
    plot_pr : Draws several models.

    References
    ----------
    Davis and Goadrich (2006), The relationship between precision-recall and ROC curves, ICML.

    Examples
    --------
    >>> pr_curve(["no", "yes", "no", "yes"], [0.1, 0.4, 0.6, 0.9]).auc
    Average precision: 0.8333
    """
    return _curves(PrecisionRecall, response, predictor, positive, "<")


@checked
def auc(curve: Any, predictor: Any = None, *, positive: Any = None) -> float:
    """The area under a ROC curve, or under a precision-recall curve.

    For a ROC curve it is the chance that a random positive row outranks a random negative one: 1 is
    perfect, and 0.5 is guessing.

    Parameters
    ----------
    curve
        The result of `roc` or `pr_curve`, or the first argument that `roc` would take.

    Returns
    -------
    float
        The area, which prints with its name. For a precision-recall curve, the average precision.

    Notes
    -----
    In R: `auc`, of the pROC package.

    See Also
    --------
    roc : Makes the curve.
    ci_auc : Gives a confidence interval.

    Examples
    --------
    >>> auc([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9])
    Area under the curve: 0.75
    """
    return _as_curve(Roc, curve, predictor, positive, "auto").auc


@record
class AreaInterval(Report):
    """The area under an ROC curve, between its confidence limits.

    Attributes
    ----------
    lower, upper
        The confidence limits.
    auc
        The area itself.
    """

    lower: float
    auc: float
    upper: float
    conf_level: float

    def __iter__(self) -> Iterator[float]:
        return iter((self.lower, self.auc, self.upper))

    def blocks(self) -> Iterator[Block]:
        yield f"{100 * self.conf_level:g}% CI: {format_number(self.lower, 4)}-{format_number(self.upper, 4)} (DeLong)"


@checked
def ci_auc(curve: Any, predictor: Any = None, *, positive: Any = None, conf_level: Level = 0.95) -> AreaInterval:
    """DeLong's confidence interval for the area under a ROC curve.

    It shows how far the area might move on another test set of the same size. It is for the curve
    of one class.

    Returns
    -------
    AreaInterval
        An interval that holds 0.5 means that the score may be no better than guessing.

    Notes
    -----
    In R: `ci.auc`, of the pROC package.

    See Also
    --------
    roc : Makes the curve.
    auc : The area alone.

    References
    ----------
    DeLong, DeLong and Clarke-Pearson (1988), Comparing the areas under two or more correlated
    receiver operating characteristic curves, Biometrics 44.

    Examples
    --------
    >>> kyphosis = data("kyphosis")
    >>> ci_auc(roc(kyphosis["Kyphosis"], kyphosis["Start"]))
    95% CI: 0.7296-0.9175 (DeLong)
    """
    curve = _as_curve(Roc, curve, predictor, positive, "auto")
    if type(curve) is not Roc:
        raise ArgumentError("ci_auc needs the ROC curve of one class. Of several, pick one: curves[level].")
    lower, upper = curve.interval(conf_level)
    return AreaInterval(lower=lower, auc=float(curve.auc), upper=upper, conf_level=conf_level)


def positives_note(curves: Mapping[str, Roc]) -> str:
    positives = {curve.positive for curve in curves.values()}
    if len(positives) > 1 and positives == set(curves):
        return "Each class against the rest"
    return f"Positive class: {listing(sorted(positives))}"


def _plot(curves: Mapping[str, Roc], kind: type[Roc]) -> "ggplot":
    from rlearn.plots.scores import threshold_plot

    tables = {f"{name[:24]} ({curve.auc:.3f})": curve.tidy() for name, curve in curves.items()}
    return threshold_plot(tables, kind is PrecisionRecall, positives_note(curves))


def named_curves(kind: type[Roc], models: Any, data: Any, positive: Any) -> dict[str, Roc]:
    """A curve for each model or, of one model with several classes, for each class."""
    if isinstance(data, SupervisedModel | Roc):
        raise ArgumentError("Several models or curves go in one list, before any test data: [first, second].")
    if hasattr(models, "validations") or hasattr(models, "scored_classes"):  # their predictions are out of fold
        if data is not None:
            raise ArgumentError("A cross-validation brings its own held-out predictions, so it takes no data.")
        positive = models.positive if positive is None else positive
        runs = getattr(models, "validations", {"held out": models})
        held = {name: run.scored_classes() for name, run in runs.items()}
        models = {name: _curves(kind, truth, shares, positive, "<") for name, (truth, shares) in held.items()}
    elif not isinstance(models, Mapping):
        listed = models if isinstance(models, list | tuple) else [models]
        models = {
            variable_name(model) or f"{i}. {getattr(model, 'method', 'curve')}": model
            for i, model in enumerate(listed, 1)
        }
    curves = {str(name): _as_curve(kind, m, data, positive, "<") for name, m in models.items()}
    if not curves:
        raise ArgumentError("There is nothing to plot. Give at least one model or curve.")
    if several := [curve for curve in curves.values() if isinstance(curve, OneVersusRest)]:
        if len(curves) > 1:
            raise ArgumentError(
                f"To compare models of several classes, name the positive one: {listing(several[0].curves)}."
            )
        curves = dict(several[0].curves)
    return {name: kind(**vars(curve)) for name, curve in curves.items()}


@checked
def plot_roc(models: Any, data: Any = None, *, positive: Any = None) -> "ggplot":
    """Draw the ROC curves of several models together.

    A better model's curve is nearer the top left, and the diagonal is guessing.

    Returns
    -------
    ggplot
        A plotnine plot.

    Notes
    -----
    In R: `ggroc`, of the pROC package.

    See Also
    --------
    roc : One curve.
    plot_pr : For rare positives.
    compare : Cross-validates several models.

    Examples
    --------
    >>> learning, test = split_data(data("steps"), stratify="flue", seed=1)
    >>> picture = plot_roc({m: fit("flue ~ steps", learning, m) for m in ("logistic", "knn")}, test)
    """
    return _plot(named_curves(Roc, models, data, positive), Roc)


@checked
def plot_pr(models: Any, data: Any = None, *, positive: Any = None) -> "ggplot":
    """Draw the precision-recall curves of several models together.

    A better model's curve is nearer the top right. Prefer these to ROC curves when positives are
    rare.

    Returns
    -------
    ggplot
        A plotnine plot.

    Notes
    -----
    In R: `plot` of `pr.curve`, of the PRROC package, is the nearest.

    See Also
    --------
    pr_curve : One curve.
    plot_roc : The ROC curves.

    References
    ----------
    Davis and Goadrich (2006), The relationship between precision-recall and ROC curves, ICML.

    Examples
    --------
    >>> picture = plot_pr(compare("flue ~ steps", data("steps"), ["logistic", "knn"], seed=1))
    """
    return _plot(named_curves(PrecisionRecall, models, data, positive), PrecisionRecall)
