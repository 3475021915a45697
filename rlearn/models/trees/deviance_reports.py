"""The printouts of R's tree package."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from rlearn.arrays import Floats
from rlearn.engines.cart.nodes import LEFT, RIGHT
from rlearn.models.trees.inputs import response_and_weights
from rlearn.models.trees.reports import levels_sent
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import NamedVector, pad_all, vector_lines
from rlearn.report.numbers import format_number, format_numbers, round_decimals, signif, zap_small
from rlearn.report.settings import settings

if TYPE_CHECKING:
    from rlearn.models.trees.deviance_model import DevianceTree


def split_labels(tree: "DevianceTree") -> list[str]:
    """The condition that leads to each node."""
    labels = {1: "root"}
    for node in tree.root.walk():
        for child, side, sign in zip(node.children, (LEFT, RIGHT), "<>", strict=False):
            split = node.splits[0]
            variable = tree.variables[split.variable]
            if variable.levels:
                labels[child.number] = f"{variable.name}: {','.join(levels_sent(split, variable, side))}"
            else:
                labels[child.number] = f"{variable.name} {sign} {split.cut:g}"
    return [labels[node.number] for node in tree.root.walk()]


def outline(tree: "DevianceTree") -> Iterator[Block]:
    nodes, digits, classes = list(tree.root.walk()), settings.fewer_digits(3), tree.ylevels
    if classes:
        shares = np.reshape(format_numbers(tree.yprob.ravel(), digits), tree.yprob.shape)
        values = [f"{classes[int(node.value)]} ( {' '.join(row)} )" for node, row in zip(nodes, shares, strict=True)]
    else:
        values = format_numbers(signif([node.value for node in nodes], digits))
    yield f"node), split, n, deviance, yval{', (yprob)' if classes else ''}\n      * denotes terminal node\n"
    numbers = pad_all([str(node.number) for node in nodes], "right")
    deviances = format_numbers(signif([node.risk for node in nodes], digits))
    sizes = round_decimals([node.counts.sum() for node in nodes], 2)
    for i, (node, label) in enumerate(zip(nodes, split_labels(tree), strict=True)):
        indent, mark = "  " * (node.number.bit_length() - 1), " " if node.children else "*"
        yield f"{indent}{numbers[i]}) {label} {format_number(sizes[i], 15)} {deviances[i]} {values[i]} {mark}"


@record
class DevianceSummary(Report):
    """A tree's `size`, and its deviance `dev` on `df` degrees of freedom. `used` is None if every variable is.

    A classification has `misclass`, its errors and rows; a regression has `residuals`.
    """

    call: str
    used: list[str] | None
    size: int
    df: float
    dev: float
    misclass: Floats | None
    residuals: Floats | None

    def blocks(self) -> Iterator[Block]:
        digits = settings.fewer_digits(3)

        def ratio(top: float, bottom: float) -> str:
            return format_number(float(signif(top / bottom if bottom else np.nan, digits)))

        yield f"\n{'Regression' if self.misclass is None else 'Classification'} tree:\n{self.call}"
        if self.used is not None:
            yield "Variables actually used in tree construction:"
            yield from vector_lines([f'"{name}"' for name in self.used], "left") or ["character(0)"]
        yield f"Number of terminal nodes:  {self.size} "
        yield f"Residual mean deviance:  {ratio(self.dev, self.df)} = {ratio(self.dev, 1)} / {format_number(self.df)} "
        if self.misclass is not None:
            wrong, rows = self.misclass
            counts = f"{format_number(wrong)} / {format_number(rows)}"
            yield f"Misclassification error rate: {ratio(wrong, rows)} = {counts} "
        if self.residuals is not None:
            figures = np.insert(np.quantile(self.residuals, [0, 0.25, 0.5, 0.75, 1]), 3, self.residuals.mean())
            names = ["Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max."]
            yield "Distribution of residuals:"
            yield NamedVector(names, format_numbers(zap_small(signif(figures, digits)), digits))


def summarise(tree: "DevianceTree") -> DevianceSummary:
    used = list(dict.fromkeys(node.splits[0].variable for node in tree.root.walk() if node.children))
    y, weights = response_and_weights(tree.training)
    misclass = residuals = None
    if tree.ylevels:
        misclass = np.array([weights @ (tree.class_codes_for(tree.frame) != y), weights.sum()])
    else:
        residuals = y - tree.response_for(tree.frame)
    return DevianceSummary(
        call=tree.call,
        used=None if len(used) == len(tree.variables) else [tree.variables[variable].name for variable in used],
        size=tree.size,
        df=float(weights.sum() - tree.size),
        dev=tree.deviance(),
        misclass=misclass,
        residuals=residuals,
    )
