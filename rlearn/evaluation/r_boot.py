"""The package boot's ordinary, stratified and parametric bootstraps (Davison and Hinkley, 1997)."""

import dataclasses
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.arrays import Floats, Integers
from rlearn.evaluation.bootstrap import Bootstrap
from rlearn.language.factors import to_factor
from rlearn.language.values import RError, Vector, checked_length, vec
from rlearn.random.stream import private_stream, stream
from rlearn.report.base import Block, record


@record
class OtherBootstrap(Bootstrap):
    title: str
    influence: Floats | None = None  # of each row on each statistic, where the samples do not estimate it

    def blocks(self) -> Iterator[Block]:
        for block in super().blocks():
            yield block.replace("ORDINARY NONPARAMETRIC", self.title, 1) if isinstance(block, str) else block


def _labelled(result: Any) -> pd.Series:
    values = vec(result)
    return pd.Series(
        values.numbers(), [f"t{i + 1}" for i in range(values.size)] if values.labels is None else values.labels
    )


def _collected(title: str, original: Any, draws: list[Any]) -> Bootstrap:
    t0, rows = _labelled(original), [vec(draw).numbers() for draw in draws]
    if any(len(row) != len(t0) for row in rows):
        raise RError("The statistic must give the same number of values for every sample.")
    return OtherBootstrap(call="", t0=t0, t=pd.DataFrame(np.array(rows), columns=t0.index), title=title)


def parametric(data: Any, statistic: Callable[[Any], Any], r: int, draw: Callable[[], Any]) -> Bootstrap:
    return _collected("PARAMETRIC", statistic(data), [statistic(draw()) for _ in range(r)])


def resampled(data: Any, statistic: Callable[[Vector], Any], r: int, stype: str, strata: Vector | None) -> Bootstrap:
    """`statistic` takes a sample as its rows, their frequencies, or weights that sum to 1 in each stratum."""
    count = len(data) if isinstance(data, pd.DataFrame) else vec(data).rows
    groups = np.zeros(count, int) if strata is None else to_factor(strata).coded()[0]
    if len(groups) != count or (groups < 0).any():
        raise RError(f"strata needs a value for each of the {count:,} rows.")

    if stype == "w" and np.ptp(np.bincount(groups)[groups]):
        raise RError('R\'s weights do not sum to 1 in strata of unequal sizes. Use stype = "i" or "f".')

    def of_rows(positions: Integers) -> Any:
        if stype == "i":
            return statistic(Vector(positions + 1, "integer"))
        counts = np.bincount(positions, minlength=count)
        return statistic(Vector(counts, "integer") if stype == "f" else Vector(counts / np.bincount(groups)[groups]))

    if strata is None:
        result = rlearn.boot(np.arange(count), lambda _, positions: _numbers(of_rows(positions)), r)
        if stype != "w":
            return result
        with private_stream(0):  # a statistic that draws must not move the script's stream
            influence = _influence(statistic, count)
        return OtherBootstrap(call="", t0=result.t0, t=result.t, title="ORDINARY NONPARAMETRIC", influence=influence)
    samples = np.empty(checked_length(r * count), int).reshape(r, count)
    for group in np.unique(groups):
        rows = np.flatnonzero(groups == group)
        picks = stream().positions(len(rows), r * len(rows), replace=True) if len(rows) > 1 else np.zeros(r, int)
        samples[:, rows] = rows[picks].reshape(len(rows), r).T
    return _collected("STRATIFIED", of_rows(np.arange(count)), [*map(of_rows, samples)])


def _influence(statistic: Callable[[Vector], Any], count: int) -> Floats:
    """The infinitesimal jackknife: the statistic's slope as weight moves to each row."""
    equal, step = np.full(count, 1 / count), 0.001 / count
    moved = [vec(statistic(Vector((1 - step) * equal + step * (np.arange(count) == row)))) for row in range(count)]
    return (np.array([each.numbers() for each in moved]) - vec(statistic(Vector(equal))).numbers()) / step


def _numbers(result: Any) -> Any:
    return vec(result).numbers() if vec(result).labels is None else _labelled(result)


def with_call(result: Bootstrap, data: str, statistic: str, r: int) -> Bootstrap:
    return dataclasses.replace(result, call=f"boot(data = {data}, statistic = {statistic}, R = {r})")
