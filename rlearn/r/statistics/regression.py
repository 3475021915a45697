"""What R works out from any fitted linear or generalized linear model, and from formulas."""

import dataclasses
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.formula.terms import Formula, Terms
from rlearn.language.frames import to_column
from rlearn.language.host import Formula as FormulaText
from rlearn.language.indexing import subset
from rlearn.language.matrices import as_numeric_matrix
from rlearn.language.registry import normal, package, stats
from rlearn.language.values import Integer, RError, Vector, factor_of, listed, matrix_of, record_of, text, vec
from rlearn.models.linear.inference import wald_intervals
from rlearn.r.adapter.fields import class_of
from rlearn.r.exchange import from_rlearn, to_rlearn
from rlearn.r.session.dispatch import method
from rlearn.random.stream import private_stream
from rlearn.report.coefficients import coefficient_blocks
from rlearn.report.layout import Grid, lines_of, pad_all
from rlearn.report.settings import settings
from rlearn.syntax.deparse import deparse

mass = package("MASS")


def _linear(model: Any, user: str) -> Any:
    if not hasattr(model, "solution") or "lm" not in class_of(model):
        raise RError(f"{user} needs a linear or generalized linear model with one response.")
    return model


def _is_generalized(model: Any) -> bool:
    return "glm" in class_of(model)


def _with_weight(model: Any) -> pd.Series:
    """Whether each row of the fit has any weight."""
    weights = model.frame.weights
    return pd.Series(True if weights is None else weights != 0, model.frame.index)


@stats("hat")
def hat(x: Any, intercept: bool = True) -> Vector:
    from scipy.linalg import orth

    columns = as_numeric_matrix(x).grid
    if intercept:
        columns = np.column_stack([np.ones(len(columns)), columns - columns.mean(axis=0)])
    basis = orth(columns / np.maximum(np.linalg.norm(columns, axis=0), 1e-300), rcond=1e-7)
    return Vector((basis**2).sum(axis=1))


@stats("weighted.residuals")
def weighted_residuals(obj: Any, drop0: bool = True) -> Any:
    residuals = _linear(obj, "weighted.residuals").residuals("deviance")
    if drop0:
        residuals = residuals[_with_weight(obj).reindex(residuals.index, fill_value=True).to_numpy()]
    return from_rlearn(residuals)


@stats("lm.influence")
def lm_influence(model: Any, do_coef: bool = True) -> Vector:
    leverages, residuals = _linear(model, "lm.influence").hatvalues(), vec(weighted_residuals(model))
    left_out = np.nansum(residuals.values**2) - np.nan_to_num(
        residuals.values**2 / (1 - leverages.to_numpy()), posinf=0
    )
    fields = {"hat": from_rlearn(leverages)}
    if do_coef:
        fields["coefficients"] = from_rlearn(model.dfbeta())
    return record_of(
        fields | {"sigma": residuals.but(np.sqrt(left_out / (model.df_residual - 1))), "wt.res": residuals}
    )


@stats("influence")
def influence(model: Any, do_coef: bool = True) -> Vector:
    fields = dict(lm_influence(model, do_coef).pairs())
    if _is_generalized(model):
        fields["dev.res"] = fields.pop("wt.res")
        fields["pear.res"] = from_rlearn(model.residuals("pearson").loc[model.hatvalues().index])
    return record_of(fields)


@mass("stdres")
def stdres(object: Any) -> Any:
    return from_rlearn(_least_squares(object, "stdres", "rstandard").rstandard())


@mass("studres")
def studres(object: Any) -> Any:
    return from_rlearn(_least_squares(object, "studres", "rstudent").rstudent())


def _least_squares(model: Any, user: str, instead: str) -> Any:
    if _is_generalized(_linear(model, user)):
        raise RError(f"{user} is for linear models. Use {instead}.")
    return model


@stats("case.names")
def case_names(object: Any, full: bool = False) -> Vector:
    counted = _with_weight(_linear(object, "case.names"))
    return text(vec(from_rlearn(counted)).names[counted.to_numpy() | full])  # type: ignore[index]


@stats("variable.names")
def variable_names(object: Any, full: bool = False) -> Vector:
    kept, names = _linear(object, "variable.names").solution.kept, np.array(object.frame.blueprint.design().names)
    return text(names[kept].tolist() + (np.delete(names, kept).tolist() if full else []))


@stats("confint.default")
def confint_default(object: Any, parm: Vector | None = None, level: float = 0.95) -> Any:
    errors = np.sqrt(np.diag(rlearn.vcov(object)))
    limits = from_rlearn(wald_intervals(rlearn.coef(object), errors, None, level))
    return limits if parm is None else subset(limits, parm, slice(None), drop=False)


@stats("alias")
def alias(object: Any) -> Vector:
    """Each column that has no coefficient, as a combination of those that have one."""
    solution, names = _linear(object, "alias").solution, np.array(object.frame.blueprint.design().names)
    lines = ["Model :", object.formula, ""]
    fields: dict[str, Any] = {"Model": FormulaText(object.formula)}
    if solution.rank < solution.width:
        rows, columns = np.delete(names, solution.kept).tolist(), names[solution.kept].tolist()
        shares = solution.back_substitute(solution.aliased_effects).T
        ratios = [str(Fraction(share).limit_denominator()) for share in shares.ravel()]
        words = np.reshape(pad_all(ratios, "right"), shares.shape)
        lines += ["Complete :", *Grid(rows, columns, words.T.tolist(), left=range(len(columns))).lines(), ""]
        fields["Complete"] = matrix_of(shares.round(10), rows=rows, columns=columns)
    return record_of(fields, classes=("printout", "listof"), extras={"text": "\n".join(lines)})


