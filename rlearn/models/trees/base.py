"""What the trees of `rpart` and `tree` have in common."""

from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Count
from rlearn.arrays import Floats, Integers
from rlearn.core.model import SupervisedModel
from rlearn.engines.cart.nodes import Node
from rlearn.formula.frame import ModelFrame
from rlearn.models.trees import rules
from rlearn.models.trees.inputs import Variable
from rlearn.report.base import record

if TYPE_CHECKING:
    from plotnine import ggplot


@record
class BinaryTree(SupervisedModel):
    """Nodes that each predict a mean or a class. Arrays over the nodes are in the order of the printout.

    Attributes
    ----------
    where
        For each training row, the row of `nodes` where it ends, counted from 1.
    """

    least_cut_digits: ClassVar[int] = 1  # in pictures and rules; rpart.plot rounds cuts as far as it can

    root: Node
    variables: tuple[Variable, ...]

    @property
    def lines(self) -> Floats:
        """The training values, with a line for each variable."""
        raise NotImplementedError

    @property
    def yprob(self) -> Floats:
        """The class probabilities of each node."""
        raise NotImplementedError

    def _places(self, frame: ModelFrame) -> Integers:
        """The node where each row ends."""
        raise NotImplementedError

    @property
    def ylevels(self) -> tuple[str, ...]:
        """The classes, or none for a regression."""
        return self.classes.levels if self.task == "classification" else ()

    @cached_property
    def _walk(self) -> list[Node]:
        return list(self.root.walk())

    @cached_property
    def _values(self) -> np.ndarray:
        return np.array([node.value for node in self._walk])

    @property
    def where(self) -> pd.Series:
        """For each training row, the row of `nodes` where it ends, counted from 1 as in R."""
        return self.frame.label(self._places(self.frame) + 1)

    def response_for(self, frame: ModelFrame) -> Floats:
        return self._values[self._places(frame)]

    def class_codes_for(self, frame: ModelFrame) -> Integers:
        return self._values[self._places(frame)]

    def probabilities_for(self, frame: ModelFrame) -> Floats:
        return self.yprob[self._places(frame)]

    def plot(
        self, main: str | None = None, digits: Count = 2, *, type: int = 2, extra: int | Literal["auto"] = "auto"
    ) -> "ggplot":
        """The tree as boxes and branches; see `rpart_plot`."""
        from rlearn.plots.tree import tree_plot

        return tree_plot(rules.picture(self, digits, type, extra), self.ylevels, main)
