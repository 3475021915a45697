"""Wald tests of single coefficients, and of linear restrictions on several."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Level, checked, unpaired
from rlearn.arrays import Floats
from rlearn.errors import ArgumentError, DataError, listing
from rlearn.models.inference.equations import read_equation, written_equation
from rlearn.models.inference.estimates import Estimates, estimates_of
from rlearn.models.inference.sandwich import covariance_of
from rlearn.models.inference.wald import f_test, wald_parts
from rlearn.models.linear.inference import (
    chi_square_p,
    coefficient_table,
    positions_of,
    tidy_coefficients,
    wald_intervals,
)
from rlearn.models.linear.tables import AnovaTable
from rlearn.report.base import Block, Report, record
from rlearn.report.coefficients import coefficient_blocks
from rlearn.report.settings import settings


@record
class CoefficientTests(Report):
    """What `coeftest` gives. `table` holds the numbers, and `df` is infinite for z tests.

    Attributes
    ----------
    table
        The estimates with their standard errors, statistics and p-values.
    df
        The degrees of freedom of the tests.
    """

    table: pd.DataFrame
    df: float

    def __getitem__(self, column: str) -> pd.Series:
        return self.table[column]

    def blocks(self) -> Iterator[Block]:
        yield f"\n{self.table.columns[2][0]} test of coefficients:\n"
        yield from coefficient_blocks(self.table, settings.fewer_digits(2))
        yield ""

    def coef(self) -> pd.Series:
        return self.table["Estimate"].rename(None)

    @checked
    def confint(self, parm: str | Sequence[str] | None = None, level: Level = 0.95) -> pd.DataFrame:
        """Wald intervals from these standard errors."""
        return wald_intervals(self.coef(), self.table["Std. Error"], parm, level, _finite(self.df))

    @checked
    def tidy(self, conf_int: bool = False, conf_level: Level = 0.95, exponentiate: bool = False) -> pd.DataFrame:
        """The table under broom's column names."""
        limits = self.confint(level=conf_level).to_numpy() if conf_int else None
        return tidy_coefficients(self.table.rename_axis("term"), limits, exponentiate)


def _finite(df: float) -> float | None:
    return df if math.isfinite(df) else None


@checked
@unpaired("vcov")
def coeftest(model: Any, /, vcov: Any = None, df: float | None = None, **options: Any) -> CoefficientTests:
    """Test each coefficient against zero, with any covariance.

    Parameters
    ----------
    model
        A fitted model with coefficients and a covariance.
    vcov
        A matrix such as `vcov_hc(model)`, a function that makes one from the model, or a type of
        `vcov_hc` such as "HC1". By default the model's own.
    df
        The degrees of freedom of the t tests; 0 or infinity gives z tests. The default is the
        residual degrees of freedom where the model has them, but z tests for any `glm`.
    **options
        Passed to the function `vcov`.

    Returns
    -------
    CoefficientTests
        `confint` and `tidy` work on it.

    Notes
    -----
    In R: `coeftest`, of the lmtest package.

    See Also
    --------
    vcov_hc, vcov_cl : Robust covariances.

    References
    ----------
    Zeileis and Hothorn (2002), Diagnostic checking in regression relationships, R News 2(3).

    Examples
    --------
    >>> tests = coeftest(lm("dist ~ speed", data("cars")), vcov="HC3")
    >>> confint(tests).round(2)
                 2.5 %  97.5 %
    (Intercept) -29.51   -5.65
    speed         3.07    4.79
    """
    estimates = estimates_of(model, "coeftest")
    if options and not callable(vcov):
        raise ArgumentError(f"coeftest passes {listing(options)} on to vcov, which must then be a function.")
    if df is None:
        df = math.inf if estimates.is_asymptotic else estimates.df
    elif not df >= 0:
        raise ArgumentError(f"df must not be negative, but is {df}.")
    df = df or math.inf
    covariance = covariance_of(model, estimates, vcov(model, **options) if options else vcov)
    table = coefficient_table(estimates.values, np.sqrt(covariance.diagonal()), _finite(df))
    return CoefficientTests(table=table if vcov is None else table[estimates.kept], df=df)


def _from_matrix(hypothesis: Any, rhs: Any, names: list[str]) -> Floats:
    if isinstance(hypothesis, dict | pd.Series):
        hypothesis = pd.Series(hypothesis).to_frame().T
    try:
        weights = np.atleast_2d(np.asarray(hypothesis, dtype=float))
        sides = np.broadcast_to(np.asarray(0 if rhs is None else rhs, dtype=float).ravel(), len(weights))
    except (TypeError, ValueError):
        raise ArgumentError(
            "hypothesis must be equations in quotes, or a matrix of numbers with one value of rhs for each row."
        ) from None
    if isinstance(hypothesis, pd.DataFrame) and hypothesis.columns.dtype.kind != "i":
        named, weights = weights, np.zeros((len(weights), len(names)))
        weights[:, positions_of(hypothesis.columns, names)] = named
    if weights.shape[1:] != (len(names),):
        raise ArgumentError(f"hypothesis needs a column for each of the {len(names)} coefficients: {listing(names)}.")
    return np.column_stack([weights, sides])


