"""Survival curves as a value: their intervals, medians, printouts and tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arguments import checked
from rlearn.arrays import Column, Floats
from rlearn.core.model import missing_note
from rlearn.engines.risk_sets import TOLERANCE, RiskSets
from rlearn.errors import ArgumentError
from rlearn.models.linear.inference import quantile
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import Grid, frame_layout, series_layout
from rlearn.report.numbers import format_numbers, number_text
from rlearn.report.settings import settings

if TYPE_CHECKING:
    from plotnine import ggplot

ConfType: TypeAlias = Literal["log", "log-log", "plain", "logit", "arcsin", "none"]
_COUNTS = ["time", "n_risk", "n_event", "n_censor"]
_AT_START = {"surv": 1.0, "std_err": 0.0, "cumhaz": 0.0, "lower": 1.0, "upper": 1.0}


def counts_in(sets: RiskSets, weights: Floats) -> dict[str, Floats]:
    """The time of each slot, and the weight that is at risk, has an event and is censored there."""
    ending = [sets.ending(weights * sets.is_event), sets.ending(weights * ~sets.is_event)]
    return dict(zip(_COUNTS, [sets.time, sets.at_risk(weights), *ending], strict=True))


@np.errstate(all="ignore")
def with_limits(surv: Floats, error: Floats, conf_type: ConfType, level: float) -> dict[str, Floats]:
    """A curve, its standard error, and an interval that is symmetric on the scale that `conf_type` names."""
    columns = {"surv": surv, "std_err": error}
    if conf_type == "none":
        return columns
    margin = quantile(level) * np.array([-error, error])
    if conf_type == "plain":
        limits = surv + margin
    elif conf_type == "log":
        limits = np.where(error == 0, surv, surv * np.exp(margin / surv))
    elif conf_type == "log-log":
        limits = np.where(error == 0, surv, surv ** np.exp(margin / (surv * np.log(surv))))
    elif conf_type == "logit":
        limits = np.where(error == 0, surv, 1 / (1 + (1 / surv - 1) * np.exp(-margin / (surv * (1 - surv)))))
    else:
        angles = np.arcsin(np.sqrt(surv)) + margin / (2 * np.sqrt(surv * (1 - surv)))
        limits = np.where(error == 0, surv, np.sin(angles.clip(0, np.pi / 2)) ** 2)
    lower, upper = limits.clip(0, 1)
    return columns | {"lower": lower, "upper": upper}


def _median(time: Floats, curve: Floats) -> float:
    """When a curve reaches one half. If it rests there, the middle of that stretch."""
    reached, passed = time[curve < 0.5 + TOLERANCE], time[curve <= 0.5 - TOLERANCE]
    if not len(reached):
        return np.nan
    return (reached[0] + passed[0]) / 2 if len(passed) else reached[0]


@dataclass(frozen=True, eq=False)
class Curve:
    """One curve of `n` rows. `subject` names the row of new data, if several share the stratum's times.

    A plot calls it by its `legend`, if it has one.
    """

    stratum: str
    n: int
    steps: pd.DataFrame
    subject: str = ""
    legend: str = ""

    @property
    def label(self) -> str:
        return ", ".join(part for part in (self.stratum, self.subject) if part)

    def at(self, times: Floats) -> pd.DataFrame:
        """The curve at increasing times, with the events and censorings since the time before."""
        steps = self.steps
        done = np.searchsorted(steps["time"], times, side="right")
        columns = {"time": times, "n_risk": np.append(steps["n_risk"], 0)[np.searchsorted(steps["time"], times)]}
        for name in ("n_event", "n_censor"):
            columns[name] = np.diff(np.append(0, steps[name].cumsum())[done], prepend=0)
        for name in steps.columns.drop(_COUNTS):
            columns[name] = np.append(_AT_START[name], steps[name])[done]
        return pd.DataFrame(columns)

    def restricted_mean(self, end: float) -> tuple[float, float]:
        """The area under the curve up to `end`, and its standard error."""
        time, at_risk, events, surv = self.steps[["time", "n_risk", "n_event", "surv"]].to_numpy().T
        areas = surv * np.diff(time, append=end)
        variances = np.divide(events, at_risk * (at_risk - events), out=np.zeros(len(time)), where=at_risk > events)
        return time[0] + areas.sum(), np.sqrt(areas[::-1].cumsum()[::-1] ** 2 @ variances)


@record
class _Curves(Report):
    """The columns of `curves` as fields. Strata follow one another, and rows of new data stand side by side."""

    call: str
    curves: tuple[Curve, ...]
    conf_int: float
    conf_type: ConfType
    n_missing: int = 0

    def _first_subject(self) -> list[Curve]:
        return [curve for curve in self.curves if curve.subject == self.curves[0].subject]

    def _column(self, name: str) -> Floats:
        if name not in self.curves[0].steps:
            raise ArgumentError('These curves have no limits, as conf_type is "none".')
        if name in _COUNTS or not self.curves[0].subject:
            return np.concatenate([curve.steps[name] for curve in self._first_subject()])
        values = np.concatenate([curve.steps[name] for curve in self.curves])
        return values.reshape(-1, len(self.time)).T

    time = property(lambda self: self._column("time"))
    n_risk = property(lambda self: self._column("n_risk"))
    n_event = property(lambda self: self._column("n_event"))
    n_censor = property(lambda self: self._column("n_censor"))
    surv = property(lambda self: self._column("surv"))
    cumhaz = property(lambda self: self._column("cumhaz"))
    lower = property(lambda self: self._column("lower"))
    upper = property(lambda self: self._column("upper"))

    @property
    def n(self) -> np.ndarray:
        return np.array([curve.n for curve in self._first_subject()])

    def tidy(self) -> pd.DataFrame:
        """A row for each time of each curve, under broom's names. `std.error` is that of the estimate."""
        names = {"surv": "estimate", "std_err": "std.error", "upper": "conf.high", "lower": "conf.low"}
        table = pd.concat([curve.steps.assign(strata=curve.label) for curve in self.curves], ignore_index=True)
        unwanted = ["cumhaz"] if self.curves[0].label else ["cumhaz", "strata"]
        return table.drop(columns=unwanted).rename(columns=lambda name: names.get(name, name.replace("_", ".")))


