"""Dividing rows into parts. Positions count from 0, and the R-named functions pick R's rows from R's seed.

Parameters
----------
y : values
    The response: a class or a number for each row.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arguments import Count, Level, checked
from rlearn.arrays import Booleans, Floats, Integers, quantiles
from rlearn.core.copies import first_rows, origins_in
from rlearn.describe.inputs import split
from rlearn.errors import ArgumentError, DataError, suggest
from rlearn.formula.columns import as_frame, as_value
from rlearn.formula.times import as_times
from rlearn.formula.variables import (
    Factor,
    Logical,
    Value,
    as_character,
    as_factor,
    as_vector,
    is_missing,
    to_variable,
    to_vector,
)
from rlearn.language.factors import cut
from rlearn.pairing import check_same_rows
from rlearn.random.stream import Seed, Stream, stream


def strata(y: Value, breaks: int) -> Factor:
    """Classes, or the intervals between so many quantiles of numbers."""
    if len(y) < 2 or is_missing(y).any():
        raise DataError(
            f"To stratify by it, y needs at least two values and none missing; {is_missing(y).sum():,} are."
        )
    if isinstance(y, Factor | Logical):
        return as_factor(y)
    x = as_vector(y)
    ends = np.unique(quantiles(x, np.linspace(0, 1, max(breaks, 2))))
    if len(ends) < 2:
        return as_factor(x)
    return as_factor(to_variable(cut(to_vector(x), to_vector(ends), include_lowest=True)))


def partition(y: Value, p: float, random: Stream, groups: int = 5) -> Integers:
    parts = split(np.arange(len(y)), strata(y, min(groups, len(y)))).values()
    drawn = [rows[random.positions(len(rows), math.ceil(len(rows) * p))] if len(rows) > 1 else rows for rows in parts]
    return np.sort(np.concatenate(drawn))


def fold_numbers(y: Value, k: int, random: Stream) -> Integers:
    """Each stratum, in the order of its label, is dealt evenly to the folds."""
    if k >= len(y):
        return np.arange(len(y))
    folds = np.empty(len(y), dtype=np.intp)
    breaks = min(max(len(y) // k, 2), 5)
    labels = as_factor(as_character(strata(y, breaks)))
    for rows in split(np.arange(len(y)), labels).values():
        rounds, spare = divmod(len(rows), k)
        dealt = np.append(np.tile(np.arange(k), rounds), random.positions(k, spare))
        folds[rows] = dealt[random.positions(len(rows))] if rounds else dealt
    return folds


@checked
def create_data_partition(
    y: Any, times: Count = 1, p: Level = 0.5, groups: Count = 5, *, seed: Seed | None = None
) -> Any:
    """The positions of a random training set that keeps the distribution of the response.

    It takes the same share of each class of `y` or, for numbers, of each of its quantile groups.
    From the same seed it picks the rows that R does.

    Parameters
    ----------
    times
        How many training sets to draw.
    p
        The share of the rows to train on.
    groups
        For numbers, the most quantiles at which `y` is cut. More keep its distribution more
        closely.

    Returns
    -------
    array or list of arrays
        Positions counted from 0, for `data.iloc[rows]`. With `times` above 1, a list of them.

    Notes
    -----
    In R: `createDataPartition`, of the caret package.

    See Also
    --------
    split_data : Gives the training and test frames themselves.
    create_folds : For cross-validation.

    Examples
    --------
    >>> create_data_partition(data("iris")["Species"], p=0.7, seed=1)[:5].tolist()
    [0, 2, 3, 5, 6]
    """
    value, random = as_value(y, "y"), stream(seed)
    parts = [partition(value, p, random, groups) for _ in range(times)]
    return parts if times > 1 else parts[0]


@checked
def create_folds(y: Any, k: Count = 10, *, return_train: bool = False, seed: Seed | None = None) -> list[Integers]:
    """Divide the rows at random into folds, each with about the same distribution of the response.

    Use it to write a cross-validation loop of your own. From the same seed it picks the rows that R
    does.

    Parameters
    ----------
    k
        The number of folds.
    return_train
        Whether to give the rows outside each fold, to train on, and not those held out.

    Returns
    -------
    list of arrays
        For each fold, positions counted from 0, for `data.iloc[rows]`.

    Notes
    -----
    In R: `createFolds`, of the caret package.

    See Also
    --------
    cross_validate : Runs the whole loop.

    Examples
    --------
    >>> [len(fold) for fold in create_folds(data("iris")["Species"], 5, seed=1)]
    [30, 30, 30, 30, 30]
    """
    folds = fold_numbers(as_value(y, "y"), k, stream(seed))
    return [np.flatnonzero((folds == fold) != return_train) for fold in np.unique(folds)]


@checked
def sample_split(y: Any, split_ratio: Level = 2 / 3, *, seed: Seed | None = None) -> Booleans:
    """Mark the rows of a random training set that has the same share of each value of the response.

    If most values of `y` are distinct, the rows are simply drawn at random. From the same seed it
    picks the rows that R does.

    Parameters
    ----------
    split_ratio
        The share of the rows to train on.

    Returns
    -------
    array of bool
        True for the training rows: `data[chosen]` gives them, and `data[~chosen]` the test rows.

    Notes
    -----
    In R: `sample.split`, of the caTools package.

    See Also
    --------
    split_data : Gives the training and test frames themselves.

    Examples
    --------
    >>> int(sample_split(data("iris")["Species"], 0.8, seed=1).sum())
    120
    """
    if isinstance(y, pd.DataFrame):
        raise ArgumentError("y must be one column. Given a frame, R splits its columns, which is never what is meant.")
    codes, distinct = pd.factorize(pd.Series(y), use_na_sentinel=False)
    random = stream(seed)
    chosen = np.zeros(len(codes), dtype=bool)
    if 2 * len(distinct) > len(codes) or len(distinct) == 1:
        chosen[random.uniform(len(codes)).argsort()[: max(1, int(split_ratio * len(codes) + 1e-10))]] = True
        return chosen
    for rows in split(np.arange(len(codes)), Factor(codes, tuple(map(str, range(len(distinct)))))).values():
        chosen[rows[random.uniform(len(rows)).argsort()[: max(1, round(len(rows) * split_ratio))]]] = True
    return chosen


def column_of(data: pd.DataFrame | None, given: Any, name: str) -> pd.Series:
    """An argument that names a column of the data, or has a value for each row."""
    if isinstance(given, str):
        if data is not None and given not in data and given in data.index.names:
            return pd.Series(data.index.get_level_values(given), data.index)
        if data is None or given not in data:
            raise ArgumentError(
                f"{name} must name a column, and there is no {given!r}.{suggest(given, () if data is None else data)}"
            )
        given = data[given]
    if isinstance(given, pd.DataFrame) or getattr(given, "ndim", 1) > 1:
        raise ArgumentError(f"{name} must be one column, or its name.")
    check_same_rows({name: given, "the data": data})
    column = pd.Series(given)
    if (data is not None and len(column) != len(data)) or column.hasnans:
        raise DataError(f"{name} must have a value, not missing, for each row of the data.")
    return column


def time_ranks(column: pd.Series) -> Integers:
    return pd.factorize(as_times(column.rename(column.name or "time")), sort=True)[0]


def window_places(data: pd.DataFrame | None) -> pd.DataFrame | None:
    """For the rows of `window_features`: each one's subject, if there are several, and its first and last sample."""
    if data is None or not {"window_start", "window_end"} <= {*data.index.names, *data.columns}:
        return None
    places = data.index.to_frame(index=False) if "window_start" in data.index.names else data.reset_index(drop=True)
    first = places.iloc[:, 0]
    subject = {"subject": first} if first.name != "window_start" and 1 < first.nunique() < len(first) else {}
    return pd.DataFrame({"start": places["window_start"], "end": places["window_end"]} | subject)


