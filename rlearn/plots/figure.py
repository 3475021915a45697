"""The class of every plot that rlearn makes."""

import matplotlib
import plotnine
from matplotlib.figure import Figure


class Plot(plotnine.ggplot):
    """A plotnine plot whose text is drawn as typed. matplotlib would read "$10k-$20k" as mathematics."""

    def draw(self, *, show: bool = False) -> Figure:
        asks_for_mathematics = any(layer.geom.params.get("parse") for layer in self.layers)
        with matplotlib.rc_context({"text.parse_math": asks_for_mathematics}):
            return super().draw(show=show)
