"""The class of every plot that rlearn makes, which stays legible under any theme and beside other plots."""

import copy
import math
import warnings
from collections.abc import Sequence
from typing import Any, Self

import matplotlib
import numpy as np
import plotnine
from matplotlib.figure import Figure
from matplotlib.layout_engine import LayoutEngine
from plotnine._utils.context import is_closed, reopen
from plotnine.composition import Beside, Compose, Stack
from plotnine.exceptions import PlotnineWarning

from rlearn.plots import margins
from rlearn.plots.labels import arrange_labels

BASE_SIZE = 12
_PLAIN_SCALES = (plotnine.scale_x_continuous, plotnine.scale_y_continuous)
_MOST_LAYOUTS, _GROWTH, _MOST_INCHES = 12, 1.2, 25


class SlideTheme(plotnine.theme_bw):
    """rlearn's theme. `needs` are the elements without which the plot is wrong, and they outlast a change of theme."""

    def __init__(self, needs: plotnine.theme, looks: plotnine.theme) -> None:
        super().__init__(base_size=BASE_SIZE)
        self.add_theme(looks).add_theme(needs)
        self.needs = needs


class Plot(plotnine.ggplot):
    """A plotnine plot whose text fits, and is drawn as typed. matplotlib would read "$10k-$20k" as mathematics."""

    theme: plotnine.theme
    needs: plotnine.theme | None = None
    has_chosen_size = False
    arranges_labels = True

    def __iadd__(self, other: Any) -> Self:
        for part in other if isinstance(other, Sequence) else [other]:
            if isinstance(part, plotnine.theme):
                part = self._adapted(part)
            super().__iadd__(part)
        return self

    def _adapted(self, theme: plotnine.theme) -> plotnine.theme:
        if isinstance(theme, SlideTheme):
            self.needs = theme.needs
        elif not theme.complete:
            self.has_chosen_size |= "figure_size" in theme.themeables
        elif self.needs is not None:
            # The figure grows less than its text, which is thus larger on a slide too.
            growth = math.sqrt(max(_magnification(theme), 1))
            size = np.minimum(np.multiply(self.needs.themeables.getp("figure_size"), growth), _MOST_INCHES)
            self.has_chosen_size = theme.themeables.getp("figure_size") != plotnine.options.figure_size
            if self.has_chosen_size:
                size = theme.themeables.getp("figure_size")
            return (
                theme
                + _magnified(self.needs, _magnification(theme))
                + plotnine.theme(figure_size=tuple(map(float, size)))
            )
        return theme

    def __or__(self, rhs: Any) -> Compose:
        return Row([self, rhs])

    def __truediv__(self, rhs: Any) -> Compose:
        return Column([self, rhs])

    def __ror__(self, lhs: Any) -> Compose:
        return Row([lhs, self])

    def __rtruediv__(self, lhs: Any) -> Compose:
        return Column([lhs, self])

    def draw(self, *, show: bool = False) -> Figure:
        asks_for_mathematics = any(layer.geom.params.get("parse") for layer in self.layers)
        self.theme = copy.deepcopy(self.theme)  # which may be shared with other plots, and the layout changes
        with matplotlib.rc_context({"text.parse_math": asks_for_mathematics}):
            figure = super().draw(show=False)
        self._magnify_labels()
        return _fitted(figure, [self], may_grow=not self.has_chosen_size, show=show)

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> Any:
        return _with_free_height(super()._repr_mimebundle_(include, exclude))

    def _build(self) -> None:
        """plotnine writes huge numbers in full, and rounds tiny ones to 0."""
        super()._build()
        for axis in (axis for view in self.layout.panel_params for axis in (view.x, view.y)):
            is_plain = type(axis.scale) in _PLAIN_SCALES and axis.scale.labels is True
            if is_plain and axis.scale._trans.transform_is_linear and axis.scale._trans.domain_is_numerical:
                values = axis.scale.inverse(np.asarray(axis.breaks, dtype=float))
                if values.any() and not 1e-4 <= np.abs(values).max() < 1e7:
                    axis.labels = _in_powers_of_ten(values)

    def _magnify_labels(self) -> None:
        """Text in the panels follows the theme. That of a diagram, which has no axes, keeps to the shapes around it."""
        if self.needs is None:
            return
        factor = _magnification(self.theme)
        if self.theme.T.is_blank("axis_text_x") and self.theme.T.is_blank("axis_text_y"):
            factor = math.sqrt(max(factor, 1))
        for ax in self.axs:
            for text in ax.texts:
                text.set_fontsize(text.get_fontsize() * factor)


def _with_free_height(bundle: tuple[dict[str, Any], dict[str, Any]]) -> tuple[dict[str, Any], dict[str, Any]]:
    """A notebook's picture keeps its own shape, which is not the theme's if the figure grew."""
    for size in bundle[1].values():
        size.pop("height", None)
    return bundle


def _magnification(theme: plotnine.theme) -> float:
    return float(theme.themeables.getp(("text", "size"), BASE_SIZE)) / BASE_SIZE


def _magnified(needs: plotnine.theme, factor: float) -> plotnine.theme:
    needs = copy.deepcopy(needs)
    for part in needs.themeables.values():
        if isinstance(part.theme_element, plotnine.element_text) and "size" in part.theme_element.properties:
            part.theme_element.properties["size"] *= factor
    return needs


