"""Which training rows are copies of each other, so that no validation tests a row that it also trained on."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rlearn.arrays import Integers
from rlearn.random.stream import Stream

if TYPE_CHECKING:
    from rlearn.core.request import Training

_MARK = "rlearn.up_sampled"


def mark_copies(data: pd.DataFrame, sources: Integers) -> None:
    """Note in `attrs` which row each one repeats. It is text because pandas copies `attrs` deeply at every step."""
    data.attrs[_MARK] = {"columns": list(data.columns), "sources": " ".join(map(str, sources))}


def origins_in(data: pd.DataFrame | None) -> Integers | None:
    """For rows of a result of `up_sample`, a number that copies share; for other data, None."""
    if data is None or _MARK not in data.attrs:
        return None
    mark = data.attrs[_MARK]
    columns = [name for name in mark["columns"] if name in data]
    if not columns:
        return None
    values = pd.util.hash_pandas_object(data[columns], index=False)
    sources = pd.Series(mark["sources"].split()).reindex(data.index.to_flat_index())
    by_label = pd.factorize(sources)[0]
    labels_hold = not sources.hasnans and values.groupby(by_label).nunique().eq(1).all()
    # Once the rows are renumbered, only their values tell which are copies.
    return by_label if labels_hold else pd.factorize(values)[0]


def origins(training: "Training") -> Integers:
    """For each training row, the number of its original, counting from 0 in order of first appearance."""
    positions, in_data = training.frame.positions, origins_in(training.request.data)
    if in_data is not None:
        return in_data if positions is None else pd.factorize(in_data[positions])[0]
    if positions is None or (np.diff(positions) > 0).all():
        return np.arange(len(training.frame))
    return pd.factorize(positions)[0]


def has_copies(origin: Integers) -> bool:
    return bool(origin.max(initial=-1) + 1 < len(origin))


def first_rows(origin: Integers) -> Integers:
    """The position of one row for each original."""
    return np.unique(origin, return_index=True)[1]


def given_folds(training: "Training", folds: Integers) -> Integers:
    """The user's fold for each row, except that copies go where their original goes."""
    origin = origins(training)
    return folds[first_rows(origin)][origin]


def random_folds(training: "Training", count: int, random: Stream) -> Integers:
    """Each row's fold, from 0, as R deals them. Copies go where their original goes."""
    origin = origins(training)
    return (random.positions(int(origin.max()) + 1) % count)[origin]
