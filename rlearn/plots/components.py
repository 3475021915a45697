"""Pictures of principal components and other maps."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9

from rlearn.arrays import Floats
from rlearn.errors import ArgumentError
from rlearn.plots.distributions import scatter_plot
from rlearn.plots.figure import Plot
from rlearn.plots.style import ACCENT, INK, LINE, MUTED, Titles, in_order, plain, slide_theme, titled
from rlearn.report.layout import row_names

_MOST_ARROWS, _MOST_BARS = 25, 15
_SIDES = np.array([(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1)])


def placed_labels(points: Floats, names: Sequence[Any], span: Floats, arrows: int = 0, reach: int = 1) -> pd.DataFrame:
    """Each name beside its point, where it covers no earlier name; one without room is left out.

    The first `arrows` names always get a place, clear of all arrows, and a leader line from `tip` to `edge`.
    `span` is the size of the panel. Other names may move up to `reach` lines away.
    The result is indexed by the positions of the names.
    """
    rows, scaled = {}, points / span
    shafts = (np.linspace(0.1, 1, 19)[:, None, None] * scaled[:arrows]).reshape(-1, 2)
    boxes = np.pad(np.vstack([scaled[arrows:], shafts]), ((0, 0), (0, 2)), constant_values=0.002)
    for number, (point, name) in enumerate(zip(scaled, names, strict=True)):
        text, is_arrow = plain(name, 18, 1), number < arrows
        if is_arrow:
            half = np.array([0.0095 * len(text) + 0.004, 0.024])
            places = point + _beyond(point, half)
        else:
            half = np.array([0.0062 * len(text) + 0.004, 0.017])
            places = point + np.vstack([_SIDES * (half + 0.006) * (1, far) for far in range(1, reach + 1, 2)])
        covered = (np.abs(boxes[:, :2] - places[:, None]) < boxes[:, 2:] + half).all(axis=2).sum(axis=1)
        if covered.min() and not is_arrow:
            continue
        place = places[covered.argmin()]
        edge = np.clip(point, place - 0.8 * half, place + 0.8 * half)
        boxes = np.vstack([boxes, [*place, *half]])
        if is_arrow:  # later names keep off the leader line too
            boxes = np.vstack([boxes, np.pad(np.linspace(point, edge, 8), ((0, 0), (0, 2)))])
        rows[number] = (*(place * span), text, is_arrow, half[0] * span[0], *(point * span), *(edge * span))
    columns = ["x", "y", "text", "arrow", "half", "tip_x", "tip_y", "edge_x", "edge_y"]
    return pd.DataFrame(list(rows.values()), list(rows), columns)


def _beyond(tip: Floats, half: Floats) -> Floats:
    """Offsets for an arrow's label, best first: near its tip, and in its direction."""
    gaps, turns = (grid.ravel() for grid in np.meshgrid(np.arange(0.025, 0.4, 0.025), np.radians(range(-100, 101, 20))))
    angles = np.arctan2(tip[1], tip[0]) + turns
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    offsets = directions * gaps[:, None] + half * directions / np.abs(directions).max(axis=1, keepdims=True)
    return offsets[np.argsort(gaps + 0.05 * np.abs(turns), kind="stable")]


def _texts(labels: pd.DataFrame) -> list[Any]:
    styles = {False: {"size": 8, "color": "#444444"}, True: {"size": 10, "color": ACCENT, "fontweight": "bold"}}
    room = p9.expand_limits(x=[(labels["x"] - labels["half"]).min(), (labels["x"] + labels["half"]).max()])
    mapping = p9.aes("x", "y", label="text")
    layers = [p9.geom_text(mapping, part, inherit_aes=False, **styles[kind]) for kind, part in labels.groupby("arrow")]
    if labels["arrow"].any():
        leaders = p9.aes("tip_x", "tip_y", xend="edge_x", yend="edge_y")
        layers.insert(0, p9.geom_segment(leaders, labels[labels["arrow"]], inherit_aes=False, color=MUTED, size=0.35))
    return [*layers, room]


def span_of(points: Floats) -> Floats:
    return np.where(np.ptp(points, axis=0) > 0, 1.2 * np.ptp(points, axis=0), 1)


def _longest(arrows: pd.DataFrame) -> tuple[pd.DataFrame, str | None]:
    order = np.argsort(-np.square(arrows.to_numpy()).sum(axis=1), kind="stable")[:_MOST_ARROWS]
    note = f"The {_MOST_ARROWS} longest of {len(arrows):,} arrows." if len(arrows) > _MOST_ARROWS else None
    return arrows.iloc[order].set_axis(["x", "y"], axis=1), note


def _arrows(tips: pd.DataFrame, mapping: Mapping[str, str], **style: Any) -> p9.geom_segment:
    ends = p9.aes(x=0, y=0, xend="x", yend="y", **mapping)
    return p9.geom_segment(ends, tips.reset_index(drop=True), arrow=p9.arrow(20, 0.1), size=0.7, **style)


def map_plot(points: Floats, names: Sequence[str] | None, titles: Titles) -> p9.ggplot:
    plot = scatter_plot(points[:, 0], points[:, 1], titles)
    return plot if names is None else plot + _texts(placed_labels(points, names, span_of(points))) + slide_theme(8, 6)


