"""Variables within classes."""

import numpy as np
import pandas as pd
from plotnine import aes, facet_wrap, geom_histogram, ggplot, labs

from rlearn.formula.values import Factor
from rlearn.plots.style import plain


def class_histograms(columns: pd.DataFrame, outcome: Factor) -> ggplot:
    """A panel for each column, with a histogram for each class."""
    long = columns.rename(columns=plain).melt()
    labels = [plain(level) for level in outcome.levels]
    long["label"] = pd.Categorical.from_codes(np.tile(outcome.codes, columns.shape[1]), pd.Index(labels))
    bars = geom_histogram(bins=25, alpha=0.55, position="identity")
    panels = facet_wrap("variable", scales="free")
    return ggplot(long.dropna(), aes("value", fill="label")) + bars + panels + labs(x="", y="Rows", fill="Class")
