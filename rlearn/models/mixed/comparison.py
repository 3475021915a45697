"""Analyses of variance of mixed models, without degrees of freedom for a denominator."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlearn.arguments import choose
from rlearn.core.call import variable_name
from rlearn.core.request import call_text
from rlearn.errors import ArgumentError, DataError, distinct_warnings
from rlearn.formula.terms import Formula, Term
from rlearn.models.linear import selection
from rlearn.models.linear.inference import chi_square_p
from rlearn.models.linear.tables import AnovaTable
from rlearn.models.mixed.model import MixedModel
from rlearn.syntax.deparse import deparse


def sequential(model: MixedModel) -> AnovaTable:
    """What each fixed term explains after those before it."""
    labels, assign = model.frame.terms.labels, model.frame.blueprint.design().assign[model.kept]
    effects = model.estimates.factor @ model.estimates.beta
    counts = np.bincount(assign, minlength=len(labels) + 1)[1:]
    present = np.flatnonzero(counts)
    squares = np.bincount(assign, effects**2, len(labels) + 1)[1:][present]
    means = squares / counts[present]
    columns = {"npar": counts[present], "Sum Sq": squares, "Mean Sq": means, "F value": means / model.sigma() ** 2}
    return AnovaTable.of("Analysis of Variance Table", [labels[i] for i in present], columns)


def droppable(model: MixedModel, scope: str | Sequence[str] | None) -> list[Term]:
    """The fixed terms that `scope` names or, by default, those that are part of no other."""
    terms = model.frame.terms
    if scope is None:
        return selection.droppable(terms.terms)
    text = scope if isinstance(scope, str) else " + ".join(scope)
    named = terms.formula.updated(Formula.read(text if "~" in text else f"~ {text}")).terms()
    own = {frozenset(term): term for term in terms.terms}
    for term in named.terms:
        if frozenset(term) not in own:
            raise ArgumentError(f"scope has {':'.join(term)}, which is not a fixed term of the model.")
    return [own[frozenset(term)] for term in named.terms]


def deletions(model: MixedModel, scope: str | Sequence[str] | None, scale: float, test: str, k: float) -> AnovaTable:
    """The AIC without each of some fixed terms, on the same rows."""
    if scale:
        raise ArgumentError("A mixed model has no known scale.")
    test, frame, dropped = choose("test", test, ("none", "Chisq")), model.frame, droppable(model, scope)
    frames = [frame.with_terms([other for other in frame.terms.terms if other != term]) for term in dropped]
    with distinct_warnings():
        likelihoods = [model.log_lik(), *(model.training.with_frame(each).learn().log_lik() for each in frames)]
    df = np.array([np.nan, *(likelihoods[0].df - each.df for each in likelihoods[1:])])
    columns = {"npar": df, "AIC": [each.aic(k) for each in likelihoods]}
    if test == "Chisq":
        statistics = np.array([np.nan, *(2 * (likelihoods[0] - each) for each in likelihoods[1:])])
        columns |= {"LRT": statistics, "Pr(Chi)": chi_square_p(statistics, df)}
    heading = f"Single term deletions\n\nModel:\n{call_text(model.printed_formula.node)}"
    return AnovaTable.of(heading, ["<none>", *map(":".join, dropped)], columns)


def names_of(models: Sequence[Any]) -> list[str]:
    """The user's names for models that can be compared."""
    first = models[0]
    for other in models[1:]:
        if not hasattr(other, "log_lik") or not hasattr(other, "frame"):
            raise ArgumentError(f"anova compares models with a likelihood, but got a {type(other).__name__} too.")
        if other.frame.terms.response != first.frame.terms.response or len(other.frame) != len(first.frame):
            raise DataError(
                "The models have different responses or numbers of rows, so they cannot be compared. "
                "Drop the rows with missing values first, and fit them again."
            )
    names = [variable_name(model) or "" for model in models]
    if "" in names or len(set(names)) < len(names):
        return [f"MODEL{number}" for number in range(1, len(models) + 1)]
    return names


def likelihood_ratios(models: Sequence[Any], names: Sequence[str]) -> AnovaTable:
    """The test of each model against the next smaller one. Some may lack random terms."""
    order = sorted(range(len(models)), key=lambda i: models[i].log_lik().df)
    likelihoods = [models[i].log_lik() for i in order]
    sizes, logs = np.array([each.df for each in likelihoods], float), np.array(likelihoods)
    statistics, df = np.maximum(2 * np.diff(logs, prepend=np.nan), 0), np.diff(sizes, prepend=np.nan)
    columns = {
        "npar": sizes,
        "AIC": [each.aic() for each in likelihoods],
        "BIC": [each.bic() for each in likelihoods],
        "logLik": logs,
        "-2*log(L)": -2 * logs,
        "Chisq": statistics,
        "Df": df,
        "Pr(>Chisq)": chi_square_p(statistics, df),
    }
    spelled = models[0].training.request.spelled
    heading = [f"{name.title()}: {deparse(spelled[name])}" for name in ("data", "subset") if name in spelled]
    heading += ["Models:", *(f"{names[i]}: {getattr(models[i], 'printed_formula', models[i].formula)}" for i in order)]
    return AnovaTable.of("\n".join(heading), [names[i] for i in order], columns)