def _simulated(model: Any, count: int) -> Any:
    """New responses, one set after another."""
    frame, fitted = model.frame, model.fitted().to_numpy()
    means, is_fitted = np.tile(fitted, count), np.tile(~np.isnan(fitted), count)
    weights = np.ones(1) if frame.weights is None else np.tile(frame.weights, count)
    if (weights != 1).any() and not is_fitted.all():
        raise RError("With na.exclude, R's simulate pairs the weights with the wrong rows. Fit with na.omit.")
    weights = weights if is_fitted.all() else np.ones(1)
    family = model.family.family if _is_generalized(model) else "gaussian"
    if family == "gaussian":  # R draws for an excluded row too
        return means + rlearn.rnorm(len(means), 0, np.sqrt(model.dispersion / weights))
    draws, means = np.full(len(means), np.nan), means[is_fitted]
    if family == "poisson":
        draws[is_fitted] = rlearn.rpois(len(means), means)
        return to_column(Vector(draws, "integer"))
    if family == "binomial" and np.ndim(frame.response) == 1:
        draws[is_fitted] = rlearn.rbinom(len(means), weights, means) / weights
        levels = getattr(frame.response, "levels", None)
        return draws if levels is None else to_column(factor_of(draws, levels[:2]))
    raise RError("simulate takes gaussian and poisson models, and binomial ones whose response is one column.")


@stats("simulate", gives_frame="always")
def simulate(object: Any, nsim: int = 1, seed: int | None = None) -> pd.DataFrame:
    rows = _linear(object, "simulate").fitted().index
    with private_stream(seed):
        draws = _simulated(object, nsim)
    return pd.DataFrame({f"sim_{k + 1}": draws[k * len(rows) : (k + 1) * len(rows)] for k in range(nsim)}, rows)


def _in_mass_words(report: Any, model: Any, is_sorted: bool) -> Any:
    names = {"F value": "F Value", "Pr(>F)": "Pr(F)", "Pr(>Chi)": "Pr(Chi)"}
    if _is_generalized(model):
        del names["F value"]
    table = report.table.rename(columns=names)
    return dataclasses.replace(report, table=table.sort_values("AIC", kind="stable") if is_sorted else table)


@mass("dropterm")
def dropterm(
    object: Any, scope: Any = None, scale: float = 0, test: str = "none", k: float = 2, sorted: bool = False
) -> Any:
    return _in_mass_words(rlearn.drop1(object, to_rlearn(scope), scale, test, k), object, sorted)


@mass("addterm")
def addterm(object: Any, scope: Any, scale: float = 0, test: str = "none", k: float = 2, sorted: bool = False) -> Any:
    return _in_mass_words(rlearn.add1(object, to_rlearn(scope), scale, test, k), object, sorted)


@stats("printCoefmat", shown="no")
def print_coefmat(x: Any, digits: int | None = None) -> Any:
    table = as_numeric_matrix(x)
    rows = [f"[{number + 1},]" for number in range(table.rows)] if table.axis(0) is None else table.axis(0)
    if table.axis(1) is None or not 3 <= table.grid.shape[1] <= 5:
        raise RError("printCoefmat needs named columns of estimates, errors, statistics and perhaps p-values.")
    digits = digits or settings.fewer_digits(2)
    print("\n".join(lines_of(coefficient_blocks(pd.DataFrame(table.grid, rows, table.axis(1)), digits))))
    return x


def _terms_of(x: Any, data: Any = None) -> Terms:
    if isinstance(x, str):
        return Formula.read(x).terms(None if data is None else list(data.columns))
    if not hasattr(x, "frame"):
        raise RError("A formula or a fitted model is needed here.")
    return x.frame.terms


@stats("is.empty.model")
def is_empty_model(x: Any) -> bool:
    terms = _terms_of(x)
    return not terms.terms and not terms.intercept


@method("predict.poly")
def _extended_basis(basis: Vector, newdata: Vector | None = None) -> Vector:
    if newdata is None or basis.recipe is None:
        return basis
    return basis.recipe(newdata)


@stats("model.response")
def model_response(data: pd.DataFrame) -> Any:
    return from_rlearn(data.iloc[:, 0])


def _coding(terms: Terms, labels: list[str]) -> Vector:
    """For each variable and term: 1 if it is coded by contrasts, and 2 if by all its levels."""
    grid = np.zeros((len(labels), len(terms.terms)))
    for number, term in enumerate(terms.terms):
        for label in term:
            margin = set(term) - {label}
            is_covered = not margin or any(margin <= set(earlier) for earlier in terms.terms[:number])
            grid[labels.index(label), number] = 1 if is_covered else 2
    return matrix_of(grid, "integer", labels, terms.labels) if terms.terms else Vector([], "integer")


@stats("terms")
def terms(x: Any, *, data: Any = None) -> FormulaText:
    found = _terms_of(x, data)
    labels = list(dict.fromkeys([*filter(None, [found.response]), *found.variables]))
    result = FormulaText(deparse(found.formula.node))
    result.classes = ("terms", "formula")
    result.attributes = {
        "variables": listed(["list", *labels], classes=("printout",), extras={"text": f"list({', '.join(labels)})"})
    }
    if found.offsets:
        result.attributes["offset"] = normal(Vector([labels.index(label) + 1 for label in found.offsets], "integer"))
    result.attributes |= {
        "factors": _coding(found, labels),
        "term.labels": normal(text(found.labels)),
        "order": normal(Vector([len(term) for term in found.terms], "integer")),
        "intercept": Integer(found.intercept),
        "response": Integer(found.response is not None),
    }
    return result


@method("print.terms")
def _print_terms(x: Any) -> None:
    print(x)
    for name, value in x.attributes.items():
        print(f'attr(,"{name}")\n{vec(value)!r}')
    print('attr(,".Environment")\n<environment: R_GlobalEnv>')
