"""Whether predicted probabilities can be taken at their word."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rlearn.arguments import Count, checked
from rlearn.errors import DataError
from rlearn.evaluation.curves import Roc, named_curves, positives_note

if TYPE_CHECKING:
    from plotnine import ggplot

_Z = 1.959963984540054  # of a 95% interval


def _binned(curve: Roc, bins: int) -> pd.DataFrame:
    """Bins of about equal size, which never part equal probabilities, with the intervals of Wilson (1927)."""
    shares = np.concatenate([curve.cases, curve.controls])
    if shares.min() < 0 or shares.max() > 1 + 1e-9:
        raise DataError(
            f"Calibration needs probabilities, but the scores run from {shares.min():g} to {shares.max():g}."
        )
    rows = pd.DataFrame({"predicted": shares, "observed": np.arange(len(shares)) < len(curve.cases)})
    places = (rows["predicted"].round(12).rank() - 0.5) / len(rows)
    groups = rows.groupby(np.floor(places * bins))
    table, sizes = groups.mean(), groups.size()
    observed = table["observed"]
    middle = (observed * sizes + _Z**2 / 2) / (sizes + _Z**2)
    margin = _Z * np.sqrt(sizes * observed * (1 - observed) + _Z**2 / 4) / (sizes + _Z**2)
    return table.assign(rows=sizes, low=(middle - margin).clip(0, 1), high=(middle + margin).clip(0, 1))


@checked
def plot_calibration(models: Any, data: Any = None, *, positive: Any = None, bins: Count = 10) -> "ggplot":
    """The share of rows that are positive, against the probability that they were given.

    Of the rows that a calibrated model gives 0.3, three in ten are positive, so its curve follows
    the diagonal (DeGroot and Fienberg, 1983). The plot's `data` holds the numbers.

    Parameters
    ----------
    models
        A model, a list or dict of them, or the result of `cross_validate` or `compare`. For
        probabilities of your own, give `roc(observed, probabilities)`.
    data
        The test rows, for models.
    positive
        The class whose probability is judged. By default the second of two; of more, each gets a
        curve.
    bins
        The rows are sorted by probability into this many groups of about equal size.

    Returns
    -------
    ggplot
        A plotnine plot. Where a curve is below the diagonal, the probabilities are too high.

    Notes
    -----
    In R: `calibration`, of the caret package, is the nearest.

    See Also
    --------
    plot_roc : Judges only the order of the probabilities.
    log_loss : Scores them with one number.

    References
    ----------
    DeGroot and Fienberg (1983), The comparison and evaluation of forecasters, The Statistician 32.

    Examples
    --------
    >>> picture = plot_calibration(compare("flue ~ steps", data("steps"), ["logistic", "knn"], seed=1), bins=5)
    """
    from rlearn.plots.scores import calibration_plot

    curves = named_curves(Roc, models, data, positive)
    tables = [_binned(curve, bins).assign(curve=name) for name, curve in curves.items()]
    return calibration_plot(pd.concat(tables, ignore_index=True), positives_note(curves))
