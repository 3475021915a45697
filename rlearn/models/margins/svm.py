"""Support vector machines, with the scaling, defaults and printout of R's e1071."""

import functools
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arguments import Count, NonNegative, Positive, Range, checked, passes_on
from rlearn.arrays import Column, Data, Floats, Integers, PerRow
from rlearn.core.copies import random_folds
from rlearn.core.method import Method
from rlearn.core.model import SupervisedModel, call_block
from rlearn.core.request import SUPERVISED, Training
from rlearn.core.tuning import Tuning
from rlearn.engines.margins import Machine, Settings, couple, platt_sigmoids, train
from rlearn.errors import ArgumentError, FormulaError, listing, warn
from rlearn.formula.frame import ModelFrame
from rlearn.language.text import level_text
from rlearn.random.stream import stream
from rlearn.report.base import Block, record
from rlearn.report.numbers import format_number

if TYPE_CHECKING:
    from plotnine import ggplot

Kind: TypeAlias = Literal["C-classification", "nu-classification", "eps-regression", "nu-regression"]
Kernel: TypeAlias = Literal["linear", "polynomial", "radial", "sigmoid"]
Nu: TypeAlias = Annotated[float, Range(1e-12, 1)]


@record
class SupportVectorMachine(SupervisedModel):
    """A fitted support vector machine.

    Attributes
    ----------
    index
        The positions of the support vectors among the rows used.
    sv
        The support vectors, scaled.
    n_sv
        How many of them each class has, with the classes in order of first appearance.
    decision_values
        Each row's signed distance from each boundary.
    """

    machine: Machine
    order: Integers  # the classes as they first appear, which is how libsvm numbers them
    x_scale: tuple[Floats, Floats]  # centre and spread
    y_scale: tuple[float, float]
    class_weights: Floats | None

    @property
    def index(self) -> Integers:
        return self.machine.index

    @property
    def sv(self) -> pd.DataFrame:
        names = self.frame.blueprint.design("no_intercept").names
        return pd.DataFrame(self.machine.vectors, self.frame.index[self.index], names)

    @property
    def coefs(self) -> Floats:
        return self.machine.coefs

    @property
    def rho(self) -> Floats:
        return self.machine.rho

    @property
    def tot_n_sv(self) -> int:
        return len(self.index)

    @property
    def n_sv(self) -> Integers:
        return self.training.outcome[self.index].counts()[self.order]

    @property
    def decision_values(self) -> pd.DataFrame:
        return self.predict(type="decision")

    def blocks(self) -> Iterator[Block]:
        settings = self.machine.settings
        shown = {
            "cost": settings.type != "nu-classification",
            "degree": settings.kernel == "polynomial",
            "gamma": settings.type in ("nu-classification", "eps-regression"),
            "coef.0": settings.kernel in ("polynomial", "sigmoid"),
            "nu": settings.type.startswith("nu"),
            "epsilon": settings.type == "eps-regression",
        }
        yield call_block(self.call)
        yield f"\nParameters:\n   SVM-Type:  {settings.type} \n SVM-Kernel:  {settings.kernel} "
        for name in filter(shown.get, shown):
            yield f"{name:>11}:  {format_number(getattr(settings, name.replace('.', '')))} "
        yield f"\nNumber of Support Vectors:  {self.tot_n_sv}\n"

    def _details(self) -> Iterator[Block]:
        if self.task == "classification":
            yield f" ( {' '.join(map(str, self.n_sv))} )\n\n\nNumber of Classes:  {len(self.order)} "
            yield f"\nLevels: \n {' '.join(self.classes.levels)}\n"

    def _scaled(self, frame: ModelFrame) -> Floats:
        return (frame.matrix("no_intercept", "C") - self.x_scale[0]) / self.x_scale[1]

    def _decide(self, frame: ModelFrame) -> Floats:
        return self.machine.decide(self._scaled(frame)) if len(frame) else np.empty((0, len(self.rho)))

    def response_for(self, frame: ModelFrame) -> Floats:
        return self.y_scale[0] + self.y_scale[1] * self._decide(frame)[:, 0]

    def class_codes_for(self, frame: ModelFrame) -> Integers:
        return self.order[self.machine.vote(self._decide(frame), len(self.order))]

    @functools.cached_property
    def _sigmoids(self) -> Floats:
        """Fitted when probabilities are first asked for, on fixed folds."""
        y = pd.Index(self.order).get_indexer(self.training.outcome.codes)
        folds = random_folds(self.training, 5, stream(1))
        return platt_sigmoids(self._scaled(self.frame), y, self.machine, self.class_weights, folds)

    def probabilities_for(self, frame: ModelFrame) -> Floats:
        pairs = [(int(self.order[i]), int(self.order[j])) for i, j in self.machine.pairs]
        return couple(self._decide(frame), self._sigmoids, pairs, len(self.classes))

    def predict(self, newdata: Data | None = None, type: str | None = None) -> Any:
        """Labels or values; "prob"; or "decision" for decision values, positive for the first class of each pair."""
        type = self._prediction_type(type, "decision")
        if type != "decision":
            return self.predictions_for(type, newdata)
        names = ["/".join(self.classes.levels[self.order[k]] for k in pair) for pair in self.machine.pairs]
        frame = self.frame_for(newdata)
        return frame.label(self._decide(frame), names or ["value"])

    def coef(self) -> pd.Series:
        """The intercept and weights, on the scaled predictors, of a linear machine for two classes or a regression."""
        if self.machine.settings.kernel != "linear" or len(self.rho) > 1:
            raise ArgumentError("Only a linear kernel, for two classes or a regression, has coefficients.")
        return pd.concat([pd.Series({"(Intercept)": -self.rho[0]}), self.sv.T @ self.coefs[:, 0]])

    def tidy(self) -> pd.DataFrame:
        """A row for each support vector, with its largest coefficient in size."""
        largest = self.coefs[np.arange(self.tot_n_sv), np.abs(self.coefs).argmax(axis=1)]
        return self.frame.take(self.index).to_pandas().assign(**{".coef": largest})

    def _figures(self) -> dict[str, Any]:
        row = {name: getattr(self.machine.settings, name) for name in ("type", "kernel", "cost", "gamma")}
        return row | {"support.vectors": self.tot_n_sv}

    def plot(self, x: str | None = None, y: str | None = None) -> "ggplot":
        """The regions, with dashed margins and ringed support vectors; for a regression or one predictor, the fit."""
        from rlearn.models.pictures import Predictors, boundary, plot_fit
        from rlearn.plots.regions import margin_layers, tube_layers

        predictors = Predictors(self, "plot")
        if self.task == "regression" or predictors.data.shape[1] == 1:
            if y is not None:
                raise ArgumentError("This plot has one predictor, x.")
            picture = plot_fit(self, x)
            if self.machine.settings.type != "eps-regression":
                return picture
            return picture + tube_layers(picture.data, self.machine.settings.epsilon * self.y_scale[1])
        picture, frame, points = boundary(self, x, y, 200)
        values = self._decide(frame)
        winner = self.machine.vote(values, len(self.order))
        lead = np.full(len(frame), np.inf)  # how far the winning class is ahead of its closest rival
        for (i, j), column in zip(self.machine.pairs, values.T, strict=True):
            lead = np.where((winner == i) | (winner == j), np.minimum(lead, np.abs(column)), lead)
        grid = picture.data[["x", "y"]].iloc[frame.index].assign(lead=lead)
        return picture + margin_layers(grid, points.iloc[self.index])