def _in_powers_of_ten(breaks: Sequence[float]) -> list[str]:
    """Labels such as 2.5e9, with the digits that tell the breaks apart."""
    texts = [np.format_float_scientific(value, precision=9, trim="-", exp_digits=1) for value in breaks]
    largest = max(map(abs, breaks))
    pairs = zip(breaks, texts, strict=True)
    return [text.replace("+", "") if abs(value) > 1e-9 * largest else "0" for value, text in pairs]


class _Composed(Compose):
    """Plots in one figure, which has room for each of them unless the last was given a size."""

    def __sub__(self, rhs: Any) -> Compose:
        return Row([self, rhs])

    def _has_chosen_size(self) -> bool:
        is_usual = self.last_plot.theme.themeables.getp("figure_size") == plotnine.options.figure_size
        return bool(getattr(self.last_plot, "has_chosen_size", not is_usual))

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> Any:
        data, sizes = _with_free_height(super()._repr_mimebundle_(include, exclude))
        if not self._has_chosen_size():
            for size in sizes.values():
                size["width"] = round(_natural_size(self)[0] * self.last_plot.theme.themeables.getp("dpi"))
        return data, sizes

    def draw(self, *, show: bool = False) -> Figure:
        drawn = copy.deepcopy(self)
        figure = Compose.draw(drawn)
        if not self._has_chosen_size():
            figure.set_size_inches(_natural_size(self))
        plots = [spec.plot for spec in drawn.plotspecs]
        return _fitted(figure, plots, may_grow=not self._has_chosen_size(), show=show)


class Row(_Composed, Beside):
    def __or__(self, rhs: Any) -> Compose:
        return Row([*self, rhs])

    def __truediv__(self, rhs: Any) -> Compose:
        return Column([self, rhs])


class Column(_Composed, Stack):
    def __or__(self, rhs: Any) -> Compose:
        return Row([self, rhs])

    def __truediv__(self, rhs: Any) -> Compose:
        return Column([*self, rhs])


def _natural_size(item: plotnine.ggplot | Compose) -> tuple[float, float]:
    if not isinstance(item, Compose):
        return item.theme.themeables.getp("figure_size")
    width, height = np.max([_natural_size(part) for part in item], axis=0)
    return float(width * item.ncol), float(height * item.nrow)


class _FittingEngine(LayoutEngine):
    """plotnine's layout, repeated until the text fits. The figure grows only if its text leaves the panels no room."""

    _adjust_compatible = True
    _colorbar_gridspec = False

    def __init__(self, layout: LayoutEngine, plots: Sequence[plotnine.ggplot], may_grow: bool) -> None:
        super().__init__()
        self.layout, self.all_plots, self.may_grow = layout, plots, may_grow
        self.plots = [plot for plot in plots if isinstance(plot, Plot) and plot.needs is not None]

    def execute(self, fig: Figure) -> None:
        for plot in self.all_plots:
            # The layout takes the figure's shape from each theme, and would draw a circle as an oval.
            plot.theme.add_theme(plotnine.theme(figure_size=tuple(fig.get_size_inches())))
            for strip in (*plot.theme.targets.strip_text_x, *plot.theme.targets.strip_text_y):
                strip.patch.expand = 1  # the layout measures strips as the last one left them
        self.layout.execute(fig)
        for plot in self.plots:
            margins.pull_titles_inside(plot)
            margins.pull_legends_inside(plot)

    def fit(self, figure: Figure) -> None:
        steps = (margins.fit_titles, margins.fit_legends, margins.fit_strips, margins.fit_axes)
        for _ in range(_MOST_LAYOUTS):
            has_room = self._try_layout(figure)
            changes = [step(plot) for plot in self.plots for step in steps]
            if not any(changes) and not self._grow(figure, has_room):
                break
        else:
            self._try_layout(figure)
        for plot in self.plots:
            margins.thin_axes(plot)
            for ax in plot.axs if plot.arranges_labels else ():
                arrange_labels(ax)

    def _try_layout(self, figure: Figure) -> bool:
        """Whether the margins leave the panels any room. If they never do, plotnine says so on saving."""
        with warnings.catch_warnings():
            warnings.filterwarnings("error", "The layout manager failed")
            try:
                self.execute(figure)
            except (ValueError, PlotnineWarning):
                for plot in self.all_plots:  # margins that cross would make every later layout fail too
                    plot.facet._panels_gridspec.update(left=0, right=1, bottom=0, top=1, wspace=0, hspace=0)
                return False
        return True

    def _grow(self, figure: Figure, has_room: bool) -> bool:
        lacking = np.any([margins.lacking_room(plot) for plot in self.plots], axis=0) | (not has_room)
        if not self.may_grow or not lacking.any():
            return False
        figure.set_size_inches(figure.get_size_inches() * np.where(lacking, _GROWTH, 1))
        return True


def _fitted(figure: Figure, plots: Sequence[plotnine.ggplot], may_grow: bool, show: bool) -> Figure:
    """The figure with the text of rlearn's own plots fitted. In a composition, that waits until all are drawn."""
    if len(plots) == 1 and plots[0]._gridspec.nested:
        return figure
    engine = _FittingEngine(figure.get_layout_engine(), plots, may_grow)  # type: ignore[arg-type]
    figure.set_layout_engine(engine)
    if engine.plots:
        engine.fit(figure)
    if show:
        import matplotlib.pyplot as plt

        if is_closed(figure):
            reopen(figure)
        plt.show()
    return figure
