"""The smoothing spline of one predictor."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arguments import NonNegative, Positive, Range, checked
from rlearn.arrays import Column, Floats, Integers
from rlearn.core.call import data_label
from rlearn.core.method import Method
from rlearn.core.model import SupervisedModel, missing_note
from rlearn.core.request import Training, call_text
from rlearn.core.tuning import Tuning
from rlearn.errors import ArgumentError, DataError, FormulaError, warn
from rlearn.formula.columns import as_frame
from rlearn.formula.frame import ModelFrame
from rlearn.formula.variables import Factor, as_numbers, as_vector
from rlearn.report.base import Block, record
from rlearn.report.numbers import format_number
from rlearn.syntax.nodes import Argument, Call, Name, Node, names_in
from rlearn.syntax.parser import parse

if TYPE_CHECKING:
    from plotnine import ggplot

    from rlearn.engines.splines import Curve, Penalised

Spar: TypeAlias = Annotated[float, Range(-3, 3)]
KnotCount: TypeAlias = Annotated[int, Range(4, 10_000_000)]


@record
class SmoothSpline(SupervisedModel):
    """A smoothing spline, as `smooth_spline` returns it. `steps` counts those of the search for `spar`, if any.

    Attributes
    ----------
    x, y
        The distinct values of the predictor, and the curve at each.
    w, yin, lev
        The weight, mean response and leverage at each.
    df, spar, lambda_
        The smoothness, on its three scales.
    cv_crit, pen_crit
        The cross-validation score, and the sum of squares.
    """

    curve: "Curve"
    x: Floats
    y: Floats
    w: Floats
    yin: Floats
    lev: Floats
    cv: bool
    cv_crit: float
    pen_crit: float
    df: float
    spar: float
    ratio: float
    lambda_: float
    steps: int

    @property
    def call(self) -> str:
        call = self.training.request.call()
        arguments = tuple(Argument("w" if name == "weights" else name, value) for name, value in call.arguments)
        return call_text(Call(call.function, arguments))

    @property
    def n(self) -> int:
        return len(self.frame)

    def blocks(self) -> Iterator[Block]:
        yield f"Call:\n{self.call}\n"
        steps = f" ({self.steps} iterations)" if self.steps else ""
        yield f"Smoothing Parameter  spar= {format_number(self.spar)}  lambda= {format_number(self.lambda_)}{steps}"
        yield f"Equivalent Degrees of Freedom (Df): {format_number(self.df)}"
        kind = "RSS" if self.frame.weights is None else "weighted RSS"
        yield f"Penalized Criterion ({kind}): {format_number(self.pen_crit)}"
        yield f"{'PRESS(l.o.o. CV)' if self.cv else 'GCV'}: {format_number(self.cv_crit)}"
        if self.frame.n_missing:
            yield f"({missing_note(self.frame.n_missing)})"

    def frame_for(self, newdata: Any) -> ModelFrame:
        """New data may also be the bare values of the predictor."""
        if isinstance(newdata, pd.Series | np.ndarray | list | tuple | range | int | float) and np.ndim(newdata) < 2:
            source = self.frame.blueprint.source.terms
            name = next(iter(names_in(source.variables[source.predictors[0]])))
            newdata = pd.Series(newdata).to_frame(name)
        return super().frame_for(newdata)

    def response_for(self, frame: ModelFrame) -> Floats:
        return self.curve.values(_predictor(frame))

    def predict(  # type: ignore[override]
        self, newdata: Any = None, deriv: Annotated[int, Range(0, 3)] = 0, type: Literal["response"] = "response"
    ) -> pd.Series:
        """The curve, or its derivative of order `deriv`, at some numbers or rows. Beyond the data, it is straight."""
        if not deriv:
            return self.predictions_for(type, newdata)
        frame = self.frame_for(newdata)
        return frame.label(self.curve.values(_predictor(frame), deriv))

    def hatvalues(self) -> pd.Series:
        """Each row's leverage. Tied rows share that of their value by their weights."""
        group = _groups(_predictor(self.frame))[1]
        weights = _weights(self.frame)
        return self.frame.label(self.lev[group] * _share(weights, self.w[group]))

    def tidy(self) -> pd.DataFrame:
        """A row for each distinct value of the predictor: its weight, mean response, fitted value and leverage."""
        return pd.DataFrame({"x": self.x, "weight": self.w, "mean": self.yin, "fitted": self.y, "leverage": self.lev})

    def _figures(self) -> dict[str, float]:
        figures = {"df": self.df, "lambda": self.lambda_, "cv.crit": self.cv_crit}
        return figures | {"pen.crit": self.pen_crit, "spar": self.spar}

    def plot(self) -> "ggplot":
        """The curve over the data, as `plot_fit` draws it."""
        from plotnine import labs

        from rlearn.models.pictures import plot_fit

        return plot_fit(self) + labs(title=f"Smoothing spline with {self.df:.3g} degrees of freedom")


