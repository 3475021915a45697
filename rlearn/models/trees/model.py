"""A fitted tree."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from rlearn.arguments import Count
from rlearn.arrays import Data, Floats, Integers
from rlearn.engines.cart.growth import Grower
from rlearn.engines.cart.nodes import Node, locate
from rlearn.formula.frame import ModelFrame
from rlearn.models.trees import reports
from rlearn.models.trees.base import BinaryTree
from rlearn.models.trees.inputs import predictors
from rlearn.report.base import Block, record


@dataclass(eq=False)
class Growth:
    """The tree as grown, which its prunings share. The folds are drawn at the fit, and run when first needed."""

    root: Node
    cp: float
    criterion: Any
    folds: Integers | None
    grower: Grower

    @cached_property
    def path(self) -> pd.DataFrame:
        """The nested subtrees, smallest first."""
        inner = sorted((node for node in self.root.walk() if node.children), key=lambda node: -node.complexity)
        gains = np.cumsum([0, *(node.risk - sum(child.risk for child in node.children) for node in inner)])
        cps = np.array([*(node.complexity for node in inner), self.cp if inner else self.root.complexity])
        splits = np.flatnonzero(np.append(True, np.diff(cps) < 0))
        errors = 1 - gains[splits] / (self.root.risk or np.nan)
        table = {"CP": cps[splits], "nsplit": splits, "rel error": np.where(errors < 1e-14, 0, errors)}
        return pd.DataFrame(table, pd.RangeIndex(1, len(splits) + 1, name=""))

    @cached_property
    def table(self) -> pd.DataFrame:
        if self.folds is None:
            return self.path
        risk, error = self.grower.cross_validate(self.folds, np.maximum(self.path["CP"].to_numpy(), 0) * self.root.risk)
        return self.path.assign(xerror=risk / (self.root.risk or np.nan), xstd=error / (self.root.risk or np.nan))


@record
class Tree(BinaryTree):
    """A tree, as `rpart` returns it. R's `$frame` is `nodes`, since `frame` is every model's training data.

    Attributes
    ----------
    nodes
        A row for each node, with its variable, size and prediction. R's `$frame`.
    cptable
        The nested subtrees, each with its `cp` and its errors.
    variable_importance
        How much each predictor improves the splits, as a surrogate too.
    """

    type_aliases: ClassVar[Mapping[str, str]] = {"vector": "response"}
    r_default_type = "prob"

    control: dict[str, Any]
    cp: float
    growth: Growth

    @cached_property
    def yval2(self) -> Floats:
        """For each node of a classification: its class from 1, class counts, probabilities, and its own probability."""
        counts = np.array([node.counts for node in self._walk])
        mass = counts * (self.growth.criterion.prior / np.where(counts[0] > 0, counts[0], 1))
        totals = np.array([[math.fsum(row)] for row in mass])
        shares = np.divide(mass, totals, out=np.zeros_like(mass), where=totals > 0)
        return np.column_stack([self._values + 1, counts, shares, totals.clip(max=1)])

    @property
    def yprob(self) -> Floats:
        """The class probabilities of each node."""
        return self.yval2[:, -1 - len(self.classes) : -1]

    @property
    def nodes(self) -> pd.DataFrame:
        """R's `$frame`: a row for each node, labelled by its number."""
        rows = [
            {
                "var": self.variables[node.splits[0].variable].name if node.children else "<leaf>",
                "n": node.size,
                "wt": node.counts.sum(),
                "dev": node.risk,
                "yval": node.value + bool(self.ylevels),
                "complexity": node.complexity,
                "ncompete": len(node.splits[1:]),
                "nsurrogate": len(node.surrogates),
            }
            for node in self._walk
        ]
        return pd.DataFrame(rows, pd.Index([node.number for node in self._walk], name="node"))

    @property
    def cptable(self) -> pd.DataFrame:
        """The best subtree for each `cp`, with its training and cross-validated error relative to the root's."""
        table = self.growth.table
        table = table.iloc[: np.count_nonzero(table["CP"] > self.cp) + 1]
        return table.assign(CP=table["CP"].clip(lower=self.cp) if self.root is not self.growth.root else table["CP"])

    @property
    def variable_importance(self) -> pd.Series:
        """The gains of each variable's splits, with part of the gains of those for which it is a surrogate."""
        totals: dict[str, float] = {}
        for node in (node for node in self._walk if node.children):
            gain = node.splits[0].improve * (1 if self.ylevels else node.risk)
            for split, share in ((node.splits[0], 1.0), *((split, split.adj) for split in node.surrogates)):
                name = self.variables[split.variable].name
                totals[name] = totals.get(name, 0) + gain * share
        return pd.Series(totals, dtype=float).sort_index().sort_values(ascending=False, kind="stable")

    def split_gains(self) -> pd.Series:
        """caret's importance: the gains of each variable's splits, whether they were chosen or only competed."""
        gains = pd.Series(0.0, [variable.name for variable in self.variables])
        for split in (split for node in self._walk if node.children for split in node.splits):
            gains.iloc[split.variable] += split.improve
        return pd.concat([gains[gains > 0].sort_index(key=lambda names: names.str.lower()), gains[gains <= 0]])

    def importance(self) -> pd.Series:
        """The importance of each variable that has any, largest first."""
        return self.variable_importance

    def prune(self, cp: float) -> Self:
        """The subtree whose splits are each worth more than `cp`."""
        if all(node.complexity > cp for node in self._walk if node.children):
            return self
        return replace(self, root=self.root.pruned(cp), cp=cp)

    @property
    def lines(self) -> Floats:
        return self.growth.grower.x

    def _places(self, frame: ModelFrame) -> Integers:
        trained = frame is self.frame
        x = self.lines if trained else predictors(frame)[1]
        return locate(self.root, x, self.control["usesurrogate"], as_grown=trained)

    def path_for(self, frame: ModelFrame, values: Sequence[float]) -> Iterator["Tree"]:  # noqa: ARG002
        return map(self.prune, values)

    def predict(self, newdata: Data | None = None, type: str | None = None) -> Any:
        """Means, or for classes "prob" (R's default), "class", "vector" (the class from 1) or "matrix" (`yval2`)."""
        type = self._prediction_type(type, "vector", "matrix")
        if type not in ("vector", "matrix"):
            return self.predictions_for(type, newdata)
        if not self.ylevels:
            return self.predictions_for("response", newdata)
        frame = self.frame_for(newdata)
        rows = self.yval2[self._places(frame)]
        if type == "vector":
            return frame.label(rows[:, 0].astype(int))
        names = [f"{kind}.{level}" for kind in ("n", "prob") for level in self.ylevels]
        return frame.label(rows, ["yval", *names, "nodeprob"])

    def blocks(self) -> Iterator[Block]:
        return reports.outline(self)

    def summary(self, cp: float = 0, digits: Count | None = None) -> reports.TreeSummary:
        """The cp table, the importances, and each node with its rival splits, down to the complexity `cp`."""
        return reports.TreeSummary(tree=self, cp=cp, digits=digits)

    def tidy(self) -> pd.DataFrame:
        """A row for each node: the split that leads to it, its size and risk, and its prediction."""
        table = self.nodes[["n", "dev", "yval", "complexity"]].reset_index()
        table.insert(1, "split", reports.split_labels(self))
        table["leaf"] = [not node.children for node in self._walk]
        if not self.ylevels:
            return table
        table["yval"] = self.classes.labels.take(self._values)
        return table.join(pd.DataFrame(self.yprob, columns=[f"prob_{level}" for level in self.ylevels]))

    def _figures(self) -> dict[str, Any]:
        """The size of the tree, and its training error relative to the root's."""
        leaves = [node for node in self._walk if not node.children]
        error = self.growth.path.set_index("nsplit")["rel error"][len(leaves) - 1]
        depth = max(node.number for node in leaves).bit_length() - 1
        return {"leaves": len(leaves), "depth": depth, "cp": self.cp, "rel.error": error}
