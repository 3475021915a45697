"""Rewrite, run and compare, holding back what differs, until a run of the whole text matches the literal port's."""

import ast
import itertools
import time
from collections.abc import Callable, Iterable
from types import CodeType

import numpy as np
import pandas as pd

from rlearn.language.plain_values import value as in_r_form
from rlearn.porter.plain.rewriting import Rewritten, rewritten
from rlearn.porter.trial.meanings import Meaning
from rlearn.porter.trial.names import bound, changes_in_place, lines_within
from rlearn.porter.trial.overlay import Overlay
from rlearn.porter.trial.reference import Reference, Step
from rlearn.porter.trial.runs import Effects, OutOfTime, Run
from rlearn.porter.trial.tasks import OBSERVING_SHARE, Progress, Settled, Stop, Task
from rlearn.r.adapter.functions import load_views

_RUN_SHARE = 0.6  # of the time that is left, so that a shorter run can always follow
_MUTABLE = np.ndarray | pd.Series | pd.DataFrame | list | dict
Expected = dict[str, tuple[object, int]]  # each variable's literal value so far, and what the plain one lacks of it
Difference = tuple[Step, str]  # with what differed


def settled(task: Task, overlay: Overlay, report: Callable[[Progress], None]) -> Settled:
    return Trials(task, overlay, report).settled()


class Trials:
    """`held` has the lines of the statements that stay literal, and `unchecked` those of the ones that are not run."""

    def __init__(self, task: Task, overlay: Overlay, report: Callable[[Progress], None]) -> None:
        self.task, self.overlay, self.report = task, overlay, report
        self.start, self.deadline = time.time(), time.monotonic() + task.seconds
        self.runs = 0
        self.reference = Reference(task)
        self.steps = self.reference.steps
        self.stops = self.reference.stops
        self.held: set[int] = set()
        self.unchecked: set[int] = set()
        self.seconds: dict[int, float] = {}  # that each statement took when it last ran
        self.differences: list[Difference] = []  # of all runs

    def settled(self) -> Settled:
        self._observe()
        while True:
            self._fit_the_time()
            if all(step.line in self.unchecked for step in self.steps) and self.steps:
                return Settled(None, self.unchecked, self.stops)
            candidate = rewritten(self.reference.observation, self.held | self._needed_as_they_are())
            differences = self._differences(candidate)
            if not differences:
                return Settled(candidate.text, self.unchecked, self.stops)
            self.differences += differences
            self._repair(candidate, differences)

    def _new_run(self) -> Run:
        self.runs += 1
        return Run(self.overlay, self.start)

    def _observe(self) -> None:
        deadline = self.deadline - (1 - OBSERVING_SHARE) * self.task.seconds
        load_views()
        run = self._new_run()
        with run.begun(self.task.beginning):
            self.reference.observe(run, deadline, lambda line: self.report(Progress(1, line)))
        self.unchecked = {step.line for step in self.steps if step.effects is None}
        self.seconds = {step.line: step.effects.seconds for step in self.steps if step.effects}

    def _fit_the_time(self) -> None:
        left = _RUN_SHARE * (self.deadline - time.monotonic())
        for step in self.steps:
            if step.line not in self.unchecked:
                left -= self.seconds[step.line]
                if left < 0:
                    self._end_at(step)
                    return

    def _end_at(self, first: Step) -> None:
        self.unchecked |= {step.line for step in self.steps if step.line >= first.line}
        self.stops[:] = [stop for stop in self.stops if stop.cause != "time"] + [Stop(first.line, "time")]

    def _needed_as_they_are(self) -> set[int]:
        """What is not run, and what gives it its variables. A notebook's later cells may call any function."""
        needed = [step for step in self.steps if step.line in self.unchecked]
        needed += [source for step in needed for source in step.sources.values()]
        if self.task.beginning is not None:
            functions = [step for step in self.steps if isinstance(step.node, ast.FunctionDef)]
            reached = self.reference.reachable(name for step in functions for name in step.sets)
            needed += [step for step in self.steps if step.sets & reached]
        return {line for step in needed for line in lines_within(step.node)}

    def _differences(self, candidate: Rewritten) -> list[Difference]:
        """What depends on a statement that differed is passed over, so that one run finds many, and no false one."""
        found: list[Difference] = []
        spoiled: set[str] = set()
        run = self._new_run()
        expected: Expected = {name: (value, 0) for name, value in self.reference.given.items()}
        with run.begun(self.task.beginning):
            exec(candidate.imports, run.variables)
            for step in self.steps:
                if step.line not in self.unchecked:
                    self.report(Progress(self.runs, step.line))
                is_spoiled = bool(_inputs(step) & spoiled)
                problem = "" if is_spoiled else self._problem(step, candidate, run, expected)
                if problem:
                    found.append((step, problem))
                if is_spoiled or problem not in ("", "the printout"):
                    spoiled |= _outputs(step)
                else:
                    spoiled -= step.sets
                if step.effects and (is_spoiled or problem or step.line in self.unchecked):
                    run.pass_over(step.effects)
            return found or self._last_differences(run, expected)

    def _last_differences(self, run: Run, expected: Expected) -> list[Difference]:
        """A notebook's later cells know nothing of this one, so each variable must hold all that it does in R."""
        if self.steps and not self.unchecked and (problem := _unlike(self.reference.ending, run.end())):
            return [(self.steps[-1], problem)]
        if self.task.beginning is None:
            return []
        found = []
        for name, step in self.reference.latest.items():
            if name in expected:
                plain = Meaning(in_r_form(run.variables.get(name)))
                if not Meaning(in_r_form(expected[name][0])).agrees(plain, in_every_label=True):
                    found.append((step, f"what later cells would find in {name}"))
        return found

    def _problem(self, step: Step, candidate: Rewritten, run: Run, expected: Expected) -> str:
        code = candidate.statements[step.line]
        if step.effects is None or step.line in self.unchecked:
            return self._unready(step, code, run, expected)
        tree = ast.parse(code)
        patience = 5 + 5 * step.effects.seconds
        left = self.deadline - time.monotonic()
        effects = run.step(_compiled(tree), step.line, min(patience, left))
        self.seconds[step.line] = effects.seconds
        if isinstance(effects.error, OutOfTime):
            self.seconds[step.line] = step.effects.seconds
        from_zero = candidate.from_zero[step.line]
        expected |= {name: (value, int(name in from_zero)) for name, value in step.effects.variables.items()}
        names = bound(tree) & step.sets | set(effects.variables)
        if changes_in_place(tree) or any(isinstance(source.node, ast.FunctionDef) for source in step.sources.values()):
            names |= {name for name, value in run.variables.items() if isinstance(value, _MUTABLE)}
        if effects.error is not None:
            return f"{type(effects.error).__name__}: {effects.error}"
        for name in sorted(names & expected.keys() & run.variables.keys()):
            value, offset = expected.pop(name)
            if not Meaning(value).agrees(Meaning(run.variables[name]), offset):
                step.sets.add(name)
                return f"the value of {name}"
            expected[name] = value, offset
        return _unlike(step.effects, effects)

    def _unready(self, step: Step, code: str, run: Run, expected: Expected) -> str:
        """A statement that is not run must be the literal one, and find exactly what that would find."""
        for name in sorted(step.reads & expected.keys()):
            literal, plain = expected[name][0], run.variables.get(name, run)
            if type(literal) is not type(plain) or not Meaning(literal).agrees(Meaning(plain), in_every_label=True):
                return f"the form of {name}"
        for name in step.sets:
            expected.pop(name, None)
        return "" if _is_same(code, step) else "its text"

    def _repair(self, candidate: Rewritten, differences: list[Difference]) -> None:
        held = self.held | self._needed_as_they_are()
        for step, _ in differences:
            suspects = self._suspects(step)
            fresh = (_changed(group, candidate) - held for group in suspects)
            if lines := next(filter(None, fresh), None):
                self.held |= lines
            elif step is differences[0][0]:
                self._give_up(step)

    def _suspects(self, step: Step) -> Iterable[list[Step]]:
        """The statement, then what gave it its variables, and so on back. Last come all that ran before it."""
        group, seen = [step], {step.line}
        while group:
            yield group
            sources = {source.line: source for member in group for source in member.sources.values()}
            group = [source for line, source in sources.items() if line not in seen]
            seen |= sources.keys()
        yield list(itertools.takewhile(lambda other: other is not step, self.steps))

    def _give_up(self, first: Step) -> None:
        """The literal statement differs from itself, so neither it nor what depends on it can be checked."""
        lines = {first.line}
        is_hopeless = first.line in self.unchecked or self.task.converted
        for step in self.steps:
            if is_hopeless or any(source.line in lines for source in step.sources.values()):
                lines.add(step.line)
        self.stops.append(Stop(first.line, "form" if is_hopeless else "chance", went_on=not is_hopeless))
        self.unchecked |= lines
        self.held.clear()


