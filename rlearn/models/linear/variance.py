"""The tables of sums of squares of linear models."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from rlearn.arguments import choose
from rlearn.arrays import Floats
from rlearn.models.linear.base import comparable
from rlearn.models.linear.selection import Change
from rlearn.models.linear.submodels import Score
from rlearn.models.linear.tables import AnovaTable

if TYPE_CHECKING:
    from rlearn.models.linear.ordinary import LinearModel

TITLE = "Analysis of Variance Table\n\n"


@np.errstate(divide="ignore", invalid="ignore")
def sequential(model: "LinearModel") -> AnovaTable:
    """What each term explains after those before it."""
    from scipy.special import fdtrc

    labels = model.frame.terms.labels
    term = model.frame.blueprint.design().assign[model.solution.kept]
    counts = np.bincount(term, minlength=len(labels) + 1)[1:]
    present = np.flatnonzero(counts)
    df = np.append(counts[present], model.df_residual)
    effects = model.solution.effects
    squares = np.array([*(math.fsum(effects[term == number + 1] ** 2) for number in present), model.deviance()])
    f = np.append((squares / df)[:-1] / model.dispersion, math.nan)
    columns = {"Df": df, "Sum Sq": squares, "Mean Sq": squares / df, "F value": f, "Pr(>F)": fdtrc(df, df[-1], f)}
    heading = f"{TITLE}Response: {model.frame.terms.response}"
    return AnovaTable.of(heading, [*(labels[i] for i in present), "Residuals"], columns)


def numbered_models(formulas: Sequence[str]) -> tuple[str, list[str]]:
    """The lines "Model 1: ..." of a comparison, and its row labels."""
    rows = [str(number + 1) for number in range(len(formulas))]
    return "\n".join(f"Model {row:>{len(rows[-1])}}: {text}" for row, text in zip(rows, formulas, strict=True)), rows


@np.errstate(divide="ignore", invalid="ignore")
def comparison(models: Sequence["LinearModel"], test: str, scale: float) -> AnovaTable:
    """Each model against the one before, on the scale of the largest."""
    from scipy.special import chdtrc, fdtrc

    heading, rows = numbered_models(comparable(models))
    spare = np.array([model.df_residual for model in models], dtype=float)
    rss = np.array([model.deviance() for model in models])
    df, squares = -np.diff(spare, prepend=math.nan), -np.diff(rss, prepend=math.nan)
    columns = {"Res.Df": spare, "RSS": rss, "Df": df, "Sum of Sq": squares}
    largest = models[int(spare.argmin())]
    scale = scale or largest.dispersion
    f = squares / df / scale
    f[(df == 0) | (f < 0)] = math.nan
    if test == "F":
        columns |= {"F": f, "Pr(>F)": fdtrc(np.abs(df), largest.df_residual, f)}
    elif test == "Chisq":
        columns["Pr(>Chi)"] = chdtrc(np.abs(df), f * np.abs(df))
    else:
        columns["Cp"] = rss + 2 * scale * (len(largest.frame) - spare)
    return AnovaTable.of(TITLE + heading, rows, columns, [model.formula for model in models])


@np.errstate(divide="ignore", invalid="ignore")
def change_columns(
    model: "LinearModel", base: Score, changes: list[Change], k: float, scale: float, test: str
) -> dict[str, Any]:
    """The columns of `drop1`, `add1` and `step` for least squares."""
    from scipy.special import chdtrc

    test = choose("test", test, ("none", "Chisq", "F"))
    rss, rank, misfit = np.array([base[:3], *(change.score[:3] for change in changes)]).T
    df, squares = np.abs(rank - base.rank), np.abs(rss - base.deviance)
    df[0] = squares[0] = math.nan
    columns = {"Df": df, "Sum of Sq": squares, "RSS": rss, "Cp" if scale else "AIC": misfit + k * rank}
    tested = np.where(df > 0, df, math.nan)
    if test == "Chisq":
        columns["Pr(>Chi)"] = chdtrc(tested, np.abs(misfit - base.misfit))
    elif test == "F":
        columns |= change_f_test(model.nobs(), rss, rank)
    return columns


def change_f_test(rows: int, deviance: Floats, rank: Floats) -> dict[str, Floats]:
    """Each model against the first, on the scale of the larger of the two."""
    from scipy.special import fdtrc

    df, spare = np.where(rank == rank[0], math.nan, np.abs(rank - rank[0])), rows - np.maximum(rank, rank[0])
    f = np.abs(deviance - deviance[0]) / df / (np.minimum(deviance, deviance[0]) / spare)
    return {"F value": f, "Pr(>F)": fdtrc(df, spare, f)}