def _restrictions(hypothesis: Any, rhs: Any, estimates: Estimates) -> Floats:
    """A row for each equation: the weights of the coefficients, then the right side."""
    texts = np.ravel(np.asarray(hypothesis, dtype=object)).tolist()
    if not texts:
        raise ArgumentError("hypothesis is empty.")
    if not all(isinstance(text, str) for text in texts):
        rows = _from_matrix(hypothesis, rhs, estimates.names)
    elif rhs is not None:
        raise ArgumentError('rhs goes with a matrix. Write the right side in the equation, as in "x = 1".')
    else:
        rows = np.array([read_equation(text, estimates.names) for text in texts])
    if not np.isfinite(rows).all():
        raise ArgumentError("The numbers of a hypothesis must be finite.")
    weights = rows[:, :-1]
    if not estimates.kept.all():
        aliased = listing(estimates.values.index[~estimates.kept], 5)
        raise DataError(f"The other coefficients depend on which are left out as NA: {aliased}. Fit without those.")
    sizes = np.abs(weights).max(axis=1, keepdims=True)
    if not sizes.all() or np.linalg.matrix_rank(weights / sizes) < len(weights):
        raise ArgumentError("An equation has no coefficient, or repeats or contradicts the others. Leave it out.")
    return rows


@checked
@unpaired("hypothesis", "rhs", "vcov")
def linear_hypothesis(
    model: Any, /, hypothesis: Any, rhs: Any = None, test: Literal["F", "Chisq"] | None = None, vcov: Any = None
) -> AnovaTable:
    """Test several linear equations in the coefficients at once.

    Parameters
    ----------
    model
        A fitted model with coefficients and a covariance.
    hypothesis
        An equation such as "wt = 2 * hp", or a list of them; a name alone means that it is zero. Or
        a matrix with a row for each equation and a column for each coefficient.
    rhs
        The right sides of a matrix's rows; by default zeros.
    test
        "F", the default for linear models, or "Chisq".
    vcov
        Another covariance, as for `coeftest`.

    Returns
    -------
    AnovaTable
        The restricted and the full model, with the Wald test in the second row.

    Notes
    -----
    In R: `linearHypothesis`, of the car package.

    See Also
    --------
    coeftest, anova : Tests of single coefficients, and of terms.

    References
    ----------
    Fox and Weisberg (2019), An R Companion to Applied Regression, chapter 5.

    Examples
    --------
    >>> result = linear_hypothesis(lm("mpg ~ wt + hp + qsec", data("mtcars")), ["hp = 0", "qsec = 0"])
    >>> result["F"].round(2).tolist()
    [nan, 6.94]
    """
    estimates = estimates_of(model, "linear_hypothesis")
    rows = _restrictions(hypothesis, rhs, estimates)
    weights, covariance = rows[:, :-1], covariance_of(model, estimates, vcov)
    departures = weights @ estimates.values.to_numpy() - rows[:, -1]
    wald = wald_parts(departures, weights @ covariance @ weights.T, "The hypothesis").sum()
    statistics, df = np.array([math.nan, wald]), np.array([math.nan, len(rows)])

    columns: dict[str, Any] = {"Df": df}
    if vcov is None and estimates.is_least_squares:
        squares = statistics * estimates.dispersion
        columns = {"RSS": np.array([squares[1], 0]) + estimates.residual_squares, "Df": df, "Sum of Sq": squares}
    if estimates.df_residual is not None:
        columns = {"Res.Df": [estimates.df_residual + len(rows), estimates.df_residual]} | columns
    if (test or estimates.term_tests[0]) == "F":
        columns["F"], columns["Pr(>F)"] = f_test(statistics, df, estimates)
    else:
        columns["Chisq"], columns["Pr(>Chisq)"] = statistics, chi_square_p(statistics, df)

    equations = "\n".join(written_equation(row, estimates.names) for row in rows)
    heading = f"\nLinear hypothesis test:\n{equations}\n\nModel 1: restricted model\nModel 2: {model.formula}\n"
    if vcov is not None:
        heading += "\nNote: Coefficient covariance matrix supplied.\n"
    return AnovaTable.of(heading, ["1", "2"], columns)
