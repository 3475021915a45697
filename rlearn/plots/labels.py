"""Keeps the text inside a panel legible once the panel's size is known. Boxes are rows of x0, y0, x1, y1 in pixels."""

import itertools
import re
import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Text
from matplotlib.transforms import offset_copy

from rlearn.arrays import Floats

SMALLEST = 7  # in points
_SHRINKINGS = (1, 0.9, 0.8, 0.7, 0.6, 0.5)
# Where a label may go, in its own widths and heights, nearest first.
_MOVES = np.array(sorted(itertools.product((0, 0.55, -0.55, 1.1, -1.1), np.arange(-6, 7) / 2), key=np.linalg.norm))


class NameWrapper(textwrap.TextWrapper):
    """Breaks lines within names too, after an underscore or a full stop."""

    wordsep_re = re.compile(r"(\s+|(?<=[A-Za-z][_.-])(?=[A-Za-z]))")


def boxes_of(texts: Sequence[Text]) -> Floats:
    return np.array([text.get_window_extent().extents for text in texts]).reshape(-1, 4)


def touching(boxes: Floats, others: Floats) -> np.ndarray:
    """For each of `boxes` and each of `others`, whether they overlap."""
    meets = (boxes[:, None, :2] < others[:, 2:]) & (others[:, :2] < boxes[:, None, 2:])
    return meets[..., 0] & meets[..., 1]


def shrink(texts: Sequence[Text], factor: float) -> bool:
    """Make the texts smaller, though never unreadable. Says whether any changed."""
    large = [text for text in texts if float(text.get_fontsize()) > SMALLEST]
    for text in large:
        text.set_fontsize(max(SMALLEST, float(text.get_fontsize()) * factor))
    return bool(large)


def pulled_inside(boxes: Floats, room: Floats) -> Floats:
    shift = np.maximum(room[:2] - boxes[:, :2], 0) + np.minimum(room[2:] - boxes[:, 2:], 0)
    return boxes + np.tile(shift, 2)


def arrange_labels(ax: Axes) -> None:
    """Shrink the labels if that parts them, and move those that still collide. One without room is left out."""
    shown = [text for text in ax.texts if text.get_visible() and text.get_text().strip() and text.get_clip_on()]
    # A label of a point beyond the limits is meant to be out of sight.
    texts = [text for text in shown if ax.bbox.padded(1).contains(*_anchor(text))]
    if not texts:
        return
    room = np.array(ax.bbox.padded(-1).extents)
    factor = _best_shrinking(texts, room)
    if factor < 1:
        shrink(texts, factor)
    taken = np.empty((0, 4))
    for text, box in zip(texts, boxes_of(texts), strict=True):
        places = pulled_inside(box + np.tile(_MOVES * (box[2:] - box[:2] + 1), 2), room)
        free = np.flatnonzero(~touching(places, taken).any(axis=1))
        if not len(free):
            text.set_visible(False)
            continue
        taken = np.vstack([taken, places[free[0]]])
        _move(ax, text, box, places[free[0]])


def _anchor(text: Text) -> Floats:
    return text.get_transform().transform(text.get_unitless_position())


def _best_shrinking(texts: Sequence[Text], room: Floats) -> float:
    """The mildest shrinking that does about as well as any."""
    anchors = np.tile([_anchor(text) for text in texts], 2)
    reach = boxes_of(texts) - anchors
    sizes = np.array([[float(text.get_fontsize())] for text in texts])
    troubles = []
    for factor in _SHRINKINGS:
        scale = np.clip(SMALLEST / sizes, factor, 1)
        boxes = pulled_inside(anchors + reach * scale * (1.05, 1, 1.05, 1), room)
        too_large = (boxes[:, 2:] - boxes[:, :2] > room[2:] - room[:2]).any(axis=1)
        troubles.append(np.sum((touching(boxes, boxes).sum(axis=1) > 1) | too_large))
    return next(factor for factor, count in zip(_SHRINKINGS, troubles, strict=True) if count <= 1.5 * min(troubles))


def _move(ax: Axes, text: Text, box: Floats, place: Floats) -> None:
    """Put the text at `place`, with a line back to where it belongs if that is out of its reach."""
    if np.allclose(box, place):
        return
    start = _anchor(text)
    end = np.clip(start, place[:2], place[2:])
    if np.hypot(*(end - start)) > 0.6 * (box[3] - box[1]):
        x, y = ax.transData.inverted().transform([start, end]).T
        ax.plot(x, y, color="#999999", linewidth=0.5, scalex=False, scaley=False, zorder=text.get_zorder())
    right, up = (place - box)[:2] / ax.figure.dpi
    text.set_transform(offset_copy(text.get_transform(), ax.figure, right, up))  # type: ignore[arg-type]
