"""Which training rows are copies of each other, so that no validation tests a row that it also trained on."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rlearn.arrays import Integers
from rlearn.random.stream import Stream

if TYPE_CHECKING:
    from rlearn.core.method import Training

UP_SAMPLED = "rlearn.up_sampled"  # the key in `attrs` that marks a result of `up_sample`


def origins_in(data: pd.DataFrame | None) -> Integers | None:
    """For a result of `up_sample`, a number that equal rows share. Values, unlike positions, survive any reordering."""
    if data is None or UP_SAMPLED not in data.attrs:
        return None
    # Columns added since, such as an identifier, do not tell copies apart.
    columns = [name for name in data.attrs[UP_SAMPLED] if name in data]
    if not columns:
        return None
    return pd.factorize(pd.util.hash_pandas_object(data[columns], index=False))[0]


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


def random_folds(training: "Training", count: int, random: Stream) -> Integers:
    """Each row's fold, from 0, as R deals them. Copies go where their original goes."""
    origin = origins(training)
    return (random.positions(int(origin.max()) + 1) % count)[origin]
