"""The tables of sums of squares of linear models."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from rlearn.arguments import choose
from rlearn.arrays import Floats
from rlearn.core.model import Model
from rlearn.core.request import call_text
from rlearn.models.linear.inference import check_comparable, chi_square_p
from rlearn.models.linear.submodels import Change, Score
from rlearn.models.linear.tables import AnovaTable

if TYPE_CHECKING:
    from rlearn.models.linear.base import LinearPredictorModel
    from rlearn.models.linear.ordinary import LinearModel

TITLE = "Analysis of Variance Table\n\n"


def sequential(model: "LinearModel") -> AnovaTable:
    """What each term explains after those before it."""
    heading = f"{TITLE}Response: {model.frame.terms.response}"
    return sequential_table(heading, model, model.deviance(), model.df_residual)


@np.errstate(divide="ignore", invalid="ignore")
def sequential_table(heading: str, model: "LinearPredictorModel", rss: float, spare: float) -> AnovaTable:
    """The effects of a model's last solve by term, tested against `rss` on `spare` degrees of freedom."""
    from scipy.special import fdtrc

    labels, effects = model.frame.terms.labels, model.solution.effects
    term = model.frame.blueprint.design().assign[model.solution.kept]
    counts = np.bincount(term, minlength=len(labels) + 1)[1:]
    present = np.flatnonzero(counts)
    df = np.append(counts[present], spare)
    squares = np.array([*(math.fsum(effects[term == number + 1] ** 2) for number in present), rss])
    means = squares / df
    f = np.append(means[:-1] / (means[-1] if spare else math.nan), math.nan)
    columns = {"Df": df, "Sum Sq": squares, "Mean Sq": means, "F value": f, "Pr(>F)": fdtrc(df, df[-1], f)}
    return AnovaTable.of(heading, [*(labels[i] for i in present), "Residuals"], columns)


def falls(values: Floats) -> Floats:
    return -np.diff(values, prepend=math.nan)


def comparison_table(title: str, models: Sequence[Model], columns: dict[str, Floats]) -> AnovaTable:
    """A row for each model, under the lines "Model 1: ..."."""
    rows = [str(number + 1) for number in range(len(models))]
    formulas = [call_text(model.frame.terms.formula.node) for model in models]
    lines = [f"Model {row:>{len(rows[-1])}}: {text}" for row, text in zip(rows, formulas, strict=True)]
    return AnovaTable.of(title + "\n".join(lines), rows, columns, [model.formula for model in models])


def leftovers(models: Sequence["LinearPredictorModel"]) -> tuple[Floats, Floats]:
    """The residual degrees of freedom and the deviances of models that can be compared."""
    check_comparable(models)
    spare = np.array([model.df_residual for model in models], dtype=float)
    return spare, np.array([model.deviance() for model in models])


@np.errstate(divide="ignore", invalid="ignore")
def nested_tests(test: str, gains: Floats, df: Floats, scale: float, scale_df: float | None) -> dict[str, Floats]:
    """The F or chi-squared test of each gain, on `df` degrees of freedom. `scale_df` is None if the scale is known."""
    from scipy.special import chdtrc, fdtrc

    f, df = gains / df / scale, np.abs(df)
    f[(df == 0) | (f < 0)] = math.nan
    if test != "F":
        return {"Pr(>Chi)": chdtrc(df, f * df)}
    return {"F": f, "Pr(>F)": chdtrc(df, f * df) if scale_df is None else fdtrc(df, scale_df, f)}


def comparison(models: Sequence["LinearModel"], test: str, scale: float) -> AnovaTable:
    """Each model against the one before, on the scale of the largest."""
    spare, rss = leftovers(models)
    columns = {"Res.Df": spare, "RSS": rss, "Df": falls(spare), "Sum of Sq": falls(rss)}
    largest = models[int(spare.argmin())]
    scale = scale or largest.dispersion
    if test == "Cp":
        columns["Cp"] = rss + 2 * scale * (len(largest.frame) - spare)
    else:
        columns |= nested_tests(test, falls(rss), falls(spare), scale, largest.df_residual)
    return comparison_table(TITLE, models, columns)


@np.errstate(divide="ignore", invalid="ignore")
def change_columns(
    model: "LinearModel", base: Score, changes: list[Change], k: float, scale: float, test: str
) -> dict[str, Floats]:
    """The columns of `drop1`, `add1` and `step` for least squares."""
    test = choose("test", test, ("none", "Chisq", "F"))
    rss, rank, misfit = np.array([base[:3], *(change.score[:3] for change in changes)]).T
    df, squares = np.abs(rank - base.rank), np.abs(rss - base.deviance)
    df[0] = squares[0] = math.nan
    columns = {"Df": df, "Sum of Sq": squares, "RSS": rss, "Cp" if scale else "AIC": misfit + k * rank}
    if test == "Chisq":
        columns["Pr(>Chi)"] = chi_square_p(np.abs(misfit - base.misfit), df)
    elif test == "F":
        columns |= change_f_test(model.nobs(), rss, rank)
    return columns


def change_f_test(rows: int, deviance: Floats, rank: Floats) -> dict[str, Floats]:
    """Each model against the first, on the scale of the larger of the two."""
    from scipy.special import fdtrc

    df, spare = np.where(rank == rank[0], math.nan, np.abs(rank - rank[0])), rows - np.maximum(rank, rank[0])
    f = np.abs(deviance - deviance[0]) / df / (np.minimum(deviance, deviance[0]) / spare)
    return {"F value": f, "Pr(>F)": fdtrc(df, spare, f)}
