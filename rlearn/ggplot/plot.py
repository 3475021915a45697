"""A plotnine plot whose mappings are evaluated as R."""

import copy
import functools
import re
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from typing import Any

import pandas as pd
import plotnine
from plotnine.composition import Compose
from plotnine.exceptions import PlotnineError

from rlearn.core.scope import Scope
from rlearn.errors import FormulaError, RlearnError
from rlearn.formula.columns import as_frame
from rlearn.formula.variables import MAX_LEVELS
from rlearn.ggplot.mappings import MappingEvaluator
from rlearn.ggplot.polar import coord_polar
from rlearn.ggplot.stats import as_in_ggplot2
from rlearn.language.text import collation_key
from rlearn.pairing import by_position, check_same_rows, is_ported
from rlearn.plots.figure import Plot, Row
from rlearn.report.numbers import number_text
from rlearn.syntax.nodes import Name
from rlearn.syntax.parser import parse


class UnusableMappingError(FormulaError, NameError):
    """A NameError too, which is how plotnine learns that a layer lacks a facet's variable."""


class _REnvironment:
    """Stands in for plotnine's `Environment`, which would run a mapping as Python."""

    def __init__(self, variables: Mapping[str, Any], rows: pd.Index | None = None, ported: bool = False) -> None:
        self.variables = variables
        self.rows = rows
        self.ported = ported

    def with_outer_namespace(self, _: Any) -> "_REnvironment":
        return self

    def __deepcopy__(self, _: Any) -> "_REnvironment":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ({},)

    def eval(self, expression: str, inner_namespace: pd.DataFrame) -> Any:
        try:
            tree = parse(expression)
            if isinstance(tree, Name) and tree.name in inner_namespace:
                return inner_namespace[tree.name]
            data = inner_namespace
            if self.rows is not None and data.index.equals(pd.RangeIndex(len(self.rows))):  # facets reset the labels
                data = data.set_axis(self.rows)
            with by_position() if self.ported else nullcontext():
                column = MappingEvaluator(data, {}, self.variables).column(tree)
        except FormulaError as error:
            raise UnusableMappingError(str(error)) from None
        return column.take([0] * len(inner_namespace)) if len(column) == 1 and len(inner_namespace) else column


class _Row(Row):
    """Plots that were added together, as in patchwork."""

    def __add__(self, rhs: Any) -> Any:
        return _Row([*self.items, rhs]) if isinstance(rhs, plotnine.ggplot | Compose) else super().__add__(rhs)


def _strips_as_in_r(labeller: Callable[[Any], Any], details: Any) -> Any:
    """plotnine writes the whole number 4 as 4.0."""
    details.variables = {name: re.sub(r"^(-?\d+)\.0$", r"\1", text) for name, text in details.variables.items()}
    return labeller(details)


class ggplot(Plot):
    """plotnine's `ggplot`, with mappings and facets that mean what they mean in R.

    >>> from rlearn.ggplot import *
    >>> picture = ggplot(data("mtcars"), aes("log(hp)", "cyl^2")) + geom_point() + geom_smooth(method=lm)
    """

    data: Any

    def __init__(self, data: Any = None, mapping: Any = None) -> None:
        if isinstance(data, plotnine.aes):
            data, mapping = mapping, data
        super().__init__(None if data is None else as_frame(data), mapping)
        rows = None if data is None else self.data.index
        self.environment = _REnvironment(Scope.capture().frozen(), rows, is_ported(data))

    def __add__(self, rhs: Any) -> Any:
        """As in patchwork, another plot goes beside this one."""
        return _Row([self, rhs]) if isinstance(rhs, plotnine.ggplot | Compose) else super().__add__(rhs)

    def _draw_layers(self) -> None:
        super()._draw_layers()
        if isinstance(self.coordinates, coord_polar) and not self.theme.T.is_blank("axis_text_x"):
            for ax, view in zip(self.axs, self.layout.panel_params, strict=False):
                self.coordinates.draw_labels(ax, view)

    def layer_data(self, layer: int = 0) -> pd.DataFrame:
        """What a layer draws, after its statistics, as ggplot2's `layer_data` gives it."""
        built = copy.deepcopy(self)
        built._build()
        return built.layers[layer].data

    def _build(self) -> None:
        self._sort_text_as_r()
        self._unlabel_series()
        for layer in self.layers:
            layer.stat = as_in_ggplot2(layer.stat)
        try:
            super()._build()
        except PlotnineError as error:
            if isinstance(error.__cause__, RlearnError):
                raise error.__cause__ from None
            raise
        self.facet.labeller = functools.partial(_strips_as_in_r, self.facet.labeller)
        for layer in self.layers:
            if "label" in layer.data and layer.data["label"].dtype.kind == "f":
                layer.data["label"] = layer.data["label"].map(number_text)

    def _unlabel_series(self) -> None:
        """Match each Series in a mapping with its data's rows, before facets reset their labels."""
        own = [(layer.mapping or {}, self.data if layer._data is None else layer._data) for layer in self.layers]
        for mapping, data in [(self.mapping, self.data), *own]:
            for role, column in list(mapping.items()):
                if isinstance(column, pd.Series) and isinstance(data, pd.DataFrame) and len(column) == len(data):
                    mapping[role] = self._on_rows(column, data, role).array

    def _on_rows(self, column: pd.Series, data: pd.DataFrame, role: str) -> pd.Series:
        if self.environment.ported:
            return column
        if column.index.is_unique and data.index.isin(column.index).all():
            return column.loc[data.index]
        check_same_rows({"the data": data, role: column})
        return column

    def _sort_text_as_r(self) -> None:
        """plotnine would sort text by code point, with "Zinc" before "acier". It builds on a copy of the plot."""
        if not isinstance(self.data, pd.DataFrame):
            return
        mappings = [self.mapping, *(layer.mapping or {} for layer in self.layers)]
        used = [name for mapping in mappings for role, name in mapping.items() if role != "label"]
        used += [name for side in ("vars", "rows", "cols") for name in getattr(self.facet, side, ())]
        self.data = self.data.copy(deep=False)
        for name in {name for name in used if isinstance(name, str) and name in self.data}:
            column = self.data[name]
            if pd.api.types.infer_dtype(column) == "string" and len(levels := column.dropna().unique()) <= MAX_LEVELS:
                self.data[name] = pd.Categorical(column, sorted(levels, key=collation_key))


def with_r_mappings(picture: plotnine.ggplot) -> ggplot:
    """One of rlearn's own pictures, as a plot to which layers with R's mappings can be added."""
    plot = ggplot()
    plot.__dict__.update(vars(picture) | {"environment": plot.environment})
    return plot
