"""Plots for regression: `termplot`, MASS's `boxcox`, car's, and klaR's `partimat`."""

import functools
import itertools
import math
from typing import Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.arrays import plotting_positions
from rlearn.core.r_values import to_rlearn
from rlearn.describe.inputs import MAX_PAIRS, MAX_PANELS, check_count
from rlearn.language.registry import VOCABULARY, Labels, Masked, package
from rlearn.language.values import RError, Vector, is_data, record_of, text, vec
from rlearn.r.exchange import to_frame
from rlearn.r.graphics.axes import axes, first_given
from rlearn.r.graphics.device import arranged
from rlearn.r.graphics.dots import axis_names
from rlearn.r.graphics.formulas import as_groups, conditioned, formula_frame
from rlearn.r.graphics.layers import layer, legend, marks, titles
from rlearn.r.graphics.panels import pairs_of_panels, smooth_line
from rlearn.r.session.state import device, invisible

_CAR_COLOURS = ("blue", "magenta", "cyan3", "orange", "gray50", "green3", "red")


@package("MASS", shown="sometimes", draws=True)("boxcox")
def boxcox(
    object: Any, lambda_: Vector | None = None, plotit: bool = True, interp: bool | None = None, *, data: Any = None
) -> Any:
    if interp is None and not plotit:
        interp = False
    powers = None if lambda_ is None else lambda_.values
    found = rlearn.boxcox(to_rlearn(object), powers, data=to_rlearn(data), interp=interp)
    result = record_of({"x": Vector(found.x), "y": Vector(found.y)})
    if not plotit:
        return result
    device().start(found.plot())
    return invisible(result)


@package("car", shown="no", draws=True)("avPlots")
def av_plots(model: Any, terms: Any = None, intercept: bool = False, *, main: Any = None) -> None:
    wanted = None if terms is None else model.update(str(terms)).frame.terms.labels
    device().start(rlearn.av_plots(model, wanted, intercept) + titles(main=main), finished=True)


@package("car", shown="no", draws=True)("avPlot")
def av_plot(model: Any, variable: Any, *, main: Any = None) -> None:
    device().start(rlearn.av_plots(model, list(vec(variable).texts())) + titles(main=main))


@package("stats", shown="no", draws=True)("termplot")
def termplot(
    model: Any, *, partial_resid: bool = False, terms: Vector | None = None, se: bool = False, main: Any = None
) -> None:
    labels = model.frame.terms.labels
    if terms is not None:
        labels = terms.words() if terms.is_textual else [labels[int(place) - 1] for place in terms.values]
    picture = rlearn.plot_terms(model, se, partial_resid, labels)
    device().start(picture + titles(main=None if isinstance(main, bool) else main), finished=True)


@package("car", shown="sometimes", draws=True)("qqPlot", spelled="all")
def qq_plot(
    x: Any,
    distribution: str | None = None,
    *,
    df: float | None = None,
    envelope: Any = True,
    simulate: bool = True,
    reps: int = 100,
    id: Any = True,
    main: Any = None,
    xlab: Any = None,
    ylab: Any = None,
    col: Any = 1,
    pch: Any = 1,
    called: Labels = None,
) -> Any:
    """The band is pointwise, from the standard errors of order statistics. It gives the two most extreme rows."""
    from scipy import stats

    name = (called or ["x"])[0]
    sample = vec(x if is_data(x) else VOCABULARY["rstudent"].function(x))
    values = sample.numbers()
    known = np.flatnonzero(~np.isnan(values))
    laws = {"norm": stats.norm, "exp": stats.expon, "unif": stats.uniform, "t": stats.t(df), "chisq": stats.chi2(df)}
    if not is_data(x):
        laws["t"] = stats.t(float(VOCABULARY["df.residual"].function(x)) - 1)
        distribution, name = distribution or "t", f"Studentized Residuals({name})"
        if simulate and envelope is not False:  # R draws its band from these, so later draws come after them
            VOCABULARY["rnorm"].function(len(known) * reps)
    distribution = distribution or "norm"
    if distribution not in laws:
        raise RError(f"qqPlot has the distributions {', '.join(laws)}, but not {distribution!r}.")
    layers, theory = _quantile_layers(np.sort(values[known]), laws[distribution], envelope is not False)
    ordered = Vector(np.sort(values[known]))
    named = axis_names([f"{distribution} quantiles", name], None, xlab, ylab)
    axes(theory, ordered, None, None, layers + marks(theory, ordered, "p", col, pch), main=main, **named)
    if id is False:
        return invisible()
    centre = values[known].mean() if is_data(x) else 0
    count = int(dict(vec(id).pairs()).get("n", 2))
    extreme = known[np.argsort(-np.abs(values[known] - centre), kind="stable")[:count]]
    extreme = extreme if is_data(x) else np.sort(extreme)
    numbers = [str(row + 1) for row in extreme]
    names = numbers if sample.names is None else list(sample.names[extreme])
    places = theory.values[np.searchsorted(ordered.values, values[extreme])]
    texts = pd.DataFrame({"x": places, "y": values[extreme], "label": [f"  {word}  " for word in names]})
    device().add(layer("text", texts, ha=np.where(values[extreme] > centre, "right", "left").tolist(), size=9))
    return Vector(extreme + 1, "integer", names=None if names == numbers else names)


