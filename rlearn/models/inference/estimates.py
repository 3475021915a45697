"""What inference needs to know of a model.

A model with `coef`, `vcov` and perhaps `df_residual` needs nothing more. It says what differs in a method
`estimates_for`, usually as `usual_estimates(self, link=..., df=...)`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol, runtime_checkable

import numpy as np
import pandas as pd

from rlearn.arrays import Booleans, Floats, Integers
from rlearn.core.model import Model
from rlearn.errors import ArgumentError
from rlearn.formula.frame import Blueprint
from rlearn.formula.terms import Term
from rlearn.formula.variables import Matrix


class Scores(NamedTuple):
    """The parts of a sandwich, for the coefficients that are not aliased: `bread @ rows.T @ rows @ bread` is HC0.

    `rows` has each training row's contribution to the estimating equations, which is zero for a row of no weight. Where
    that is a residual times a row of a (weighted) design, `design` and `hat` allow the corrections for leverage.
    `weights` are those of that design. A row of no weight does not count.
    """

    rows: Floats
    bread: Floats
    design: Floats | None = None
    hat: Floats | None = None
    weights: Floats | None = None


class Deviance(NamedTuple):
    """Minus twice the log-likelihood of a fit, up to a constant, and its number of free coefficients."""

    value: float
    rank: int


@dataclass(frozen=True, eq=False)
class Estimates:
    """Coefficients, with NaN for the aliased, and their covariance in the same order.

    Attributes
    ----------
    df, contrast_df
        The degrees of freedom of a t test, infinite for a z test; and those of each row of weights, if they differ.
    df_residual, is_asymptotic
        The denominator's degrees of freedom in an F test; and whether `coeftest` uses z whatever `df` is.
    blueprint, terms
        What makes the design of the fixed part; and each term's positions among `values`, with `()` for the intercept.
    link, ratio
        The names of the link, and of an exponentiated coefficient.
    deviance_with
        Fits again with only the coefficients at these positions.
    dispersion, residual_squares, is_least_squares
        What divides a deviance; the sum of squared Pearson residuals; and whether that sum is the deviance.
    cluster_type
        The default type of clustered errors.
    term_tests
        The tests of a whole term that apply, the default first: "F", "LR", "Wald", or "Chisq", which is "Wald" as it
        is printed for mixed models.
    """

    values: pd.Series
    covariance: Floats
    df: float = math.inf
    contrast_df: Callable[[Floats], float] | None = None
    df_residual: float | None = None
    is_asymptotic: bool = False
    blueprint: Blueprint | None = None
    terms: dict[Term, Integers] | None = None
    link: str = "identity"
    ratio: str | None = None
    scores: Callable[[], Scores] | None = None
    deviance_with: Callable[[Integers], Deviance] | None = None
    dispersion: float = 1.0
    residual_squares: float | None = None
    is_least_squares: bool = False
    cluster_type: Literal["HC0", "HC1"] = "HC0"
    term_tests: tuple[str, ...] = ("Wald", "F")

    @property
    def names(self) -> list[str]:
        return self.values.index.tolist()

    @property
    def kept(self) -> Booleans:
        """Which coefficients are not aliased."""
        return self.values.notna().to_numpy()

    def df_of(self, contrast: Floats) -> float:
        return self.df if self.contrast_df is None else self.contrast_df(contrast)


def term_positions(blueprint: Blueprint, names: list[str]) -> dict[Term, Integers]:
    """Where each term's columns are among the coefficients of these names. A term that has none is left out."""
    design = blueprint.design()
    if names == design.names:  # by position, since two columns may share a name
        places = np.arange(design.width)
    else:
        known = {name: place for place, name in enumerate(names)}
        places = np.array([known.get(name, -1) for name in design.names], dtype=np.intp)
    terms = enumerate([(), *blueprint.terms.terms])
    found = {term: places[(design.assign == number) & (places >= 0)] for number, term in terms}
    return {term: positions for term, positions in found.items() if len(positions)}


def usual_estimates(model: Any, **changes: Any) -> Estimates:
    """A model's estimates as its generic functions give them, but for the fields in `changes`."""
    fields = dict(changes)
    if "values" not in fields:
        fields["values"] = model.fixef() if hasattr(type(model), "fixef") else model.coef()
    if "covariance" not in fields:
        fields["covariance"] = np.asarray(model.vcov(), dtype=float)
    if "df" not in fields:
        fields["df"] = getattr(model, "df_residual", math.inf)
    if math.isfinite(fields["df"]):
        fields.setdefault("df_residual", fields["df"])
    if "blueprint" not in fields:
        fields["blueprint"] = model.frame.blueprint
    if "terms" not in fields and fields["blueprint"] is not None:
        fields["terms"] = term_positions(fields["blueprint"], fields["values"].index.tolist())
    return Estimates(**fields)


def estimates_of(model: Any, caller: str) -> Estimates:
    """The estimates of any model that has them, or an error that names `caller`."""
    if not isinstance(model, Model):
        raise ArgumentError(f"{caller} needs a fitted model, not a {type(model).__name__}.")
    if hasattr(type(model), "estimates_for"):
        return model.estimates_for()  # type: ignore[attr-defined]
    has_generics = hasattr(type(model), "coef") and hasattr(type(model), "vcov")
    if not has_generics or not isinstance(model.coef(), pd.Series):  # type: ignore[attr-defined]
        raise ArgumentError(
            f"{caller} needs a model of one response that has coefficients and their covariance. {_what_to_use(model)}"
        )
    return usual_estimates(model)


@runtime_checkable
class SeveralResponses(Protocol):
    """A least-squares fit of several responses on one design, with a model for each."""

    @property
    def models(self) -> dict[str, Any]: ...

    def coef(self) -> pd.DataFrame: ...

    def partition_for(self) -> Any: ...


@runtime_checkable
class Stratified(Protocol):
    """A fit in error strata, each with a `partition` of its sums of squares."""

    @property
    def strata(self) -> dict[str, Any]: ...

    @property
    def frame(self) -> Any: ...

    def coef(self) -> Any: ...


def _what_to_use(model: Model) -> str:
    """A wrapped, stratified or multivariate `lm` is no ordinary one, so its method's name alone would mislead."""
    if hasattr(model, "final_model"):
        return "Give it the final_model of this tuned model."
    if model.frame.terms.error is not None:
        return "Error() gives each stratum its own. Fit the design with lmer."
    if model.task == "regression" and isinstance(model.frame.response, Matrix):
        return "Of several responses, fit each by itself."
    return f"This {model.method!r} model is not one."


def ratio_name(link: str, counts: bool = False) -> str | None:
    """What an exponentiated coefficient is called under a link, if it means anything."""
    return {"logit": "Odds ratio", "log": "Rate ratio" if counts else "Ratio"}.get(link)
