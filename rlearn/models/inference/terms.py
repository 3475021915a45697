"""Type II and III tests of whole terms, as in Fox and Weisberg (2019), An R Companion to Applied Regression, chapter 5.

The tables were fitted to the observed output of car's `Anova`.
"""

import functools
import math
from typing import Any, NamedTuple, get_args

import numpy as np

from rlearn.arguments import choose
from rlearn.arrays import Floats, Integers
from rlearn.errors import ArgumentError, DataError, listing, warn
from rlearn.formula.design import Part
from rlearn.formula.terms import Term
from rlearn.models.inference.estimates import Estimates, SeveralResponses, estimates_of
from rlearn.models.inference.sandwich import Covariance, covariance_of
from rlearn.models.inference.wald import f_test, wald_parts
from rlearn.models.linear.inference import chi_square_p
from rlearn.models.linear.multivariate_tests import Test, effect_tests
from rlearn.models.linear.tables import AnovaTable

_NUMERALS = {2: "II", 3: "III", "2": "II", "3": "III", "II": "II", "III": "III"}


class _Question(NamedTuple):
    """Are the coefficients at `own` zero, in the model that lacks those at `absent`?"""

    label: str
    own: Integers
    absent: Integers


def _questions(terms: dict[Term, Integers], numeral: str, with_intercept: bool) -> list[_Question]:
    """In type II, a term is tested without the terms that contain it."""
    questions = []
    for term, own in terms.items():
        if term or with_intercept:
            containing = [other for other in terms if numeral == "II" and set(term) < set(other)]
            absent = np.array([place for other in containing for place in terms[other]], dtype=np.intp)
            questions.append(_Question(":".join(term) or "(Intercept)", own, absent))
    return questions


def _wald(estimates: Estimates, covariance: Floats, questions: list[_Question]) -> Floats:
    """A row of statistics, and one of their degrees of freedom."""
    values, kept, found = estimates.values.to_numpy(), estimates.kept, []
    for label, own, absent in questions:
        own, absent = own[kept[own]], absent[kept[absent]]
        both = np.concatenate([absent, own])
        parts = wald_parts(values[both], covariance[np.ix_(both, both)], label)[len(absent) :]
        found.append((parts.sum() if len(own) else math.nan, len(own)))
    return np.reshape(found, (-1, 2)).T


def _refitted(estimates: Estimates, questions: list[_Question]) -> Floats:
    """A row of the rises in deviance, and one of their degrees of freedom."""
    assert estimates.terms is not None
    everything = {place for positions in estimates.terms.values() for place in positions.tolist()}

    @functools.cache
    def without(places: frozenset[int]) -> tuple[float, int]:
        assert estimates.deviance_with is not None
        return estimates.deviance_with(np.array(sorted(everything - places), dtype=np.intp))

    found = []
    for _, own, absent in questions:
        rise, change = np.subtract(without(frozenset([*own, *absent])), without(frozenset(absent)))
        found.append((max(rise, 0) if change else math.nan, abs(change)))
    return np.reshape(found, (-1, 2)).T


def _has_baseline(part: Part) -> bool:
    """Whether a factor's columns compare with one level, rather than with the mean of all."""
    coding = part.coding
    if coding is None:
        return False
    if coding.matrix is None:
        return coding.baseline is not None
    return not np.allclose(coding.matrix.sum(axis=0), 0)


def _check_type_3(estimates: Estimates) -> None:
    if not estimates.kept.all():
        aliased = listing(estimates.values.index[~estimates.kept], 5)
        raise DataError(
            f"Type III tests need every coefficient, but these are NA: {aliased}. "
            "Some combination of levels may have no rows. Use type=2."
        )
    blocks = () if estimates.blueprint is None else estimates.blueprint.design().blocks
    crossed = [part for block in blocks if len(block.parts) > 1 for part in block.parts]
    factors = dict.fromkeys(part.label for part in crossed if _has_baseline(part))
    if factors:
        remedy = ", ".join(f'"{label}": "contr.sum"' for label in factors)
        warn(
            f"With treatment contrasts, type III tests a main effect only at the first level of {listing(factors)}. "
            f"Fit with contrasts={{{remedy}}}, or use type=2."
        )


def _chosen_test(estimates: Estimates, test: str | None, has_vcov: bool) -> str:
    offered = list(estimates.term_tests)
    if has_vcov and "LR" in offered:
        offered.remove("LR")
    if test is None:
        return offered[0]
    if test in ("Wald", "Chisq"):  # two names of one test
        test = next((name for name in offered if name in ("Wald", "Chisq")), test)
    return choose("With vcov, test" if has_vcov else "test", test, offered)


def _f_columns(estimates: Estimates, statistics: Floats, df: Floats) -> dict[str, Floats]:
    ratios, p = f_test(statistics, df, estimates)
    residual_df: Any = estimates.df_residual
    return {"Df": np.append(df, residual_df), "F": np.append(ratios, math.nan), "Pr(>F)": np.append(p, math.nan)}


