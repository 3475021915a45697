"""Fits the text around the panels to the room that plotnine's layout leaves: titles, strips, axes and legends.

Each `fit_` function takes a drawn plot, and says whether it changed anything, so that the layout must be redone.
"""

import math
import re
from collections.abc import Sequence
from typing import cast

import numpy as np
from matplotlib.axis import Axis
from matplotlib.offsetbox import AnchoredOffsetbox
from matplotlib.text import Text
from matplotlib.ticker import FixedFormatter
from matplotlib.transforms import Bbox
from plotnine import ggplot

from rlearn.plots.labels import NameWrapper, boxes_of, pulled_inside, shrink, touching

_TITLES = {"plot_title": 0, "plot_subtitle": 0, "plot_caption": 0, "axis_title_x": 0, "axis_title_y": 1}
_AXES = ("xaxis", "yaxis")
_MOST_LINES = 2.6  # before text is shrunk instead; breaking between words rounds this up
_LEAST_PANEL = 0.6  # in inches
_LEAST_SHARE = 0.4  # of the plot's width and height, for its panels


def cell_of(plot: ggplot) -> Bbox:
    """The plot's part of the figure, less a narrow edge."""
    return plot._gridspec.bbox.padded(-0.04 * plot.figure.dpi)


def _shown(texts: Sequence[Text | None]) -> list[Text]:
    return [text for text in texts if text is not None and text.get_visible() and text.get_text().strip()]


def _body_of(plot: ggplot) -> Bbox:
    """The plot's part of the figure, between its titles and its caption."""
    targets, body = plot.theme.targets, plot._gridspec.bbox.frozen()
    for title in _shown([targets.plot_title, targets.plot_subtitle]):
        body.y1 = min(body.y1, title.get_window_extent().y0)
    for caption in _shown([targets.plot_caption]):
        body.y0 = caption.get_window_extent().y1
    return body.padded(-2)


def _wrapped(words: str, share: float) -> str:
    """The words in lines of at most this share of the longest, without breaking any."""
    lines = words.split("\n")
    width = max(int(max(map(len, lines)) * share), 8)
    return "\n".join(NameWrapper(width, break_long_words=False).fill(line) for line in lines)


def _squeeze(texts: Sequence[Text], room: float, side: int) -> bool:
    """Wrap texts that are longer than `room`, and shrink them all if that is not enough."""
    changed, excess = False, 1.0
    for text in texts:
        words, length = text.get_text(), text.get_window_extent().size[side]
        if length <= room:
            continue
        is_along = round(text.get_rotation() / 90) % 2 == side
        if is_along and not text.get_parse_math():
            text.set_text(_wrapped(words, max(0.95 * room / length, 1 / _MOST_LINES)))
        changed |= text.get_text() != words
        excess = max(excess, text.get_window_extent().size[side] / room)
    if excess > 1:
        changed |= shrink(texts, max(0.97 / excess, 0.6))
    return changed


def fit_titles(plot: ggplot) -> bool:
    changed = False
    for name, side in _TITLES.items():
        room = 0.9 * _body_of(plot).size[side] if name.startswith("axis") else cell_of(plot).width
        for title in _shown([getattr(plot.theme.targets, name)]):
            words = title.get_text()
            if "\n" in words and title.get_window_extent().size[side] > room:  # broken for a smaller font
                title.set_text(re.sub(r"(?<=\w[_-])\n", "", words).replace("\n", " "))
            changed |= _squeeze([title], room, side)
    return changed


def pull_titles_inside(plot: ggplot) -> None:
    """plotnine aligns titles with the panels, from where a long one reaches beyond the figure."""
    for title in _shown([getattr(plot.theme.targets, name) for name in _TITLES]):
        box = boxes_of([title])
        room = _body_of(plot) if title is plot.theme.targets.axis_title_y else plot._gridspec.bbox.padded(-2)
        shift = (pulled_inside(box, np.array(room.extents)) - box)[0, :2]
        title.set_position(title.get_position() + shift / plot.figure.bbox.size)


def fit_strips(plot: ggplot) -> bool:
    targets = plot.theme.targets
    width, height = np.maximum(plot.axs[0].bbox.size, _LEAST_PANEL * plot.figure.dpi)
    changed = _squeeze(_shown(targets.strip_text_x), width, 0)
    beside = _shown(targets.strip_text_y)
    changed |= _squeeze(beside, 0.25 * cell_of(plot).width, 0)
    return _squeeze(beside, height, 1) or changed


def _legends(plot: ggplot) -> list[AnchoredOffsetbox]:
    sides = [getattr(plot.theme.targets.legends, side, None) for side in ("left", "right", "top", "bottom")]
    return [side.box for side in sides if side is not None]


def fit_legends(plot: ggplot) -> bool:
    changed, cell = False, _body_of(plot)
    for legend in _legends(plot):
        texts, box = _shown(legend.findobj(Text)), legend.get_window_extent()
        is_beside = not cell.x0 + 0.35 * cell.width < box.intervalx.mean() < cell.x1 - 0.25 * cell.width
        excess = max(box.width / (cell.width * (0.34 if is_beside else 1)), box.height / cell.height)
        if excess > 1 and max(float(text.get_fontsize()) for text in texts) > 10:
            changed |= shrink(texts, max(0.95 / excess, 0.7))
    return changed


