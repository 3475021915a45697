"""Tests on the residuals of a linear model, as in R's lmtest."""

from typing import Any

import numpy as np

import rlearn
from rlearn.arguments import Count, checked
from rlearn.arrays import Data, Floats, PerRow
from rlearn.core.call import data_label
from rlearn.core.trimming import on_kept_rows
from rlearn.describe import inputs
from rlearn.describe.hypotheses.result import RELATIONS, Alternative, HypothesisTest, p_value
from rlearn.engines.durbin_watson import exact_tails, normal_tails
from rlearn.errors import ArgumentError, DataError, LimitError
from rlearn.formula.columns import as_frame
from rlearn.formula.frame import ModelFrame
from rlearn.pairing import check_same_rows

MAX_EXACT_ROWS, MAX_ITERATIONS = 2000, 1000


def linear_fit(x: Any, data: Data | None, caller: str, weights: PerRow | None = None) -> Any:
    """A model from `lm`, or the fit of a formula."""
    if inputs.is_formula(x):
        return linear_fit(rlearn.fit(x, data, task="regression", weights=weights), None, caller)
    if not getattr(type(x), "is_least_squares", False):
        raise ArgumentError(f"{caller} needs a model of one response from lm, not a {type(x).__name__}.")
    if weights is not None:
        raise ArgumentError("A model has its own weights. Leave out weights, or give a formula.")
    x.training.require_rows()
    return x


def _refuse_frame(value: Any, name: str) -> None:
    if inputs.is_tabular(value):
        raise ArgumentError(f"The second argument is {name}, as in R. Give the data by name: data=...")


def _name(x: Any, model: Any) -> str:
    return model.formula if inputs.is_formula(x) else data_label(x, model.formula)


def _residuals(model: Any) -> Floats:
    y = model.training.y
    residuals = y - model.response_for(model.frame)
    if model.df_residual < 2 or np.abs(residuals).max() <= 1e-13 * np.abs(y).max():
        raise DataError("The model fits exactly, or has too few rows, so there are no residuals to test.")
    return residuals


def _basis(x: Floats) -> Floats:
    """Orthonormal columns that span those of x."""
    lengths = np.linalg.norm(x, axis=0)
    scaled = x[:, lengths > 0] / lengths[lengths > 0]
    vectors, sizes, _ = np.linalg.svd(scaled, full_matrices=False)
    return vectors[:, sizes > 1e-10]


def _on_fitted_rows(formula: str, model: Any, data: Data | None) -> ModelFrame:
    """A formula's variables on the rows of a model, from `data` or else from the model's own."""
    frame = model.frame
    source = model.training.request.data if data is None else on_kept_rows(model.training, as_frame(data))
    if source is not None and len(source) == len(frame.all_rows):
        check_same_rows({"data": source, "the model": frame.all_rows})
    found = inputs.variables(formula, source)
    if len(found.all_rows) == len(frame):
        wanted = np.arange(len(frame))
    elif len(found.all_rows) == len(frame.all_rows):
        wanted = frame.positions
    else:
        raise DataError(f"{formula} has {len(found.all_rows):,} rows, but the model has {len(frame):,}.")
    places = np.full(len(found.all_rows), -1)
    places[slice(None) if found.positions is None else found.positions] = np.arange(len(found))
    if (places[wanted] < 0).any():
        raise DataError(f"{formula} has missing values in rows that the model uses. Fit it without them.")
    return found.take(places[wanted])


@checked
def bptest(
    formula: Any,
    varformula: Any = None,
    studentize: bool = True,
    data: Data | None = None,
    weights: PerRow | None = None,
) -> HypothesisTest:
    """The Breusch-Pagan test of whether a linear model's errors have a constant variance.

    It regresses the squared residuals on the predictors. If the variance changes, the model's usual
    standard errors cannot be trusted.

    Parameters
    ----------
    formula
        A model from `lm`, or a formula to fit.
    varformula
        What the variance may depend on, as in "~ x + I(x^2)". By default, the model's predictors.
    studentize
        Use Koenker's version, which does not assume normal errors.
    data
        The data of the formulas.
    weights
        The weights with which to fit a formula. Of a weighted model, the weighted residuals are
        tested.

    Returns
    -------
    HypothesisTest
        `statistic` is chi-squared, and `parameter` its degrees of freedom. A small `p_value` says
        the variance changes.

    Notes
    -----
    In R: `bptest`, of the lmtest package.

    See Also
    --------
    coeftest : Tests coefficients with other standard errors.
    dwtest : Tests for correlated errors.

    References
    ----------
    Breusch and Pagan (1979), Econometrica 47, 1287-1294. Koenker (1981), Journal of Econometrics
    17, 107-112.

    Examples
    --------
    >>> round(bptest(lm("dist ~ speed", data("cars"))).p_value, 5)
    0.07297
    """
    from scipy.special import chdtrc

    _refuse_frame(varformula, "varformula")
    model = linear_fit(formula, data, "bptest", weights)
    frame = model.frame if varformula is None else _on_fitted_rows(varformula, model, data)
    w = np.ones(len(frame)) if model.frame.weights is None else model.frame.weights
    basis = _basis(frame.matrix()[w > 0])
    if basis.shape[1] < 2:
        raise DataError("The variance needs an intercept and at least one predictor to depend on. Give varformula.")
    squares = (w * _residuals(model) ** 2)[w > 0]
    excess = squares / squares.mean() - 1
    explained = ((basis.T @ excess) ** 2).sum()
    statistic = float(explained / (np.mean(excess**2) if studentize else 2))
    df = basis.shape[1] - 1
    return HypothesisTest(
        method="studentized Breusch-Pagan test" if studentize else "Breusch-Pagan test",
        data_name=_name(formula, model),
        figures={"BP": statistic, "df": df},
        p_value=float(chdtrc(df, statistic)),
    )


