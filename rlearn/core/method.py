"""How a method declares itself."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

from rlearn.core.call import spelling
from rlearn.core.request import SUPERVISED, Request, Task, Training, rules_of
from rlearn.core.tuning import UNTUNED, Tuning
from rlearn.errors import ArgumentError, DataError
from rlearn.formula.columns import as_frame
from rlearn.formula.terms import Formula
from rlearn.pairing import check_same_rows
from rlearn.syntax.nodes import Name

M = TypeVar("M")
T = TypeVar("T")


@dataclass(frozen=True)
class ByDoor(Generic[T]):
    """A default that depends on the door that a request came through: the R-named function, or `fit`."""

    r: T
    fit: T

    def of(self, training: Training) -> T:
        return self.fit if training.request.uniform else self.r


@dataclass(frozen=True)
class Method(Generic[M]):
    """What a method declares; the framework does the rest.

    `learn(training, *, ...)` returns the model. Its keyword parameters are the method's parameters, and their
    annotations are enforced. `accepts` lists which of "weights", "offset", "contrasts" and "smooths" (the terms `s`
    and `lo`) it honours, and has "empty levels" if its R function keeps the levels of a predictor that no row has.
    `r_name` is the function in the Call block, and `call_order` its leading arguments.
    `keeps_missing` passes rows with missing predictors on to the model. A method that `uses_unlabelled` also learns
    from rows whose response is missing.

    `updating` and `chunked` name functions as "module:function", which load when first used. The one serves
    `partial_fit`: it takes a model, new rows and, if it makes gradient steps, `learning_rate` and `epochs`. The other
    takes a request and an iterable of frames.

    `reads_formula` is for a method whose formula is not a sum of terms. It gives the formula as the method means it.
    """

    name: str
    title: str
    learn: Callable[..., M]
    tasks: tuple[Task, ...]
    accepts: tuple[str, ...] = ("contrasts",)
    r_name: str | None = None
    call_order: tuple[str, ...] = ("formula", "data", "subset", "weights", "na_action")
    keeps_missing: bool = False
    matrix_response: bool = False
    uses_unlabelled: bool = False
    tuning: Tuning = UNTUNED
    updating: str | None = None
    chunked: str | None = None
    reads_formula: Callable[[Request], Formula] | None = None

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A model of 0.1.0 begins with its method. Unmigrated, it would fail obscurely, or open and answer wrongly."""
        if "tuning" not in state:
            raise DataError("This model was stored by rlearn 0.1.0. Open its file with rlearn.load_model(path).")
        vars(self).update(state)

    @property
    def parameters(self) -> dict[str, Any]:
        """The method's own parameters, with their defaults."""
        return {name: p.default for name, p in list(rules_of(self.learn, self.name).parameters.items())[1:]}

    def fit(self, formula: Any, data: Any = None, **arguments: Any) -> M:
        """Fit for an R-named function, whose whole body can be `return METHOD.fit(**locals())`.

        `arguments` may hold `task`, `env`, frame arguments and parameters.
        """
        return Request.read(self, formula, data, arguments).run()

    def fit_either(self, formula: Any, data: Any = None, **arguments: Any) -> M:
        """Fit for a function that takes a formula and its data, or x and y."""
        return (self.fit if isinstance(formula, str | Formula) else self.fit_xy)(formula, data, **arguments)

    def fit_xy(self, x: Any, y: Any = None, **arguments: Any) -> M:
        """Fit for R's `x, y` form, or `x` alone if the method has no response. The Call block shows x and y."""
        data = as_frame(x, "x")
        shown = {"x": spelling("x", x, {})}
        formula = Formula(None, Name("."))
        if (y is None) == (self.tasks[0] in SUPERVISED):
            raise ArgumentError(f"The method {self.name!r} needs a formula, or x {'and y' if y is None else 'alone'}.")
        if y is not None:
            check_same_rows({"x": x, "y": y})
            response = as_frame(y, "y") if np.ndim(y) != 1 else pd.Series(y).to_frame()
            if response.shape != (len(data), 1):
                raise DataError(f"y must be one column with a value for each of the {len(data):,} rows of x.")
            name = next(
                name
                for name in (getattr(y, "name", None), "y", ".outcome")
                if isinstance(name, str) and name not in data
            )
            data[name], shown["y"] = response.iloc[:, 0].array, spelling("y", y, {})
            formula = Formula(Name(name), formula.right)
        request = Request.read(self, formula, data, arguments)
        return replace(request, spelled=shown | request.spelled, from_xy=True).run()
