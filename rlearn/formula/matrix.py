"""All contact with formulaic: its algebra of terms, its contrasts, and the building of design matrices.

formulaic runs the text of a formula as Python, so it gets numbered placeholders, and never a user's text. Each stands
for a variable that is already evaluated, with the coding that R's rule gave it. formulaic is slow to import, so this
file is imported where it is used.
"""

# ruff: noqa: ARG002 (formulaic sets the signatures of its hooks)

import functools
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from formulaic import ModelSpec, SimpleFormula
from formulaic.materializers import FactorValues, FormulaMaterializer
from formulaic.parser import DefaultOperatorResolver
from formulaic.parser.types import Factor, OrderedSet, Term
from formulaic.transforms import contrasts

from rlearn.arrays import Floats
from rlearn.formula.variables import Value, as_factor, as_numbers

if TYPE_CHECKING:
    from rlearn.formula.design import Part

_OPERATORS = {operator.symbol: operator for operator in DefaultOperatorResolver().operators if operator.arity == 2}
_CONTRASTS = {"sum": contrasts.SumContrasts, "helmert": contrasts.HelmertContrasts, "poly": contrasts.PolyContrasts}


def _term(numbers: Iterable[int]) -> Term:
    return Term(Factor(f"v{number}", eval_method="lookup") for number in numbers)


def crossed(operator: str, left: Iterable[frozenset[int]], right: Iterable[frozenset[int]]) -> list[frozenset[int]]:
    """The terms of `left * right`, `left / right` or `left : right`. A term is the numbers of its variables."""
    terms = _OPERATORS[operator].to_terms(OrderedSet(map(_term, left)), OrderedSet(map(_term, right)))
    return [frozenset(int(factor.expr[1:]) for factor in term.factors) for term in terms]


def contrast_matrix(kind: str, levels: int) -> Floats:
    return np.asarray(_CONTRASTS[kind]().get_coding_matrix(list(range(levels))), dtype=float)


class Builder:
    """Builds the columns of these terms, after the intercept's, for any rows."""

    def __init__(self, intercept: bool, terms: Iterable[Sequence["Part"]]) -> None:
        numbers: dict[tuple[Part, ...], int] = {}
        products = [tuple(numbers.setdefault(group, len(numbers)) for group in term) for term in _grouped(terms)]
        self._placeholders = list(numbers)
        self._spec = _specification(intercept, tuple(products))

    def columns(self, variables: Mapping[str, Value], rows: slice) -> list[np.ndarray]:
        """Where a column is a variable as it stands, it is not copied. Indicators come as booleans."""
        data = {}
        for number, parts in enumerate(self._placeholders):
            coded = (column for part in parts for column in _coded(part, variables[part.label][rows]))
            data[f"v{number}"] = FactorValues(dict(enumerate(coded)), kind="numerical", encoded=True)
        return _Materializer(data, rows=rows.stop - rows.start).columns(self._spec)


def _grouped(terms: Iterable[Sequence["Part"]]) -> Iterator[Sequence[tuple["Part", ...]]]:
    """The parts behind each placeholder of each term. A run of main effects shares one, since each has a cost."""
    for are_main_effects, group in itertools.groupby(terms, key=lambda parts: len(parts) == 1):
        run = list(group)
        if are_main_effects:
            yield [tuple(parts[0] for parts in run)]
        else:
            yield from ([(part,) for part in parts] for parts in run)


@functools.lru_cache(maxsize=64)
def _specification(intercept: bool, products: tuple[tuple[int, ...], ...]) -> ModelSpec:
    terms = [Term([Factor("1", eval_method="literal")])] if intercept else []
    terms += map(_term, products)
    formula = SimpleFormula(terms, _ordering="none")
    return ModelSpec(formula, ensure_full_rank=False, na_action="ignore", output="columns")


def _coded(part: "Part", value: Value) -> Iterable[np.ndarray]:
    if part.coding is not None:
        return part.coding.columns(as_factor(value))
    numbers = as_numbers(value)
    return [numbers] if numbers.ndim == 1 else numbers.T


class _Materializer(FormulaMaterializer):
    """formulaic's own materializers copy each column three times, and stack them by rows."""

    REGISTER_OUTPUTS = ("columns",)
    INTERFACE_EXPLICIT_OVERRIDES = INTERFACE_RAISE_ON_VIOLATION = False

    def columns(self, spec: ModelSpec) -> list[np.ndarray]:
        """`get_model_matrix` without its pooling of several formulas, which takes most of a small matrix's time."""
        for factor in {factor for term in spec.formula for factor in term.factors}:
            self._evaluate_factor(factor, spec, set())
        return list(self._build_model_matrix(spec, drop_rows=[]))

    def _encode_constant(self, value: float, metadata: Any, encoder_state: Any, spec: Any, drop_rows: Any) -> Floats:
        return np.full(self.params["rows"], value, dtype=float)

    _encode_categorical = _encode_numerical = None  # every placeholder comes encoded

    def _get_columns_for_term(self, factors: list[dict[str, Any]], spec: ModelSpec, scale: float = 1) -> dict[str, Any]:
        return factors[0] if len(factors) == 1 else super()._get_columns_for_term(factors, spec, scale)

    def _combine_columns(self, cols: Sequence[tuple[str, np.ndarray]], spec: Any, drop_rows: Any) -> list[np.ndarray]:
        return [column for _, column in cols]
