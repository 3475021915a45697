"""The observed run of the literal port, which every plain one must match."""

import ast
import time
import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from rlearn.errors import RlearnError
from rlearn.language.plain_values import value
from rlearn.porter.plain.rewriting import Observation, Rewritten
from rlearn.porter.trial.names import bound, is_import, may_read_anything, mentioned
from rlearn.porter.trial.runs import Effects, OutOfTime, Run
from rlearn.porter.trial.tasks import Stop, Task
from rlearn.r.session import UnsupportedError


@dataclass
class Step:
    """A statement of the top level. It has `effects` if it ran to its end."""

    node: ast.stmt
    reads: set[str]  # also through the functions that it mentions
    sets: set[str]
    effects: Effects | None = None
    sources: dict[str, "Step"] = field(default_factory=dict, repr=False)  # what last set each variable that it reads

    @property
    def line(self) -> int:
        return self.node.lineno

    def is_changed_in(self, candidate: Rewritten) -> bool:
        return [ast.dump(node) for node in ast.parse(candidate.statements[self.line]).body] != [ast.dump(self.node)]


class Reference:
    def __init__(self, task: Task, observation: Observation, seed: int) -> None:
        self.task, self.observation, self.seed = task, observation, seed
        self.steps: list[Step] = []
        self.stops: list[Stop] = []
        self.latest: dict[str, Step] = {}  # what last set each variable
        self.given: dict[str, object] = {}  # by a notebook
        self.ending = Effects()
        self._lacking: set[str] = set()  # the variables that a statement which did not run would have set
        self._has_ended = self._has_gap = False

    def observe(self, run: Run, deadline: float, report: Callable[[int], None]) -> None:
        self.given = {name: value(run.variables[name]) for name in self.task.converted}
        run.variables |= self.given | self.observation.namespace()
        codes = self.observation.instrumented()
        for node in ast.parse(self.task.literal).body:
            if is_import(node):
                exec(codes[node.lineno], run.variables)
                continue
            step = self._step(node)
            self._has_ended |= step.line == self.task.end
            if not self._has_ended and not step.reads & self._lacking:
                report(step.line)
                self._record(step, run.step(codes[step.line], step.line, deadline - time.monotonic()), run)
            if step.effects is None:
                self._lacking |= step.sets
            else:
                self._lacking -= step.sets
            self.latest |= dict.fromkeys(step.sets, step)
            self.steps.append(step)
        self.ending = run.end()

    @property
    def is_unseeded(self) -> bool:
        return any(step.effects.is_unseeded for step in self.steps if step.effects)

    def unfinished(self) -> set[int]:
        return {step.line for step in self.steps if step.effects is None}

    def _step(self, node: ast.stmt) -> Step:
        reads = self.reachable(mentioned(node))
        functions = [self.latest[name].node for name in reads & self.latest.keys()]
        if any(map(may_read_anything, [node, *filter(_makes_function, functions)])):
            reads |= self.latest.keys()
        sets = {node.name} if isinstance(node, ast.FunctionDef) else bound(node)
        sources = {name: self.latest[name] for name in reads if name in self.latest}
        return Step(node, reads, sets | {*self.task.assigned.get(node.lineno, ())}, None, sources)

    def reachable(self, names: Iterable[str]) -> set[str]:
        """These names, and those that the functions among them mention."""
        found, waiting = set(), list(names)
        while waiting:
            name = waiting.pop()
            if name not in found and name in self.latest and _makes_function(self.latest[name].node):
                waiting += mentioned(self.latest[name].node)
            found.add(name)
        return found

    def _record(self, step: Step, effects: Effects, run: Run) -> None:
        error = effects.error
        step.sets |= set(effects.variables)
        if error is None:
            effects.variables = {name: run.variables[name] for name in step.sets & run.variables.keys()}
            step.effects = effects
        elif isinstance(error, UnsupportedError):
            self._has_gap = True
        elif isinstance(error, SystemExit):
            self._has_ended = True
        elif isinstance(error, OutOfTime):
            self._has_ended = True
            self.stops.append(Stop(step.line, "time"))
        elif _is_of_observing(error):
            self._has_ended = True
            self.stops.append(Stop(step.line, "fault", repr(error)))
        else:  # after a gap, this may be its consequence, as when lines are added to a plot that was not ported
            self._has_ended = not self._has_gap
            if not self.stops:
                self.stops.append(Stop(step.line, "failure", _worded(error), went_on=self._has_gap))


def _makes_function(node: ast.stmt) -> bool:
    """A `def`, or a list or a call that may keep a lambda for later."""
    return any(isinstance(part, ast.FunctionDef | ast.Lambda) for part in ast.walk(node))


def _is_of_observing(error: BaseException) -> bool:
    frames = traceback.walk_tb(error.__traceback__)
    return any(frame.f_globals.get("__name__", "").startswith("rlearn.porter.plain") for frame, _ in frames)


def _worded(error: BaseException) -> str:
    is_ours = isinstance(error, RlearnError | PermissionError)
    return str(error) if is_ours else f"{type(error).__name__}: {error}"
