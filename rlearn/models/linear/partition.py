"""A sum of squares, or of products, shared out among a model's terms: what `aov` and `manova` print and test."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Self, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arrays import Floats, Integers
from rlearn.engines.least_squares import Solution
from rlearn.errors import ArgumentError, suggest
from rlearn.formula.design import Design
from rlearn.formula.frame import ModelFrame
from rlearn.formula.variables import Matrix
from rlearn.report.base import Block, record
from rlearn.report.layout import Grid
from rlearn.report.numbers import format_number, format_numbers, zap_small

if TYPE_CHECKING:
    from rlearn.models.linear.ordinary import LinearModel

Contrasts: TypeAlias = int | Sequence[int]  # numbered from 1
Split: TypeAlias = Mapping[str, Mapping[str, Contrasts] | Sequence[Contrasts]]


def response_names(frame: ModelFrame) -> tuple[str, ...]:
    """As in R, a column of `cbind` that is more than a variable has no name."""
    if not isinstance(frame.response, Matrix) or len(frame.response.names) == 1:
        return (str(frame.terms.response),)
    return tuple("" if name.isdigit() else name for name in frame.response.names)


@record
class Partition:
    """`solutions` has the fit of each response on these `columns` of the design.

    `products` holds the residual sums of squares and products.
    """

    design: Design
    columns: Integers
    responses: tuple[str, ...]
    solutions: tuple[Solution, ...]
    products: Floats
    df_residual: int

    @classmethod
    def of(cls, frame: ModelFrame, models: Sequence["LinearModel"]) -> Self:
        """From the fit of each of a frame's responses."""
        design = frame.blueprint.design()
        products = np.diag([model.deviance() for model in models])
        if len(models) > 1:
            residuals = np.array([model._weighted_residuals() for model in models])
            products = residuals @ residuals.T
        return cls(
            design=design,
            columns=np.arange(design.width),
            responses=response_names(frame),
            solutions=tuple(model.solution for model in models),
            products=products,
            df_residual=models[0].df_residual,
        )

    @property
    def kept(self) -> Integers:
        """The columns of the design that have an effect."""
        return self.columns[self.solutions[0].kept]

    @property
    def effects(self) -> Floats:
        """A row for each kept column, and a column for each response. Signs are those of a positive diagonal."""
        return np.column_stack([solution.effects * np.sign(solution.r.diagonal()) for solution in self.solutions])

    @property
    def labels(self) -> list[str]:
        return ["(Intercept)", *(":".join(part.label for part in block.parts) for block in self.design.blocks)]

    def variance(self, response: int = 0) -> float:
        """The residual mean square."""
        return self.products[response, response] / self.df_residual if self.df_residual else math.nan

    def coefficients(self) -> pd.Series | pd.DataFrame:
        values = np.column_stack([solution.back_substitute(solution.effects) for solution in self.solutions])
        table = pd.DataFrame(values, [self.design.names[column] for column in self.kept], self.responses)
        return table if len(self.responses) > 1 else table.iloc[:, 0].rename(None)

    def terms(self, intercept: bool = False) -> dict[str, Integers]:
        """For each term that has any, the positions of its effects."""
        numbers, labels = self.design.assign[self.kept], self.labels
        return {labels[n]: np.flatnonzero(numbers == n) for n in np.unique(numbers) if n or intercept}

    def table(
        self, response: int = 0, intercept: bool = False, split: Split | None = None, expand_split: bool = True
    ) -> pd.DataFrame:
        """The F test of each term, and of each part that `split` names."""
        from scipy.special import fdtrc

        parts = self._parts(split or {}, expand_split)
        rows = {}
        for label, positions in self.terms(intercept).items():
            rows[label] = positions
            for name, part in parts.get(label, {}).items():
                rows[f"  {label}: {name}"] = np.flatnonzero(np.isin(self.kept, part))
        effects = self.solutions[response].effects
        sums = {label: (len(chosen), math.fsum(effects[chosen] ** 2)) for label, chosen in rows.items() if len(chosen)}
        if self.df_residual:
            sums["Residuals"] = (self.df_residual, self.products[response, response])
        df, squares = np.array(list(sums.values()), dtype=float).reshape(-1, 2).T
        columns = {"Df": df, "Sum Sq": squares, "Mean Sq": squares / df}
        if self.df_residual:
            with np.errstate(divide="ignore", invalid="ignore"):
                f = np.append(columns["Mean Sq"][:-1] / columns["Mean Sq"][-1], math.nan)
            columns |= {"F value": f, "Pr(>F)": fdtrc(df, df[-1], f)}
        return pd.DataFrame(columns, list(sums))

    def _parts(self, split: Split, expand: bool) -> dict[str, dict[str, Integers]]:
        """By term, the design's columns in each named part."""
        blocks = dict(zip(self.labels[1:], self.design.blocks, strict=True))
        widths = {label: block.stop - block.start for label, block in blocks.items()}
        given = {label: _checked_parts(label, parts, widths) for label, parts in split.items()}
        found = {}
        for label, block in blocks.items():
            if label in given:
                found[label] = {name: block.start + chosen for name, chosen in given[label].items()}
            elif expand:
                # Within a nested term a factor has indicators, to which its contrasts' numbers do not apply.
                sizes = {part.label: len(part.suffixes) for part in block.parts}
                shared = {name: given[name] for name in sizes if name in given and sizes[name] == widths[name]}
                found[label] = {name: block.start + chosen for name, chosen in _crossed_parts(sizes, shared)}
        return found

    def blocks(self) -> Iterator[Block]:
        """R's printout of an `aov`, after its call."""
        terms, effects = self.terms(), self.effects
        df = {label: len(positions) for label, positions in terms.items()}
        squares = [[math.fsum(column**2) for column in effects[positions].T] for positions in terms.values()]
        if self.df_residual:
            df["Residuals"] = self.df_residual
            squares.append(self.products.diagonal().tolist())
        shown = np.reshape(zap_small(squares) if terms else squares, (-1, len(self.responses)))
        cells = [*map(format_numbers, shown.T), format_numbers(list(df.values()))]
        rows = self.responses if len(self.responses) > 1 else ["Sum of Squares"]
        yield from ("Terms:", Grid([*rows, "Deg. of Freedom"], list(df), list(zip(*cells, strict=True))), "")
        if self.df_residual:
            errors = np.sqrt(self.products.diagonal() / self.df_residual)
            noun = "errors" if len(errors) > 1 else "error"
            yield f"Residual standard {noun}: {' '.join(map(format_number, errors))}"
        solution = self.solutions[0]
        if solution.rank < solution.width:
            yield f"{solution.width - solution.rank} out of {solution.width} effects not estimable"
        if terms:
            r = np.abs(solution.r)
            balanced = np.triu(r, 1).sum() <= 1.5e-8 * r.trace()
            yield "Estimated effects are balanced" if balanced else "Estimated effects may be unbalanced"


