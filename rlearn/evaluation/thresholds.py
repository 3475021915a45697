"""The points of a ROC curve, as pROC's `coords` gives them. Fitted to its help page and its observed output."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import checked, choose
from rlearn.arrays import Booleans, Floats
from rlearn.describe.inputs import numbers
from rlearn.errors import ArgumentError
from rlearn.evaluation.curves import Roc

USUAL_COLUMNS = ("threshold", "specificity", "sensitivity")
_SHORT = {"t": "threshold", "npe": "1-npv", "ppe": "1-ppv"}


@np.errstate(divide="ignore", invalid="ignore")
def _measures(curve: Roc, thresholds: Floats, se: Floats, sp: Floats, weight: float) -> pd.DataFrame:
    """Everything that follows from the sensitivities and specificities. `weight` is that of the latter."""
    cases, controls = len(curve.cases), len(curve.controls)
    tp, tn = (se * cases).round(9), (sp * controls).round(9)
    fn, fp = cases - tp, controls - tn
    accuracy, npv, ppv = (tp + tn) / (cases + controls), tn / (tn + fn), tp / (tp + fp)
    table = {"threshold": thresholds, "specificity": sp, "sensitivity": se, "accuracy": accuracy}
    table |= {"tn": tn, "tp": tp, "fn": fn, "fp": fp, "npv": npv, "ppv": ppv}
    table |= {"fdr": 1 - ppv, "fpr": 1 - sp, "tpr": se, "tnr": sp, "fnr": 1 - se}
    table |= {f"1-{name}": 1 - table[name] for name in ("specificity", "sensitivity", "accuracy", "npv", "ppv")}
    table |= {"precision": ppv, "recall": se, "lr_pos": se / (1 - sp), "lr_neg": (1 - se) / sp}
    table |= {"youden": se + weight * sp, "closest.topleft": (1 - se) ** 2 + weight * (1 - sp) ** 2}
    return pd.DataFrame(table)


def _rates_at(curve: Roc, thresholds: Floats) -> tuple[Floats, Floats, Floats]:
    """A score that equals the threshold is called positive."""
    bars = thresholds if curve.direction == "<" else -thresholds
    missed, cleared = (np.sort(side).searchsorted(bars) for side in curve.oriented())
    return thresholds, (len(curve.cases) - missed) / len(curve.cases), cleared / len(curve.controls)


def _points(curve: Roc) -> tuple[Floats, Floats, Floats]:
    """Each threshold, with its sensitivity and specificity."""
    table = curve.tidy()
    cleared = (table["specificity"].to_numpy() * len(curve.controls)).round()
    return table["threshold"].to_numpy(), table["sensitivity"].to_numpy(), cleared / len(curve.controls)


def _reaching(thresholds: Floats, given: Floats, other: Floats, wanted: Floats) -> tuple[Floats, Floats]:
    """The thresholds and the `other` rate where the rising rate `given` is as `wanted`.

    Between two points of the curve the other rate is interpolated, and there is no threshold.
    """
    if ((wanted < 0) | (wanted > 1)).any():
        raise ArgumentError("A sensitivity or specificity must lie between 0 and 1.")
    after = given.searchsorted(wanted)
    before = np.maximum(after - 1, 0)
    is_point = given[after] == wanted
    share = (given[after] - wanted) / np.where(is_point, 1, given[after] - given[before])
    return np.where(is_point, thresholds[after], np.nan), other[after] + share * (other[before] - other[after])


def _located(curve: Roc, x: Floats, input: str) -> tuple[Floats, Floats, Floats]:
    if np.isnan(x).any():
        raise ArgumentError("x has missing values.")
    if input == "threshold":
        return _rates_at(curve, x)
    thresholds, se, sp = _points(curve)
    if input == "specificity":
        return *_reaching(thresholds, sp, se, x), x
    thresholds, sp = _reaching(thresholds[::-1], se[::-1], sp[::-1], x)
    return thresholds, x, sp


def _is_wanted(table: pd.DataFrame, which: str, best_method: str) -> Booleans:
    if which == "all":
        return np.ones(len(table), dtype=bool)
    if which == "best":
        merit = table["youden"] if best_method == "youden" else -table["closest.topleft"]
        return (merit == merit.max()).to_numpy()
    is_last_of_its_height = ~table["sensitivity"].duplicated(keep="last")
    return (is_last_of_its_height & ~table["specificity"].duplicated()).to_numpy()


@checked
def coords(
    curve: Any,
    x: Any = "all",
    input: Literal["threshold", "specificity", "sensitivity"] = "threshold",
    ret: Any = USUAL_COLUMNS,
    *,
    best_method: Literal["youden", "closest.topleft"] = "youden",
    best_weights: Sequence[float] = (1, 0.5),
) -> pd.DataFrame:
    """Points of a ROC curve, with a row for each, as in pROC.

    The best point flatters the rows that chose it. To choose a threshold and score it honestly,
    give `costs` to `train` or `cross_validate`.

    Parameters
    ----------
    curve
        The result of `roc`.
    x
        "all", "best" (several rows if they tie), "local maximas" (the corners), or numbers.
    input
        What those numbers are. A score that equals a threshold is called positive.
    ret
        The columns, or "all": threshold, specificity, sensitivity, accuracy, tn, tp, fn, fp, npv,
        ppv and others.
    best_method
        The greatest sum of sensitivity and specificity (Youden, 1950), or the least distance from a
        perfect score.
    best_weights
        The cost of a false negative over that of a false positive, and the share of cases in the
        population.

    Returns
    -------
    DataFrame
        A row for each point, with the columns in `ret`.

    Notes
    -----
    In R: `coords`, of the pROC package.

    See Also
    --------
    roc : Makes the curve.
    train : Chooses a threshold from costs.

    References
    ----------
    Youden (1950), Index for rating diagnostic tests, Cancer 3.

    Examples
    --------
    >>> coords(roc("Kyphosis ~ Start", data("kyphosis")), "best").round(3)
       threshold  specificity  sensitivity
    0       12.5        0.688        0.882
    """
    if not isinstance(curve, Roc):
        raise ArgumentError("coords needs the curve of one class, from roc(). Of several, pick one: curves[level].")
    weights = numbers(best_weights, "best_weights")
    if len(weights) != 2 or not 0 < weights[0] < np.inf or not 0 < weights[1] < 1:
        raise ArgumentError("best_weights must be a cost above 0 and a share between 0 and 1, such as (5, 0.1).")
    weight = (1 - weights[1]) / (weights[0] * weights[1])
    if isinstance(x, str):
        table = _measures(curve, *_points(curve), weight)
        table = table[_is_wanted(table, choose("x", x, ("all", "best", "local maximas")), best_method)]
    else:
        table = _measures(curve, *_located(curve, numbers(np.atleast_1d(x), "x"), input), weight)
    names = list(ret) if pd.api.types.is_list_like(ret) else [ret]
    if names != ["all"]:
        table = table[[choose("ret", _SHORT.get(name, name), table.columns) for name in names]]
    return table.reset_index(drop=True)