def clear_of(places: pd.DataFrame, rows: Integers, others: Integers) -> Integers:
    """Those of `rows` whose windows share no sample with any of `others`."""
    starts, ends = (np.sort(places[side].to_numpy()[others]) for side in ("start", "end"))
    begun = np.searchsorted(starts, places["end"].to_numpy()[rows], "right")
    return rows[begun == np.searchsorted(ends, places["start"].to_numpy()[rows])]


def _unit_places(units: Integers) -> Floats:
    """For each row, the middle of its unit between 0 and 1, when the units are laid end to end."""
    sizes = np.bincount(units)
    return ((sizes.cumsum() - sizes / 2) / len(units))[units]


def _random_places(frame: pd.DataFrame, stratify: Any, random: Stream) -> Floats:
    """For each row, a place between 0 and 1, evenly spread within each stratum. Copies share one."""
    origin = origins_in(frame)
    if origin is None:
        origin = np.arange(len(frame))
    originals = first_rows(origin)
    place, parts = np.empty(len(originals)), [np.arange(len(originals))]
    if stratify is not None:
        y = as_value(column_of(frame, stratify, "stratify"), "stratify")
        parts = list(split(parts[0], strata(y[originals], 5)).values())
    for part in parts:
        place[part[random.positions(len(part))]] = (np.arange(len(part)) + 0.5) / len(part)
    return place[origin]