def _scales(training: Training, x: Floats, scale: bool) -> tuple[Floats, Floats] | None:
    """Numeric columns are standardised, and the indicators of factors are left alone."""
    design = training.frame.blueprint.design("no_intercept")
    numeric = np.array([all(part.coding is None for part in block.parts) for block in design.blocks])[design.assign - 1]
    if not scale or not numeric.any() or len(x) < 2:
        return None
    constant = numeric & (np.ptp(x, axis=0) == 0)
    if constant.any():
        warn(f"{listing(np.array(design.names)[constant], 5)} is constant, so no column is scaled. Leave it out.")
        return None
    return np.where(numeric, x.mean(axis=0), 0), np.where(numeric, x.std(axis=0, ddof=1), 1)


def _weights(training: Training, given: Any, order: Integers) -> Floats | None:
    if given is None:
        return None
    if isinstance(given, pd.Series):
        given = given.to_dict()
    if training.classes is None or not (isinstance(given, Mapping) or given == "inverse"):
        raise ArgumentError('class_weights is for a classification: "inverse", or a dict from class to weight.')
    levels = training.classes.levels
    if given == "inverse":
        return 1 / training.outcome.counts()[order]
    named = {level_text(level): weight for level, weight in given.items()}
    for level, weight in named.items():
        if level not in levels or not isinstance(weight, int | float) or not weight > 0:
            raise ArgumentError(f"class_weights needs positive weights for some of {listing(levels)}, not {level}.")
    return np.array([named.get(levels[code], 1.0) for code in order])


