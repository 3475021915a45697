"""The picture of what each term adds to a model's predictor."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rlearn.arguments import checked, choose
from rlearn.errors import ArgumentError
from rlearn.formula.variables import Factor, Logical, as_factor, as_numbers, to_pandas
from rlearn.models.linear.base import LinearPredictorModel
from rlearn.syntax.nodes import names_in

if TYPE_CHECKING:
    from plotnine import ggplot


def _axes(model: Any, label: str) -> pd.DataFrame | None:
    """What a term is drawn against: its factor, or the one or two numeric variables in it. None for an interaction."""
    frame = model.frame
    if label not in frame.columns:
        return None
    value = frame.columns[label]
    if isinstance(value, Factor | Logical):
        return pd.DataFrame({"x": to_pandas(as_factor(value))})
    inputs = model.training.inputs()
    names = [name for name in dict.fromkeys(names_in(frame.terms.variables[label])) if name in inputs]
    numbers = as_numbers(value).reshape(len(frame), -1)
    is_numeric = all(inputs[name].dtype.kind in "fiu" for name in names)
    if is_numeric and (len(names) == 1 or (len(names) == 2 and numbers.shape[1] > 1)):
        return pd.DataFrame(inputs[names].to_numpy(float), columns=["x", "z"][: len(names)])
    return pd.DataFrame({"x": numbers[:, 0]}) if numbers.shape[1] == 1 else None


@checked
def plot_terms(
    model: Any, se: bool = True, residuals: bool = False, terms: str | Sequence[str] | None = None
) -> "ggplot":
    """A panel for each term of a `gam`, `lm` or `glm`, with what it adds to the predictor.

    Parameters
    ----------
    model
        The fitted model. Its interactions are not drawn. A term of two variables is drawn as a map
        of its values.
    se
        Whether to draw a band of two standard errors on each side.
    residuals
        Whether to draw the rows, each at its term's value plus its deviance residual.
    terms
        The terms to draw, as the formula spells them. By default, all.

    Returns
    -------
    ggplot
        A panel for each term.

    Notes
    -----
    In R: `plot.Gam`, of the gam package, or `termplot`.

    See Also
    --------
    gam : Fits a smooth curve for each term.

    References
    ----------
    James, Witten, Hastie and Tibshirani (2021), An Introduction to Statistical Learning, section
    7.7.

    Examples
    --------
    >>> picture = plot_terms(lm("mpg ~ ns(wt, 3) + factor(cyl)", data("mtcars")))
    """
    from rlearn.plots.terms import terms_plot

    if not (isinstance(model, LinearPredictorModel) or hasattr(model, "smooths")):
        raise ArgumentError(f"plot_terms needs a model from gam, lm or glm, not a {type(model).__name__}.")
    labels = model.frame.terms.labels
    if terms is not None:
        labels = [choose("terms", term, labels) for term in ([terms] if isinstance(terms, str) else terms)]
    found = model.predict(type="terms", se_fit=True)
    used = found.fit.notna().any(axis=1).to_numpy()
    panels = {}
    for label in labels:
        panel = _axes(model, label)
        if panel is None:
            continue
        panel["fit"] = found.fit[label].to_numpy()[used]
        panel["margin"] = 2 * found.se_fit[label].to_numpy()[used] if se else np.nan
        panel["partial"] = panel["fit"] + model.residuals().to_numpy()[used] if residuals else np.nan
        panels[label] = panel
    if not panels:
        raise ArgumentError("There is no term of one or two variables to draw. Interactions are not drawn.")
    return terms_plot(panels, str(model.frame.terms.response))