@checked
def split_data(
    data: Any,
    p: float | Sequence[float] = 0.7,
    *,
    stratify: Any = None,
    group: Any = None,
    time: Any = None,
    seed: Seed | None = None,
) -> tuple[pd.DataFrame, ...]:
    """Divide the rows into a training frame and a test frame.

    Fit to the first, and score on the second, to learn how a model does on rows that it has not
    seen. The split is random unless it is by `time`. Give at most one of `stratify`, `group` and
    `time`.

    Parameters
    ----------
    p : number or list of numbers
        The share of the rows in the first frame. (0.6, 0.2) gives a validation frame between the
        two.
    stratify : str or values
        A column whose distribution each part keeps, usually the response.
    group : str or values
        A column whose values, such as patients, are each kept within one part.
    time : str or values
        A column by which to split chronologically, earliest first.

    Returns
    -------
    tuple of DataFrame
        The parts, whose rows keep their order and labels.

    Notes
    -----
    In R: `initial_split`, of the rsample package, is the nearest. It picks other rows.

    See Also
    --------
    evaluate : Scores a model on the test frame.
    create_data_partition : Picks the rows that caret does.

    Examples
    --------
    >>> [len(part) for part in split_data(data("iris"), (0.6, 0.2), stratify="Species", seed=1)]
    [90, 30, 30]
    """
    frame, shares = as_frame(data), np.ravel(p)
    if shares.dtype.kind != "f" or not (shares > 0).all() or shares.sum() > 1 + 1e-9:
        raise ArgumentError("p must be a share between 0 and 1, or several that add up to at most 1.")
    if sum(option is not None for option in (stratify, group, time)) > 1 or (time is not None and seed is not None):
        raise ArgumentError(
            "Choose one of stratify, group and time. A split by time is not random, so it takes no seed."
        )
    places = window_places(frame)
    if places is not None and time is None and group is None:
        if stratify is not None:
            raise ArgumentError("Windows overlap, so they are split by subject or by time, and cannot be stratified.")
        group, time = (places["subject"], None) if "subject" in places else (None, places["start"])
    ends = [end for end in shares.cumsum() if end < 1 - 1e-9]
    if time is not None:
        place = _unit_places(time_ranks(column_of(frame, time, "time")))
    elif group is not None:
        groups = pd.factorize(column_of(frame, group, "group"))[0]
        place = _unit_places(stream(seed).positions(groups.max(initial=0) + 1)[groups])
    else:
        place = _random_places(frame, stratify, stream(seed))
    which = np.searchsorted(ends, place)
    if places is not None:  # a window that reaches into a later part is in none
        for number in range(len(ends)):
            own = np.flatnonzero(which == number)
            which[np.setdiff1d(own, clear_of(places, own, np.flatnonzero(which > number)))] = -1
    parts = tuple(frame[which == number] for number in range(len(ends) + 1))
    if not all(map(len, parts)):
        raise DataError(f"There are too few rows, groups or times for {len(parts)} parts: one would be empty.")
    return parts
