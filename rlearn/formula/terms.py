"""A formula's terms, in R's order."""

import functools
import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from rlearn.errors import FormulaError, LimitError, warn
from rlearn.syntax.deparse import deparse
from rlearn.syntax.nodes import Binary, Call, Constant, Group, Name, Node, Unary, chain, names_in, unchain
from rlearn.syntax.parser import parse

MAX_TERMS = 50_000
MAX_INTERACTIONS = 20_000

# A term is the labels of its variables, in their order of first appearance in the formula.
Term: TypeAlias = tuple[str, ...]
_TermSet: TypeAlias = dict[frozenset[int], None]
_OPERATORS = ("+", "-", "*", "/", ":", "^", "%in%")


@dataclass(frozen=True, eq=False)
class Formula:
    """The two sides of a formula. `str` gives R's spelling."""

    left: Node | None
    right: Node

    @classmethod
    def read(cls, text: object) -> "Formula":
        if isinstance(text, Formula):
            return text
        if not isinstance(text, str):
            raise FormulaError(f'The formula must be a string such as "y ~ x", not a {type(text).__name__}.')
        match parse(text):
            case Binary("~", Binary("~") | Unary("~"), _):
                raise FormulaError("A formula has a single ~.")
            case Binary("~", left, right):
                return cls(left, right)
            case Unary("~", right):
                return cls(None, right)
        raise FormulaError(
            f'A formula needs a ~ between the response and the predictors, as in "y ~ x".\n  {text[:200]}'
        )

    @property
    def node(self) -> Node:
        return Unary("~", self.right) if self.left is None else Binary("~", self.left, self.right)

    def __repr__(self) -> str:
        return deparse(self.node)

    def terms(self, columns: Sequence[str] | None = None) -> "Terms":
        """Expand the formula. `.` stands for the `columns` that the response does not use."""
        taken = set() if self.left is None else set(names_in(self.left))
        rest = None if columns is None else _sum(Name(name) for name in columns if name not in taken)
        return _Expansion(Formula(self.left, _replace_dot(self.right, rest))).terms()

    def updated(self, change: "Formula") -> "Formula":
        """R's `update`: a dot in `change` stands for the same side of this formula. The result is simplified."""
        left = self.left if change.left is None else _replace_everywhere(change.left, self.left)
        return Formula(left, _replace_dot(change.right, self.right)).terms().simplified()


@dataclass(frozen=True, eq=False)
class Terms:
    """`variables` holds all that the right side mentions, even where a minus removed its term.

    `random` holds the terms such as `(x | group)`, without their parentheses. They have no part in the design.
    Nor has `error`, the term `Error(...)` that names the strata of an analysis of variance.
    `random_places` says where R would list them among the other terms.
    """

    formula: Formula
    variables: dict[str, Node]
    terms: tuple[Term, ...]
    offsets: tuple[str, ...]
    intercept: bool
    random: tuple[Binary, ...] = ()
    random_places: tuple[int, ...] = ()
    error: Call | None = None

    @functools.cached_property
    def response(self) -> str | None:
        return None if self.formula.left is None else deparse(self.formula.left)

    @property
    def labels(self) -> list[str]:
        return [":".join(term) for term in self.terms]

    @functools.cached_property
    def predictors(self) -> list[str]:
        """The variables that some term uses."""
        used = set(itertools.chain.from_iterable(self.terms)) | _variables_in(self.random, self.error).keys()
        return [label for label in self.variables if label in used]

    def with_terms(self, terms: Iterable[Term]) -> "Terms":
        """The simplified formula that has these terms, built from the same variables."""
        ordered = sorted(terms, key=len)
        used = itertools.chain(*ordered, self.offsets, _variables_in(self.random, self.error))
        variables = {label: self.variables[label] for label in used}
        rank = {label: position for position, label in enumerate(variables)}
        written = replace(self, variables=variables, terms=tuple(ordered)).simplified()
        respelled = tuple(tuple(sorted(term, key=rank.__getitem__)) for term in ordered)
        return replace(self, formula=written, variables=variables, terms=respelled)

    def simplified(self) -> Formula:
        """The formula as a plain sum of its terms."""
        products = [[self.variables[label] for label in term] for term in (*self.terms, *zip(self.offsets))]
        for place, bar in zip(self.random_places, self.random, strict=True):
            products.insert(place, [Group(bar)])
        if self.error is not None:
            products.append([self.error])
        parts = (chain(first, ((":", other) for other in others)) for first, *others in products)
        right = _sum(parts) if products else Constant(1.0)
        return Formula(self.formula.left, right if self.intercept else Binary("-", right, Constant(1.0)))


