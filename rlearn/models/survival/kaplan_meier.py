"""`survfit`: Kaplan and Meier's curves, or those that a Cox model predicts."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arguments import Level, checked
from rlearn.arrays import Data, Floats, PerRow
from rlearn.core.call import spelling
from rlearn.core.method import Method
from rlearn.core.request import Training, call_text
from rlearn.engines.risk_sets import RiskSets, ratio
from rlearn.errors import ArgumentError
from rlearn.models.survival.curves import ConfType, Curve, SurvivalCurves, counts_in, with_limits
from rlearn.models.survival.model import CoxModel
from rlearn.models.survival.predicted import predicted_curves
from rlearn.models.survival.response import (
    are_sampling_weights,
    groups_of,
    refuse_interactions,
    survival_times,
    weights_of,
)
from rlearn.syntax.nodes import Argument, Call


def _jackknife_variance(sets: RiskSets, weights: Floats, hazard: Floats, survivors: Floats) -> Floats:
    """Of log survival: the sum of each row's squared influence, which grows while it is at risk and then stays."""
    steps = ratio(hazard, survivors)
    so_far, own = sets.running(steps), sets.while_at_risk(steps)
    at_entry, squares = so_far[sets.last] - own, weights**2
    final = own - sets.is_event * ratio(1, survivors)[sets.last]
    moments = squares[:, None] * at_entry[:, None] ** np.arange(3)
    staying = (sets.at_risk(moments) - sets.ending(moments)).T
    growing = so_far**2 * staying[0] - 2 * so_far * staying[1] + staying[2]
    return (growing + sets.running(sets.ending(squares * final**2))).clip(0)


def _estimate(
    training: Training, *, conf_int: Level = 0.95, conf_type: ConfType = "log", robust: bool | None = None
) -> SurvivalCurves:
    frame = training.frame
    refuse_interactions(frame)
    if frame.weights is not None:
        frame = frame.take(np.flatnonzero(frame.weights))
    y, weights, groups = survival_times(frame), weights_of(frame), groups_of(frame, frame.terms.predictors)
    sets = RiskSets(y, groups.codes)
    counts, surv = counts_in(sets, weights), sets.product_limit(weights)
    hazard, survivors = counts["n_event"] / counts["n_risk"], counts["n_risk"] - counts["n_event"]
    robust = are_sampling_weights(weights) if robust is None else robust
    if robust:
        error = surv * np.sqrt(_jackknife_variance(sets, weights, hazard, survivors))
    else:  # Greenwood's formula
        error = np.where(surv > 0, surv * np.sqrt(sets.running(ratio(hazard, survivors))), np.nan)
    steps = pd.DataFrame(counts | with_limits(surv, error, conf_type, conf_int) | {"cumhaz": sets.running(hazard)})
    parts = zip(groups.levels, groups.counts().tolist(), sets.by_stratum(), strict=True)
    return SurvivalCurves(
        call=call_text(training.request.call()),
        curves=tuple(Curve(label, size, steps.iloc[slots].reset_index(drop=True)) for label, size, slots in parts),
        conf_int=conf_int,
        conf_type=conf_type,
        n_missing=frame.n_missing,
        robust=robust,
    )


_SURVFIT = Method(
    "survfit",
    "Kaplan-Meier curves",
    _estimate,
    ("survival",),
    accepts=("weights",),
    call_order=("formula", "data", "weights", "subset", "na_action", "robust"),
    matrix_response=True,
)


@checked
def survfit(
    formula: Any,
    data: Data | None = None,
    weights: PerRow | None = None,
    subset: PerRow | None = None,
    na_action: str = "omit",
    *,
    newdata: Data | None = None,
    conf_int: Level = 0.95,
    conf_type: ConfType = "log",
    robust: bool | None = None,
    env: Mapping[str, Any] | None = None,
) -> SurvivalCurves:
    """Survival curves: the share still without the event at each time.

    Parameters
    ----------
    formula : str or a model from `coxph`
        "Surv(time, status) ~ group" gives a Kaplan-Meier curve for each group, and "~ 1" a single
        one.
    data : frame
        The formula's columns.
    newdata : frame
        For a Cox model, the subjects whose curves to predict. Without it, one curve at the model's
        `means`.
    conf_int : float
        The level of the pointwise intervals.
    conf_type : "log", "log-log", "plain", "logit", "arcsin" or "none"
        The scale on which the intervals are symmetric.
    robust : bool
        Jackknife errors in place of Greenwood's. The default if a weight is not a whole number.

    Returns
    -------
    SurvivalCurves
        `summary(curves, times=[...])` reads them at chosen times, and `plot` draws them.

    Notes
    -----
    In R: `survfit`, of the survival package.

    See Also
    --------
    survdiff, coxph : Test whether groups differ, and by how much.

    References
    ----------
    Kaplan and Meier (1958), Nonparametric estimation from incomplete observations, JASA 53.

    Examples
    --------
    >>> trial = {"weeks": [6, 7, 10, 13, 16, 22], "relapsed": [1, 1, 0, 1, 1, 0]}
    >>> summary(survfit("Surv(weeks, relapsed) ~ 1", trial), times=12).surv.round(3).tolist()
    [0.667]
    """
    options = {"weights": weights, "subset": subset, "robust": robust, "env": env}
    if not isinstance(formula, CoxModel):
        if newdata is not None:
            raise ArgumentError("newdata needs a model: survfit(coxph(formula, data), newdata=...).")
        return _SURVFIT.fit(formula, data, na_action=na_action, conf_int=conf_int, conf_type=conf_type, **options)
    unused = [name for name, value in options.items() if value is not None]
    if na_action != "omit":
        unused.append("na_action")
    if data is not None and newdata is not None:
        unused.append("data")
    if unused:
        raise ArgumentError(f"The curves of a Cox model take newdata, conf_int and conf_type, but not {unused[0]}.")
    rows = data if newdata is None else newdata
    shown = {"formula": formula, "newdata": rows, "conf.int": conf_int, "conf.type": conf_type}
    hidden = {"newdata": rows is None, "conf.int": conf_int == 0.95, "conf.type": conf_type == "log"}
    arguments = [Argument(name, spelling(name, value, {})) for name, value in shown.items() if not hidden.get(name)]
    return SurvivalCurves(
        call=call_text(Call("survfit", tuple(arguments))),
        curves=tuple(predicted_curves(formula, rows, conf_type, conf_int)),
        conf_int=conf_int,
        conf_type=conf_type,
        predicted=True,
    )
