"""From a user's arguments and model frame to what the elastic-net engine takes."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias, TypeVar

import numpy as np

from rlearn.arguments import Range
from rlearn.arrays import Column, Data, Floats
from rlearn.core.classes import Classes
from rlearn.core.method import Method
from rlearn.core.request import Task, Training
from rlearn.describe import inputs
from rlearn.errors import ArgumentError, DataError, LimitError, counted, warn
from rlearn.formula.frame import ModelFrame
from rlearn.formula.variables import Factor
from rlearn.pairing import check_same_rows

if TYPE_CHECKING:
    from rlearn.engines.elastic_net import Options, Path

M = TypeVar("M")
Family: TypeAlias = Literal["gaussian", "binomial", "multinomial", "poisson"]
Lambdas: TypeAlias = float | str | Column | None
PathLength: TypeAlias = Annotated[int, Range(2)]
THRESH, MAXIT, MOST_LAMBDAS = 1e-7, 100_000, 10_000
_MOST_COEFFICIENTS = 200_000_000


def fit_either_form(method: Method[M], x: Any, y: Any, data: Data | None, **arguments: Any) -> M:
    """Fit from `x, y`, or from a formula and its data."""
    if isinstance(x, str):
        if y is not None and data is not None:
            raise ArgumentError("With a formula, give the data once, and no y.")
        return method.fit(x, y if data is None else data, **arguments)
    if data is not None:
        raise ArgumentError('data goes with a formula such as "y ~ .". With x and y, leave it out.')
    return method.fit_xy(x, y, **arguments)


def non_negative(value: Lambdas, name: str, infinite: bool = False) -> Floats:
    """One or more numbers of at least zero."""
    try:
        numbers = np.array(value, dtype=float, ndmin=1)
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if numbers.ndim != 1 or not len(numbers) or not (numbers >= 0).all() or (np.isinf(numbers).any() and not infinite):
        raise ArgumentError(f"{name} must be a number of at least 0, or a list of such numbers.")
    return numbers


def prepare(
    training: Training,
    family: Family | None,
    lambda_: Lambdas,
    penalty_factor: Column | None,
    intercept: bool,
    **others: Any,
) -> tuple[Training, "Options"]:
    """The training under the task that the family implies, and the engine's options."""
    from rlearn.engines.elastic_net import Options

    training, family = _with_family(training, family)
    if family == "multinomial" and training.frame.offset is not None:
        raise ArgumentError("An offset is for the gaussian, binomial and poisson families, not the multinomial.")
    width = training.frame.blueprint.design("predictors").width
    if not width:
        raise DataError("A penalised model needs at least one predictor.")
    factors = np.ones(width) if penalty_factor is None else non_negative(penalty_factor, "penalty_factor", True)
    if len(factors) != width:
        raise ArgumentError(
            f"penalty_factor has {counted(len(factors), 'value')}, but the predictors make {counted(width, 'column')}."
        )
    if not factors[np.isfinite(factors)].any():
        raise ArgumentError("penalty_factor needs at least one finite value above 0. For no penalty, use lambda_=0.")
    lambdas = None if lambda_ is None else -np.sort(-non_negative(lambda_, "lambda_"))
    count = others["nlambda"] if lambdas is None else len(lambdas)
    if count > MOST_LAMBDAS or count * width * len(training.classes or "1") > _MOST_COEFFICIENTS:
        raise LimitError(
            f"A path may have {MOST_LAMBDAS:,} lambdas and {_MOST_COEFFICIENTS:,} coefficients. "
            "Use fewer lambdas, predictors or classes."
        )
    intercept = intercept and training.frame.terms.intercept
    return training, Options(family=family, lambdas=lambdas, penalty_factor=factors, intercept=intercept, **others)


def _with_family(training: Training, family: Family | None) -> tuple[Training, Family]:
    name = training.frame.terms.response
    if family is None and training.classes is not None:
        family = "binomial" if len(training.classes) == 2 else "multinomial"
    family = family or "gaussian"
    task: Task = "regression" if family in ("gaussian", "poisson") else "classification"
    if training.request.task not in (None, task):
        raise ArgumentError(f"The {family} family does {task}, not {training.request.task}.")
    if task == "regression":
        if isinstance(training.frame.response, Factor):
            raise DataError(f'The response {name} holds classes. Use family="binomial" or "multinomial".')
        if family == "poisson" and (training.y < 0).any():
            raise DataError(f"The poisson family needs counts, but {name} has negative values.")
        return replace(training, task=task, classes=None), family
    classes = training.classes or Classes.of(training.frame, training.sources)
    if family == "binomial" and len(classes) > 2:
        raise DataError(f'{name} has {len(classes):,} classes, but "binomial" takes two. Use family="multinomial".')
    if len(classes) > max(len(training.frame) / 2, 10):
        raise DataError(f'{name} has {len(classes):,} classes, most with one row. For numbers, use family="gaussian".')
    return replace(training, task=task, classes=classes), family


def arrays(training: Training, family: Family) -> tuple[Floats, Floats, Floats, Floats | None]:
    """The predictors, the response as a column or as indicators, the weights, and an offset that y cannot absorb."""
    frame = training.frame
    y = training.y[:, None] if training.classes is None else np.eye(len(training.classes))[training.outcome.codes]
    weights = np.ones(len(frame)) if frame.weights is None else frame.weights
    if family == "gaussian" and frame.offset is not None:
        return frame.matrix("predictors"), y - frame.offset[:, None], weights, None
    return frame.matrix("predictors"), y, weights, frame.offset


def with_offset(frame: ModelFrame, newoffset: Column) -> ModelFrame:
    """The frame with this offset. A row whose offset is missing is predicted as missing."""
    check_same_rows({"newoffset": newoffset, "newdata": frame.all_rows})
    offset = inputs.numbers(newoffset, "newoffset")
    if len(offset) != len(frame.all_rows) or np.isinf(offset).any():
        raise ArgumentError(f"newoffset needs a finite number for each of the {len(frame.all_rows):,} rows.")
    offset = offset if frame.positions is None else offset[frame.positions]
    frame = replace(frame, offset=offset)
    return frame.take(np.flatnonzero(~np.isnan(offset))) if np.isnan(offset).any() else frame


def solve_path(training: Training, options: "Options") -> "Path":
    from rlearn.engines.elastic_net import fit_path

    path = fit_path(*arrays(training, options.family), options)
    warn_unless(path.complete, options)
    return path


def warn_unless(converged: bool, options: "Options") -> None:
    if not converged:
        warn(
            f"The fit did not converge in {options.maxit:,} passes, so its smallest lambdas are left out, and the "
            "last one reached stands in for them. Raise maxit or thresh, or use larger lambdas."
        )
