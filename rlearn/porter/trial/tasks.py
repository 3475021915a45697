"""What passes between the porter and the process of its trials."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

TIME_LIMIT = 40  # seconds
OBSERVING_SHARE = 0.375  # of the time limit, for the literal port; the rest is for the plain ones


def seconds(text: str) -> float:
    """A time limit as it is typed."""
    if not float(text) > 0:
        raise ValueError(text)
    return float(text)


@dataclass(frozen=True)
class Task:
    """A statement is known by the line of `literal` on which it starts. Those from `end` on are not to be run."""

    literal: str
    seconds: float
    assigned: dict[int, list[str]] = field(default_factory=dict)  # by the R of each statement that is not ported
    end: int | None = None
    beginning: bytes | None = None  # of a notebook's cell
    converted: tuple[str, ...] = ()  # what earlier cells made plain, and the literal port needs in R's form


class Progress(NamedTuple):
    run: int
    line: int
    is_literal: bool = False


class Stop(NamedTuple):
    """Why a statement stays literal, as do all after it, or, if the trial `went_on`, those that depend on it."""

    line: int
    cause: Literal["failure", "time", "chance", "form", "fault"]
    detail: str = ""
    went_on: bool = False


class Settled(NamedTuple):
    """The text that the last run confirmed, if any, and the statements that it did not run."""

    text: str | None
    unchecked: set[int]
    stops: list[Stop]
