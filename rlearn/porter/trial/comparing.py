"""A run of a plain port, beside the literal port's."""

import ast
import time
from collections.abc import Callable, Container, Iterator

import numpy as np
import pandas as pd

from rlearn.language.plain_values import value as in_r_form
from rlearn.porter.plain.rewriting import Rewritten
from rlearn.porter.trial.meanings import Meaning
from rlearn.porter.trial.names import bound, changes_in_place
from rlearn.porter.trial.reference import Reference, Step
from rlearn.porter.trial.runs import Effects, OutOfTime, Run

Difference = tuple[Step, str]  # with what differed
_MUTABLE = np.ndarray | pd.Series | pd.DataFrame | list | dict
_PRINTOUT, _PLOT, _SESSION = "the printout", "the plot", "the session"


class Comparison:
    """The statements on the `unchecked` lines are not run."""

    def __init__(self, reference: Reference, candidate: Rewritten, unchecked: Container[int], run: Run) -> None:
        self.reference, self.candidate, self.unchecked, self.run = reference, candidate, unchecked, run
        self.seconds: dict[int, float] = {}
        self.harmed: set[str] = set()  # by the latest statement, perhaps through another name for the same array
        # Each variable's literal value so far, and what the plain one is to lack of it.
        self.expected = {name: (value, 0) for name, value in reference.given.items()}

    def differences(self, deadline: float, report: Callable[[int], None]) -> Iterator[Difference]:
        """What depends on a statement that differed is passed over, so that one run finds many, and no false one."""
        spoiled: set[str] = set()
        is_clean = True
        exec(self.candidate.imports, self.run.variables)
        for step in self.reference.steps:
            is_spoiled = bool(_inputs(step) & spoiled)
            if is_spoiled:
                problem = ""
            elif step.effects is None or step.line in self.unchecked:
                problem = self._unready(step)
            else:
                report(step.line)
                problem = self._problem(step, step.effects, deadline)
            if problem:
                is_clean = False
                yield step, problem
            if is_spoiled or problem not in ("", _PRINTOUT):
                spoiled |= _outputs(step) | self.harmed
                self.harmed.clear()
            else:
                spoiled -= step.sets
            if step.effects and (is_spoiled or problem or step.line in self.unchecked):
                self.run.pass_over(step.effects)
        if is_clean:
            yield from self._last_differences()

    def _problem(self, step: Step, literal: Effects, deadline: float) -> str:
        tree = ast.parse(self.candidate.statements[step.line])
        code = compile(tree, "port.py", "exec", dont_inherit=True)
        patience = 5 + 5 * literal.seconds
        plain = self.run.step(code, step.line, min(patience, deadline - time.monotonic()))
        if not isinstance(plain.error, OutOfTime):
            self.seconds[step.line] = plain.seconds
        if plain.error is not None:
            return f"{type(plain.error).__name__}: {plain.error}"
        from_zero = self.candidate.from_zero[step.line]
        self.expected |= {name: (value, int(name in from_zero)) for name, value in literal.variables.items()}
        names = (bound(tree) & step.sets) | set(plain.variables)
        if changes_in_place(tree) or any(isinstance(source.node, ast.FunctionDef) for source in step.sources.values()):
            names |= {name for name, value in self.run.variables.items() if isinstance(value, _MUTABLE)}
        for name in sorted(names & self.expected.keys() & self.run.variables.keys()):
            value, offset = self.expected[name]
            if not Meaning(value).agrees(Meaning(self.run.variables[name]), offset):
                del self.expected[name]  # so that no later statement is blamed for it
                self.harmed.add(name)
                return f"the value of {name}"
        return _unlike(literal, plain)

    def _unready(self, step: Step) -> str:
        """A statement that is not run must be the literal one, and find exactly what that would find."""
        for name in sorted(step.reads & self.expected.keys()):
            literal, plain = self.expected[name][0], self.run.variables.get(name, self)
            if type(literal) is not type(plain) or not Meaning(literal).agrees(Meaning(plain), in_every_label=True):
                return f"the form of {name}"
        for name in step.sets:
            self.expected.pop(name, None)
        return "its text" if step.is_changed_in(self.candidate) else ""

    def _last_differences(self) -> Iterator[Difference]:
        """A notebook's later cells know nothing of this one, so each variable must hold all that it does in R."""
        steps = self.reference.steps
        is_whole = all(step.line not in self.unchecked for step in steps if step.effects)
        if steps and is_whole and (problem := _unlike(self.reference.ending, self.run.end())):
            yield steps[-1], problem
        if self.reference.task.beginning is None:
            return
        for name, step in self.reference.latest.items():
            if name in self.expected:
                plain = Meaning(in_r_form(self.run.variables.get(name)))
                if not Meaning(in_r_form(self.expected[name][0])).agrees(plain, in_every_label=True):
                    yield step, f"what later cells would find in {name}"


def _inputs(step: Step) -> set[str]:
    draws = step.effects is not None and step.effects.pictures
    return step.reads | ({_SESSION, _PLOT} if draws else {_SESSION})


def _outputs(step: Step) -> set[str]:
    effects = step.effects or Effects()
    outputs = set(step.sets)
    if effects.pictures:
        outputs.add(_PLOT)
    if effects.files or effects.has_attached:
        outputs.add(_SESSION)
    return outputs


def _unlike(literal: Effects, plain: Effects) -> str:
    if len(literal.pictures) != len(plain.pictures):
        return "the number of plots"
    pairs = zip(literal.pictures, plain.pictures, strict=True)
    if not all(one.agrees(other, in_every_label=True) for one, other in pairs):
        return _PLOT
    if literal.files != plain.files:
        return "the files"
    if literal.next_random != plain.next_random:
        return "the random stream"
    if plain.warnings - literal.warnings:
        return "the warnings"
    return "" if literal.printed == plain.printed else _PRINTOUT