def _order(order_by: Any, model: Any, data: Data | None) -> np.ndarray:
    frame = model.frame
    if order_by is None:
        return np.arange(len(frame))
    if inputs.is_formula(order_by):
        columns = _on_fitted_rows(order_by, model, data).to_pandas()
        if columns.shape[1] != 1:
            raise ArgumentError('order_by takes one variable, as in "~ year".')
        keys = columns.iloc[:, 0]
    else:
        keys = inputs.as_column(order_by, "order_by")
        if len(keys) == len(frame.all_rows) and frame.positions is not None:
            check_same_rows({"order_by": order_by, "the model": frame.all_rows})
            keys = keys.iloc[frame.positions]
        else:
            check_same_rows({"order_by": order_by, "the model": frame.index})
    if len(keys) != len(frame) or keys.isna().any():
        raise DataError(f"order_by needs a value for each of the model's {len(frame):,} rows.")
    return keys.argsort(kind="stable").to_numpy()


@checked
def dwtest(
    formula: Any,
    order_by: Any = None,
    alternative: Alternative = "greater",
    iterations: Count = 15,
    exact: bool | None = None,
    *,
    data: Data | None = None,
) -> HypothesisTest:
    """The Durbin-Watson test of whether a linear model's successive errors are correlated.

    Use it when the rows are in order of time. Positively correlated errors tend to make the model's
    standard errors too small.

    Parameters
    ----------
    formula
        A model from `lm`, or a formula to fit.
    order_by
        A column, or a formula such as "~ year", that puts the rows in order. By default they are in
        order already.
    alternative
        "greater" looks for positive autocorrelation, "less" for negative, and "two.sided" for
        either.
    iterations
        The number of points in each integral of the exact p-value.
    exact
        Whether the p-value is exact, or from a normal approximation. By default it is exact below
        100 rows.
    data
        The data of the formulas.

    Returns
    -------
    HypothesisTest
        `statistic` is DW, which is near 2 without autocorrelation.

    Notes
    -----
    In R: `dwtest`, of the lmtest package.

    See Also
    --------
    acf : Shows the correlation at every lag.
    bptest : Tests for a changing variance.

    References
    ----------
    Durbin and Watson (1971), Biometrika 58, 1-19.

    Examples
    --------
    >>> round(dwtest(lm("dist ~ speed", data("cars"))).p_value, 5)
    0.09522
    """
    _refuse_frame(order_by, "order_by")
    model = linear_fit(formula, data, "dwtest")
    if model.frame.weights is not None and np.ptp(model.frame.weights):
        raise ArgumentError("The Durbin-Watson test is for a model without weights.")
    order = _order(order_by, model, data)
    residuals, basis = _residuals(model)[order], _basis(model.frame.matrix()[order])
    statistic = float((np.diff(residuals) ** 2).sum() / (residuals @ residuals))
    if exact or (exact is None and len(order) < 100):
        if len(order) > MAX_EXACT_ROWS or iterations > MAX_ITERATIONS:
            raise LimitError(f"The exact test takes {MAX_EXACT_ROWS:,} rows and {MAX_ITERATIONS:,} iterations at most.")
        low, high = exact_tails(statistic, basis, iterations)
    else:
        low, high = normal_tails(statistic, basis)
    relation = "not" if alternative == "two.sided" else RELATIONS[alternative]
    return HypothesisTest(
        method="Durbin-Watson test",
        data_name=_name(formula, model),
        figures={"DW": statistic},
        p_value=p_value(high, low, alternative),  # a low statistic shows a high autocorrelation
        alternative=f"true autocorrelation is {relation} 0",
    )
