"""The tie between a value and the stored form."""

import copy
import pkgutil
from typing import Any, Self


class Storable:
    """Pickles in the stored form, which leaves out what a fit did not use. Copies leave nothing out."""

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return pkgutil.resolve_name("rlearn.core.store:reduced")(self)  # the store is a higher layer

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = object.__new__(type(self))
        vars(twin).update(copy.deepcopy(vars(self), memo))
        return twin
