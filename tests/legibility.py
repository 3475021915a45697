"""Finds the text of a figure that overlaps other text or is clipped, from the extents that matplotlib gives it.

`faults(plot)` takes a plot or a composition, and `SETTINGS` has the ways in which a teacher shows one.
"""

import itertools

import numpy as np
import plotnine as p9
from matplotlib.text import Text
from matplotlib.transforms import Affine2D

SLACK = 1  # in points: the box of a text is a little larger than its ink
SMALLEST = 5  # in points
SETTINGS = {
    "plain": lambda plot: plot,
    "large": lambda plot: plot + p9.theme_bw(base_size=20),
    "beside": lambda plot: plot | plot,
    "large beside": lambda plot: (plot | plot) & p9.theme_bw(base_size=20),
}


def drawn_texts(figure):
    """The texts that saving the figure would draw, in their final places. Nothing is rasterised."""
    texts, draw = {}, Text.draw

    def record(text, renderer):
        if text.get_visible() and text.get_text().strip() and text.get_alpha() != 0:
            texts[id(text)] = text
        draw(text, renderer)

    Text.draw = record
    try:
        figure.draw_without_rendering()
    finally:
        Text.draw = draw
    return list(texts.values())


def corners(text):
    """The rectangle of a text in pixels, turned as the text is."""
    box, angle = text.get_window_extent(), text.get_rotation()
    size = box.size
    if angle % 90:
        text.set_rotation(0)
        size = text.get_window_extent().size
        text.set_rotation(angle)
    half = np.maximum(size / 2 - SLACK * text.figure.dpi / 72, 0.1)
    turn = Affine2D().rotate_deg(angle if angle % 90 else 0).translate(*box.get_points().mean(axis=0))
    return turn.transform(half * [(-1, -1), (1, -1), (1, 1), (-1, 1)])


def overlap(first, second):
    """Two rectangles overlap unless the direction of some edge separates them."""
    directions = np.vstack([np.diff(first[:3], axis=0), np.diff(second[:3], axis=0)]).T
    one, other = first @ directions, second @ directions
    return bool(((one.max(axis=0) > other.min(axis=0)) & (other.max(axis=0) > one.min(axis=0))).all())


def is_within(shape, box):
    return bool((shape >= box.min).all() and (shape <= box.max).all())


def faults(plot):
    """A sentence for each fault; none for a legible plot."""
    figure = (plot + p9.theme()).draw()  # a copy, since a plot can be drawn only once
    texts = drawn_texts(figure)
    shapes = [corners(text) for text in texts]
    found = [
        f"a panel has no room: {ax.bbox.size.round()}" for ax in figure.axes if min(ax.bbox.size) < 0.2 * figure.dpi
    ]
    for text, shape in zip(texts, shapes, strict=True):
        if not is_within(shape, figure.bbox):
            found.append(f"{text.get_text()!r} is clipped by the figure")
        elif text.get_clip_on() and text.get_clip_box() and not is_within(shape, text.get_clip_box()):
            found.append(f"{text.get_text()!r} is clipped by its panel")
        if text.get_fontsize() < SMALLEST:
            found.append(f"{text.get_text()!r} is too small to read")
    bounds = [(*shape.min(axis=0), *shape.max(axis=0)) for shape in shapes]
    for (i, a), (j, b) in itertools.combinations(enumerate(bounds), 2):
        if a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3] and overlap(shapes[i], shapes[j]):
            found.append(f"{texts[i].get_text()!r} overlaps {texts[j].get_text()!r}")
    return found
