"""Rewrite, run and compare, holding back what differs, until a run of the whole text matches the literal port's."""

import ast
import bisect
import itertools
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager

from rlearn.porter.plain.rewriting import Observation, Rewritten, rewritten
from rlearn.porter.trial.comparing import Comparison, Difference
from rlearn.porter.trial.names import lines_within
from rlearn.porter.trial.overlay import Overlay
from rlearn.porter.trial.reference import Reference, Step
from rlearn.porter.trial.runs import Run
from rlearn.porter.trial.tasks import OBSERVING_SHARE, Progress, Settled, Stop, Task
from rlearn.r.adapter.functions import load_views

_RUN_SHARE = 0.6  # of the time that is left, so that a shorter run can always follow
_SPARE_SHARE = 0.1  # of the time limit, for each kind of run that a port can do without


class Trials:
    """`held` has the lines of the statements that stay literal, and `unchecked` those of the ones that are not run."""

    def __init__(self, task: Task, overlay: Overlay, report: Callable[[Progress], None]) -> None:
        self.task, self.overlay, self.report = task, overlay, report
        self.start, self.deadline = time.time(), time.monotonic() + task.seconds
        self.runs = 0
        self.is_cell = task.beginning is not None
        self.observation = Observation(task.literal)
        self.references = [Reference(task, self.observation, seed=1)]
        self.steps, self.stops = self.references[0].steps, self.references[0].stops
        self.held: set[int] = set()
        self.unchecked: set[int] = set()
        self.remedies: dict[int, list[set[int]]] = {}  # the lines that were held for a statement, in turn
        self.seconds: dict[int, float] = {}  # that each statement took when it last ran
        self.differences: list[Difference] = []  # of all runs

    def settled(self) -> Settled:
        self._observe()
        while True:
            self._fit_the_time()
            if self.steps and all(step.line in self.unchecked for step in self.steps):
                return Settled(None, self.unchecked, self.stops)
            candidate = self._candidate()
            differences = list(self._differences(candidate))
            if not differences:
                return Settled(self._relieved(candidate).text, self.unchecked, self.stops)
            self.differences += differences
            self._repair(candidate, differences)

    @contextmanager
    def _run(self, reference: Reference) -> Iterator[Run]:
        self.runs += 1
        run = Run(self.overlay, self.start)
        with run.begun(self.task.beginning, reference.seed):
            yield run

    def _observe(self) -> None:
        """Without a seed, a script draws other numbers each time, so it is tried on a second stream too."""
        load_views()
        first = self.references[0]
        self._follow(first, self.deadline - (1 - OBSERVING_SHARE) * self.task.seconds)
        self.unchecked = first.unfinished()
        self.seconds = {step.line: step.effects.seconds for step in self.steps if step.effects}
        spare = _SPARE_SHARE * self.task.seconds
        if first.is_unseeded and not self.is_cell and not self.stops and self._cost() < spare:
            second = Reference(self.task, self.observation, seed=2)
            self._follow(second, time.monotonic() + spare)
            if second.unfinished() == self.unchecked:
                self.references.append(second)

    def _follow(self, reference: Reference, deadline: float) -> None:
        with self._run(reference) as run:
            reference.observe(run, deadline, lambda line: self.report(Progress(self.runs, line, is_literal=True)))

    def _cost(self) -> float:
        return len(self.references) * sum(self.seconds[line] for line in self.seconds.keys() - self.unchecked)

    def _fit_the_time(self) -> None:
        left = _RUN_SHARE * (self.deadline - time.monotonic())
        for step in self.steps:
            if step.line not in self.unchecked:
                left -= len(self.references) * self.seconds[step.line]
                if left < 0:
                    self.unchecked |= {later.line for later in self.steps if later.line >= step.line}
                    self.stops[:] = [*(stop for stop in self.stops if stop.cause != "time"), Stop(step.line, "time")]

    def _needed_as_they_are(self) -> set[int]:
        """What is not run, and what gives it its variables. It may call methods, and later cells any function."""
        needed = [step for step in self.steps if step.line in self.unchecked]
        needed += [source for step in needed for source in step.sources.values()]
        functions = {step.node.name for step in self.steps if isinstance(step.node, ast.FunctionDef)}
        if not self.is_cell:
            methods = functions.difference(*(step.reads - step.sets for step in self.steps))  # never called by name
            functions = methods if self.unchecked else set()
        reached = self.references[0].reachable(functions)
        return _lines([*needed, *(step for step in self.steps if step.sets & reached)])

    def _rewritten(self, held: set[int]) -> Rewritten | None:
        """None if a rule fails, which must not cost the user the whole port."""
        try:
            candidate = rewritten(self.observation, held | self._needed_as_they_are(), lasting=self.is_cell)
            compile(candidate.text, "port.py", "exec", dont_inherit=True)
        except Exception:
            return None
        return candidate

    def _candidate(self) -> Rewritten:
        def fails_by(number: int) -> bool:
            return self._rewritten(self.held | _lines(self.steps[number + 1 :])) is None

        while (candidate := self._rewritten(self.held)) is None:
            culprit = self.steps[bisect.bisect_left(range(len(self.steps)), True, key=fails_by)]
            if lines_within(culprit.node) <= self.held:
                return rewritten(self.observation, _lines(self.steps), lasting=self.is_cell)
            self.differences.append((culprit, "a rule failed"))
            self.held |= lines_within(culprit.node)
        return candidate

    def _differences(self, candidate: Rewritten) -> Generator[Difference, None, None]:
        """Those of the first random stream that shows any."""
        for reference in self.references:
            with self._run(reference) as run:
                comparison = Comparison(reference, candidate, self.unchecked, run)
                found = comparison.differences(self.deadline, lambda line: self.report(Progress(self.runs, line)))
                first = next(found, None)
                if first is not None:
                    yield first
                    yield from found
            self.seconds |= comparison.seconds
            if first is not None:
                return

    def _repair(self, candidate: Rewritten, differences: list[Difference]) -> None:
        held = self.held | self._needed_as_they_are()
        for step, _ in differences:
            changed = ([each for each in group if each.is_changed_in(candidate)] for group in self._suspects(step))
            if lines := next(filter(None, (_lines(group) - held for group in changed)), None):
                self.held |= lines
                self.remedies.setdefault(step.line, []).append(lines & candidate.changed)
            elif step is differences[0][0]:
                self._give_up(step)
                return

    def _suspects(self, step: Step) -> Iterator[list[Step]]:
        """The statement, then what gave it its variables, and so on back. Last come all that ran before it."""
        group, seen = [step], {step.line}
        while group:
            yield group
            sources = {source.line: source for member in group for source in member.sources.values()}
            group = [source for line, source in sources.items() if line not in seen]
            seen |= sources.keys()
        yield [earlier for earlier in self.steps if earlier.line < step.line]

    def _give_up(self, first: Step) -> None:
        """The literal statement differs from itself, so neither it nor what depends on it can be checked."""
        lacks_forms = first.line in self.unchecked or bool(self.task.converted)
        lines, is_last = {first.line}, False
        for step in self.steps:
            if lacks_forms or is_last or any(source.line in lines for source in step.sources.values()):
                lines.add(step.line)
            is_last |= step.line in lines and bool(step.effects and (step.effects.files or step.effects.has_attached))
        self.stops.append(Stop(first.line, "form" if lacks_forms else "chance", went_on=not is_last))
        self.unchecked |= lines
        self.held, self.remedies = set(), {}

    def _relieved(self, confirmed: Rewritten) -> Rewritten:
        """Let go of what was held in vain or along with the cause, as far as more runs are cheap and confirm it."""
        in_vain = [set().union(*remedies[:-1]) for remedies in self.remedies.values()]
        together = [{line} for *_, last in self.remedies.values() if len(last) > 1 for line in sorted(last)]
        end = min(time.monotonic() + _SPARE_SHARE * self.task.seconds, self.deadline - 1)
        for lines in filter(None, itertools.chain(in_vain, together)):
            if time.monotonic() + self._cost() > end:
                break
            candidate = self._rewritten(self.held - lines)
            if candidate is None or candidate.text == confirmed.text:
                continue
            with closing(self._differences(candidate)) as differences:
                if next(differences, None) is None:
                    confirmed = candidate
                    self.held -= lines
        return confirmed


def _lines(steps: list[Step]) -> set[int]:
    return {line for step in steps for line in lines_within(step.node)}


def settled(task: Task, overlay: Overlay, report: Callable[[Progress], None]) -> Settled:
    """Whatever goes wrong in the trials themselves, there is still the literal port."""
    trials = Trials(task, overlay, report)
    try:
        return trials.settled()
    except Exception as error:
        return Settled(None, set(), [*trials.stops, Stop(0, "fault", repr(error))])