def _checked_parts(
    label: str, parts: Mapping[str, Contrasts] | Sequence[Contrasts], widths: Mapping[str, int]
) -> dict[str, Integers]:
    """The parts of one term, as positions among its columns."""
    if label not in widths:
        raise ArgumentError(f"split names {label!r}, which is not a term of the model.{suggest(label, widths)}")
    if isinstance(parts, str) or not pd.api.types.is_list_like(parts):
        raise ArgumentError(
            f'split needs the parts of each term, as in {{"{label}": {{"linear": 1, "rest": [2, 3]}}}}.'
        )
    named = parts if isinstance(parts, Mapping) else {f"C{number}": part for number, part in enumerate(parts, 1)}
    for name, numbers in named.items():
        if not np.isin(numbers, np.arange(1, widths[label] + 1)).all():
            raise ArgumentError(f"The contrasts of {label} are numbered 1 to {widths[label]}, but {name} is {numbers}.")
    return {name: np.atleast_1d(numbers).astype(int) - 1 for name, numbers in named.items()}


def _crossed_parts(sizes: Mapping[str, int], parts: dict[str, dict[str, Integers]]) -> Iterator[tuple[str, Integers]]:
    """An interaction's columns for each combination of its factors' parts, the first factor varying fastest."""
    if not parts:
        return
    positions = np.arange(math.prod(sizes.values())).reshape(tuple(sizes.values()), order="F")
    for backwards in itertools.product(*reversed(parts.values())):
        names = dict(zip(parts, reversed(backwards), strict=True))
        axes = [parts[label][names[label]] if label in parts else np.arange(size) for label, size in sizes.items()]
        yield ".".join(names.values()), positions[np.ix_(*axes)].ravel()
