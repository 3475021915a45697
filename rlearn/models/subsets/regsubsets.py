"""Subset selection for linear regression, as in R's package leaps."""

import numbers
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Count, checked
from rlearn.arrays import Column, Data, Floats, PerRow
from rlearn.core.method import Method
from rlearn.core.model import SupervisedModel
from rlearn.core.parameters import with_parameters_of
from rlearn.core.request import Training, call_text
from rlearn.errors import ArgumentError, DataError
from rlearn.formula.frame import ModelFrame
from rlearn.models.subsets.search import Algorithm, Search, search
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import Grid
from rlearn.syntax.nodes import Argument, Call

if TYPE_CHECKING:
    from plotnine import ggplot

_CRITERIA = {"bic": "bic", "Cp": "cp", "adjr2": "adjr2", "r2": "rsq"}


@record
class SubsetsSummary(Report):
    """The models that were kept, a row or value for each. `which` and the criteria are labelled by the model's size."""

    obj: "Subsets"
    which: pd.DataFrame
    outmat: pd.DataFrame
    rsq: pd.Series
    rss: pd.Series
    adjr2: pd.Series
    cp: pd.Series
    bic: pd.Series

    def blocks(self) -> Iterator[Block]:
        yield from self.obj.blocks()
        cells = [[f'"{star}"' for star in column] for column in self.outmat.to_numpy().T]
        yield Grid(list(self.outmat.index), list(self.outmat.columns), cells, left=range(len(cells)))


