"""plotnine with R's habits: `from rlearn.ggplot import *`.

Everything of plotnine is here. Strings in `aes` are R expressions, `geom_smooth` takes R's methods and formulas,
histograms have ggplot2's bins, and facets take formulas. `coord_polar`, `geom_contour` and `geom_text_repel` are added.
"""

import plotnine
from plotnine import *  # noqa: F403

from rlearn.ggplot.extras import geom_contour, geom_label_repel, geom_text_repel, stat_summary
from rlearn.ggplot.layers import aes, facet_wrap, geom_freqpoly, geom_histogram, geom_smooth, stat_bin, stat_smooth
from rlearn.ggplot.plot import ggplot
from rlearn.ggplot.polar import coord_polar
from rlearn.models.linear.ordinary import lm

__all__ = [
    "aes",
    "coord_polar",
    "facet_wrap",
    "geom_contour",
    "geom_freqpoly",
    "geom_histogram",
    "geom_label_repel",
    "geom_smooth",
    "geom_text_repel",
    "ggplot",
    "lm",
    "stat_bin",
    "stat_smooth",
    "stat_summary",
]
__all__ += [name for name in plotnine.__all__ if name not in __all__]