def pull_legends_inside(plot: ggplot) -> None:
    """A legend too is aligned with the panels."""
    for legend in _legends(plot):
        box = np.array([legend.get_window_extent().extents])
        shift = (pulled_inside(box, np.array(_body_of(plot).extents)) - box)[0, :2]
        if shift.any():
            anchor = legend.get_bbox_to_anchor().frozen().translated(*shift)
            legend.set_bbox_to_anchor(anchor.transformed(plot.figure.transFigure.inverted()), plot.figure.transFigure)


def _tick_labels(axis: Axis) -> list[Text]:
    return _shown(axis.get_majorticklabels())


def _are_numbers(labels: Sequence[Text]) -> bool:
    return all(not label.get_text().strip("0123456789.,e+-−%") for label in labels)


def _footprints(labels: Sequence[Text], side: int) -> np.ndarray:
    """The boxes of an axis's labels, with a gap. A slanted label needs only its thickness along the axis."""
    boxes = boxes_of(labels)
    for box, label in zip(boxes, labels, strict=True):
        size = float(label.get_fontsize()) * label.figure.dpi / 72
        if side == 0 and label.get_rotation() % 90:
            thickness = 1.15 * size * (label.get_text().count("\n") + 1)
            box[0] = box[2] - thickness / abs(math.sin(math.radians(label.get_rotation())))
        elif side == 0 and label.get_rotation() == 0:
            box += (-0.15 * size, 0, 0.15 * size, 0)
    return boxes


def _is_crowded(labels: Sequence[Text], side: int) -> bool:
    boxes = _footprints(labels, side)
    return bool(touching(boxes, boxes).sum() > len(boxes))


def _wrap_names(axes: Sequence[Axis], side: int) -> bool:
    """Break each long, level name in two or three lines, if the names then keep clear of one another."""
    formatters = [cast(FixedFormatter, axis.get_major_formatter()) for axis in axes]
    before = [list(formatter.seq) for formatter in formatters]
    longest = max(len(name) for names in before for name in names)
    if longest < 12 or any("\n" in name for names in before for name in names):
        return False
    for share in (0.6, 0.4):
        wrapper = NameWrapper(int(longest * share), break_long_words=False)
        for formatter, names in zip(formatters, before, strict=True):
            formatter.seq = [wrapper.fill(name) for name in names]
        labels = [label for axis in axes for label in _tick_labels(axis)]
        if labels[0].get_rotation() == 0 and not _is_crowded(labels, side):
            return [formatter.seq for formatter in formatters] != before
    for formatter, names in zip(formatters, before, strict=True):
        formatter.seq = names
    return False


def _turn(labels: Sequence[Text]) -> bool:
    """Slant level labels, and stand slanted ones upright."""
    if labels[0].get_rotation() == 90:
        return False
    angle, side = (45, "right") if labels[0].get_rotation() == 0 else (90, "center")
    for label in labels:
        label.set(rotation=angle, horizontalalignment=side)
    return True


def fit_axes(plot: ggplot) -> bool:
    changes = [_fit_names(plot, [getattr(ax, name) for ax in plot.axs], side) for side, name in enumerate(_AXES)]
    return any(changes)


def _fit_names(plot: ggplot, axes: Sequence[Axis], side: int) -> bool:
    """Names that touch or crowd the panels are wrapped, else turned, else shrunk. Numbers are left to `thin_axes`."""
    axes = [axis for axis in axes if not _are_numbers(_tick_labels(axis))]
    names = [label for axis in axes for label in _tick_labels(axis)]
    if not names:
        return False
    if _is_crowded(names, side):
        return (side == 0 and (_wrap_names(axes, side) or _turn(names))) or shrink(names, 0.8)
    depth = max(name.get_window_extent().size[1 - side] for name in names)
    rows_of_names = min(len(axes), (plot.facet.nrow, plot.facet.ncol)[side])
    excess = depth * rows_of_names / (0.36 * cell_of(plot).size[1 - side])
    if excess <= 1:
        return False
    if side == 1 and _wrap_names(axes, side):
        return True
    return float(names[0].get_fontsize()) > 10 and shrink(names, max(0.95 / excess, 0.7))


def thin_axes(plot: ggplot) -> None:
    """Of labels that still touch, keep every second, or third, and so on; then part those of neighbouring panels."""
    taken = np.empty((0, 4))
    for side, name in enumerate(_AXES):
        earlier_axis = len(taken)
        for ax in plot.axs:
            labels = _tick_labels(getattr(ax, name))
            boxes = _footprints(labels, side)
            first, second = np.nonzero(touching(boxes, boxes))
            step = 1 + np.max(second - first, initial=0)
            is_kept = (np.arange(len(labels)) % step == 0) & ~touching(boxes, taken[earlier_axis:]).any(axis=1)
            for position in np.flatnonzero(~is_kept):
                labels[position].set_visible(False)
            taken = np.vstack([taken, boxes[is_kept]])


def lacking_room(plot: ggplot) -> np.ndarray:
    """Whether the plot is too narrow, and whether it is too low, for its panels and legends."""
    room = np.array(cell_of(plot).size)
    sizes = np.array([ax.bbox.size for ax in plot.axs])
    grid = np.array([plot.facet.ncol, plot.facet.nrow])
    lacking = (sizes.min(axis=0) < _LEAST_PANEL * plot.figure.dpi) | (sizes[0] * grid < _LEAST_SHARE * room)
    if plot.facet._aspect_ratio() is not None:  # one side is short by design
        lacking[:] = lacking.all()
    for legend in _legends(plot):
        lacking |= legend.get_window_extent().size > _body_of(plot).size
    return lacking