@record
class Subsets(SupervisedModel):
    """The best linear regressions of each size, as `regsubsets` returns them.

    An `id` counts the rows of the summary from 1, so it is the model's size unless `nbest` or `force_in` was given.
    Without one, the model with the lowest BIC is meant.

    Attributes
    ----------
    xnames
        The names of the design's columns.
    """

    found: Search
    form: Literal["named data", "unnamed data", "matrix"] = "named data"

    @property
    def call(self) -> str:
        unnamed = ("formula", "data") if self.form == "unnamed data" else ("formula",)
        given = self.training.request.call().arguments
        arguments = tuple(Argument(None if item.name in unnamed else item.name, item.value) for item in given)
        return call_text(Call("regsubsets.formula", arguments))

    @property
    def xnames(self) -> list[str]:
        """The columns in R's order: the intercept, those forced in, the free ones, and those forced out."""
        return [name.strip("`") for name in self.found.names] if self.form == "matrix" else self.found.names

    @property
    def nullrss(self) -> float:
        return self.found.null_rss

    def blocks(self) -> Iterator[Block]:
        found, first = self.found, int(self.found.intercept)
        yield "Subset selection object"
        if self.form != "matrix":
            yield f"Call: {self.call}"
        names, at = self.xnames, range(first, len(self.xnames))
        yield f"{len(at)} Variables {' (and intercept)' if first else ''}"
        flags = [[str(j < found.free.start).upper() for j in at], [str(j >= found.free.stop).upper() for j in at]]
        listed = [j for j in at if j not in found.dependent or j not in found.free]
        place = sum(j < found.free.stop for j in listed)
        listed[place:place] = [j for j in found.dependent if j in found.free]
        yield Grid([names[j] for j in listed], ["Forced in", "Forced out"], flags)
        yield f"{found.nbest} subsets of each size up to {found.nvmax}"
        yield f"Selection Algorithm: {found.algorithm}"

    def summary(self) -> SubsetsSummary:
        """The columns of each model, with its R-squared, RSS, adjusted R-squared, Mallows' Cp and BIC."""
        first, criteria = int(self.found.intercept), self.found.criteria()
        chosen = np.zeros((len(criteria), len(self.xnames)), bool)
        for row, subset in zip(chosen, self.found.subsets, strict=True):
            row[subset] = True
        ranks = criteria.groupby(level=0).cumcount() + 1
        labels = [f"{size}  ( {rank} )" for size, rank in ranks.items()]
        outmat = pd.DataFrame(np.where(chosen[:, first:], "*", " "), labels, self.xnames[first:])
        which = pd.DataFrame(chosen, criteria.index, self.xnames)
        return SubsetsSummary(obj=self, which=which, outmat=outmat, **dict(criteria.items()))

    def _row(self, id: object) -> int:
        if id is None:
            return int(self.found.criteria()["bic"].argmin())
        count = len(self.found.subsets)
        if not isinstance(id, numbers.Real) or id not in range(1, count + 1):
            raise ArgumentError(f"id must be a whole number from 1 to {count}, a row of the summary, not {id!r}.")
        return int(float(id)) - 1

    def _names(self, row: int) -> list[str]:
        return [self.xnames[j] for j in self.found.subsets[row]]

    def coef(self, id: Any = None) -> Any:
        """The coefficients of one model, or a list of them for several ids."""
        if np.ndim(id):
            return [self.coef(one) for one in id]
        row = self._row(id)
        return pd.Series(self.found.solution(row).coefficients, self._names(row))

    def vcov(self, id: Any = None) -> pd.DataFrame:
        """The covariance matrix of one model's coefficients, which makes no allowance for the selection."""
        row = self._row(id)
        solution, names = self.found.solution(row), self._names(row)
        df = len(self.frame) - solution.rank
        return pd.DataFrame(solution.inverse @ solution.inverse.T * (solution.rss / df if df else np.nan), names, names)

    def frame_for(self, newdata: Data | None) -> ModelFrame:
        if self.form == "matrix" and isinstance(newdata, np.ndarray):
            names = list(self.training.inputs().columns.drop(str(self.frame.terms.response), errors="ignore"))
            if newdata.shape[1:] != (len(names),):
                raise DataError(f"newdata must be a matrix with {len(names)} columns, as x was.")
            newdata = pd.DataFrame(newdata, columns=names)
        elif self.form == "matrix" and isinstance(newdata, pd.DataFrame):
            newdata = newdata.rename(columns=str)
        return super().frame_for(newdata)

    def response_for(self, frame: ModelFrame, id: Any = None) -> Floats:
        row, coefficients = self._row(id), np.zeros(frame.blueprint.design().width)
        coefficients[self.found.columns[self.found.subsets[row]]] = self.found.solution(row).coefficients
        return frame.times(coefficients)

    def predict(self, newdata: Data | None = None, id: Any = None, type: Literal["response"] = "response") -> pd.Series:  # type: ignore[override]
        """Predictions of one model."""
        self._prediction_type(type)
        frame = self.frame_for(newdata)
        return frame.label(self.response_for(frame, id))

    def tidy(self) -> pd.DataFrame:
        """A row for each model: its columns and its criteria, under broom's names."""
        summary = self.summary()
        added = {"r.squared": summary.rsq, "adj.r.squared": summary.adjr2, "BIC": summary.bic, "mallows_cp": summary.cp}
        return pd.concat([summary.which, pd.DataFrame(added)], axis=1).reset_index(drop=True)

    def glance(self) -> pd.DataFrame:
        """The id, size and criteria of the model with the lowest BIC."""
        row = self._row(None)
        best = self.tidy().iloc[[row], -4:].reset_index(drop=True)
        return best.assign(id=row + 1, size=self.found.criteria().index[row], nobs=self.nobs())

    def plot(
        self, scale: Literal["bic", "Cp", "adjr2", "r2"] | None = None, type: Literal["tiles", "criteria"] = "tiles"
    ) -> "ggplot":
        """R's tiles of the models ranked by `scale` (by default BIC), or the criteria against the model's size."""
        from rlearn.plots.subsets import criteria_plot, tile_plot

        summary = self.summary()
        scales = list(_CRITERIA) if scale is None and type == "criteria" else [scale or "bic"]
        values = {name: getattr(summary, _CRITERIA[name]) for name in scales}
        values = {name: column for name, column in values.items() if np.isfinite(column).all()}
        if not values:
            raise DataError('The largest model fits exactly, so this criterion is not defined. Use scale="r2".')
        return tile_plot(summary.which, *values.popitem()) if type == "tiles" else criteria_plot(values)


