"""An object of an R file, as the parser leaves it."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Node:
    """An R object. `values` is None for all but vectors and lists.

    Logicals and integers are floats, with NaN for NA. Text is an array of objects, with None for NA.
    """

    kind: str
    values: Any = None
    attributes: dict[str, "Node"] = field(default_factory=dict)

    def get(self, attribute: str) -> Any:
        return self.attributes[attribute].values if attribute in self.attributes else None

    def words(self, attribute: str) -> list[str]:
        values = self.get(attribute)
        return [] if values is None else ["NA" if word is None else word for word in values]

    @property
    def classes(self) -> list[str]:
        return self.words("class")

    @property
    def shape(self) -> tuple[int, ...]:
        return () if self.get("dim") is None else tuple(map(int, self.get("dim")))
