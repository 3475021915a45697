"""Which terms may leave or enter a model, and the stepwise search over them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from rlearn.core.request import Training, call_text
from rlearn.errors import ArgumentError, DataError, counted, suggest, warn
from rlearn.formula.terms import Formula, Term, Terms
from rlearn.models.linear.submodels import Change, Score
from rlearn.models.linear.tables import AnovaTable
from rlearn.report.console import spell_out_unprintable
from rlearn.report.numbers import format_number, round_decimals
from rlearn.syntax.deparse import deparse
from rlearn.syntax.nodes import Binary, Group

if TYPE_CHECKING:
    from rlearn.models.linear.base import LinearPredictorModel


def droppable(terms: Sequence[Term], protected: Sequence[Term] = ()) -> list[Term]:
    """The terms that no interaction of the model contains."""
    interactions, kept = [set(term) for term in terms if len(term) > 1], set(map(frozenset, protected))
    return [term for term in terms if frozenset(term) not in kept and not any(set(term) < s for s in interactions)]


def addable(terms: Sequence[Term], upper: Sequence[Term]) -> list[Term]:
    """The terms of `upper` that the model lacks, and whose margins it has."""
    present = set(map(frozenset, terms))
    absent = [term for term in upper if frozenset(term) not in present]
    return [term for term in absent if len(term) == 1 or not any(set(other) < set(term) for other in absent)]


def _scope_formula(scope: Any) -> Formula:
    if isinstance(scope, list | tuple) and scope and all(isinstance(label, str) for label in scope):
        scope = " + ".join(f"({label})" for label in scope)
    if not isinstance(scope, str):
        raise ArgumentError('scope must be a formula such as "~ . + x", a list of terms, or a fitted model.')
    return Formula(None, Formula.read(scope if "~" in scope else f"~ {scope}").right)


def scope_terms(current: Terms, scope: Any) -> Terms:
    """The terms of a scope: a formula whose dot is the current model, a list of term labels, or a fitted model."""
    if hasattr(scope, "training"):
        return scope.frame.terms
    return current.formula.updated(_scope_formula(scope)).terms()


def own_terms(current: Terms, scope: Any) -> list[Term]:
    """The model's own spelling of each term of a scope."""
    spelled = {frozenset(term): term for term in current.terms}
    wanted = scope_terms(current, scope).terms
    if unknown := [":".join(term) for term in wanted if frozenset(term) not in spelled]:
        raise ArgumentError(f"The model has no term {unknown[0]}.{suggest(unknown[0], current.labels)}")
    return [spelled[frozenset(term)] for term in wanted]


def widened(training: Training, upper: Terms, scope: Any) -> Training:
    """The training data with the variables of `upper` too, which are the terms of the user's `scope`."""
    training.require_rows()
    frame = training.frame
    if frame.columns.keys() >= set(upper.predictors):
        return training
    more = replace(upper, intercept=True, offsets=()).simplified().right
    both = Formula(frame.terms.formula.left, Binary("+", frame.terms.simplified().right, Group(more)))
    written = None if hasattr(scope, "training") else _scope_formula(scope)
    wide = training.request.asked_again(written, {}).with_formula(both).prepare()
    if lost := len(frame) - len(wide.frame):
        warn(
            f"The scope's variables are missing in {counted(lost, 'row')} of the model. Models can be compared only on "
            f"the same rows, so all use the other {len(wide.frame):,}."
        )
    return wide


def _bounds(model: "LinearPredictorModel", scope: Any, direction: str) -> tuple[list[Term], Terms, Training]:
    """The terms that must stay, those that may enter, and training data that has them all."""
    current = model.frame.terms
    bounds = scope if isinstance(scope, dict) else {"upper": model if scope is None else scope}
    if unknown := bounds.keys() - {"lower", "upper"}:
        raise ArgumentError(f'scope has the keys "lower" and "upper", not {unknown.pop()!r}.')
    lower = own_terms(current, bounds["lower"]) if "lower" in bounds else []
    widest = bounds.get("upper", model if direction == "backward" else "~ 1")
    upper = scope_terms(current, widest)
    if "upper" in bounds and (outside := addable(upper.terms, current.terms)):
        raise ArgumentError(f'The model has the term {":".join(outside[0])}, which the scope lacks. Write "~ . + x".')
    return lower, upper, model.training if direction == "backward" else widened(model.training, upper, widest)


