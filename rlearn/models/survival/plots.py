"""Pictures of survival curves, hazard ratios, and effects over time."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import plotnine as p9
from mizani.breaks import breaks_extended

from rlearn.arrays import Floats
from rlearn.errors import DataError, LimitError
from rlearn.models.fitting import fit
from rlearn.plots.figure import Plot
from rlearn.plots.intervals import interval_plot
from rlearn.plots.style import ACCENT, INK, LINE, colours, evenly, in_order, plain, point_alpha, slide_theme, titled
from rlearn.report.numbers import signif

if TYPE_CHECKING:
    from rlearn.models.survival.curves import Curve, SurvivalCurves
    from rlearn.models.survival.proportionality import ProportionalityTest

MOST_CURVES, MOST_COUNTED, MOST_STEPS = 30, 8, 2000
_AXES = {"surv": "Probability of survival", "event": "Probability of the event", "cumhaz": "Cumulative hazard"}


def _heights(steps: pd.DataFrame, fun: str) -> pd.DataFrame:
    heights = steps.filter(["surv", "lower", "upper"])
    if fun == "event":
        heights = 1 - heights
    elif fun == "cumhaz":
        heights = -np.log(heights.where(heights > 0))
    return heights.assign(time=steps["time"])


def _corners(curve: "Curve", start: float, fun: str) -> pd.DataFrame:
    """Both ends of each level stretch, so that a path or a ribbon through them makes steps."""
    time = curve.steps["time"].to_numpy()
    time = np.unique(np.concatenate([[start], time[evenly(len(time), MOST_STEPS)], time[-1:]]))
    corners = _heights(curve.at(time), fun).loc[np.arange(len(time)).repeat(2)[:-1]]
    return corners.assign(time=time.repeat(2)[1:])


def _stacked(tables: list[pd.DataFrame], labels: list[str]) -> pd.DataFrame:
    names = np.repeat(labels, [len(table) for table in tables])
    return pd.concat(tables, ignore_index=True).assign(curve=in_order(names, labels, 32))


def _risk_table(curves: "SurvivalCurves", labels: list[str], ticks: Floats, top: float) -> list[Any]:
    """A line of counts below the curves for each of them, in its colour."""
    line = 0.07 * top
    rows = [curve.at(ticks).assign(surv=-line * (2 + i)) for i, curve in enumerate(curves.curves)]
    counts = _stacked(rows, labels)
    counts["text"] = [f"{count:.0f}" for count in counts["n_risk"]]
    return [
        p9.annotate("rect", xmin=-np.inf, xmax=np.inf, ymin=-np.inf, ymax=-0.4 * line, fill="#F4F4F4"),
        p9.annotate("text", x=ticks[0], y=-line, label="Number at risk", ha="left", size=10, color=INK),
        p9.geom_text(p9.aes(label="text"), counts, size=10, show_legend=False),
    ]


def curve_plot(curves: "SurvivalCurves", band: bool, marks: bool, risk_table: bool, fun: str) -> p9.ggplot:
    count = len(curves.curves)
    if count > MOST_CURVES:
        raise LimitError(f"There are {count:,} curves; a plot holds {MOST_CURVES}. Group numbers with cut(x, 3).")
    labels = [curve.legend or curve.label or "All" for curve in curves.curves]
    labels = [", ".join(part.strip() for part in label.split(", ")) for label in labels]
    start, end = min(0, curves.time.min()), curves.time.max()
    corners = _stacked([_corners(curve, start, fun) for curve in curves.curves], labels)
    top = max(1, corners.drop(columns=["time", "curve"]).max(axis=None)) if fun == "cumhaz" else 1
    ticks, levels = (np.asarray(breaks_extended(n=6)(limits)) for limits in ((start, end or 1), (0, top)))
    ticks = ticks[(ticks >= start) & (ticks <= (end or 1))]
    plot, notes = Plot(corners, p9.aes("time", "surv", color="curve")), []
    if band:
        limits = p9.aes(ymin="lower", ymax="upper", fill="curve")
        plot += p9.geom_ribbon(limits, corners.dropna(), alpha=0.15, color="none")
        plot += p9.scale_fill_manual(colours(count), drop=False)
        notes.append(f"{100 * curves.conf_int:g}% bands.")
    plot += p9.geom_path(size=0.9, na_rm=True)
    censored = _stacked([_heights(curve.steps[curve.steps["n_censor"] > 0], fun) for curve in curves.curves], labels)
    if marks and len(censored):
        plot += p9.geom_point(data=censored.iloc[evenly(len(censored), MOST_STEPS)], shape="|", size=3, stroke=0.7)
        notes.append("Ticks: censored.")
    counted = count if risk_table and count <= MOST_COUNTED else 0
    if counted:
        plot += _risk_table(curves, labels, ticks, top)
    plot += [p9.scale_color_manual(colours(count), drop=False), p9.expand_limits(y=[0, top])]
    plot += [p9.scale_x_continuous(breaks=ticks), p9.scale_y_continuous(breaks=levels)]
    if count == 1:
        plot += p9.guides(color="none", fill="none")
    title = "Survival predicted by the Cox model" if curves.predicted else "Kaplan-Meier estimate"
    titles = {"title": title, "x": "Time", "y": _AXES[fun], "color": "", "fill": "", "caption": " ".join(notes) or None}
    return titled(plot, titles, slide_theme(7.5, 4.8 + 0.2 * counted))


def hazard_ratio_plot(table: pd.DataFrame) -> p9.ggplot:
    """An infinite coefficient has no place on the scale, so it is left out, and named."""
    table = table.dropna(subset="estimate")
    is_bounded = (table["conf.low"] > 1e-100) & (table["conf.high"] < 1e100)
    if not is_bounded.any():
        raise DataError("No hazard ratio has a finite interval, so there is nothing to draw.")
    plot = interval_plot(table[is_bounded], "Hazard ratio (log scale)", "Hazard ratios with 95% intervals", 1)
    if not is_bounded.all():
        plot += p9.labs(caption=f"Unbounded, and not drawn: {', '.join(table['term'][~is_bounded])}"[:80])
    return plot + p9.scale_x_log10(labels=lambda ticks: [f"{tick:g}" for tick in ticks])


def effect_plot(test: "ProportionalityTest", terms: pd.Index, residuals: bool, df: int) -> p9.ggplot:
    if len(np.unique(test.x)) <= df + 1:
        raise DataError(f"A spline with {df} degrees of freedom needs more event times than there are. Lower df.")
    grid = pd.DataFrame({"x": np.linspace(test.x.min(), test.x.max(), 80)})
    labels = [f"{plain(term, 17, lines=1)} (p = {test.table['p'][term]:.2g})" for term in terms]
    points = [pd.DataFrame({"x": test.x, "fit": test.y[term].to_numpy()}) for term in terms]
    fits = [fit(f"fit ~ ns(x, {df})", table).predict(grid, interval="confidence").join(grid) for table in points]
    plot = Plot(_stacked(fits, labels), p9.aes("x", "fit"))
    if residuals:
        shown = _stacked([table.iloc[evenly(len(table), MOST_STEPS)] for table in points], labels)
        plot += p9.geom_point(data=shown, size=1.6, alpha=point_alpha(len(test.x)) * 0.7, color=INK, stroke=0)
    plot += p9.geom_ribbon(p9.aes(ymin="lwr", ymax="upr"), fill=LINE, alpha=0.2)
    estimates = _stacked([pd.DataFrame({"fit": [test.estimates[term]]}) for term in terms], labels)
    plot += p9.geom_hline(p9.aes(yintercept="fit"), estimates, color=ACCENT, linetype="dashed")
    columns = min(len(terms), 2 if len(terms) < 5 else 3)
    plot += [p9.geom_line(color=LINE, size=0.9), p9.facet_wrap("curve", scales="free_y", ncol=columns)]
    x, time = np.sort(test.x), np.sort(test.time)  # ticks are evenly spaced on the test's scale, and show real times
    ticks = np.unique(signif(np.interp(np.linspace(x[0], x[-1], 9)[1::2], x, time), 2))
    plot += p9.scale_x_continuous(breaks=np.interp(ticks, time, x), labels=[f"{tick:g}" for tick in ticks])
    titles = {"title": "Effects over time", "x": "Time", "y": "Log hazard ratio"}
    titles["caption"] = "Schoenfeld residuals. Dashed: the estimate."
    return titled(plot, titles, slide_theme(max(7, 3 * columns), max(4.8, 1 + 2.2 * -(-len(terms) // columns))))
