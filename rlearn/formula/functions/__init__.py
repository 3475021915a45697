"""The language's functions on a model frame's variables, for callers that hold arrays."""

from types import SimpleNamespace
from typing import Any


def __getattr__(name: str) -> Any:
    if name != "FUNCTIONS":
        raise AttributeError(name)
    from rlearn.formula import calling
    from rlearn.formula.columns import as_value
    from rlearn.formula.variables import to_vector
    from rlearn.language.values import vec

    def on_arrays(entry: Any) -> Any:
        return lambda x: vec(entry.function(to_vector(as_value(x, "x")))).__array__()

    return {key: SimpleNamespace(kind=e.pure, compute=on_arrays(e)) for key, e in calling.FUNCTIONS.items()}