def _changed(steps: list[Step], candidate: Rewritten) -> set[int]:
    changed = [step for step in steps if not _is_same(candidate.statements[step.line], step)]
    return {line for step in changed for line in lines_within(step.node)}


def _is_same(code: str, step: Step) -> bool:
    return [ast.dump(node) for node in ast.parse(code).body] == [ast.dump(step.node)]


def _compiled(tree: ast.Module) -> CodeType:
    return compile(tree, "port.py", "exec", dont_inherit=True)


def _inputs(step: Step) -> set[str]:
    draws = step.effects is not None and step.effects.pictures
    return step.reads | {"the session"} | ({"the plot"} if draws else set())


def _outputs(step: Step) -> set[str]:
    effects = step.effects or Effects()
    outputs = set(step.sets)
    if effects.pictures:
        outputs.add("the plot")
    if effects.files or effects.has_attached:
        outputs.add("the session")
    return outputs


def _unlike(literal: Effects, plain: Effects) -> str:
    if len(literal.pictures) != len(plain.pictures):
        return "the number of plots"
    if not all(
        one.agrees(other, in_every_label=True) for one, other in zip(literal.pictures, plain.pictures, strict=True)
    ):
        return "the plot"
    if literal.files != plain.files:
        return "the files"
    if literal.next_random != plain.next_random:
        return "the random stream"
    if plain.warnings - literal.warnings:
        return "the warnings"
    return "" if literal.printed == plain.printed else "the printout"