def _predictor(frame: ModelFrame) -> Floats:
    return as_vector(frame.columns[frame.terms.predictors[0]])


def _weights(frame: ModelFrame) -> Floats:
    """Scaled so that the positive ones have a mean of 1."""
    if frame.weights is None:
        return np.ones(len(frame))
    return frame.weights * np.count_nonzero(frame.weights) / frame.weights.sum()


def _share(part: Floats, whole: Floats) -> Floats:
    return np.divide(part, whole, out=np.zeros(len(part)), where=whole > 0)


def _groups(x: Floats) -> tuple[Floats, Integers]:
    """The distinct values, and each row's place among them. Those within a millionth of the IQR count as one."""
    lower, upper = np.quantile(x, [0.25, 0.75])
    tolerance = 1e-6 * (upper - lower or np.ptp(x) or 1)
    bins, group = np.unique(np.rint((x - x.mean()) / tolerance), return_inverse=True)
    at = np.empty(len(bins))
    at[group[::-1]] = x[::-1]  # the first of each bin
    return at, group


def _check(frame: ModelFrame) -> None:
    values = [frame.columns[label] for label in frame.terms.predictors]
    if len(values) != 1 or isinstance(values[0], Factor) or as_numbers(values[0]).size != len(frame):
        raise FormulaError('A smoothing spline takes one numeric predictor. For more, use gam("y ~ s(a) + s(b)").')


def _knots(count: int, df: float | None, all_knots: bool, nknots: int | None) -> int:
    from rlearn.engines.splines import knot_count

    if df is not None and not 1 < df <= count:
        raise ArgumentError(f"df must be above 1, and at most the number of distinct values, which is {count:,}.")
    if nknots is None:
        return count if all_knots else knot_count(count)
    if all_knots:
        raise ArgumentError("Give nknots or all_knots=True, not both.")
    if nknots > count:
        raise ArgumentError(f"nknots must be at most the number of distinct values, which is {count:,}.")
    return nknots


@np.errstate(all="ignore")
def _fitted(training: Training, knots: int, at: Floats, group: Integers, settings: Mapping[str, Any]) -> SmoothSpline:
    from rlearn.engines.splines import Basis, Weighted

    y, weights = training.y, _weights(training.frame)
    pooled = np.bincount(group, weights).astype(float, copy=False)
    totals = np.bincount(group, weights * y).astype(float, copy=False)
    means, size = _share(totals, pooled), weights.sum()
    within = weights @ (y - means[group]) ** 2
    basis = Basis(at, np.linspace(1, len(at), knots).astype(int) - 1)
    weighted = Weighted(basis, pooled)

    def used_df(smoother: "Penalised") -> float:
        return settings["df_offset"] + settings["penalty"] * smoother.trace

    def criterion(smoother: "Penalised") -> float:
        """Cross-validation here leaves out all rows of one value together."""
        errors = means - basis.matrix @ smoother.coefficients(totals)
        if settings["cv"]:
            return (within + pooled @ (errors / (1 - pooled * smoother.unit_leverages())) ** 2) / size
        return (within + pooled @ errors**2) / size / (1 - used_df(smoother) / size) ** 2

    spar, lambda_, steps = settings["spar"], settings["lambda_"], 0
    if spar is not None:
        lambda_ = weighted.lambda_at(spar)
    elif lambda_ is None:
        search = weighted.search(criterion) if settings["df"] is None else weighted.search_for_df(settings["df"])
        spar, lambda_, steps = search.best, weighted.lambda_at(search.last), search.steps
    smoother = weighted.penalised(lambda_)
    coefficients, leverages = smoother.coefficients(totals), smoother.unit_leverages()
    fitted = basis.matrix @ coefficients
    own_share = leverages[group] * weights if settings["cv"] else used_df(smoother) / len(y)
    return SmoothSpline(
        training=training,
        curve=basis.curve(coefficients),
        x=at,
        y=fitted,
        w=pooled,
        yin=means,
        lev=leverages * pooled,
        cv=settings["cv"],
        cv_crit=float(weights @ ((y - fitted[group]) / (1 - own_share)) ** 2 / size),
        pen_crit=float(pooled @ (means - fitted) ** 2),
        df=float(leverages @ pooled),
        spar=np.nan if spar is None else spar,
        ratio=weighted.ratio,
        lambda_=lambda_,
        steps=steps,
    )


