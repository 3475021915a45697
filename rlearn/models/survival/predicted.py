"""The survival curves that a Cox model predicts, with the variance of Tsiatis (1981)."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rlearn.arrays import Data, Floats, Integers
from rlearn.errors import DataError, LimitError
from rlearn.formula.frame import ModelFrame
from rlearn.language.text import level_text
from rlearn.models.survival.curves import ConfType, Curve, counts_in, with_limits
from rlearn.models.survival.response import strata_labels, strata_of, survival_times
from rlearn.report.layout import row_names
from rlearn.syntax.nodes import names_in

if TYPE_CHECKING:
    from rlearn.models.survival.model import CoxModel

MOST_STEPS = 25_000_000


def _with_strata(model: "CoxModel", rows: pd.DataFrame) -> tuple[pd.DataFrame, bool]:
    """The rows with stand-ins for the strata's columns if they lack them, and whether they had their own."""
    terms, labels = model.frame.terms, strata_labels(model.frame)
    others = {label for term in terms.terms if not set(term) <= set(labels) for label in term}
    needed = {name for label in others for name in names_in(terms.variables[label])}
    inputs = model.training.inputs()
    names = {name for label in labels for name in names_in(terms.variables[label]) if name in inputs}
    absent = names - needed - set(rows.columns)
    return rows.assign(**{name: inputs[name].iloc[0] for name in absent}), bool(labels) and not absent


def _legends(rows: pd.DataFrame, names: list[str]) -> list[str]:
    """What sets each row apart, such as "arm=B", if one or two columns do. Otherwise its name."""
    varying = rows.loc[:, rows.nunique() > 1]
    if varying.shape[1] not in (1, 2) or varying.duplicated().any():
        return names if len(names) > 1 else [""]
    cells = [[f"{name}={level_text(value)}" for value in column.tolist()] for name, column in varying.items()]
    return [", ".join(parts) for parts in zip(*cells, strict=True)]


def _check_size(steps_by_row: Integers) -> None:
    if steps_by_row.sum() > MOST_STEPS:
        raise LimitError(
            f"The curves of {len(steps_by_row):,} rows have {steps_by_row.sum():,} steps in all; the limit is "
            f'{MOST_STEPS:,}. Give fewer rows, or use predict(type="survival") for one time in each row.'
        )


def predicted_curves(model: "CoxModel", newdata: Data | None, conf_type: ConfType, level: float) -> Iterator[Curve]:
    """A curve for each row in its own stratum or, if the rows name none, in every stratum."""
    fit = model.likelihood_for()
    problem, sets, strata = fit.problem, fit.problem.sets, strata_of(model.frame)
    counts, parts, sizes = counts_in(sets, problem.weights), sets.by_stratum(), strata.counts().tolist()
    hazard, variance = sets.running(fit.hazard), sets.running(fit.hazard_variance())
    means, covariance = sets.running(fit.hazard_times_mean()), model.var.to_numpy()

    def steps(x: Floats, offset: float, stratum: int) -> pd.DataFrame:
        slots, centred = parts[stratum], x - problem.means
        risk = np.exp(centred @ fit.coefficients + offset - fit.shift)
        slopes = np.outer(hazard[slots], centred) - means[slots]
        error = risk * np.sqrt(variance[slots] + (slopes @ covariance * slopes).sum(axis=1))
        surv = np.exp(-risk * hazard[slots])
        columns = {name: values[slots] for name, values in counts.items()}
        columns |= with_limits(surv, surv * error, conf_type, level)
        return pd.DataFrame(columns | {"cumhaz": risk * hazard[slots]})

    if newdata is None:
        if any(len(term) > 1 and set(term) & set(strata_labels(model.frame)) for term in model.frame.terms.terms):
            raise DataError("The effects differ between strata, so no subject is typical of all. Give newdata.")
        offset = float(np.average(problem.offset, weights=problem.weights))
        for code, label in enumerate(strata.levels):
            yield Curve(label, sizes[code], steps(model.means.to_numpy(), offset, code))
        return
    rows, have_strata = _with_strata(model, model.frame.blueprint.as_rows(newdata))
    frame = model.frame_for(rows)
    if not len(rows) or len(frame) < len(rows):
        raise DataError("A curve needs a value of every predictor, but newdata is empty or has missing values.")
    lengths = np.array([part.stop - part.start for part in parts])
    _check_size(lengths[model.strata_for(frame)] if have_strata else np.full(len(rows), sets.size))
    x, names = model.matrix_for(frame), row_names(rows.index)
    if len(set(names)) < len(names):
        names = row_names(pd.RangeIndex(len(names)))
    offsets = np.zeros(len(x)) if frame.offset is None else frame.offset
    legends = _legends(rows.filter(list(model.training.sources)), names)
    if len(rows) == 1:
        names = [""]
    if have_strata:
        for row, code in enumerate(model.strata_for(frame)):
            yield Curve(names[row], sizes[code], steps(x[row], offsets[row], code), legend=legends[row])
        return
    for row, name in enumerate(names):
        for code, label in enumerate(strata.levels):
            legend = f"{label}, {legends[row]}".strip(", ")
            yield Curve(label, sizes[code], steps(x[row], offsets[row], code), name, legend)


def expected_events(model: "CoxModel", frame: ModelFrame, newdata: Data | None) -> tuple[Floats, Floats]:
    """The cumulative hazard over each row's own follow-up, and its standard error."""
    fit = model.likelihood_for()
    sets, strata = fit.problem.sets, model.strata_for(frame)
    if newdata is None:
        y = survival_times(frame)
    else:
        y = model.times_for(newdata)[slice(None) if frame.positions is None else frame.positions]
    cumulative = sets.running(np.column_stack([fit.hazard, fit.hazard_variance(), fit.hazard_times_mean()]))
    sums = np.empty((len(y), cumulative.shape[1]))
    for code, slots in enumerate(sets.by_stratum()):
        rows = strata == code
        from_zero = np.vstack([np.zeros(cumulative.shape[1]), cumulative[slots]])
        reached = from_zero[np.searchsorted(sets.time[slots], y[rows, :-1], side="right")]
        sums[rows] = reached[:, 0] if y.shape[1] == 2 else reached[:, 1] - reached[:, 0]
    sums[np.isnan(y[:, :-1]).any(axis=1)] = np.nan
    centred = model.matrix_for(frame) - fit.problem.means
    risk = np.exp(centred @ fit.coefficients + (0 if frame.offset is None else frame.offset) - fit.shift)
    slopes = sums[:, :1] * centred - sums[:, 2:]
    errors = risk * np.sqrt(sums[:, 1] + (slopes @ model.var.to_numpy() * slopes).sum(axis=1))
    return fit.expected() if newdata is None else risk * sums[:, 0], errors
