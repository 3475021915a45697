"""The result of a classical test, and what the tests share."""

import math
import textwrap
from collections.abc import Iterator
from dataclasses import field
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arrays import Data, Floats, PerRow
from rlearn.core.call import data_label
from rlearn.describe import inputs
from rlearn.errors import ArgumentError, DataError, FormulaError, counted, listing
from rlearn.formula.columns import as_value
from rlearn.formula.frame import ModelFrame
from rlearn.formula.variables import Factor
from rlearn.pairing import check_same_rows
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import series_layout
from rlearn.report.numbers import format_number, format_numbers, format_p_values
from rlearn.report.settings import settings

Alternative: TypeAlias = Literal["two.sided", "less", "greater"]
RELATIONS = {"two.sided": "not equal to", "less": "less than", "greater": "greater than"}


@record
class HypothesisTest(Report):
    """R's `htest`. `figures` holds the statistic and its parameters under R's names; `null` the null hypothesis.

    Attributes
    ----------
    p_value
        The chance of a result at least this extreme, if the null hypothesis were true.
    statistic, parameter
        The test statistic, and what fixes its distribution, such as the degrees of freedom.
    estimate, conf_int
        What was estimated, and the two ends of its confidence interval, if the test gives them.
    """

    method: str
    data_name: str
    p_value: float
    figures: dict[str, float] = field(default_factory=dict)
    alternative: str | None = None
    null: tuple[str, float] | None = None
    conf_int: tuple[float, float] | None = None
    conf_level: float | None = None
    estimate: pd.Series | None = None

    @property
    def statistic(self) -> float | None:
        return next(map(float, self.figures.values()), None)

    @property
    def parameter(self) -> float | pd.Series | None:
        """The degrees of freedom or the like: a Series if there are several."""
        parameters = pd.Series(self.figures, dtype=float).iloc[1:]
        if len(parameters) > 1:
            return parameters
        return next(iter(list(self.figures.values())[1:]), None)

    def blocks(self) -> Iterator[Block]:
        width = int(0.9 * settings.width) - 1
        yield "\n" + "\n".join("\t" + line for line in textwrap.wrap(self.method, width)) + "\n"
        yield f"data:  {self.data_name}"
        p = format_p_values([self.p_value], max(1, settings.digits - 3))[0]
        digits = max(1, settings.digits - 2)
        values = list(self.figures.values())
        cells = [*format_numbers(values[:1], digits), *format_numbers(values[1:], digits)]
        figures = [f"{name} = {cell.strip()}" for name, cell in zip(self.figures, cells, strict=True)]
        figures.append(f"p-value {p}" if p.startswith("<") else f"p-value = {p}")
        yield textwrap.fill(", ".join(figures), width, break_on_hyphens=False)
        yield from self._hypothesis()
        if self.conf_int is not None and self.conf_level is not None:
            yield f"{format_number(100 * self.conf_level)} percent confidence interval:"
            yield " " + " ".join(format_numbers(self.conf_int))
        if self.estimate is not None:
            yield from ("sample estimates:", series_layout(self.estimate))
        yield ""

    def _hypothesis(self) -> Iterator[Block]:
        if self.alternative is None:
            return
        claim = self.alternative
        if self.null is not None:
            claim = f"true {self.null[0]} is {RELATIONS[self.alternative]} {format_number(self.null[1])}"
        yield f"alternative hypothesis: {claim}"

    def _tidy_estimates(self) -> dict[str, float]:
        estimates = [] if self.estimate is None else self.estimate.tolist()
        if len(estimates) == 1:
            return {"estimate": estimates[0]}
        return {f"estimate{number}": value for number, value in enumerate(estimates, 1)}

    def tidy(self) -> pd.DataFrame:
        """One row, under broom's names."""
        row: dict[str, Any] = self._tidy_estimates()
        parameter = self.parameter
        if isinstance(parameter, pd.Series):
            row |= {"num.df": parameter["num df"], "den.df": parameter["denom df"]}
            parameter = None
        row |= {"statistic": self.statistic, "p.value": self.p_value, "parameter": parameter}
        row |= dict(zip(("conf.low", "conf.high"), self.conf_int or (), strict=False))
        row |= {"method": self.method, "alternative": self.alternative}
        return pd.DataFrame([{name: value for name, value in row.items() if value is not None}])

    glance = tidy


