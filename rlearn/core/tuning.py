"""What a method declares about being tuned and resampled."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from rlearn.core.request import Training


class Path(NamedTuple):
    """A parameter whose values all follow, by the model's `path_for`, from one fit at `fitted_at(values)`."""

    name: str
    fitted_at: Callable[[Sequence[Any]], Any]


class AliasWarning(str):
    """The message that a column has no effect of its own. Resampling drops it if a level missing from a fold is why."""


def _nothing(*_: object) -> dict[str, Any]:
    return {}


@dataclass(frozen=True)
class Tuning:
    """How a method is tuned, and what resampling may skip.

    `grid(training, length)` gives about `length` values to try for each parameter. Ties go to the smaller value, or to
    the larger of a parameter in `simpler_when_large`. `while_resampling(training)` gives arguments that spare a fold's
    fit what nobody will see. `costly_probabilities` are computed only if a metric needs them. A `least_squares` method
    gives all leave-one-out predictions from the leverages of one fit.

    The rest makes `train` match caret: its title for the method, the pre-processing that it always does, and the
    parameters that it says were held constant.
    """

    grid: Callable[[Training, int], Mapping[str, Any]] = _nothing
    simpler_when_large: tuple[str, ...] = ()
    path: Path | None = None
    while_resampling: Callable[[Training], dict[str, Any]] = _nothing
    costly_probabilities: bool = False
    least_squares: bool = False
    caret_title: str | None = None
    caret_steps: tuple[str, ...] = ()
    caret_constants: Callable[[Training], dict[str, str]] = _nothing


UNTUNED = Tuning()


def with_parameters(training: Training, parameters: dict[str, Any]) -> Training:
    return replace(training, request=training.request.changed(**parameters)) if parameters else training


def decays(length: int) -> list[float]:
    """caret's weight decays."""
    return [0, *np.logspace(-1, -4, length - 1)]
