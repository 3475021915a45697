"""Sensor signals as one row for each window."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from rlearn.arguments import Count, Range, checked
from rlearn.arrays import Data, Floats, Integers
from rlearn.describe.inputs import numeric_frame
from rlearn.errors import DataError, LimitError, counted, suggest, warn
from rlearn.formula.columns import as_frame
from rlearn.formula.times import as_times
from rlearn.language.clock import is_time, seconds
from rlearn.running import each

MAX_CELLS = 1_000_000_000
_CHUNK, _BANDS = 2**17, 4
_LEVELS = ("mean", "sd", "min", "q25", "median", "q75", "max")
_SHAPES = ("skewness", "kurtosis", "zero_crossings", "dominant_frequency")
FEATURES = (*_LEVELS, *_SHAPES, *(f"band{i + 1}" for i in range(_BANDS)), "spectral_entropy")


@checked
def window_features(
    data: Data,
    width: Annotated[int, Range(2)] | None,
    step: Count | None = None,
    *,
    by: str | Sequence[str] | None = None,
    time: str | None = None,
    label: str | None = None,
    raw: bool = False,
) -> pd.DataFrame:
    """Cut signals into windows, and describe each by a row of features.

    This turns recordings, such as those of a motion sensor, into a table that any model can learn
    from. The features describe each signal's level, shape and frequencies.

    Parameters
    ----------
    data : DataFrame
        A row for each moment. Every column but `by`, `time` and `label` is a numeric signal.
    width
        The number of rows in a window. With None, each whole series is one.
    step
        How many rows apart windows start. By default `width`; a smaller one makes them overlap.
    by : str or list of str
        The columns that tell series apart, the first being the subject. No window spans two series.
    time
        The column of times. It sorts each series, breaks it at gaps, and puts frequencies in Hz.
    label
        A column of classes. Each window gets its commonest.
    raw
        Whether to give the samples themselves instead of features, for a "cnn".

    Returns
    -------
    DataFrame
        A row for each window, with columns such as "x_mean". The index says where each lies, and
        resampling reads it to keep overlapping windows together.

    Notes
    -----
    In R: `rollapply` of the zoo package, with a function for each feature.

    See Also
    --------
    cross_validate : Scores a model of the windows.
    dtw : Compares whole series by shape.

    References
    ----------
    Bulling, Blanke and Schiele (2014), A tutorial on human activity recognition using body-worn
    inertial sensors, ACM Computing Surveys 46.

    Examples
    --------
    >>> windows = window_features(data("motion"), 50, 25, by=["subject", "activity"], time="time")
    >>> windows.shape, windows.columns[:3].tolist()
    ((456, 48), ['x_mean', 'x_sd', 'x_min'])
    """
    frame, keys = as_frame(data), [by] if isinstance(by, str) else list(by or ())
    roles = list(dict.fromkeys(filter(None, (*keys, time, label))))
    if absent := [name for name in roles if name not in frame]:
        raise DataError(f"There is no column {absent[0]!r}.{suggest(absent[0], frame)}")
    signals = numeric_frame(frame.drop(columns=roles), "Each column but by, time and label")
    if not signals.size or np.isinf(signals.to_numpy()).any() or (raw and width is None):
        raise DataError("window_features needs at least one signal, with no infinite values, and a width for raw.")
    series = np.zeros(len(frame), np.intp)
    if keys:
        series = frame.groupby(keys, observed=True, dropna=False).ngroup().to_numpy()
    order, edges, interval = _runs(series, None if time is None else as_times(frame[time]), width is not None)
    starts, sizes = _windows(edges, width, step or width or 1)
    if len(starts) * signals.shape[1] * (width if raw and width else len(FEATURES)) > MAX_CELLS:
        raise LimitError(f"{len(starts):,} windows would give more than {MAX_CELLS:,} cells. Use a larger step.")
    names = range(width or 0) if raw else FEATURES
    parts = [_described(column.to_numpy()[order], starts, sizes, interval, raw) for _, column in signals.items()]
    columns = [f"{signal}_{name}" for signal in signals for name in names]
    result = pd.DataFrame(np.hstack(parts), columns=columns, copy=False)
    rows = np.arange(len(frame))[order]
    if label is not None:
        result[label] = _commonest(frame[label].iloc[rows], starts, sizes)
    places = [frame[key].array[rows[starts]] for key in keys]
    levels = [f"{key}_series" if key == label else key for key in keys] + ["window_start", "window_end"]
    return result.set_axis(pd.MultiIndex.from_arrays([*places, starts, starts + sizes - 1], names=levels))


def _runs(series: Integers, times: pd.Series | None, split_at_gaps: bool) -> tuple[Integers | slice, Integers, float]:
    """The order of the rows, where unbroken runs begin and end in it, and the time from one row to the next."""
    moments = None
    if times is not None:
        moments = seconds(times) if is_time(times) else times.to_numpy(float)
    jumps = np.diff(series)
    in_order = (jumps >= 0).all() and (moments is None or (np.diff(moments)[jumps == 0] > 0).all())
    sort_keys = [series] if moments is None else [moments, series]
    order: Integers | slice = slice(None) if in_order else np.lexsort(sort_keys)
    breaks, interval = np.diff(series[order]) != 0, 1.0
    if moments is not None and times is not None and not breaks.all():
        gaps = np.diff(moments[order])
        if (repeated := (gaps == 0) & ~breaks).any():
            moment = times.iloc[order].iloc[repeated.argmax()]
            raise DataError(f"{times.name} has {moment} twice in one series. Name the series with by=.")
        interval = float(np.median(gaps[~breaks]))
        breaks |= (gaps > 1.5 * interval) & split_at_gaps
    return order, np.concatenate([[0], np.flatnonzero(breaks) + 1, [len(series)]]), interval


def _windows(edges: Integers, width: int | None, step: int) -> tuple[Integers, Integers]:
    lengths = np.diff(edges)
    counts = np.maximum((lengths - width) // step + 1, 0) if width else (lengths > 1).astype(np.intp)
    if not counts.any():
        raise DataError(f"No window fits: the longest run without a gap has {counted(int(lengths.max()), 'row')}.")
    if short := int((counts == 0).sum()):
        warn(f"{counted(short, 'run')} of rows, between gaps or series, cannot fill a window and give none.")
    within = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    sizes = np.full(counts.sum(), width) if width else np.repeat(lengths, counts)
    return np.repeat(edges[:-1], counts) + step * within, sizes


def _described(signal: Floats, starts: Integers, sizes: Integers, interval: float, raw: bool) -> Floats:
    if raw:
        return sliding_window_view(signal, sizes[0])[starts]
    out = np.empty((len(starts), len(FEATURES)))

    def fill(rows: Integers) -> None:
        out[rows] = _features(sliding_window_view(signal, sizes[rows[0]])[starts[rows]], interval).T

    chunks = []
    for size, rows in pd.Series(sizes).groupby(sizes).indices.items():
        chunks += np.array_split(rows, min(len(rows), 1 + len(rows) * size // _CHUNK))
    each(fill, chunks, "Windows")
    return out


def _features(windows: Floats, interval: float) -> Floats:
    """A row for each of FEATURES. A constant window has no shape and no spectrum, which count as 0."""
    from scipy.fft import rfft

    width, mean, ordered = windows.shape[1], windows.mean(axis=1), np.sort(windows, axis=1)
    low, share = np.divmod(np.linspace(0, width - 1, 5), 1)
    five = ordered[:, low.astype(int)] * (1 - share) + ordered[:, np.ceil(low + share).astype(int)] * share
    centred = (windows - mean[:, None]) * (five[:, :1] != five[:, -1:])
    squares = centred * centred
    variance = squares.mean(axis=1)
    spectrum = rfft(centred)[:, 1:]
    power = (spectrum.real**2 + spectrum.imag**2) / width
    with np.errstate(invalid="ignore", divide="ignore"):
        skewness = np.einsum("ij,ij->i", squares, centred) / width / variance**1.5
        kurtosis = np.einsum("ij,ij->i", squares, squares) / width / variance**2 - 3
        shares = power / power.sum(axis=1, keepdims=True)
        entropy = -np.einsum("ij,ij->i", shares, np.log(shares + 1e-300)) / (np.log(power.shape[1]) or 1)
    above = centred > 0
    crossings = np.count_nonzero(above[:, 1:] != above[:, :-1], axis=1)
    bands = [band.sum(axis=1) for band in np.array_split(power, _BANDS, axis=1)]
    dominant = (power.argmax(axis=1) + 1) / (width * interval)
    shape = np.where(variance == 0, 0, [skewness, kurtosis, crossings, dominant, *bands, entropy])
    return np.where(np.isnan(mean), np.nan, np.vstack([mean, np.sqrt(variance * width / (width - 1)), five.T, shape]))


def _commonest(labels: pd.Series, starts: Integers, sizes: Integers) -> Any:
    codes, distinct = pd.factorize(labels, use_na_sentinel=False)
    best, changes = codes[starts], np.append(0, np.cumsum(codes[1:] != codes[:-1]))
    for mixed in np.flatnonzero(changes[starts + sizes - 1] != changes[starts]):
        values, counts = np.unique(codes[starts[mixed] : starts[mixed] + sizes[mixed]], return_counts=True)
        best[mixed] = values[counts.argmax()]
    return distinct.array.take(best)
