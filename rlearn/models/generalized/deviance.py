"""The tables of deviances of generalized linear models."""

import math
from collections.abc import Sequence
from itertools import pairwise, repeat
from typing import TYPE_CHECKING

import numpy as np

from rlearn.arguments import choose
from rlearn.arrays import Floats
from rlearn.engines.scoring import Chunks, Fit, score_statistic
from rlearn.errors import ArgumentError, warn
from rlearn.models.generalized.submodels import design_chunks, fit_columns, scaled_deviance
from rlearn.models.linear.submodels import Change, Score
from rlearn.models.linear.tables import AnovaTable
from rlearn.models.linear.variance import change_f_test, comparison_table, falls, leftovers, nested_tests

if TYPE_CHECKING:
    from rlearn.models.generalized.model import GeneralizedModel

TITLE = "Analysis of Deviance Table\n\n"


def sequential(model: "GeneralizedModel", test: str | bool | None, dispersion: float | None) -> AnovaTable:
    """What each term explains after those before it."""
    frame, design = model.frame, model.frame.blueprint.design()
    leading = [np.arange(block.start) for block in design.blocks]
    fits = [*(fit_columns(frame, model.response, columns) for columns in leading), model.scoring]
    spare = np.array([model.nobs() - fit.solution.rank for fit in fits], dtype=float)
    left = np.array([model.null_deviance, *(fit.deviance for fit in fits[1:])])
    columns = {"Df": falls(spare), "Deviance": np.maximum(falls(left), 0), "Resid. Df": spare, "Resid. Dev": left}
    if test == "Rao":
        larger = (design_chunks(frame, design, np.arange(block.stop)) for block in design.blocks)
        columns["Rao"] = np.array([math.nan, *map(score_statistic, fits, larger, repeat(design.intercept))])
    heading = f"{TITLE}Model: {model.family.family}, link: {model.family.link}\n\nResponse: {frame.terms.response}"
    heading += "\n\nTerms added sequentially (first to last)\n\n"
    return AnovaTable.of(heading, ["NULL", *frame.terms.labels], columns | _tests(model, columns, test, dispersion))


def comparison(models: Sequence["GeneralizedModel"], test: str | bool | None, dispersion: float | None) -> AnovaTable:
    """Each model against the one before, at the dispersion of the largest."""
    spare, left = leftovers(models)
    if len({model.family.variance for model in models}) > 1:
        raise ArgumentError("The models are of different families, so their deviances cannot be compared. Use aic().")
    columns = {"Resid. Df": spare, "Resid. Dev": left, "Df": falls(spare), "Deviance": falls(left)}
    if test == "Rao":
        scores = [score_statistic(*_nested(*pair)) for pair in pairwise(models)]
        columns["Rao"] = np.copysign([math.nan, *scores], columns["Df"])
    columns |= _tests(models[int(spare.argmin())], columns, test, dispersion)
    return comparison_table(TITLE, models, columns)


def _nested(*pair: "GeneralizedModel") -> tuple[Fit, Chunks, bool]:
    smaller, larger = sorted(pair, key=lambda model: model.rank)
    return smaller.scoring, design_chunks(larger.frame), smaller.frame.terms.intercept


def _warn_of_f_test(model: "GeneralizedModel") -> None:
    if not model.family.has_dispersion:
        warn(f'An F test suits an estimated dispersion, but the {model.family.family} family has none. Use "Chisq".')


def _tests(
    largest: "GeneralizedModel", columns: dict[str, Floats], test: str | bool | None, dispersion: float | None
) -> dict[str, Floats]:
    estimated, scale = dispersion is None and largest.family.has_dispersion, dispersion or largest.dispersion
    if test is False:
        return {}
    if test is None or test is True:
        test = "F" if estimated else "Chisq"
    if test == "Cp":
        return {"Cp": columns["Resid. Dev"] + 2 * scale * (len(largest.frame) - columns["Resid. Df"])}
    if test == "F":
        _warn_of_f_test(largest)
    gains = columns.get("Rao", columns["Deviance"])
    return nested_tests(test, gains, columns["Df"], scale, largest.df_residual if estimated else None)


@np.errstate(divide="ignore", invalid="ignore")
def change_columns(
    model: "GeneralizedModel", base: Score, changes: list[Change], k: float, scale: float, test: str
) -> dict[str, Floats]:
    """The columns of `drop1`, `add1` and `step`."""
    from scipy.special import chdtrc

    test = choose("test", test, ("none", "Rao", "LRT", "Chisq", "F"))
    scores = [base, *(change.score for change in changes)]
    deviance, rank, misfit = np.array([score[:3] for score in scores]).T
    df = np.append(math.nan, np.abs(rank - base.rank)[1:])
    columns = {"Df": df, "Deviance": deviance} | ({} if np.isnan(misfit).all() else {"AIC": misfit + k * rank})
    dispersion, tested = scale or model.dispersion, np.where(df > 0, df, math.nan)
    if test == "F":
        _warn_of_f_test(model)
        return columns | change_f_test(model.nobs(), deviance, rank)
    if test == "none":
        return columns
    if test == "Rao":
        name = "Rao score" if dispersion == 1 else "scaled Rao sc."
        statistic = np.array([score.rao() if score.rao else math.nan for score in scores]) / dispersion
    else:
        name = "LRT" if dispersion == 1 else "scaled dev."
        scaled = scaled_deviance(model.response, deviance, dispersion, bool(scale))
        signs = [math.nan, *(1 if change.sign == "-" else -1 for change in changes)]
        statistic = np.maximum((scaled - scaled[0]) * signs, 0)
    return columns | {name: statistic, "Pr(>Chi)": np.where(tested > 0, chdtrc(tested, statistic), math.nan)}
