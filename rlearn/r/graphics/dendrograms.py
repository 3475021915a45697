"""Drawing on and from a tree of clusters."""

from typing import Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.language.registry import stats
from rlearn.language.values import Vector, listed
from rlearn.models.clustering import r_dendrograms  # noqa: F401 (fills the vocabulary)
from rlearn.models.clustering.r_trees import as_hclust, cluster, leaf_names
from rlearn.r.graphics.layers import titles
from rlearn.r.session.state import device


@stats("rect.hclust", shown="no", draws=True)
def rect_hclust(tree: Any, k: int | None = None, which: Vector | None = None, *, h: float | None = None) -> Vector:
    """Colours the clusters, and gives the rows of each, from left to right."""
    tree = as_hclust(tree)
    device().panel.plot = tree.plot(k=k, h=h) + titles(main=device().panel.plot.labels.title)
    numbers = np.asarray(rlearn.cutree(tree, k, h))
    rows = Vector(np.arange(1, len(numbers) + 1), "integer", names=leaf_names(tree))
    groups = listed(rows.take(np.flatnonzero(numbers == number)) for number in pd.unique(numbers[tree.order]))
    return groups if which is None else groups.take(which.numbers().astype(int) - 1)


@cluster("pltree", shown="no", draws=True)
def pltree(x: Any, main: Any = None) -> None:
    device().start(as_hclust(x).plot() + titles(main=main))