def _variables_in(bars: Iterable[Binary], error: Call | None = None) -> dict[str, Node]:
    sides = [Formula(None, side).terms() for bar in bars for side in (bar.left, bar.right)]
    if error is not None:
        sides.append(Formula(None, error.arguments[0].value).terms())
    return {label: side.variables[label] for side in sides for label in side.predictors}


def refuse_random_terms(terms: Terms, user: str) -> None:
    """Only a mixed model gives them a meaning."""
    if terms.random:
        raise FormulaError(
            f"{user} cannot use the random term ({deparse(terms.random[0])}). Use lmer or glmer, or fit() without a "
            'method. For a logical "or", write I(a | b).'
        )


def refuse_error_term(terms: Terms, user: str) -> None:
    if terms.error is not None:
        raise FormulaError(f"{user} cannot use the term {deparse(terms.error)}. Error strata belong in aov or manova.")


def _sum(parts: Iterable[Node]) -> Node:
    first, *others = list(parts) or [Constant(None)]
    return chain(first, (("+", other) for other in others))


def _replace_dot(node: Node, meaning: Node | None, in_sum: bool = True) -> Node:
    """Put `meaning` for each dot among the formula's own operators, in parentheses where R shows them."""
    match node:
        case Name("."):
            if meaning is None:
                raise FormulaError("A dot in a formula stands for the other columns of the data, so it needs data.")
            return Group(meaning) if isinstance(meaning, Binary) and not in_sum else meaning
        case Group(inner):
            return Group(_replace_dot(inner, meaning))
        case Unary("+" | "-" as sign, operand):
            return Unary(sign, _replace_dot(operand, meaning, sign == "+"))
        case Binary(operator) if operator in _OPERATORS:
            first, steps = unchain(node)
            replaced = [(step, _replace_dot(operand, meaning, step == "+")) for step, operand in steps]
            return chain(_replace_dot(first, meaning, steps[0][0] == "+"), replaced)
    return node


def _replace_everywhere(node: Node, meaning: Node | None) -> Node:
    """Put the old response for each dot in a new one, as in `log(.)`."""
    match node:
        case Name(".") if meaning is not None:
            return meaning
        case Group(inner):
            return Group(_replace_everywhere(inner, meaning))
        case Unary(operator, operand):
            return Unary(operator, _replace_everywhere(operand, meaning))
        case Binary():
            first, steps = unchain(node)
            grouped = Group(meaning) if isinstance(meaning, Binary) else meaning
            replaced = [(step, _replace_everywhere(operand, grouped)) for step, operand in steps]
            return chain(_replace_everywhere(first, grouped), replaced)
        case Call(_, arguments):
            changed = (
                a if a.value is None else a._replace(value=_replace_everywhere(a.value, meaning)) for a in arguments
            )
            return node._replace(arguments=tuple(changed))
    return node