def _learn(
    training: Training,
    *,
    df: Positive | None = None,
    spar: Spar | None = None,
    lambda_: Positive | None = None,
    cv: bool = False,
    all_knots: bool = False,
    nknots: KnotCount | None = None,
    df_offset: NonNegative = 0,
    penalty: Positive = 1,
) -> SmoothSpline:
    settings = {"df": df, "spar": spar, "lambda_": lambda_, "cv": cv, "df_offset": df_offset, "penalty": penalty}
    if sum(value is not None for value in (df, spar, lambda_)) > 1:
        raise ArgumentError("Each of df, spar and lambda_ sets the smoothness. Give only one of them.")
    _check(training.frame)
    at, group = _groups(_predictor(training.frame))
    if (count := np.count_nonzero(np.bincount(group, _weights(training.frame)))) < 4:
        raise DataError(f"A smoothing spline needs four distinct values of the predictor, but there are {count}.")
    if cv and len(at) < len(group):
        warn("Leave-one-out cross-validation is doubtful where values of x are tied. GCV, with cv=False, is not.")
    model = _fitted(training, _knots(len(at), df, all_knots, nknots), at, group, settings)
    if df is not None and abs(model.df - max(df, 2)) > 0.01 * df:
        remedy = "Use more knots." if model.df < df else "Use fewer knots, with nknots."
        warn(f"The spline has {model.df:.2f} degrees of freedom, the nearest to {df:g} that was found. {remedy}")
    return model


def _grid(training: Training, length: int) -> dict[str, Any]:
    _check(training.frame)
    most = min(2 + 2 * length, len(np.unique(_predictor(training.frame))) // 2)
    return {"df": np.unique(np.linspace(2, max(most, 2), length).round())}


SMOOTH_SPLINE = Method(
    "smooth_spline",
    "Smoothing spline",
    _learn,
    ("regression",),
    ("weights",),
    r_name="smooth.spline",
    call_order=("formula", "data", "weights", "df", "spar", "lambda_", "cv", "all_knots", "nknots"),
    tuning=Tuning(_grid),
)


@checked
def smooth_spline(
    x: Column | pd.DataFrame,
    y: Column | None = None,
    w: Column | None = None,
    df: Positive | None = None,
    spar: Spar | None = None,
    lambda_: Positive | None = None,
    cv: bool = False,
    all_knots: bool = False,
    nknots: KnotCount | None = None,
    *,
    df_offset: NonNegative = 0,
    penalty: Positive = 1,
) -> SmoothSpline:
    """A cubic smoothing spline: the curve that balances closeness to the data against bending.

    With a formula, it is `fit("y ~ x", data, method="smooth_spline")`.

    Parameters
    ----------
    x, y
        The predictor and the response. Rows with a missing value are left out. Without `y`, `x` is
        a frame of both, or a response at 1, 2, 3, ...
    w
        A weight for each row.
    df, spar, lambda_
        Three ways to set the smoothness: the degrees of freedom (2 is a straight line), a
        scale-free number that is usually from 0 to 1, or the penalty itself. Without any,
        cross-validation chooses.
    cv
        True for leave-one-out cross-validation, False for the generalized kind (GCV).
    all_knots, nknots
        A knot at every distinct value, or this many knots. By default, data of 50 values or more
        get fewer.
    df_offset, penalty
        GCV counts `df_offset + penalty * df` degrees of freedom. Larger values give smoother
        curves.

    Returns
    -------
    SmoothSpline
        `predict` takes numbers, and `deriv` for derivatives.

    Notes
    -----
    In R: `smooth.spline`.

    See Also
    --------
    loess, gam : Another smoother, and a curve for each of several predictors.

    References
    ----------
    Green and Silverman (1994), Nonparametric Regression and Generalized Linear Models.

    Examples
    --------
    >>> cars = data("cars")
    >>> spline = smooth_spline(cars["speed"], cars["dist"], df=5)
    >>> predict(spline, [10, 20]).round(1).tolist()
    [21.6, 56.8]
    """
    given = {"x": x, "y": y, "weights": w}
    if y is None:
        x, y = _both(x)
    arguments = {name: value for name, value in locals().items() if name != "given"}
    model = SMOOTH_SPLINE.fit_xy(weights=arguments.pop("w"), **arguments)
    spelled = {name: _spelled(value, name) for name, value in given.items() if value is not None}
    others = {name: node for name, node in model.training.request.spelled.items() if name not in given}
    request = replace(model.training.request, spelled=others | spelled)
    return replace(model, training=replace(model.training, request=request))


def _both(x: Column | pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    frame = as_frame(x, "x")
    if frame.shape[1] == 1:
        return pd.Series(np.arange(1, len(frame) + 1), frame.index, name="index"), frame.iloc[:, 0]
    if frame.shape[1] != 2:
        raise ArgumentError(f"Without y, x needs one or two columns, not {frame.shape[1]:,}.")
    return frame.iloc[:, 0], frame.iloc[:, 1]


def _spelled(column: object, fallback: str) -> Node:
    """As R's Call block shows it, such as `cars$speed`."""
    label = data_label(column, fallback)
    return parse(label) if "$" in label and label != getattr(column, "name", None) else Name(label)
