"""Images in a grid."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotnine as p9

from rlearn.arrays import Floats
from rlearn.plots.figure import Plot
from rlearn.plots.style import BARE, plain, slide_theme


def image_grid(
    images: Sequence[Floats], labels: Sequence[object], title: str | None = None, columns: int | None = None
) -> p9.ggplot:
    """Images of one size, with values from 0 to 1, each (height, width) or (height, width, 3)."""
    height, width = images[0].shape[:2]
    levels = np.vstack([np.broadcast_to(np.atleast_3d(image), (height, width, 3)).reshape(-1, 3) for image in images])
    codes = (np.nan_to_num(levels).clip(0, 1) * 255).round().astype(int) @ [65536, 256, 1]
    panel, row, column = np.unravel_index(np.arange(len(codes)), (len(images), height, width))
    frame = pd.DataFrame({"panel": panel, "x": column, "y": -row, "colour": np.char.mod("#%06x", codes)})
    columns = columns or min(len(images), math.ceil(1.3 * math.sqrt(len(images))))
    side = min(3.2, 9 / columns)
    names = p9.as_labeller(lambda number: plain(labels[int(number)], int(11 * side), lines=1))
    plot = Plot(frame, p9.aes("x", "y", fill="colour")) + p9.geom_raster() + p9.scale_fill_identity()
    plot += [p9.facet_wrap("panel", ncol=columns, labeller=names), p9.coord_fixed(expand=False)]
    theme = slide_theme(side * columns, 0.5 + (side * height / width + 0.3) * math.ceil(len(images) / columns), BARE)
    return plot + p9.labs(title=title) + theme
