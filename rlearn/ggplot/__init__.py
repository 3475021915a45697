"""plotnine with R's habits: `from rlearn.ggplot import *`.

Everything of plotnine is here. Strings in `aes` are R expressions, `geom_smooth` takes R's methods and formulas,
histograms have ggplot2's bins, and facets take formulas.
"""

import plotnine
from plotnine import *  # noqa: F403

from rlearn.ggplot.layers import aes, facet_wrap, geom_freqpoly, geom_histogram, geom_smooth, stat_bin, stat_smooth
from rlearn.ggplot.plot import ggplot
from rlearn.models.linear.ordinary import lm

__all__ = [
    "aes",
    "facet_wrap",
    "geom_freqpoly",
    "geom_histogram",
    "geom_smooth",
    "ggplot",
    "lm",
    "stat_bin",
    "stat_smooth",
]
__all__ += [name for name in plotnine.__all__ if name not in __all__]
