"""Smoothing splines and additive models, as R sees them."""

from typing import Any

import rlearn
from rlearn.core.r_values import from_rlearn
from rlearn.core.r_view import Link, Options, Picture, RClass, known_options, predictions
from rlearn.errors import warn
from rlearn.language.values import Vector, record_of, vec


def _curve(model: Any, rows: Any, options: Options) -> Vector:
    given = options.pop("x", rows)
    x = model.x if given is None else vec(from_rlearn(given)).numbers()
    y = model.predict(x, **known_options(model, options))
    return record_of({"x": Vector(x), "y": Vector(y.to_numpy())})


def _predict(model: Any, rows: Any, options: Options) -> Any:
    if rows is not None and model.smooths and (options.get("se") or options.get("se_fit")):
        warn("As in R, a gam gives no standard errors for newdata.")
        options = {name: value for name, value in options.items() if name not in ("se", "se_fit")}
    return predictions(model, rows, options)


def _plot_gam(x: Any, residuals: bool = False, *, se: bool = False, terms: Any = None) -> Any:
    return rlearn.plot_terms(x, se, residuals, None if terms is None else list(vec(terms).texts()))


def _of_linear_part(name: str) -> Any:
    return lambda model: from_rlearn(getattr(model.linear, name))


CLASSES = {
    "SmoothSpline": RClass(
        "smooth.spline",
        "x y w yin n lev cv cv.crit pen.crit df spar ratio lambda call",
        read={"lambda": lambda m: m.lambda_},
        predict=_curve,
        takes_raw_rows=True,
        fitted=lambda m: m.fitted().to_numpy(),
        summarised_as_list=True,
    ),
    "AdditiveModel": RClass(
        "Gam glm lm",
        "coefficients residuals fitted.values weights rank smooth nl.df df.residual iter var additive.predictors "
        "family deviance aic null.deviance prior.weights y df.null nl.chisq call formula",
        read={
            "residuals": lambda m: from_rlearn(m.residuals("working")),
            "prior.weights": _of_linear_part("prior_weights"),
            **{name: _of_linear_part(name) for name in ("weights", "rank", "y")},
        },
        predict=_predict,
        plot_options=lambda _, named: {"se": False} | named,
        plots_several=lambda _: True,
    ),
    "AdditiveSummary": RClass("summary.Gam", "anova parametric.anova dispersion deviance null.deviance aic"),
}
FUNCTIONS = [
    Link(
        "smooth.spline",
        "stats",
        "x y w df spar lambda cv all.knots nknots keep.data df.offset penalty control.spar tol keep.stuff",
        ignored="keep.data",
        unsupported="control.spar tol keep.stuff",
    ),
    Link(
        "gam",
        "gam",
        "formula family data weights subset na.action start etastart mustart control model method x y "
        "epsilon bf.epsilon maxit bf.maxit trace",
        unnamed=1,
        ignored="model x y trace",
        unsupported="start etastart mustart method",
        control="list gam.control",
    ),
    Picture("plot.Gam", "gam", _plot_gam),
]
RIVALS = dict.fromkeys(("mgcv", "gamm4", "mgcViz"), "gam")  # the other two load mgcv