class _Expansion:
    """Walks the right side. A term is the numbers of its variables, and a set of terms is a dict, which keeps order."""

    def __init__(self, formula: Formula) -> None:
        self.formula = formula
        self.variables: dict[str, Node] = {}
        self.numbers: dict[str, int] = {}
        self.bars: dict[str, Binary] = {}
        self.errors: dict[str, Call] = {}
        self.intercept = True

    def terms(self) -> Terms:
        response = None if self.formula.left is None else deparse(self.formula.left)
        if response is not None:
            self.numbers[response] = 0
        found = self.expand(self.formula.right, adding=True)
        labels = list(self.numbers)
        terms = [tuple(labels[number] for number in sorted(term)) for term in found]
        offsets = [
            label for label, node in self.variables.items() if isinstance(node, Call) and node.function == "offset"
        ]
        if (response,) in terms:
            warn(f"The response {response} also stands on the right of the formula, and was dropped there.")
        error = self.error_among(terms)
        apart = {*offsets, *self.errors}
        kept = sorted((term for term in terms if term != (response,) and apart.isdisjoint(term)), key=len)
        random = self.random_among(kept)
        fixed = tuple(term for place, term in enumerate(kept) if place not in random)
        bars = tuple(random.values())
        variables = self.variables | _variables_in(bars, error)
        return Terms(self.formula, variables, fixed, tuple(offsets), self.intercept, bars, tuple(random), error)

    def error_among(self, terms: list[Term]) -> Call | None:
        found = [term for term in terms if not self.errors.keys().isdisjoint(term)]
        if not found:
            return None
        error = self.errors.get(found[0][0]) if len(found) == len(found[0]) == 1 else None
        if error is None or len(error.arguments) != 1 or error.arguments[0].value is None:
            raise FormulaError("Add one Error() term by itself, with all strata inside: y ~ a * b + Error(block/a).")
        return error

    def random_among(self, terms: list[Term]) -> dict[int, Binary]:
        """The random terms, by their places."""
        random = {place: term for place, term in enumerate(terms) if not self.bars.keys().isdisjoint(term)}
        if any(len(term) > 1 for term in random.values()):
            raise FormulaError("A random term cannot be part of an interaction. Add it by itself: x * z + (1 | group).")
        return {place: self.bars[label] for place, (label,) in random.items()}

    def expand(self, node: Node, adding: bool) -> _TermSet:
        match node:
            case Group(Binary("|" | "||") as bar):
                self.bars[deparse(node)] = bar
                return self.term_of(deparse(node))
            case Group(inner) | Unary("+", inner):
                return self.expand(inner, adding)
            case Unary("-", operand):
                self.expand(operand, not adding)
                return {}
            case Binary(operator) if operator in _OPERATORS:
                first, steps = unchain(node)
                terms = self.expand(first, adding)
                for operator, operand in steps:
                    terms = self.apply(operator, terms, operand, adding)
                return terms
            case Constant(None):
                return {}
            case Constant(0 | 1 as number) | Constant(bool(number)):
                self.intercept = bool(number) == adding
                return {}
            case Constant(str(text)):
                raise FormulaError(
                    f"The formula has the string {text!r} as a term. For a name, use backticks: `{text}`."
                )
            case Constant():
                raise FormulaError(f"The number {deparse(node)} cannot be a term. Put arithmetic inside I(): I(2 * x).")
            case Binary("~") | Unary("~"):
                raise FormulaError("A formula has a single ~.")
        label = deparse(node)
        if isinstance(node, Call) and node.function == "Error":
            self.errors[label] = node
        else:
            self.variables.setdefault(label, node)
        return self.term_of(label)

    def term_of(self, label: str) -> _TermSet:
        return {frozenset([self.numbers.setdefault(label, len(self.numbers))]): None}

    def apply(self, operator: str, left: _TermSet, operand: Node, adding: bool) -> _TermSet:
        if operator == "^":
            return self.power(left, operand)
        right = self.expand(operand, adding != (operator == "-"))
        if operator == "+":
            left.update(right)
        elif operator == "-":
            for term in right:
                left.pop(term, None)
        elif operator == "%in%":  # formulaic's own `in` would add the right side as a main effect
            left = _crossed(":", left, {frozenset[int]().union(*right): None})
        elif left:
            left = _crossed(operator, left, right)
        if len(left) > MAX_TERMS:
            raise LimitError(f"The formula has more than {MAX_TERMS:,} terms, which is the limit.")
        return left

    def power(self, base: _TermSet, exponent: Node) -> _TermSet:
        """formulaic's own `^` lists every sequence of terms, which takes for ever on `(a + b + c)^30`."""
        if not isinstance(exponent, Constant) or not isinstance(exponent.value, int | float) or not exponent.value >= 1:
            raise FormulaError(
                "In a formula, ^ needs a number of at least 1. For a power of a variable, write I(x^0.5)."
            )
        if len(base) == 1 and exponent.value > 1:
            self.warn_of_idle_power(next(iter(base)), deparse(exponent))
        degree = int(min(exponent.value, len(base) + 2))
        if len(base) > 8 and all(len(term) == 1 for term in base):
            sizes = range(1, degree + 1)
            for count in itertools.accumulate(math.comb(len(base), size) for size in sizes[1:]):
                _check_interactions(count)
            numbers = [number for term in base for number in term]
            return {frozenset(chosen): None for size in sizes for chosen in itertools.combinations(numbers, size)}
        terms = base
        for _ in range(degree - 1):
            terms = _crossed(":", base, terms)
        return terms

    def warn_of_idle_power(self, term: frozenset[int], exponent: str) -> None:
        if len(term) == 1:
            label = list(self.numbers)[min(term)]
            power = f"{label}^{exponent}"
            warn(f"In a formula, {power} means just {label}, since ^ crosses terms. For the power, write I({power}).")


def _crossed(operator: str, left: _TermSet, right: _TermSet) -> _TermSet:
    from rlearn.formula.matrix import crossed

    _check_interactions(len(right) if operator == "/" else len(right) * len(left))
    return dict.fromkeys(crossed(operator, left, right))


def _check_interactions(count: int) -> None:
    if count > MAX_INTERACTIONS:
        raise LimitError(
            f"The formula expands to more than {MAX_INTERACTIONS:,} interactions, which is the limit. "
            "Cross fewer variables, or lower the power."
        )
