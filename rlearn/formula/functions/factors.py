from typing import Any

from rlearn.formula.variables import to_variable, to_vector
from rlearn.language import factors
from rlearn.language.factors import Levels as Levels


def crossed(parts: list[Any], sep: str, first_fastest: bool) -> Any:
    return to_variable(factors.crossed([to_vector(part) for part in parts], sep, first_fastest))


def cut(x: Any, breaks: Any, include_lowest: bool = False) -> Any:
    return lambda _: to_variable(factors.cut(to_vector(x), to_vector(breaks), include_lowest=include_lowest))
