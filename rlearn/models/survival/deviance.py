"""Likelihood ratio tests of nested Cox models."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from rlearn.engines.cox import maximise
from rlearn.errors import ArgumentError
from rlearn.models.linear.inference import check_comparable, chi_square_p
from rlearn.models.linear.tables import AnovaTable
from rlearn.models.survival import design
from rlearn.models.survival.response import strata_labels
from rlearn.syntax.deparse import deparse

if TYPE_CHECKING:
    from rlearn.models.survival.model import CoxModel


def _table(heading: str, rows: list[str], likelihoods: Sequence[float], ranks: Sequence[int]) -> AnovaTable:
    statistics, df = np.abs(2 * np.diff(likelihoods, prepend=np.nan)), np.abs(np.diff(ranks, prepend=np.nan))
    columns = {"loglik": likelihoods, "Chisq": statistics, "Df": df, "Pr(>|Chi|)": chi_square_p(statistics, df)}
    return AnovaTable.of(f"Analysis of Deviance Table\n Cox model: response is {heading}", rows, columns)


def _refuse_robust(models: Sequence["CoxModel"]) -> None:
    if any(model.rscore is not None for model in models):
        raise ArgumentError("Likelihood ratio tests do not hold with robust errors. Use the Wald tests of summary().")


def by_term(model: "CoxModel") -> AnovaTable:
    _refuse_robust([model])
    spans = design.columns_of(model.frame).spans()
    likelihoods, ranks = [model.loglik[0]], [0]
    for span in spans.values():
        likelihoods.append(maximise(design.problem_of(model.frame, model.ties, slice(span.stop))).end.value)
        ranks.append(int(model.coefficients.iloc[: span.stop].notna().sum()))
    heading = f"{model.frame.terms.response}\nTerms added sequentially (first to last)\n"
    return _table(heading, ["NULL", *spans], likelihoods, ranks)


def between_models(models: Sequence["CoxModel"]) -> AnovaTable:
    check_comparable(models)
    _refuse_robust(models)
    if len({(model.ties, frozenset(strata_labels(model.frame))) for model in models}) > 1:
        raise ArgumentError("The models differ in their strata or ties, so their likelihoods cannot be compared.")
    rows = [str(number) for number in range(1, len(models) + 1)]
    lines = [f" {models[0].frame.terms.response}"]
    for row, model in zip(rows, models, strict=True):
        lines.append(f" Model {row}: ~ {deparse(model.frame.terms.formula.right)}")
    ranks = [int(model.log_lik().df) for model in models]
    return _table("\n".join(lines), rows, [model.loglik[1] for model in models], ranks)