def p_value(lower: float, upper: float, alternative: str) -> float:
    """From the probabilities of a result this low, and this high."""
    both = np.minimum(1, 2 * np.minimum(lower, upper))
    return float({"less": lower, "greater": upper, "two.sided": both}[alternative])


def tail_share(conf_level: float, alternative: str) -> float:
    """The probability beyond each finite end of a confidence interval."""
    return (1 - conf_level) / (2 if alternative == "two.sided" else 1)


def one_sided(
    low: float, high: float, alternative: str, ends: tuple[float, float] = (-math.inf, math.inf)
) -> tuple[float, float]:
    return ends[0] if alternative == "less" else float(low), ends[1] if alternative == "greater" else float(high)


class Samples(NamedTuple):
    """One sample (the differences, if paired) or two. `groups` are their levels, when they come from a formula."""

    x: Floats
    y: Floats | None
    name: str
    groups: list[str] | None = None

    @classmethod
    def read(cls, x: Any, y: Any, data: Data | None, subset: PerRow | None, paired: bool) -> "Samples":
        if inputs.is_formula(x):
            if paired:
                raise ArgumentError("A formula does not say which rows are pairs. Pass the two columns as x and y.")
            groups, name = inputs.grouped(x, inputs.formula_data(y, data), subset)
            if list(groups) == [""]:
                return cls(groups[""], None, name)
            if len(groups) != 2:
                raise DataError(f"The test compares two groups, but {name} has {len(groups)}: {listing(groups)}.")
            first, second = groups.values()
            return cls(first, second, name, list(groups))
        inputs.refuse_formula_arguments(data, subset)
        first, name = inputs.numbers(x, "x"), data_label(x, "x")
        if y is None:
            if paired:
                raise ArgumentError("A paired test needs y.")
            return cls(first, None, name)
        if isinstance(as_value(y, "y"), Factor):
            raise DataError('y holds labels, but must be a second sample of numbers. For groups, write "y ~ group".')
        second, name = inputs.numbers(y, "y"), f"{name} and {data_label(y, 'y')}"
        if not paired:
            return cls(first, second, name)
        inputs.same_length(x=first, y=second)
        check_same_rows({"x": x, "y": y})
        return cls(first - second, None, name)


def named_groups(x: Any, g: Any, data: Data | None, subset: PerRow | None) -> tuple[dict[str, Floats], str]:
    """Samples by their names, from "y ~ group", values with their groups, or a list; and R's name for the data."""
    if inputs.is_formula(x):
        return inputs.grouped(x, inputs.formula_data(g, data), subset)
    inputs.refuse_formula_arguments(data, subset)
    name = data_label(x, "x")
    if inputs.is_tabular(x) != (g is None):
        raise ArgumentError("Give values with their groups g, or a list of samples.")
    if g is None:
        parts = x.items() if hasattr(x, "items") else enumerate(x, 1)
        return {str(label): inputs.numbers(part, "x") for label, part in parts}, name
    values, levels = inputs.numbers(x, "x"), inputs.factor(g, "g")
    inputs.same_length(x=values, g=levels)
    return inputs.split(values, levels), f"{name} and {data_label(g, 'g')}"


def crossed_groups(frame: ModelFrame) -> dict[str, Floats]:
    """The response in each combination of the levels of a formula's variables."""
    if frame.response is None or not frame.columns:
        raise FormulaError('The formula must have a response and a grouping, as in "y ~ group".')
    groups = {"": np.arange(len(frame))}
    for label, value in frame.columns.items():
        levels = inputs.factor(value, label)
        groups = {
            f"{outer}:{level}" if outer else level: rows
            for outer, cell in groups.items()
            for level, rows in inputs.split(cell, levels[cell]).items()
        }
    y = inputs.numbers(frame.response, str(frame.terms.response))
    return {name: y[rows] for name, rows in groups.items()}


def compared_samples(groups: dict[str, Floats], least: int) -> list[Floats]:
    """Two or more samples without their missing values, each of at least `least` values."""
    kept = {name: values for name, values in groups.items() if not np.isnan(values).all()}
    if len(kept) < 2:
        raise DataError(f"The test compares at least two groups, but there is {counted(len(kept), 'group')}.")
    return [inputs.present(values, f"The group {name}", least) for name, values in kept.items()]