def annotations(points: Floats, names: Sequence[str] | None, arrows: pd.DataFrame | None) -> list[Any]:
    """The layers of the points' names, and of a biplot's arrows."""
    if arrows is None:
        return [] if names is None else _texts(placed_labels(points, names, span_of(points)))
    tips, note = _longest(arrows)
    tips *= 0.8 * np.abs(points).max() / np.abs(tips.to_numpy()).max()
    everything = np.vstack([tips, points])
    shown = [*tips.index, *(names or ())]
    labels = placed_labels(everything[: len(shown)], shown, span_of(everything), len(tips))
    caption = f"The arrows are stretched to fit the points. {note or ''}"
    return [_arrows(tips, {}, color=ACCENT), *_texts(labels), p9.labs(caption=caption)]


def biplot_plot(points: Floats, names: Sequence[str] | None, arrows: pd.DataFrame, titles: Sequence[str]) -> p9.ggplot:
    plot = scatter_plot(points[:, 0], points[:, 1], {"title": "Biplot", "x": titles[0], "y": titles[1]})
    return plot + annotations(points, names, arrows) + slide_theme(8, 6.5)


def circle_plot(correlations: pd.DataFrame, titles: Sequence[str], supplementary: Collection[str] = ()) -> p9.ggplot:
    """Each variable's correlations with two components, coloured by the share of it that they show."""
    tips, note = _longest(correlations)
    is_extra = tips.index.isin(supplementary)
    if is_extra.any():
        note = f"Dashed arrows are supplementary. {note or ''}"
    angles = np.linspace(0, 2 * np.pi, 200)
    labels = placed_labels(tips.to_numpy(), tips.index, np.array([3.0, 2.3]), len(tips))
    shaded = tips.assign(cos2=(tips**2).sum(axis=1).clip(0, 1))
    plot = (
        Plot(pd.DataFrame({"x": np.cos(angles), "y": np.sin(angles)}), p9.aes("x", "y"))
        + p9.geom_path(color=MUTED)
        + (_arrows(shaded[~is_extra], {"color": "cos2"}) if not is_extra.all() else None)
        + (_arrows(tips[is_extra], {}, color=INK, linetype="dashed") if is_extra.any() else None)
        + p9.scale_color_gradient("#CCCCCC", LINE, limits=(0, 1))
        + _texts(labels)
        + p9.coord_fixed()
    )
    named = {"title": "Correlation circle", "x": titles[0], "y": titles[1], "color": "cos²", "caption": note}
    return titled(plot, named, slide_theme(8, 6.2))


def scree_plot(shares: Floats) -> p9.ggplot:
    frame = pd.DataFrame({"x": 1 + np.arange(len(shares)), "share": 100 * shares, "total": 100 * shares.cumsum()})
    frame = frame.head(_MOST_BARS)
    frame = frame.assign(side=np.where(frame["x"] == 1, "right", "center"))  # the line rises from the first bar
    plot = (
        Plot(frame, p9.aes("x", "total"))
        + p9.geom_col(p9.aes(y="share"), fill=LINE, width=0.7)
        + (p9.geom_line(color=INK) if len(frame) > 1 else None)
        + p9.geom_point(color=INK, size=2)
        + p9.geom_text(p9.aes(y="share + 4", label="share", ha="side"), format_string="{:.1f}", size=9)
        + p9.scale_x_continuous(breaks=frame["x"].tolist())
        + p9.labs(caption="The line is the running total.")
    )
    return titled(plot, {"title": "Scree plot", "x": "Component", "y": "Share of the variance (%)"})


def axes_chosen(axes: Any, count: int, argument: str) -> list[int]:
    """Positions from 0, for axes that the user numbers from 1."""
    numbers = np.ravel(axes).tolist()
    if not numbers or len(set(numbers)) < len(numbers) or not set(numbers) <= set(range(1, count + 1)):
        raise ArgumentError(f"{argument} must be different numbers of axes, which run from 1 to {count}.")
    return [int(number) - 1 for number in numbers]


def contributions_plot(
    contributions: pd.DataFrame, eigenvalues: Floats, axes: list[int], most: float = _MOST_ARROWS
) -> p9.ggplot:
    """The largest percentages of the inertia along `axes`."""
    shares = np.average(contributions.iloc[:, axes], axis=1, weights=eigenvalues[axes])
    names = np.array(row_names(contributions.index), dtype=object)
    top = np.argsort(-shares, kind="stable")[: int(min(most, _MOST_ARROWS))][::-1]
    labels = [plain(name, 28, 1) for name in names[top]]
    plot = (
        Plot(pd.DataFrame({"place": in_order(np.arange(len(top))), "share": shares[top]}), p9.aes("place", "share"))
        + p9.geom_col(fill=LINE, width=0.7)
        + p9.geom_hline(yintercept=100 / len(shares), linetype="dashed", color=ACCENT)
        + p9.scale_x_discrete(labels=labels)
        + p9.coord_flip()
    )
    note = "The dashed line marks equal contributions."
    if len(top) < len(shares):
        note += f" The {len(top)} largest of {len(shares):,}."
    title = "Contributions to " + " and ".join(contributions.columns[axes])
    named = {"title": title, "x": "", "y": "Contribution (%)", "caption": note}
    return titled(plot, named, slide_theme(7, max(4, 1.5 + 0.22 * len(top))))
