"""From terms such as `(x || school/class)` to the groups of the rows, and the columns that vary by group."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rlearn.arrays import Floats, Integers
from rlearn.engines.mixed.system import Grouped
from rlearn.errors import DataError, FormulaError, LimitError
from rlearn.formula.design import Design, plan
from rlearn.formula.frame import ModelFrame
from rlearn.formula.terms import Formula, Term
from rlearn.formula.variables import aligned, as_factor
from rlearn.syntax.deparse import deparse
from rlearn.syntax.nodes import Binary, Constant, Group, Node, chain, unchain
from rlearn.syntax.parser import parse

MAX_WIDTH = 30


@dataclass(frozen=True, eq=False)
class Grouping:
    """The combinations of some variables' `levels` that occur. `cells` has a row of their codes for each group."""

    variables: Term
    levels: tuple[tuple[str, ...], ...]
    cells: Integers

    @classmethod
    def of(cls, variables: Term, frame: ModelFrame) -> tuple["Grouping", Integers]:
        """The grouping of the training rows, and their groups."""
        factors = [as_factor(frame.columns[label]) for label in variables]
        groups = np.zeros(len(frame), np.int64)
        for factor in factors:
            groups = pd.factorize(groups * len(factor.levels) + factor.codes, sort=True)[0]
        cells = np.empty((groups.max() + 1, len(factors)), np.intp)
        cells[groups] = np.column_stack([factor.codes for factor in factors])
        return cls(variables, tuple(factor.levels for factor in factors), cells), groups

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def name(self) -> str:
        return ":".join(label.strip("`") for label in self.variables)

    @property
    def labels(self) -> list[str]:
        columns = [np.array(levels, object)[codes] for levels, codes in zip(self.levels, self.cells.T, strict=True)]
        return [":".join(parts) for parts in zip(*columns, strict=True)]

    def codes(self, frame: ModelFrame, allow_new: bool) -> Integers:
        """The group of each row, or -1 for a new one."""
        pairs = zip(self.variables, self.levels, strict=True)
        factors = [aligned(frame.columns[label], levels) for label, levels in pairs]
        wanted = pd.MultiIndex.from_arrays([factor.codes for factor in factors])
        codes = pd.MultiIndex.from_arrays(self.cells.T).get_indexer(wanted)
        if not allow_new and (codes < 0).any():
            label = ":".join(factor.levels[factor.codes[codes.argmin()]] for factor in factors)
            raise DataError(
                f"{self.name} has the group {label!r} in newdata, which the model never saw. To predict new groups at "
                "the population's average, pass allow_new_levels=True."
            )
        return codes


@dataclass(frozen=True, eq=False)
class RandomTerm:
    """Columns whose coefficients vary together from group to group."""

    grouping: Grouping
    design: Design

    @property
    def variables(self) -> set[str]:
        """Those of the columns."""
        return {part.label for block in self.design.blocks for part in block.parts}

    def columns(self, frame: ModelFrame) -> Floats:
        if not self.design.blocks:
            return np.ones((len(frame), 1))
        return self.design.matrix(frame.columns, len(frame), "C")


def uncorrelated(bar: Binary) -> list[Binary]:
    """`x || g` as `1 | g` and `0 + x | g`."""
    if bar.operator == "|":
        return [bar]
    effects = Formula(None, bar.left).terms()
    sides: list[Node] = [Constant(1.0)] if effects.intercept else []
    sides += [Binary("+", Constant(0.0), parse(label)) for label in effects.labels]
    return [Binary("|", side, bar.right) for side in sides]


def _own(side: Node) -> tuple[Term, ...]:
    return Formula(None, side).terms().terms


def spelled_out(node: Node) -> Node:
    """A formula's right side with each `||` expanded, as lme4 prints it."""
    match node:
        case Group(Binary("||") as bar):
            first, *others = map(Group, uncorrelated(bar))
            return Group(chain(first, [("+", other) for other in others]))
        case Binary("+" | "-"):
            start, steps = unchain(node)
            return chain(spelled_out(start), [(operator, spelled_out(operand)) for operator, operand in steps])
    return node


def _groupings(node: Node) -> list[Term]:
    """`a/b` stands for `b:a` and `a`."""
    match node:
        case Group(inner):
            return _groupings(inner)
        case Binary("/", left, right):
            outer = _groupings(left)
            return [(*inner, *outer[0]) for inner in _groupings(right)] + outer
    if not _own(node):
        raise FormulaError(f"A grouping variable must follow the bar, as in (1 | id), not {deparse(node)}.")
    return list(_own(node))


def expand(bars: tuple[Binary, ...], frame: ModelFrame) -> Iterator[tuple[Term, Design]]:
    """The grouping variables and the columns of each term that these stand for."""
    blueprint = frame.blueprint
    for bar in itertools.chain.from_iterable(map(uncorrelated, bars)):
        effects = Formula(None, bar.left).terms()
        if effects.random or effects.offsets or not (effects.terms or effects.intercept):
            raise FormulaError(f"In ({deparse(bar)}), put 1 or predictors before the bar, as in (1 + x | id).")
        if not blueprint.prototypes.keys() >= set(effects.predictors):
            raise FormulaError(f"The model has no random term ({deparse(bar)}).")
        design = plan(effects.terms, effects.intercept, blueprint.prototypes, blueprint.coding)
        if design.width > MAX_WIDTH:
            raise LimitError(f"({deparse(bar)}) has {design.width:,} effects per group. The limit is {MAX_WIDTH}.")
        for variables in _groupings(bar.right):
            yield variables, design


def random_terms(frame: ModelFrame) -> tuple[list[RandomTerm], list[Grouped]]:
    """The terms and their values on the training rows, in lme4's order: those with the most groups first."""
    if not frame.terms.random:
        raise FormulaError("A mixed model needs a random term in parentheses, such as (1 | id). Or use lm or glm.")
    pairs = []
    for variables, design in expand(frame.terms.random, frame):
        grouping, codes = Grouping.of(variables, frame)
        if len(grouping) < 2:
            raise DataError(f"{grouping.name} has a single group, but a random effect needs several.")
        term = RandomTerm(grouping, design)
        pairs.append((term, Grouped(codes, len(grouping), term.columns(frame))))
    if any(earlier.size < later.size for (_, earlier), (_, later) in itertools.pairwise(pairs)):
        pairs = sorted(pairs, key=lambda pair: pair[1].size)[::-1]
    return [term for term, _ in pairs], [values for _, values in pairs]