@record
class CurveSummary(_Curves):
    """Survival curves at chosen times. `table` has each curve's counts, restricted mean and median."""

    table: pd.DataFrame
    std_err = property(lambda self: self._column("std_err"))

    @property
    def strata(self) -> pd.Categorical | None:
        """The stratum of each time."""
        curves = self._first_subject()
        codes = np.repeat(np.arange(len(curves)), [len(curve.steps) for curve in curves])
        return pd.Categorical.from_codes(codes, [curve.stratum for curve in curves]) if curves[0].stratum else None

    def blocks(self) -> Iterator[Block]:
        yield f"Call: {self.call}\n"
        if self.n_missing:
            yield f"{missing_note(self.n_missing)} "
        for curve in self._first_subject():
            if curve.stratum:
                yield f"{'':16}{curve.stratum} "
            table = self._shown(curve)
            if len(table) == 1 and curve.stratum:
                yield series_layout(table.iloc[0], settings.fewer_digits(4))
            elif len(table):
                yield _time_table(table, self.conf_type)
            else:
                yield "     " + " ".join(table.columns)
            if curve.stratum:
                yield ""

    def _shown(self, curve: Curve) -> pd.DataFrame:
        if curve.subject:
            alike = [other.steps["surv"] for other in self.curves if other.stratum == curve.stratum]
            columns = {f"survival{number}": surv for number, surv in enumerate(alike, 1)}
            table = curve.steps[_COUNTS[:3]].assign(**columns)
        else:
            table = curve.steps.drop(columns=["n_censor", "cumhaz"])
        level = number_text(100 * self.conf_int)
        names = {"surv": "survival", "lower": f"lower {level}% CI", "upper": f"upper {level}% CI"}
        return table.rename(columns=lambda name: names.get(name, name.replace("_", ".")))


