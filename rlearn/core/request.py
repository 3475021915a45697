"""The one path from a user's request to a fitted model."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from rlearn.arguments import Rules, choose
from rlearn.arrays import Floats
from rlearn.core.call import EXPRESSION_ARGUMENTS, spelling
from rlearn.core.classes import Classes
from rlearn.core.preparation import UNVALIDATED, PreparedBlueprint, prepare, read_steps
from rlearn.core.remnant import Remnant
from rlearn.core.scope import Scope
from rlearn.errors import ArgumentError, DataError, FormulaError
from rlearn.formula.columns import as_frame
from rlearn.formula.evaluate import Evaluator
from rlearn.formula.frame import ModelFrame
from rlearn.formula.smooths import refuse_smooths
from rlearn.formula.terms import Formula, refuse_error_term, refuse_random_terms
from rlearn.formula.training import model_frame
from rlearn.formula.variables import Factor, Logical, Matrix, Value, as_numbers, to_pandas
from rlearn.pairing import in_order_of
from rlearn.random.stream import private_stream
from rlearn.report.base import record
from rlearn.running import threads_for
from rlearn.syntax.deparse import deparse
from rlearn.syntax.nodes import Argument, Call, Node, names_in
from rlearn.syntax.parser import parse

if TYPE_CHECKING:
    from rlearn.core.method import Method

Task: TypeAlias = Literal["regression", "classification", "survival", "clustering", "reduction"]

SUPERVISED: tuple[Task, ...] = ("regression", "classification")
HAS_RESPONSE: tuple[Task, ...] = (*SUPERVISED, "survival")

FRAME_ARGUMENTS = ("subset", "weights", "na_action", "contrasts", "offset")


@functools.cache
def rules_of(learn: Callable[..., Any], name: str) -> Rules:
    return Rules(learn, f"The method {name!r}")


@record
class Request:
    """Everything that was asked for, so that a model can be fitted again with changes.

    `uniform` marks a request made through `fit()`. `arguments` holds only what differs from the defaults, and
    `spelled` how the Call block shows it. `scope` holds the caller's variables until the formula is evaluated;
    then `env` gains those that it used, and `captured` names them.
    `reformulated` says that the formula has changed since `contrasts` were given. In a model that was stored,
    `remnant` says what is missing from `data` and `env`.
    """

    method: "Method[Any]"
    formula: Formula
    data: pd.DataFrame | None
    arguments: dict[str, Any]
    spelled: dict[str, Node]
    env: dict[str, Any]
    task: Task | None = None
    uniform: bool = False
    from_xy: bool = False
    reformulated: bool = False
    scope: Scope | None = None
    captured: frozenset[str] = frozenset()
    remnant: Remnant | None = None

    @classmethod
    def read(
        cls, method: "Method[Any]", formula: Any, data: Any, arguments: dict[str, Any], uniform: bool = False
    ) -> "Request":
        blank = cls(method=method, formula=Formula.read(formula), data=None, arguments={}, spelled={}, env={})
        return replace(blank, uniform=uniform, scope=Scope.capture()).changed(data=data, **arguments)

    def changed(self, **changes: Any) -> "Request":
        """The request with other arguments. None restores a default."""
        if self.remnant is not None and self.remnant.rows is not None:
            self.remnant.rows.check_changes(changes)
        if self.remnant is not None and changes.get("data") is not None:
            return self._for_new_data().changed(**changes)
        added = changes.pop("env", None)
        if not isinstance(added, Mapping | None):
            raise ArgumentError('env must be a dict such as {"k": 3}.')
        task, env = changes.pop("task", self.task), self.env | dict(added or {})
        if task is not None:
            task = choose("task", task, get_args(Task))
        defaults = dict.fromkeys(("data", "pre_process", *FRAME_ARGUMENTS)) | (
            {} if self.method.keeps_missing else {"na_action": "omit"}
        )
        defaults |= self.method.parameters
        arguments, spelled = {**self.arguments, "data": self.data}, dict(self.spelled)
        for name, value in changes.items():
            if name in defaults and (value is None or (np.isscalar(value) and value == defaults[name])):
                arguments.pop(name, None)
                spelled.pop(name, None)
            else:
                arguments[name] = as_frame(value) if name == "data" else _snapshot(value)
                spelled[name] = spelling(name, value, env)
        data = arguments.pop("data", None)
        captured = self.captured - set(added or ())
        request = replace(self, data=data, arguments=arguments, spelled=spelled, env=env, task=task, captured=captured)
        if self.method.reads_formula is not None:
            request = replace(request, formula=self.method.reads_formula(request))
        return replace(request, reformulated=False) if "contrasts" in changes else request

    def _for_new_data(self) -> "Request":
        """The request of a stored model, with its subset as that was first given."""
        assert self.remnant is not None
        arguments = dict(self.arguments)
        if self.remnant.rows is not None:
            arguments.pop("subset", None)
            if self.remnant.rows.subset is not None:
                arguments["subset"] = self.remnant.rows.subset
        return replace(self, arguments=arguments, remnant=None)

    def asked_again(self, formula: Formula | None, arguments: Mapping[str, Any]) -> "Request":
        """For a new public call. Names in its own text mean what they mean at its line; others keep their values."""
        scope = Scope.capture()
        nodes = _expressions_in(arguments)
        if formula is not None:
            nodes.append(formula.node)
        current = scope.pick(self.captured & {name for node in nodes for name in names_in(node)})
        env = {name: value for name, value in self.env.items() if name not in current}
        return replace(self, env=env, scope=scope)

    def with_formula(self, formula: Formula) -> "Request":
        return replace(self, formula=formula, reformulated=True)

    def call(self, function: str | None = None, **shown: Node) -> Call:
        """The call in R's spelling and argument order."""
        spelled = {"formula": self.formula.node, **self.spelled, **shown}
        leading = ("x", "y", *self.method.call_order) if self.from_xy else self.method.call_order
        hidden = ("formula", "data") if self.from_xy else ()
        order = [name for name in dict.fromkeys((*leading, *spelled)) if name in spelled and name not in hidden]
        arguments = tuple(Argument(name.rstrip("_").replace("_", "."), spelled[name]) for name in order)
        return Call(function or self.method.r_name or self.method.name, arguments)

    def run(self) -> Any:
        self.parameters()  # a mistyped name should not wait for the data
        return self.prepare().learn()

    def parameters(self) -> dict[str, Any]:
        """The method's own arguments, checked."""
        own = {name: value for name, value in self.arguments.items() if name not in (*FRAME_ARGUMENTS, "pre_process")}
        return rules_of(self.method.learn, self.method.name).check([None], own)[1]

    @property
    def keeps_missing(self) -> bool:
        """Whether rows with missing predictors can be used, by the method or by imputing."""
        steps = read_steps(self.arguments.get("pre_process", ()))
        return self.method.keeps_missing or "impute" in steps or "knn_impute" in steps

    @property
    def keeps_empty_levels(self) -> bool:
        """Whether a predictor keeps the levels that no row has, as it does in some of R's functions."""
        return "empty levels" in self.method.accepts and not self.uniform

    def prepare(self, within: "Training | None" = None) -> "Training":
        """Evaluate the formula, and settle the task. A fold takes its task, classes and levels from the whole."""
        method = self.method
        options = {name: self.arguments[name] for name in FRAME_ARGUMENTS if name in self.arguments}
        if refused := [name for name in ("weights", "offset", "contrasts") if name in options.keys() - method.accepts]:
            raise ArgumentError(f"The method {method.name!r} cannot use {refused[0]}.")
        if "na_action" in options:
            options["na_action"] = choose("na_action", options["na_action"], ("omit", "exclude", "fail"))
        elif self.keeps_missing:
            options["na_action"] = "pass"
        if (self.formula.left is None) == (method.tasks[0] in HAS_RESPONSE):
            example = '"y ~ x", with a response' if self.formula.left is None else '"~ x + z", with no response'
            raise FormulaError(f"The method {method.name!r} needs a formula such as {example} on the left.")
        options["drop_levels"] = not self.keeps_empty_levels
        levels = None if within is None else within.frame.blueprint.source.prototypes
        frame, evaluator = self._frame(spare_contrasts=self.reformulated, levels_from=levels, **options)
        if frame.offset is not None and "offset" not in method.accepts:
            raise FormulaError(f"The method {method.name!r} cannot use an offset.")
        if "smooths" not in method.accepts:
            refuse_smooths(frame.blueprint.memory.learned, method.name)
        if "strata" not in method.accepts:
            refuse_error_term(frame.terms, f"The method {method.name!r}")
        if "groups" not in method.accepts:
            refuse_random_terms(frame.terms, f"The method {method.name!r}")
        evaluator.beside_others("foldid", self.arguments.get("foldid"))
        captured = self.captured | (evaluator.captured.keys() - self.env.keys())
        request = replace(self, env=evaluator.captured | self.env, scope=None, captured=captured)
        inputs = {name: evaluator.sources[name] for name in frame.blueprint.memory.inputs}
        if within is not None:
            return replace(within, request=request, frame=frame, sources=inputs)
        task = self._task(frame)
        classes = Classes.of(frame, inputs) if task == "classification" else None
        return Training(request=request, frame=frame, task=task, classes=classes, sources=inputs)

    def _frame(self, **options: Any) -> tuple[ModelFrame, Evaluator]:
        scope: Mapping[str, Any] = {} if self.scope is None else self.scope
        if self.remnant is None:
            evaluator = Evaluator(self.data, self.env, scope)
            return model_frame(self.formula, evaluator, **options), evaluator
        if self.scope is not None and self.remnant.lost_columns:  # any other name may be that of a lost column
            scope = self.scope.pick(self.captured)
        evaluator = Evaluator(self.remnant.padded(self.data, self.formula), self.env, scope)
        build = functools.partial(model_frame, self.formula, evaluator, **options)
        if self.data is self.remnant.data:
            frame = self.remnant.frame(evaluator, build, [self.formula.node, *self.expressions()], self.keeps_missing)
        else:  # a fold, or a chunk
            frame = build()
        for name in self.remnant.removed:
            frame.blueprint.memory.inputs.pop(name, None)
        return frame, evaluator

    def expressions(self) -> list[Node]:
        """The arguments that were given as R expressions."""
        return _expressions_in(self.arguments)

    def _task(self, frame: ModelFrame) -> Task:
        method, response, left = self.method, frame.response, self.formula.left
        if isinstance(left, Call) and left.function == "Surv" and "survival" not in method.tasks:
            raise FormulaError(f'The method {method.name!r} cannot use censored times. Use method="coxph".')
        if isinstance(response, Matrix) and len(response.names) > 1 and not method.matrix_response:
            raise FormulaError(
                f"The method {method.name!r} needs a single response, not {len(response.names)} columns."
            )
        if self.task is not None and self.task not in method.tasks:
            raise ArgumentError(f"The method {method.name!r} does {' and '.join(method.tasks)}, not {self.task}.")
        natural = natural_task(response)
        task = self.task or (natural if natural in method.tasks else method.tasks[0])
        if task == "regression" and isinstance(response, Factor):
            raise DataError(
                f"The response {frame.terms.response} holds classes, such as {response.levels[0]!r}, but regression "
                f'by {method.name!r} needs numbers. To predict classes, use fit() with method="logistic" or "multinom".'
            )
        return task


