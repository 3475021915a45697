from typing import Any

from rlearn.formula.variables import to_variable, to_vector
from rlearn.language import bases
from rlearn.language.strict import strictly


class _Scaled:
    def __init__(self, result: Any) -> None:
        self.result, self.center, self.scale = result, result.recipe.center, result.recipe.scale

    def __call__(self, _: Any) -> Any:
        return to_variable(self.result)


def scale(x: Any, center: Any, scale: Any) -> _Scaled:
    with strictly():
        return _Scaled(bases.scale(to_vector(x), to_vector(center), to_vector(scale)))
