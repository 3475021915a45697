"""k-means by mini-batches."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from rlearn.arrays import Floats, Integers
from rlearn.engines import centroids
from rlearn.models.clustering.kmeans import KMeans
from rlearn.models.online.batches import batch_of
from rlearn.report.base import Block, record
from rlearn.report.layout import frame_layout


@record
class OnlineKMeans(KMeans):
    """`seen` counts the rows that each centre has drawn in all batches. Clusters and sums are those of the latest."""

    seen: Integers

    def blocks(self) -> Iterator[Block]:
        sizes = ", ".join(map(str, self.seen))
        yield f"K-means by mini-batches, with {self.k} clusters of sizes {sizes} so far\n\nCluster means:"
        yield frame_layout(self.centers)


def more_rows(model: KMeans, rows: pd.DataFrame) -> OnlineKMeans:
    """Sculley's (2010) update: each centre stays the mean of all the rows that it ever drew."""
    batch, old = batch_of(model.training, rows), model.centers.to_numpy()
    x = model._space().points(batch.frame)
    codes = centroids.nearest(x, old)
    drawn = np.bincount(codes, minlength=model.k)
    seen = getattr(model, "seen", model.size) + drawn
    sums: Floats = np.column_stack([np.bincount(codes, column, model.k) for column in x.T])
    centres = old + (sums - drawn[:, None] * old) / np.maximum(seen, 1)[:, None]
    codes = centroids.nearest(x, centres)
    within = np.bincount(codes, ((x - centres[codes]) ** 2).sum(axis=1), model.k)
    centers = pd.DataFrame(centres, model.centers.index, model.centers.columns)
    return OnlineKMeans(
        training=batch,
        space=model.space,
        codes=codes,
        centers=centers,
        withinss=within.astype(float),
        totss=float(x.var(axis=0).sum() * len(x)),
        iter=1,
        ifault=0,
        start=old,
        seen=seen,
    )