def natural_task(response: Value | None) -> Task:
    """The task that a response's type calls for."""
    if response is None:
        return "clustering"
    return "classification" if isinstance(response, Factor | Logical) else "regression"


def _expressions_in(arguments: Mapping[str, Any]) -> list[Node]:
    return [parse(arguments[name]) for name in EXPRESSION_ARGUMENTS if isinstance(arguments.get(name), str)]


def _snapshot(value: Any) -> Any:
    return value.copy() if isinstance(value, np.ndarray | pd.Series | pd.DataFrame | list | dict) else value


@record
class Training:
    """What a method learns from. `sources` holds the formula's inputs as the user gave them, on all rows."""

    request: Request
    frame: ModelFrame
    task: Task
    classes: Classes | None
    sources: dict[str, Any]
    has_rows: bool = True  # False where a few exemplars stand for chunks that are gone

    @property
    def y(self) -> Floats:
        """The response of a regression: a vector, or a matrix for `cbind(a, b)`."""
        assert self.frame.response is not None
        y = as_numbers(self.frame.response)
        return y[:, 0] if y.ndim == 2 and y.shape[1] == 1 else y

    @property
    def outcome(self) -> Factor:
        """The response of a classification, with codes that index `classes`."""
        assert self.classes is not None and self.frame.response is not None
        return self.classes.encode(self.frame.response)

    @property
    def can_validate(self) -> bool:
        """Whether a row that the model leaves out is new to it. It is not, once its response helped pick predictors."""
        blueprint = self.frame.blueprint
        return not (isinstance(blueprint, PreparedBlueprint) and blueprint.selected)

    @property
    def is_subscripted(self) -> bool:
        """Whether the formula changed the number of rows, as `y[1:50] ~ x[1:50]` does."""
        return any(len(source) != len(self.frame.all_rows) for source in self.sources.values())

    def require_validation(self) -> None:
        if not self.can_validate:
            raise ArgumentError(UNVALIDATED)

    def require_rows(self) -> None:
        if not self.has_rows:
            raise ArgumentError(
                "This model learned from chunks and kept no rows. Give it newdata, or fit it to one frame."
            )

    def inputs(self) -> pd.DataFrame:
        """The columns that the formula reads, untransformed, on the rows in use."""
        self.require_rows()
        rows = slice(None) if self.frame.positions is None else self.frame.positions
        if self.is_subscripted:
            raise FormulaError("The formula picks its own rows, as x[1:50] does. Fit it with subset= instead.")
        vectors = {name: source for name, source in self.sources.items() if np.ndim(source) == 1}
        columns = {name: pd.Series(to_pandas(source)).array[rows] for name, source in vectors.items()}
        return pd.DataFrame(columns, index=self.frame.index)

    def learn(self) -> Any:
        training = self.prepared()
        parameters = {name: training._by_name(value) for name, value in self.request.parameters().items()}
        with threads_for(len(training.frame), len(training.frame.columns)):
            return self.request.method.learn(training, **parameters)

    def _by_name(self, parameter: Any) -> Any:
        """A parameter that is labelled by class or by column of the design, in the order that the model has them."""
        levels = () if self.classes is None else self.classes.levels
        if isinstance(parameter, dict):
            return {name: self._by_name(member) for name, member in parameter.items()}
        if isinstance(parameter, pd.DataFrame) and len(parameter) == len(levels):
            return in_order_of(levels, in_order_of(levels, parameter).T).T
        if isinstance(parameter, pd.Series):
            blueprint = self.frame.blueprint
            for names in (levels, blueprint.design().names, blueprint.design("predictors").names):
                parameter = in_order_of(names, parameter)
        return parameter

    def prepared(self) -> "Training":
        """With the request's pre-processing learned from these rows, and applied."""
        steps, blueprint = read_steps(self.request.arguments.get("pre_process", ())), self.frame.blueprint
        if not steps or blueprint.source is not blueprint:
            return self
        with private_stream(self.request.arguments.get("seed")):
            return replace(self, frame=prepare(self.frame, steps, None if self.classes is None else self.outcome))

    def with_frame(self, frame: ModelFrame) -> "Training":
        """The same request on other rows or terms."""
        request = self.request if frame.terms is self.frame.terms else self.request.with_formula(frame.terms.formula)
        return replace(self, frame=frame, request=request)


def call_text(call: Node, cutoff: int = 60) -> str:
    """A call or formula, broken into lines as in R's printouts."""
    return deparse(call, cutoff)