@record
class SurvivalCurves(_Curves):
    """What `survfit` gives. Curves that are `predicted` come from a model, and `robust` ones have jackknife errors.

    Attributes
    ----------
    time, n_risk, n_event, n_censor
        The times, with the numbers at risk, having the event, and censored at each.
    surv, lower, upper
        The share still without the event, and its confidence limits.
    std_err
        The standard error of the logarithm of `surv` or, if `robust`, of `surv` itself.
    cumhaz
        The cumulative hazard.
    strata
        How many of the times belong to each curve.
    table
        Each curve's counts and median.
    """

    predicted: bool = False
    robust: bool = False

    @property
    def std_err(self) -> Floats:
        """As in R, the standard error of the logarithm of survival or, if `robust`, of survival itself."""
        if self.robust:
            return self._column("std_err")
        return np.divide(self._column("std_err"), self.surv, out=np.full(self.surv.shape, np.inf), where=self.surv > 0)

    @property
    def strata(self) -> pd.Series | None:
        """The number of times in each stratum."""
        sizes = {curve.stratum: len(curve.steps) for curve in self._first_subject()}
        return None if "" in sizes else pd.Series(sizes)

    @property
    def table(self) -> pd.DataFrame:
        """Each curve's counts, its mean up to the last time of any, and its median with limits."""
        end, rows = self.time.max(), []
        medians = {"surv": "median", "lower": f"{self.conf_int:g}LCL", "upper": f"{self.conf_int:g}UCL"}
        for curve in self.curves:
            steps = curve.steps
            row = {"records": curve.n, "n.max": steps["n_risk"].max(), "n.start": steps["n_risk"].iloc[0]}
            row["events"] = steps["n_event"].sum()
            row["rmean"], row["se(rmean)"] = curve.restricted_mean(end)
            for name in steps.columns.intersection(list(medians)):
                row[medians[name]] = _median(steps["time"].to_numpy(), steps[name].to_numpy())
            rows.append(row)
        return pd.DataFrame(rows, [curve.label or "[1,]" for curve in self.curves], dtype=float)

    def blocks(self) -> Iterator[Block]:
        yield f"Call: {self.call}\n"
        if self.n_missing:
            yield f"   {missing_note(self.n_missing)} "
        table = self.table.drop(columns=["rmean", "se(rmean)"])
        if table["n.max"].equals(table["n.start"]):
            table = table.drop(columns="n.start").rename(columns={"n.max": "n"})
            if table["records"].equals(table["n"]):
                table = table.drop(columns="records")
        yield frame_layout(table, settings.fewer_digits(4))

    @checked
    def summary(
        self, times: float | Column | range | None = None, censored: bool = False, extend: bool = False
    ) -> CurveSummary:
        """The curves at each event, at each `censored` time too, or at `times`, past a curve's end if `extend`."""
        curves = []
        for curve in self.curves:
            time = curve.steps["time"].to_numpy()
            if times is None:
                wanted = time if censored else time[curve.steps["n_event"] > 0]
            else:
                wanted = _increasing(times)
                wanted = wanted if extend else wanted[wanted <= time[-1]]
            curves.append(replace(curve, steps=curve.at(wanted)))
        shared = {name: getattr(self, name) for name in ("call", "conf_int", "conf_type", "n_missing")}
        return CurveSummary(curves=tuple(curves), table=self.table, **shared)

    def glance(self) -> pd.DataFrame:
        """`table`, with a row for each curve."""
        table = self.table.rename_axis("strata")
        return table.reset_index(drop=not self.curves[0].label)

    @checked
    def plot(
        self,
        conf_int: bool = True,
        mark_time: bool | None = None,
        risk_table: bool | None = None,
        fun: Literal["surv", "event", "cumhaz"] = "surv",
    ) -> "ggplot":
        """The curves with their bands and, unless they are predicted, censoring marks and the numbers at risk.

        `fun` draws survival, the share with an event, or the cumulative hazard.
        """
        from rlearn.models.survival.plots import curve_plot

        marks = not self.predicted if mark_time is None else mark_time
        counts = not self.predicted if risk_table is None else risk_table
        return curve_plot(self, conf_int and self.conf_type != "none", marks, counts, fun)


def _time_table(table: pd.DataFrame, conf_type: ConfType) -> Grid:
    """Where a curve reaches zero, R shows its error as NaN and any but plain limits as NA."""
    digits = settings.fewer_digits(4)
    undefined = table.columns if conf_type == "plain" else ["std.err"]
    cells = [format_numbers(table[name], digits, na="NaN" if name in undefined else "NA") for name in table.columns]
    return Grid([""] * len(table), table.columns.tolist(), cells)


def _increasing(times: float | Column | Sequence[float]) -> Floats:
    numbers = pd.to_numeric(np.ravel(np.asarray(times)), errors="coerce").astype(float)
    if not len(numbers) or not np.isfinite(numbers).all():
        raise ArgumentError("times must be one or more numbers, none of them missing or infinite.")
    return np.sort(numbers)
