"""Environments that a script makes, as containers that change in place."""

from collections.abc import Iterator
from typing import Any

from rlearn.core.r_list import RList
from rlearn.core.r_view import RClass
from rlearn.language.registry import base, to_text
from rlearn.language.values import RError
from rlearn.report.base import Block, record


@record
class Environment(RList):
    def blocks(self) -> Iterator[Block]:
        yield f"<environment: {id(self):#x}>"

    def holding(self, name: Any, value: Any) -> "Environment":
        self.parts[to_text(name)] = value
        return self

    @classmethod
    def view(cls) -> RClass:
        return RClass("environment", members=lambda environment: environment.parts, write=cls.holding)


def variables_of(envir: Any) -> dict[str, Any]:
    if not isinstance(envir, Environment):
        raise RError("envir must be an environment that new.env has made.")
    return envir.parts


base("new.env")(lambda hash=True: Environment(parts={}))  # noqa: ARG005 (a matter of speed in R)
base("is.environment")(lambda x: isinstance(x, Environment))
