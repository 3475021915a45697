"""car's tests of a linear model's residuals: outliers, unequal variance and autocorrelation."""

from typing import Any, Literal

import numpy as np
import pandas as pd

import rlearn
from rlearn.arrays import Floats
from rlearn.describe.hypotheses.regression import linear_fit
from rlearn.language.host import Formula
from rlearn.language.registry import normal, package
from rlearn.language.values import Integer, RError, Vector, is_data, record_of, vec
from rlearn.r.adapter.fields import class_of
from rlearn.r.exchange import from_rlearn
from rlearn.r.output.printing import frame_lines, lines
from rlearn.report.numbers import format_number, format_p_values, signif
from rlearn.syntax.deparse import deparse

car = package("car")


def _result(fields: dict[str, Any], kind: str, printed: list[str]) -> Vector:
    return record_of(fields, classes=("printout", kind), extras={"text": "\n".join(printed)})


@car("outlierTest")
def outlier_test(model: Any, cutoff: float = 0.05, n_max: float = 10) -> Vector:
    """The largest studentized residuals, with p-values multiplied by the number of rows."""
    residuals = rlearn.rstudent(model).dropna()
    is_normal = "glm" in class_of(model)
    tail = rlearn.pnorm(-residuals.abs()) if is_normal else rlearn.pt(-residuals.abs(), model.df_residual - 1)
    p = 2 * np.asarray(tail)
    table = pd.DataFrame({"rstudent": residuals, "unadjusted p-value": p, "Bonferroni p": p * len(p)})
    table = table.sort_values("Bonferroni p", kind="stable")
    count = int(min((table["Bonferroni p"] <= cutoff).sum(), n_max))
    table = table.head(max(count, 1))
    table = table.assign(**{"Bonferroni p": table["Bonferroni p"].mask(table["Bonferroni p"] > 1)})
    heading = [] if count else [f"No Studentized residuals with Bonferroni p < {cutoff:g}", "Largest |rstudent|:"]
    shown = table.assign(**{title: signif(table[title], 5) for title in table.columns[1:]})
    printed = [*heading, *lines(from_rlearn(shown))]
    columns = {name: from_rlearn(table[title]) for name, title in zip(("rstudent", "p", "bonf.p"), table, strict=True)}
    return _result(columns | {"signif": count > 0, "cutoff": cutoff}, "outlierTest", printed)


@car("ncvTest")
def ncv_test(model: Any, var_formula: Any = None) -> Vector:
    """Cook and Weisberg's (1983) score test: half the explained sum of squares of the scaled squared residuals."""
    squares = linear_fit(model, None, "ncvTest").residuals("pearson").dropna() ** 2
    if var_formula is None:
        terms, columns = "fitted.values", model.fitted().loc[squares.index].to_numpy()[:, None]
    else:
        other = model.update(str(var_formula))
        terms, columns = deparse(other.frame.terms.formula.node.right), rlearn.model_matrix(other).loc[squares.index]
    centred = np.asarray(columns) - np.asarray(columns).mean(axis=0)
    slopes, _, df, _ = np.linalg.lstsq(centred, (squares / squares.mean()).to_numpy(), rcond=None)
    statistic = float(((centred @ slopes) ** 2).sum() / 2)
    p = float(rlearn.pchisq(statistic, int(df), lower_tail=False))
    title = "Non-constant Variance Score Test"
    printed = [
        f"{title} ",
        f"Variance formula: ~ {terms} ",
        f"Chisquare = {format_number(statistic, 7)}, Df = {df}, p = {format_p_values(p, 5)[0]}",
    ]
    fields = {"formula": Formula(f"~{terms}"), "formula.name": "Variance", "ChiSquare": statistic, "Df": Integer(df)}
    return _result(fields | {"p": p, "test": title}, "chisqTest", printed)


def _durbin_watson(residuals: Floats, lags: range) -> Floats:
    """A row for each lag, and a column for each set of residuals if there are several."""
    steps = [((residuals[lag:] - residuals[:-lag]) ** 2).sum(axis=0) for lag in lags]
    return np.array(steps) / (residuals**2).sum(axis=0)


@car("durbinWatsonTest dwt")
def durbin_watson_test(
    model: Any,
    max_lag: int = 1,
    *,
    reps: int = 1000,
    alternative: Literal["two.sided", "positive", "negative"] = "two.sided",
) -> Any:
    """The p-values come from fits to resampled residuals. A vector of residuals gives only the statistics."""
    lags = range(1, max_lag + 1)
    if is_data(model):
        return normal(Vector(_durbin_watson(vec(model).numbers(), lags)))
    residuals = linear_fit(model, None, "durbinWatsonTest").residuals().to_numpy()
    if np.isnan(residuals).any() or model.frame.weights is not None:
        raise RError("durbinWatsonTest needs a model with no weights and no missing residuals.")
    statistics = _durbin_watson(residuals, lags)
    correlations = [residuals[lag:] @ residuals[:-lag] / (residuals @ residuals) for lag in lags]
    drawn = rlearn.sample(residuals, len(residuals) * reps, replace=True).reshape(reps, -1).T
    design = rlearn.model_matrix(model).to_numpy()
    simulated = _durbin_watson(drawn - design @ np.linalg.lstsq(design, drawn, rcond=None)[0], lags)
    below = (simulated < statistics[:, None]).mean(axis=1)
    sides = {
        "two.sided": ("!=", 2 * np.minimum(below, 1 - below)),
        "positive": (">", below),
        "negative": ("<", 1 - below),
    }
    alternative = alternative if max_lag == 1 else "two.sided"  # as in car
    sign, p = sides[alternative]
    table = pd.DataFrame({"lag": lags, "Autocorrelation": correlations, "D-W Statistic": statistics, "p-value": p})
    printed = [
        *frame_lines(table, vec(False)),
        f" Alternative hypothesis: rho{'[lag]' if max_lag > 1 else ''} {sign} 0",
    ]
    fields = {"r": correlations, "dw": statistics, "p": p}
    numbers = {name: normal(Vector(values)) for name, values in fields.items()}
    return _result(numbers | {"alternative": alternative}, "durbinWatsonTest", printed)
