"""Plans of resampling: which rows train, and which test, in each round."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from rlearn.arguments import Count, Level, checked
from rlearn.arrays import Integers, PerRow
from rlearn.core.copies import first_rows, has_copies, origins
from rlearn.core.request import Training
from rlearn.errors import ArgumentError, DataError, LimitError
from rlearn.evaluation.splits import clear_of, column_of, fold_numbers, partition, time_ranks, window_places
from rlearn.formula.lags import lags_in
from rlearn.formula.variables import Matrix, as_factor
from rlearn.random.stream import Stream
from rlearn.report.base import Block, Report, record

MAX_ROUNDS = 100_000


class Round(NamedTuple):
    """Positions among the rows in use. Without `train`, all rows but those of `test` train."""

    name: str
    test: Integers
    train: Integers | None = None

    def training_rows(self, count: int) -> Integers:
        return np.delete(np.arange(count), self.test) if self.train is None else self.train

    def with_copies(self, origin: Integers) -> "Round":
        """From a round of the originals, that of all rows: each copy goes where its original goes."""
        test = np.flatnonzero(np.isin(origin, self.test))
        if self.train is None:
            return Round(self.name, test)
        times_drawn = np.bincount(self.train, minlength=len(origin))[origin]
        return Round(self.name, test, np.arange(len(origin)).repeat(times_drawn))


@record
class Control(Report):
    """How to resample, as `train_control` returns it.

    Attributes
    ----------
    method, number, repeats
        The kind of resampling, and how many rounds it has.
    """

    method: str
    number: int = 10
    repeats: int = 1
    p: float = 0.75
    stratify: bool = True
    group: Any = None
    time: Any = None
    initial_window: int | None = None
    horizon: int | None = None
    fixed_window: bool = False
    index: Any = None
    sampling: str | None = None
    selection_function: str = "best"
    class_probs: bool = False

    @property
    def title(self) -> str:
        folds = f"{self.number} fold"
        if self.method == "repeatedcv":
            folds += f", repeated {self.repeats} times"
        if self.group is not None:
            folds += ", by group"
        return {
            "boot": f"Bootstrapped ({self.number} reps)",
            "LOOCV": "Leave-One-Out Cross-Validation" if self.group is None else "Leave-One-Group-Out Cross-Validation",
            "LGOCV": f"Repeated Train/Test Splits Estimated ({self.number} reps, {100 * self.p:g}%)",
            "none": "None",
            "timeslice": "Rolling Forecasting Origin Resampling",
        }.get(self.method, f"Cross-Validated ({folds})")

    def blocks(self) -> Iterator[Block]:
        yield f"Resampling: {self.title}"

    def without_rows(self) -> "Control":
        """For a fitted model to keep. Values of `group` and `time` would cover rows that took no part in the fit."""
        group, time = ("<values>" if pd.api.types.is_list_like(given) else given for given in (self.group, self.time))
        return replace(self, group=group, time=time)

    def suited_to(self, training: Training) -> "Control":
        """This plan, or the nearest one under which these rows cannot leak into their own test."""
        if self.method in ("timeslice", "none") or self.index is not None:
            return self
        if lags_in(training.request.formula.right):
            raise ArgumentError(
                "The formula has lags, so shuffled folds would train on the future. Use a rolling origin: time=True, "
                'train_control("timeslice"), or backtest.'
            )
        places = window_places(training.request.data)
        if self.group is not None or places is None:
            return self
        folds = self.number if self.method in ("cv", "repeatedcv") else 10
        blocks = (places["start"].rank(method="first") - 1) * folds // len(places)
        plan = replace(
            self, method=self.method if self.method == "repeatedcv" else "cv", group=places.get("subject", blocks)
        )
        units = per_row(training, plan.group, "group").nunique()
        return replace(plan, number=units if self.method == "LOOCV" else min(folds, units))

    def rounds(self, training: Training, random: Stream) -> list[Round]:
        if self.method == "none":
            raise ArgumentError('train_control("none") does not resample, so it serves only train.')
        plan, origin = self.suited_to(training), origins(training)
        if has_copies(origin) and self.index is None and self.method != "timeslice":
            originals = training.with_frame(training.frame.take(first_rows(origin)))
            rounds = [part.with_copies(origin) for part in plan._rounds(originals, random)]
        else:
            rounds = plan._rounds(training, random)
        places = window_places(training.request.data)
        if self.index is not None or places is None:
            return rounds
        if training.frame.positions is not None:
            places = places.iloc[training.frame.positions]
        count = len(training.frame)
        return [part._replace(train=clear_of(places, part.training_rows(count), part.test)) for part in rounds]

    def _rounds(self, training: Training, random: Stream) -> list[Round]:
        count, y = len(training.frame), training.frame.response if training.classes is None else training.outcome
        if training.task == "survival":
            y = as_factor(training.y[:, -1])  # folds share out the events
        assert y is not None
        if self.number * self.repeats > MAX_ROUNDS or (self.method == "LOOCV" and count // 100 > MAX_ROUNDS):
            raise LimitError(f"That is more than {MAX_ROUNDS:,} rounds of resampling.")
        if self.index is not None:
            trains = [np.asarray(rows) for rows in self.index]
            if not all(
                rows.dtype.kind in "iu" and len(rows) and 0 <= rows.min() <= rows.max() < count for rows in trains
            ):
                raise ArgumentError(f"index must be a list of training sets, each of positions from 0 to {count - 1}.")
        elif self.method == "boot":
            trains = [np.sort(random.positions(count, replace=True)) for _ in range(self.number)]
        elif self.method == "LGOCV":
            trains = [partition(y, self.p, random) for _ in range(self.number)]
        elif self.method == "timeslice":
            return self._origins(training)
        else:
            return [part for repeat in range(self.repeats) for part in self._folds(training, y, random, repeat)]
        parts = (
            Round(name, np.setdiff1d(np.arange(count), rows), rows)
            for name, rows in zip(_names("Resample", len(trains)), trains, strict=True)
        )
        return [part for part in parts if len(part.test)]

    def _folds(self, training: Training, y: Any, random: Stream, repeat: int) -> Iterator[Round]:
        count = len(training.frame)
        units: Integers = np.arange(count)
        if self.group is not None:
            units = pd.factorize(per_row(training, self.group, "group"))[0]
        k = units.max() + 1 if self.method == "LOOCV" else self.number
        if not 2 <= k <= units.max() + 1:
            raise ArgumentError(
                f"The number of folds must be from 2 to the {units.max() + 1:,} "
                f"{'rows' if self.group is None else 'groups'}, not {k:,}."
            )
        if self.method == "LOOCV":
            folds = units
        elif self.group is None and self.stratify and not isinstance(y, Matrix):
            folds = fold_numbers(y, int(k), random)
        else:
            folds = (random.positions(int(units.max()) + 1) % k)[units]
        sizes = np.bincount(folds)
        tests = [rows for rows in np.split(folds.argsort(kind="stable"), sizes.cumsum()[:-1]) if len(rows)]
        suffix = f".{_names('Rep', self.repeats)[repeat]}" if self.method == "repeatedcv" else ""
        return (Round(name + suffix, rows) for name, rows in zip(_names("Fold", len(tests)), tests, strict=True))

    def _origins(self, training: Training) -> list[Round]:
        """Each round tests the `horizon` times after its training window. By default there are `number` such rounds."""
        times: Integers = np.arange(len(training.frame))
        if self.time is not None:
            times = time_ranks(per_row(training, self.time, "time"))
        count = times.max() + 1
        horizon = self.horizon or (1 if self.initial_window else max(1, count // 2 // self.number))
        first = self.initial_window or count - self.number * horizon
        if first < 2 or first + horizon > count:
            raise DataError(f"{count:,} times are too few for a first window and then {horizon:,} to test.")
        origins = range(first, count - horizon + 1, 1 if self.initial_window else horizon)
        if len(origins) * len(times) > 2e8:
            raise LimitError(f"{len(origins):,} origins on so many rows are too many. Leave out initial_window.")
        rounds = []
        for name, at in zip(_names("Origin", len(origins)), origins, strict=True):
            start = at - first if self.fixed_window else 0
            test = np.flatnonzero((times >= at) & (times < at + horizon))
            rounds.append(Round(name, test, np.flatnonzero((times >= start) & (times < at))))
        return rounds


def per_row(training: Training, given: PerRow, name: str) -> pd.Series:
    """A column, or its name, on the rows in use."""
    data, remnant = training.request.data, training.request.remnant
    has_lost_columns = remnant is not None and bool(remnant.lost_columns)
    if has_lost_columns and isinstance(given, str) and data is not None and given not in (*data, *data.index.names):
        raise DataError(
            f"{name} names {given!r}, and a stored model keeps only the columns that it used. "
            "Give the data again: update(model, data=...)."
        )
    if training.is_subscripted:
        raise ArgumentError(f"{name} cannot be paired with a formula that picks its own rows. Use subset= instead.")
    column, positions = column_of(data, given, name), training.frame.positions
    return column if positions is None else column.iloc[positions]


def _names(stem: str, count: int) -> list[str]:
    return [f"{stem}{number:0{len(str(count))}}" for number in range(1, count + 1)]


@checked
def train_control(
    method: Literal["boot", "cv", "repeatedcv", "LOOCV", "LGOCV", "timeslice", "none"] = "boot",
    number: Count | None = None,
    repeats: Count = 1,
    p: Level = 0.75,
    *,
    initial_window: Count | None = None,
    horizon: Count | None = None,
    fixed_window: bool = True,
    index: Any = None,
    group: Any = None,
    time: Any = None,
    sampling: Literal["up", "down"] | None = None,
    selection_function: Literal["best", "oneSE"] = "best",
    class_probs: bool = False,
) -> Control:
    """Say how `train` resamples the rows to score each candidate.

    As in caret, the default is 25 bootstrap samples. `train_control("cv")` is 10-fold
    cross-validation.

    Parameters
    ----------
    method
        "boot" trains on bootstrap samples and tests on the rows left out. "cv" and "repeatedcv" use
        folds, "LOOCV" leaves out one row at a time, "LGOCV" makes random splits, and "timeslice"
        tests on later rows than it trains on.
    number
        The number of folds (by default 10), or of samples or splits (25).
    repeats
        For "repeatedcv", how many times to divide the rows afresh.
    p
        For "LGOCV", the share of the rows to train on.
    initial_window, horizon
        For "timeslice", how many times the first training set spans, and how many each test set
        does.
    fixed_window
        With `initial_window`, whether the training set slides along at that length. Otherwise it
        grows.
    index : list
        Your own rounds: the training positions of each, counted from 0.
    time : str or values
        For "timeslice", the column that orders the rows.
    sampling
        Balances the classes in each training set, by repeating rows ("up") or dropping them
        ("down").
    selection_function
        "best" chooses the best score, and "oneSE" the simplest candidate within a standard error of
        it.
    class_probs
        Whether the held-out predictions keep the probabilities of the classes.

    Returns
    -------
    Control
        Give it to `train` as `tr_control`.

    Notes
    -----
    In R: `trainControl`, of the caret package.

    See Also
    --------
    train : Uses the plan.
    create_folds : Makes folds for `index`.

    References
    ----------
    Kuhn and Johnson (2013), Applied Predictive Modeling, chapter 4.

    Examples
    --------
    >>> train_control("repeatedcv", 5, 3)
    Resampling: Cross-Validated (5 fold, repeated 3 times)
    """
    settings = dict(locals())
    misplaced = {
        "repeats": repeats > 1 and method != "repeatedcv",
        "index": index is not None and method == "none",
        "p": p != 0.75 and method != "LGOCV",
        "group": group is not None and method not in ("cv", "repeatedcv", "LOOCV"),
        "time, initial_window or horizon": (time is not None or initial_window or horizon) and method != "timeslice",
    }
    if names := [name for name, wrong in misplaced.items() if wrong]:
        raise ArgumentError(f"{names[0]} has no meaning with method={method!r}.")
    if index is not None and not pd.api.types.is_list_like(index):
        raise ArgumentError("index must be a list of training sets, each of positions.")
    default = 25 if method in ("boot", "LGOCV") else 10
    settings["number"] = number or default if index is None else len(index)
    settings["fixed_window"] = fixed_window and initial_window is not None
    return Control(**settings)