def _quantile_layers(ordered: np.ndarray, law: Any, has_band: bool) -> tuple[list[Any], Vector]:
    """The line through the quartiles with its band, and the quantiles of the distribution."""
    count = len(ordered)
    shares = plotting_positions(count)
    theory = law.ppf(shares)
    slope, intercept = np.polyfit(law.ppf([0.25, 0.75]), np.quantile(ordered, [0.25, 0.75]), 1)
    line = intercept + slope * theory
    margin = 1.96 * slope / law.pdf(theory) * np.sqrt(shares * (1 - shares) / count)
    band = pd.DataFrame({"x": theory, "ymin": line - margin, "ymax": line + margin})
    layers = [layer("ribbon", band, fill="#0000FF", alpha=0.15)] if has_band else []
    return layers + marks(Vector(theory), Vector(line), "l", "blue", lwd=2), Vector(theory)


def _fitted_panel(x: Vector, y: Vector, groups: pd.Series | None, has_line: bool, has_smooth: bool) -> None:
    """Points in a colour for each group, with its least-squares line and its smooth."""
    codes = np.zeros(x.size, int) if groups is None else groups.cat.codes.to_numpy()
    for code in np.unique(codes[codes >= 0]):
        rows = np.flatnonzero((codes == code) & ~x.missing() & ~y.missing())
        across, up, colour = x.take(rows), y.take(rows), _CAR_COLOURS[code % len(_CAR_COLOURS)]
        device().add(*marks(across, up, "p", colour))
        if len(np.unique(across.values)) < 2:
            continue
        if has_line:
            ends = np.array([across.numbers().min(), across.numbers().max()])
            fitted = np.polyval(np.polyfit(across.numbers(), up.numbers(), 1), ends)
            device().add(*marks(Vector(ends), Vector(fitted), "l", colour, lwd=1.5))
        if has_smooth:
            device().add(*smooth_line(across, up, 2 / 3, 3, col=colour, lty=2))


@package("car", shown="no", draws=True)("scatterplot", spelled="all")
def scatterplot(
    x: Any,
    y: Any = None,
    *,
    data: Any = None,
    subset: Masked = None,
    reg_line: Any = True,
    smooth: Any = True,
    xlim: Any = None,
    ylim: Any = None,
    main: Any = None,
    xlab: Any = None,
    ylab: Any = None,
    called: Labels = None,
) -> None:
    own, groups = None, None
    if isinstance(x, str):
        left, right, given = conditioned(x, first_given(data, y), subset)
        x, y, own = right[0], left[0], [str(right[0].name), str(left[0].name)]
        groups = as_groups(given[0]) if given else None
    axes(x, y, xlim, ylim, [], main=main, **axis_names(own, called, xlab, ylab))
    _fitted_panel(vec(x), vec(y), groups, reg_line is not False, smooth is not False)
    if groups is not None:
        legend(legend=text(groups.cat.categories), col=text(_CAR_COLOURS), pch=1, title=str(given[0].name))


@package("car", shown="no", draws=True)("scatterplotMatrix")
def scatterplot_matrix(
    x: Any, data: Any = None, *, groups: Any = None, reg_line: Any = True, smooth: Any = True, main: Any = None
) -> None:
    if isinstance(x, str) and "|" in x:
        _, right, given = conditioned(x, data)
        frame, groups = pd.concat(right, axis=1), given[0]
    else:
        frame = formula_frame(x, data) if isinstance(x, str) else to_frame(x)
    check_count(frame.shape[1], MAX_PAIRS, "variables")
    factor = None if groups is None else as_groups(groups)
    panel = functools.partial(
        _fitted_panel, groups=factor, has_line=reg_line is not False, has_smooth=smooth is not False
    )
    device().start(pairs_of_panels(frame, panel, panel, {}) + titles(main=main), finished=True)


@package("klaR", shown="no", draws=True)("partimat")
def partimat(x: Any, data: Any = None, *, method: str = "lda", subset: Masked = None) -> None:
    """A classifier's regions for each pair of predictors, fitted to that pair alone."""
    if not isinstance(x, str):
        raise RError("partimat needs a formula, such as Species ~ ., and data.")
    frame = formula_frame(x, data, subset)
    response, *predictors = frame.columns
    pairs = list(itertools.combinations(predictors, 2))
    if not pairs:
        raise RError("partimat needs at least two predictors.")
    check_count(len(pairs), MAX_PANELS, "panels")
    frame[response] = as_groups(frame[response]).array
    models = (rlearn.fit(f"`{response}` ~ `{first}` + `{second}`", frame, method) for first, second in pairs)
    pictures = [rlearn.plot_boundary(model, resolution=100) for model in models]
    device().start(arranged(pictures, len(pairs), math.ceil(math.sqrt(len(pairs)))), finished=True)
