"""R's mathematical labels, such as `expression(sigma^2)`, as Unicode text."""

import unicodedata
from typing import Any

from rlearn.syntax.deparse import deparse
from rlearn.syntax.nodes import Binary, Call, Constant, Group, Index, Name, Unary
from rlearn.syntax.script import Block

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma tau upsilon phi "
    "chi psi omega"
).split()
_SYMBOLS = {"infinity": "∞", "degree": "°", "cdots": "⋯", "ldots": "…", "partialdiff": "∂"}
for _letter in _GREEK:
    _SYMBOLS[_letter] = unicodedata.lookup(f"GREEK SMALL LETTER {_letter.replace('lambda', 'lamda')}")
    _SYMBOLS[_letter.title()] = _SYMBOLS[_letter].upper()
_OPERATORS = {"*": "", "~": " ", "/": "/", "==": " = ", "!=": " ≠ ", "<=": " ≤ ", ">=": " ≥ ", "%+-%": " ± "}
_OPERATORS |= {
    "%*%": " \N{MULTIPLICATION SIGN} ",
    "%.%": "·",
    "%~~%": " ≈ ",
    "%~%": " ~ ",
    "%in%": " ∈ ",
    "%->%": " → ",
}
_ACCENTS = {"hat": "\u0302", "widehat": "\u0302", "tilde": "\u0303", "bar": "\u0304", "dot": "\u0307"}
_JOINERS = {"frac": "/", "over": "/", "atop": "\n", "list": ", "}
_JOINERS |= dict.fromkeys(("paste", "plain", "bold", "italic", "bolditalic", "underline", "group", "bgroup"), "")
_RAISED = dict(zip("0123456789+-=()ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱ", strict=True))
_LOWERED = dict(zip("0123456789+-=()aeijknotx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑᵢⱼₖₙₒₜₓ", strict=True))


def pieces(node: Any) -> list[Any]:
    """A label's runs of text, and between them the expressions that `bquote` marks with `.()`."""
    merged: list[Any] = []
    for piece in _pieces(node):
        if merged and isinstance(piece, str) and isinstance(merged[-1], str):
            merged[-1] += piece
        else:
            merged.append(piece)
    return merged


def _pieces(node: Any) -> list[Any]:
    match node:
        case Name(name):
            return [_SYMBOLS.get(name, name)]
        case Constant(str(words)):
            return [words]
        case Group(inner):
            return ["(", *pieces(inner), ")"]
        case Block([statement]):
            return pieces(statement.node)
        case Unary(operator, operand):
            return [_OPERATORS.get(operator, operator), *pieces(operand)]
        case Binary("^", base, power):
            return [*pieces(base), *_script(power, _RAISED, "^")]
        case Binary(operator, left, right):
            return [*pieces(left), _OPERATORS.get(operator, f" {operator} "), *pieces(right)]
        case Index(target, [(_, index)]):
            return [*pieces(target), *_script(index, _LOWERED, "_")]
        case Call(function, arguments):
            return _applied(function, [value for name, value in arguments if not name])
    return [deparse(node)]


def _script(node: Any, small: dict[str, str], mark: str) -> list[Any]:
    """In small characters, if Unicode has them all."""
    parts = pieces(node)
    if len(parts) > 1 or not isinstance(parts[0], str):
        return [mark, *parts]
    letters = parts[0].replace(" ", "")
    if set(letters) <= small.keys():
        return ["".join(small[letter] for letter in letters)]
    return [mark, letters if letters.isalnum() or isinstance(node, Group) else f"({parts[0]})"]


def _applied(function: str, values: list[Any]) -> list[Any]:
    if function == ".":
        return values
    joiner = _JOINERS.get(function, ", ")
    inside = [piece for value in values for piece in (joiner, *pieces(value))][1:]
    if function in _ACCENTS:
        return [*inside, _ACCENTS[function]]
    if function in _JOINERS:
        return inside
    return ["√" if function == "sqrt" else _SYMBOLS.get(function, function), "(", *inside, ")"]
