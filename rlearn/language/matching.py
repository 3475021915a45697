"""How the arguments of an R call reach a function's parameters, in formulas and in ported scripts alike."""

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

from rlearn.language.registry import snake

T = TypeVar("T")


class Lacking(NamedTuple):
    """In a parameter's `Annotated`: the porter refuses these values, as R spells them, or without them any value."""

    values: tuple[str, ...] = ()


class Matched(NamedTuple, Generic[T]):
    """The arguments by formal, the formals that were named, and what is left for `...`."""

    bound: dict[str, T]
    named: set[str]
    rest: list[tuple[str | None, T]]


def matched(
    arguments: Sequence[tuple[str | None, T | None]],
    leading: Sequence[str],
    others: Sequence[str],
    exact: Sequence[str] = (),
    spell: Callable[[str], str] = snake,
) -> Matched[T]:
    """Exact names, then unique prefixes, then positions. Only `leading` take positions, and `exact` take no prefix.

    An empty argument, `None`, uses up its formal and is left out.

    >>> matched([("na", "TRUE"), (None, "wt"), (None, "0.1")], ["x", "trim", "na_rm"], []).bound
    {'na_rm': 'TRUE', 'x': 'wt', 'trim': '0.1'}
    """
    places: dict[str, int] = {}
    names = {place: spell(name) for place, (name, _) in enumerate(arguments) if name}
    for place, name in names.items():
        if name in (*leading, *others, *exact):
            places.setdefault(name, place)
    for place, name in names.items():
        longer = [formal for formal in (*leading, *others) if formal.startswith(name) and formal not in places]
        if len(longer) == 1 and place not in places.values():
            places[longer[0]] = place
    named = set(places)
    free = [formal for formal in leading if formal not in named]
    unnamed = [place for place in range(len(arguments)) if place not in names]
    places.update(zip(free, unnamed, strict=False))
    taken = set(places.values())
    given = {place: value for place, (_, value) in enumerate(arguments) if value is not None}
    bound = {formal: given[place] for formal, place in places.items() if place in given}
    rest = [arguments[place] for place in given if place not in taken]
    return Matched(bound, named, rest)  # type: ignore[arg-type]  # the empty ones are gone