def _learn(
    training: Training,
    *,
    type: Kind | None = None,
    kernel: Kernel = "radial",
    cost: Positive = 1,
    gamma: Positive | None = None,
    degree: Count = 3,
    coef0: float = 0,
    nu: Nu = 0.5,
    epsilon: NonNegative = 0.1,
    class_weights: Any = None,
    scale: bool = True,
    tolerance: Positive = 0.001,
) -> SupportVectorMachine:
    kind = type or ("eps-regression" if training.task == "regression" else "C-classification")
    if not kind.endswith(training.task):
        raise ArgumentError(f"type={kind!r} does not suit a {training.task}. Pass task= too.")
    x = training.frame.matrix("no_intercept", "C")
    if not x.shape[1]:
        raise FormulaError("svm needs at least one predictor.")
    scales = _scales(training, x, scale)
    x_scale, y_scale = scales or (np.zeros(1), np.ones(1)), (0.0, 1.0)
    y: Any
    if training.task == "regression":
        order, y = np.arange(0), training.y
        y_scale = (float(y.mean()), float(y.std(ddof=1)) or 1.0) if scales else y_scale
        y = (y - y_scale[0]) / y_scale[1]
    else:
        y, order = pd.factorize(training.outcome.codes.astype(np.intp))
    weights = _weights(training, class_weights, order)
    settings = Settings(kind, kernel, degree, gamma or 1 / x.shape[1], coef0, cost, nu, epsilon, tolerance)
    machine = train((x - x_scale[0]) / x_scale[1], y, settings, weights)
    return SupportVectorMachine(
        training=training, machine=machine, order=order, x_scale=x_scale, y_scale=y_scale, class_weights=weights
    )


def _grid(_: Training, length: int) -> dict[str, Any]:
    return {"cost": 2.0 ** np.arange(-2, length - 2)}


SVM = Method(
    "svm",
    "Support Vector Machines",
    _learn,
    SUPERVISED,
    ("contrasts", "empty levels"),
    tuning=Tuning(_grid, costly_probabilities=True),
)


@checked
@passes_on(_learn)
def svm(
    formula: str | Data,
    data: Data | Column | None = None,
    *,
    type: Kind | None = None,
    subset: PerRow | None = None,
    na_action: Literal["omit", "exclude", "fail"] = "omit",
    env: Mapping[str, Any] | None = None,
    **parameters: Any,
) -> SupportVectorMachine:
    """A support vector machine, for classes or for a numeric response.

    It separates two classes by the widest margin that it can, and pays a price for each row on the wrong
    side. A kernel bends the boundary. With more classes, every pair gets a machine, and they vote.

    Parameters
    ----------
    formula : str or DataFrame
        The model in R's notation, such as "y ~ .", or a table of predictors.
    data : DataFrame or values
        The table that holds the formula's variables or, after a table of predictors, the response.
    type
        The kind of machine. By default "C-classification" for classes, and "eps-regression" for numbers.
    kernel
        The shape of the boundary: flat for "linear", and curved for the others.
    cost
        The price of a row inside the margin. A larger one follows the training rows more closely.
    gamma
        How near two rows must be to count as alike. A larger one bends the boundary more. By default, one
        over the number of columns.
    degree
        The power of a polynomial kernel.
    coef0
        The constant inside a polynomial or sigmoid kernel.
    nu
        For the "nu" types, the least share of rows that become support vectors.
    epsilon
        In a regression, errors smaller than this cost nothing.
    class_weights : dict or "inverse"
        Multiplies `cost` for each class. "inverse" favours the rare ones.
    scale
        Whether to standardise the numeric columns first, so that their units do not matter.
    tolerance
        How near to the optimum the search must come.

    Returns
    -------
    SupportVectorMachine
        `predict` gives its labels or values, and with type="prob" the probabilities of the classes.

    Notes
    -----
    In R: `svm`, of the e1071 package.

    See Also
    --------
    tune : Chooses `cost` and `gamma` by cross-validation.
    plot_boundary : Draws the regions of the classes.

    References
    ----------
    Cortes and Vapnik (1995), Support-vector networks, Machine Learning 20.

    Examples
    --------
    >>> svm("Species ~ .", data("iris")).n_sv.tolist()
    [8, 22, 21]
    """
    task = type and type.partition("-")[2]
    return SVM.fit_either(
        formula, data, task=task, type=type, **parameters, subset=subset, na_action=na_action, env=env
    )
