"""A formula's design matrix, for users."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from rlearn.arguments import checked
from rlearn.arrays import Data
from rlearn.core.model import Model
from rlearn.core.scope import Scope
from rlearn.errors import ArgumentError
from rlearn.formula.columns import as_frame
from rlearn.formula.evaluate import Evaluator
from rlearn.formula.frame import ModelFrame
from rlearn.formula.terms import Formula, refuse_error_term, refuse_random_terms
from rlearn.formula.training import model_frame


@checked
def model_matrix(
    formula: str | Model,
    data: Data | None = None,
    contrasts: Mapping[str, Any] | None = None,
    *,
    env: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """The design matrix of a formula, with R's columns and names. Incomplete rows are left out.

    Given a fitted model, it is that model's matrix, for its training rows or for `data`.

    Parameters
    ----------
    formula : str or fitted model
        The terms in R's notation, such as "~ a * b". A response is not part of the matrix.

    Returns
    -------
    DataFrame
        The numbers that a regression works on: a column for each coefficient, with factors coded as
        numbers. Drop "(Intercept)" to use it as the `x` of `glmnet`.

    Notes
    -----
    In R: `model.matrix`.

    See Also
    --------
    lm, glmnet : Fit a model to such columns.

    References
    ----------
    Chambers and Hastie (1992), Statistical Models in S, chapter 2.

    Examples
    --------
    >>> model_matrix("~ wool * tension", data("warpbreaks")).columns.tolist()
    ['(Intercept)', 'woolB', 'tensionM', 'tensionH', 'woolB:tensionM', 'woolB:tensionH']
    """
    frame = frame_to_encode(formula, data, contrasts, env)
    return frame.label(frame.matrix(), frame.blueprint.design().names)


def frame_to_encode(formula: str | Model, data: Any, contrasts: Any, env: Mapping[str, Any] | None) -> ModelFrame:
    if not isinstance(formula, Model):
        evaluator = Evaluator(None if data is None else as_frame(data), env or {}, Scope.capture())
        frame = model_frame(Formula.read(formula), evaluator, contrasts=contrasts, drop_levels=False)
        refuse_random_terms(frame.terms, "model_matrix")
        refuse_error_term(frame.terms, "model_matrix")
        return frame
    if contrasts is not None or env is not None:
        raise ArgumentError("A fitted model keeps the contrasts and variables that it was fitted with.")
    return formula.frame if data is None else formula.frame.blueprint.frame(data)
