"""What the language asks of the script that it runs in. `rlearn.r` answers; a formula has only data, and never asks."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

from rlearn.errors import DataError


class Formula(str):
    """A formula's text, which prints without quotes. One that `terms` made has R's attributes."""

    classes: tuple[str, ...] = ("formula",)
    attributes: dict[str, Any] = {}  # noqa: RUF012 (replaced, never changed)


def _only_data(x: object, *_: object) -> NoReturn:
    raise DataError(f"Data are needed here, not a {type(x).__name__}.")


@dataclass
class Host:
    # The script's variable of a name.
    lookup: Callable[[str], Any] = lambda _: None
    # The script's S3 method of a generic for a value, or None.
    own_method: Callable[[str, Any], Any] = lambda *_: None
    # A model or report as R sees it.
    class_of: Callable[[Any], list[str]] = _only_data
    field_names: Callable[[Any], list[str]] = _only_data
    field_of: Callable[[Any, str], Any] = _only_data
    attributes_of: Callable[[Any], Any] = _only_data
    parts_of: Callable[[Any], Any] = _only_data
    as_data: Callable[[Any], Any] = lambda x: x
    with_part: Callable[[Any, Any, Any], Any] = lambda *_: None  # None if it must become a list
    # Values on their way from and to the rest of rlearn, and to the console.
    as_vector: Callable[[Any], Any] = _only_data
    to_rlearn: Callable[[Any], Any] = lambda x: x
    lines: Callable[[Any], Any] = lambda x: [f"<{x.kind} vector of {x.size}>"]


host = Host()