def _sums_of_squares(estimates: Estimates, questions: list[_Question], numeral: str) -> dict[str, Floats]:
    squares, df = _refitted(estimates, questions)
    if not estimates.df_residual or not estimates.residual_squares:
        raise DataError("The model fits every row exactly, which leaves no error to test against. Use fewer terms.")
    columns = _f_columns(estimates, squares * estimates.df_residual / estimates.residual_squares, df)
    name = "F values" if numeral == "III" and not estimates.is_least_squares else "F value"
    squares = np.append(squares, estimates.residual_squares)
    return {"Sum Sq": squares, "Df": columns["Df"], name: columns["F"], "Pr(>F)": columns["Pr(>F)"]}


def _wald_columns(estimates: Estimates, test: str, statistics: Floats, df: Floats) -> dict[str, Floats]:
    if test == "F":
        return _f_columns(estimates, statistics, df)
    columns = {"Df": df, "Chisq": statistics} if test == "Wald" else {"Chisq": statistics, "Df": df}
    return columns | {"Pr(>Chisq)": chi_square_p(statistics, df)}


def _multivariate_tests(model: SeveralResponses, numeral: str, test: str) -> AnovaTable:
    """The responses share a design, so one rotation of their coefficients gives a term's effects on all."""
    chosen: Any = choose("test", test, get_args(Test))
    first = next(iter(model.models.values()))
    estimates = first.estimates_for()
    assert estimates.terms is not None
    if not estimates.kept.all():
        aliased = listing(estimates.values.index[~estimates.kept], 5)
        raise DataError(f"Tests of several responses need every coefficient, but these are NA: {aliased}. Use type=1.")
    if not any(estimates.terms):
        numeral = "III"
    if numeral == "III":
        _check_type_3(estimates)
    values, effects = model.coef().to_numpy(), {}
    for label, own, absent in _questions(estimates.terms, numeral, numeral == "III"):
        both = np.concatenate([absent, own])
        root = np.asarray(np.linalg.qr(first.solution.inverse[both].T, mode="r"))
        effects[label] = np.linalg.solve(root.T, values[both])[len(absent) :]
    heading = f"\nType {numeral} MANOVA Tests: {chosen} test statistic"
    return effect_tests(model.partition_for(), effects, chosen, heading)


def term_tests(model: Any, type: int | str, test: str | None = None, vcov: Covariance | None = None) -> AnovaTable:
    """Each term after all that do not contain it (type 2), or after all others (type 3)."""
    numeral = _NUMERALS.get(type)
    if numeral is None:
        raise ArgumentError(f"type must be 1, 2 or 3, not {type!r}.")
    if not isinstance(model, SeveralResponses):
        return _univariate_tests(model, numeral, test, vcov)
    if vcov is not None:
        raise ArgumentError("Tests of several responses take no vcov. For robust tests, fit each response by itself.")
    return _multivariate_tests(model, numeral, test or "Pillai")


def _univariate_tests(model: Any, numeral: str, test: str | None, vcov: Covariance | None) -> AnovaTable:
    estimates = estimates_of(model, f"A type {numeral} anova")
    if estimates.terms is None:
        raise ArgumentError(f"A {model.method!r} model has no terms to test. Use linear_hypothesis.")
    test = _chosen_test(estimates, test, vcov is not None)
    by_squares = test == "F" and vcov is None and estimates.residual_squares is not None
    has_intercept_row = estimates.is_least_squares or not (by_squares or test == "LR")
    if has_intercept_row and not any(estimates.terms):
        numeral = "III"
    if numeral == "III":
        _check_type_3(estimates)
    questions = _questions(estimates.terms, numeral, has_intercept_row and numeral == "III")
    if not questions:
        raise ArgumentError("The model has no terms to test.")

    title, kind, note = "Analysis of Deviance Table", "Wald chisquare tests" if test == "Chisq" else "tests", ""
    if by_squares:
        columns = _sums_of_squares(estimates, questions, numeral)
        if estimates.is_least_squares:
            title = "Anova Table"
        else:
            note = "\nError estimate based on Pearson residuals \n"
    elif test == "LR":
        rises, df = _refitted(estimates, questions)
        statistics = rises / estimates.dispersion
        columns = {"LR Chisq": statistics, "Df": df, "Pr(>Chisq)": chi_square_p(statistics, df)}
    else:
        statistics, df = _wald(estimates, covariance_of(model, estimates, vcov), questions)
        columns = _wald_columns(estimates, test, statistics, df)
    rows = [question.label for question in questions] + (["Residuals"] if test == "F" else [])
    heading = f"{title} (Type {numeral} {kind})"
    if (model.task, test) != ("survival", "LR"):
        heading += f"\n\nResponse: {model.frame.terms.response}{note}"
    return AnovaTable.of(heading, rows, columns)