def _as_formula(x: Any, y: Any) -> tuple[str, pd.DataFrame]:
    """A matrix and a response as a formula and its data. As in R, unnamed columns are called a, b, c and so on."""
    try:
        frame, response = pd.DataFrame(x).rename(columns=str), np.asarray(y)
    except (TypeError, ValueError):
        raise ArgumentError('x must be a formula such as "y ~ .", or a matrix of predictors.') from None
    if response.shape not in ((len(frame),), (len(frame), 1)):
        raise DataError(f"y must have one value for each of the {len(frame):,} rows of x.")
    if not isinstance(x, pd.DataFrame | Mapping):
        frame.columns = [chr(ord("a") + j) if j < 26 else f"x{j + 1}" for j in range(frame.shape[1])]
    name = "y"
    while name in frame:
        name += "."
    return f"{name} ~ .", frame.assign(**{name: response.ravel()})


@checked
def regsubsets(
    x: Any,
    y: Any = None,
    *,
    data: Data | None = None,
    weights: PerRow | None = None,
    nbest: Count = 1,
    nvmax: Count | None = 8,
    force_in: int | str | Column | None = None,
    force_out: int | str | Column | None = None,
    intercept: bool = True,
    method: Algorithm = "exhaustive",
    really_big: bool = False,
    subset: PerRow | None = None,
    env: Mapping[str, Any] | None = None,
) -> Subsets:
    """The best linear regressions of each size: best subset, forward or backward selection.

    Within a size, the best has the least residual sum of squares. Choose among the sizes by BIC, Cp
    or adjusted R-squared, which `summary` holds.

    Parameters
    ----------
    x : str, DataFrame or matrix
        A formula such as "y ~ .", or the predictors.
    y : DataFrame or values
        The formula's data, or the response.
    nbest
        How many models of each size to keep.
    nvmax
        The largest number of predictors. `regsubsets(nvmax=None)` means all.
    force_in, force_out
        Columns of the design matrix that every model has, or none has: names, positions from 1, or
        a flag for each.
    intercept
        Whether the models have an intercept.
    method
        The search. "exhaustive" finds the best of all subsets. "forward" adds one column at a time
        and "backward" drops one, which is faster but may miss the best.
    really_big
        Must be True for a very long exhaustive search.

    Returns
    -------
    Subsets
        `coef` and `predict` take a model's size as `id`, and by default use the lowest BIC. `plot`
        shows which columns each model has.

    Notes
    -----
    In R: `regsubsets`, of the leaps package.

    See Also
    --------
    step, cv_glmnet : Other ways to choose predictors.

    References
    ----------
    James, Witten, Hastie and Tibshirani (2021), An Introduction to Statistical Learning, section
    6.1.

    Examples
    --------
    >>> best = regsubsets("mpg ~ .", data("mtcars"))
    >>> best.coef(3).round(2).to_dict()
    {'(Intercept)': 9.62, 'wt': -3.92, 'qsec': 1.23, 'am': 2.94}
    """
    form: Any = "named data"
    if data is not None and (y is not None or not isinstance(x, str)):
        raise ArgumentError("Give either a formula and its data, or a matrix x and a response y.")
    if not isinstance(x, str):
        form, (x, data) = "matrix", _as_formula(x, y)
    elif y is not None:
        form, data = "unnamed data", y
    # None would restore the default, so "all sizes" travels as a number.
    sizes = {"nbest": nbest, "nvmax": nvmax or 10_000, "force_in": force_in, "force_out": force_out}
    options = {"intercept": intercept, "method": method, "really_big": really_big}
    return replace(REGSUBSETS.fit(x, data, weights=weights, subset=subset, env=env, **sizes, **options), form=form)


@with_parameters_of(regsubsets)
def _learn(training: Training, method: Algorithm = "exhaustive", **parameters: Any) -> Subsets:
    return Subsets(training=training, found=search(training, method, **parameters))


REGSUBSETS = Method("regsubsets", "Subset selection", _learn, ("regression",), ("weights", "contrasts"))