def stepwise(
    model: "LinearPredictorModel", scope: Any, scale: float, direction: str | None, trace: bool, steps: int, k: float
) -> tuple[Training, pd.DataFrame]:
    """The training data under the chosen terms, and the path taken to them."""
    current = model.frame.terms
    direction = direction or ("backward" if scope is None else "both")
    lower, upper, training = _bounds(model, scope, direction)
    variables = training.frame.terms
    submodels = model._submodels(training, scale)
    submodels.columns(variables.terms)  # one pass over the data serves the whole search

    score = submodels.score(current.terms)
    if not math.isfinite(score.misfit):
        raise DataError("The model's AIC is not finite, as in a perfect fit or a quasi family, so step cannot compare.")
    n = model.nobs() - len(model.frame) + len(training.frame)
    path = [("", math.nan, math.nan, n - score.rank, score.deviance, score.aic(k))]
    if trace:
        _announce("Start", path[-1][-1], current)
    for _ in range(steps):
        leaving = [] if direction == "forward" else droppable(current.terms, lower)
        entering = [] if direction == "backward" else addable(current.terms, upper.terms)
        if not leaving and not entering:
            break
        changes = submodels.dropping(current.terms, leaving)
        if aliased := [change for change in changes if change.score.rank == score.rank]:
            change: Change | None = aliased[-1]
        else:
            added = submodels.adding(current.terms, entering) if entering else []
            changes += [change for change in added if change.score.rank != score.rank]
            change = _best_change(model, score, changes, k, scale, trace)
        if change is None:
            break
        current = variables.with_terms(_changed_terms(current, change))
        before, score = score, submodels.score(current.terms)
        aic = score.aic(k)
        if trace:
            _announce("\nStep", aic, current)
        if aic >= path[-1][-1] + 1e-7:
            break
        gained = (before.rank - score.rank, abs(score.deviance - before.deviance))
        path.append((f"{change.sign} {change.label}", *gained, n - score.rank, score.deviance, aic))
    names = ["Step", "Df", "Deviance", "Resid. Df", "Resid. Dev", "Cp" if scale else "AIC"]
    moved = current is not model.frame.terms or len(training.frame) != len(model.frame)
    chosen = training.with_frame(training.frame.with_terms(current.terms)) if moved else model.training
    table = pd.DataFrame(path, columns=names)
    table.attrs["initial"] = deparse(model.frame.terms.formula.node)
    return chosen, table


def _changed_terms(current: Terms, change: Change) -> list[Term]:
    if change.sign == "-":
        return [term for term in current.terms if term != change.term]
    known = list(current.variables)
    return [*current.terms, tuple(sorted(change.term, key=lambda v: known.index(v) if v in known else len(known)))]


def _best_change(
    model: "LinearPredictorModel", score: Score, changes: list[Change], k: float, scale: float, trace: bool
) -> Change | None:
    scores = [score, *(change.score for change in changes)]
    order = sorted(range(len(scores)), key=lambda i: scores[i].aic(k))
    if trace:
        rows = ["<none>", *(f"{change.sign} {change.label}" for change in changes)]
        table = AnovaTable.of("", rows, model._change_columns(score, changes, k, scale, "none"))
        print(replace(table, table=table.table.iloc[order]))
    return changes[order[0] - 1] if order[0] else None


def _announce(title: str, aic: float, terms: Terms) -> None:
    spell_out_unprintable()
    print(f"{title}:  AIC={format_number(float(round_decimals(aic, 2)))}\n{call_text(terms.formula.node)}\n")
