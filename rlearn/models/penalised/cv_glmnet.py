"""R's `cv.glmnet`: lambda chosen by cross-validation."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arguments import Count, Level, Positive, Proportion, Range, checked, choose
from rlearn.arrays import Column, Data, Floats, Integers, PerRow
from rlearn.core.copies import given_folds, random_folds
from rlearn.core.method import Method
from rlearn.core.parameters import with_parameters_of
from rlearn.core.request import SUPERVISED, Training
from rlearn.errors import ArgumentError, DataError, counted, warn
from rlearn.models.penalised import setup
from rlearn.models.penalised.base import PenalisedModel, log_lambdas
from rlearn.models.penalised.glmnet import GLMNET, GlmnetModel
from rlearn.models.penalised.setup import MAXIT, THRESH, Family, Lambdas, PathLength
from rlearn.pairing import check_same_rows
from rlearn.random.stream import Seed, stream
from rlearn.report.base import Block, record
from rlearn.report.coefficients import anova_blocks
from rlearn.report.numbers import format_number
from rlearn.report.settings import settings

if TYPE_CHECKING:
    from plotnine import ggplot

    from rlearn.engines.elastic_net import Options

TypeMeasure: TypeAlias = Literal["default", "mse", "deviance", "class", "auc", "mae"]
FoldCount: TypeAlias = Annotated[int, Range(3)]
FOLDING = ("type_measure", "nfolds", "foldid", "seed")
_NAMES = {"mse": "Mean-Squared Error", "mae": "Mean Absolute Error", "class": "Misclassification Error", "auc": "AUC"}
_ONLY_FOR = {"class": ("binomial", "multinomial"), "auc": ("binomial",)}


@record
class ValidatedPath(GlmnetModel):
    """The path within a cross-validation. It predicts at every lambda, after `fit()` too."""

    def _predicted_s(self) -> None:
        return None


@record
class CvGlmnetModel(PenalisedModel):
    """A cross-validated path. `s` may also be "lambda.min" or, the default, "lambda.1se".

    Attributes
    ----------
    lambda_min
        The penalty with the best cross-validated score.
    lambda_1se
        The largest penalty within one standard error of that.
    lambda_, cvm, cvsd
        The penalties, with the mean score of each and its standard error.
    nzero
        The number of predictors in the model at each.
    glmnet_fit
        The path on all the rows.
    """

    cvm: Floats
    cvsd: Floats
    name: str
    foldid: Integers

    @property
    def lambda_(self) -> Floats:
        return self.path.lambdas.copy()

    @property
    def cvup(self) -> Floats:
        return self.cvm + self.cvsd

    @property
    def cvlo(self) -> Floats:
        return self.cvm - self.cvsd

    @property
    def nzero(self) -> Integers:
        """The nonzero coefficients at each lambda; for a multinomial, the median over classes, rounded up."""
        return np.ceil(np.median(np.count_nonzero(self.path.coefficients[:, :, 1:], axis=2), axis=1)).astype(int)

    @property
    def index(self) -> pd.Series:
        """The 0-based positions of the best lambda, and of the largest within one standard error of it."""
        loss = -self.cvm if self.name == "AUC" else self.cvm
        best = int(np.argmax(loss <= loss.min() + 1e-14 * abs(loss.min())))
        return pd.Series({"min": best, "1se": int(np.argmax(loss <= loss[best] + self.cvsd[best]))})

    @property
    def lambda_min(self) -> float:
        return float(self.path.lambdas[self.index["min"]])

    @property
    def lambda_1se(self) -> float:
        return float(self.path.lambdas[self.index["1se"]])

    @property
    def glmnet_fit(self) -> GlmnetModel:
        """The path on all the rows."""
        request = self.training.request.changed(**dict.fromkeys(FOLDING))
        training = replace(self.training, request=replace(request, method=GLMNET))
        return ValidatedPath(training=training, path=self.path, options=self.options)

    @property
    def _default_lambda(self) -> float:
        return self.lambda_1se

    def _lambdas(self, s: Lambdas) -> Floats:
        if isinstance(s, str):
            s = getattr(self, choose("s", s.replace("_", "."), ("lambda.1se", "lambda.min")).replace(".", "_"))
        return super()._lambdas(s)

    def _selection(self, s: Lambdas) -> tuple[Floats, list[str]]:
        found, labels = super()._selection(s)
        return found, [s or "lambda.1se"] if s is None or isinstance(s, str) else labels

    def blocks(self) -> Iterator[Block]:
        at = self.index.to_numpy()
        columns = {"Lambda": self.lambda_[at], "Index": at + 1, "Measure": self.cvm[at], "SE": self.cvsd[at]}
        yield from (self._call_line(), f"Measure: {self.name} \n")
        table = pd.DataFrame(columns | {"Nonzero": self.nzero[at]}, ["min", "1se"])
        yield from anova_blocks(table, settings.fewer_digits())

    def _choice_lines(self) -> Iterator[str]:
        yield f"{self.name} by {len(np.unique(self.foldid))}-fold cross-validation:"
        for rule, at in self.index.items():
            value, mean, error = (format_number(numbers[at], 4) for numbers in (self.lambda_, self.cvm, self.cvsd))
            yield f"  {mean} (SE {error}) at lambda.{rule} = {value}"

    def _heading(self) -> Iterator[str]:
        yield from super()._heading()
        yield from self._choice_lines()

    def tidy(self) -> pd.DataFrame:  # type: ignore[override]
        """The cross-validated measure at each lambda, under broom's names."""
        columns = {"lambda": self.lambda_, "estimate": self.cvm, "std.error": self.cvsd}
        return pd.DataFrame(columns | {"conf.low": self.cvlo, "conf.high": self.cvup, "nzero": self.nzero})

    def _figures(self) -> dict[str, float]:
        return {"lambda.min": self.lambda_min, "lambda.1se": self.lambda_1se}

    def plot(self) -> "ggplot":
        """The measure and its standard error against log lambda, with the two chosen lambdas marked."""
        from rlearn.plots.penalised import validation_plot

        along, title = log_lambdas(self.lambda_), f"{self._title}: cross-validation"
        return validation_plot(along, self.cvm, self.cvsd, self.nzero, self.index.tolist(), self.name, title)


def _fold_numbers(training: Training, nfolds: int, foldid: Column | None, seed: Seed | None) -> Integers:
    frame, rows = training.frame, len(training.frame)
    if foldid is None:
        if rows < 3 or nfolds > max(rows, 10):
            raise ArgumentError(f"{counted(rows, 'row')} cannot make {nfolds:,} folds. Lower nfolds, or give lambda_.")
        return random_folds(training, nfolds, stream(seed)) + 1
    check_same_rows({"foldid": foldid, "data": frame.all_rows})
    numbers = np.array(foldid)
    if numbers.shape == (len(frame.all_rows),) and frame.positions is not None:
        numbers = numbers[frame.positions]
    if numbers.shape != (rows,) or numbers.dtype.kind not in "iuf" or not np.isfinite(numbers).all():
        raise ArgumentError(f"foldid must hold a fold number for each of the {rows:,} rows.")
    numbers = given_folds(training, numbers)
    if len(np.unique(numbers)) < 3:
        raise ArgumentError("foldid must make at least 3 folds.")
    return numbers


def _measure(asked: TypeMeasure, family: str, rows_per_fold: float) -> tuple[Any, str]:
    """The measure to use, and R's name for it."""
    if family not in _ONLY_FOR.get(asked, (family,)):
        raise ArgumentError(f"type_measure={asked!r} is for the {' or '.join(_ONLY_FOR[asked])} family, not {family}.")
    if asked == "auc" and rows_per_fold < 10:
        warn("The AUC needs 10 rows in each fold, so the deviance is used instead. Lower nfolds to get the AUC.")
        asked = "deviance"
    if asked == "default":
        asked = "mse" if family == "gaussian" else "deviance"
    return asked, _NAMES.get(asked, "Mean-squared Error" if family == "gaussian" else f"{family.title()} Deviance")


def validate(
    training: Training,
    options: "Options",
    type_measure: TypeMeasure,
    nfolds: int,
    foldid: Column | None,
    seed: Seed | None,
) -> CvGlmnetModel:
    """Cross-validate the path that `options` describe."""
    from rlearn.engines.path_validation import cross_validate

    if options.lambdas is not None and len(options.lambdas) < 2:
        raise ArgumentError("Cross-validation needs at least two values of lambda_ to choose from.")
    numbers = _fold_numbers(training, nfolds, foldid, seed)
    folds = [np.flatnonzero(numbers == number) for number in np.unique(numbers)]
    size = len(numbers) / len(folds)
    measure, name = _measure(type_measure, options.family, size)
    arrays = setup.arrays(training, options.family)
    path, mean, error, converged = cross_validate(*arrays, folds, options, measure, grouped=size >= 3)
    if np.isnan(error).all() or not error.size:
        raise DataError(f"Too few folds have a value of the {name}. Lower nfolds, or use another type_measure.")
    setup.warn_unless(converged and path.complete, options)
    return CvGlmnetModel(training=training, path=path, options=options, cvm=mean, cvsd=error, name=name, foldid=numbers)


@checked
def cv_glmnet(
    x: Any,
    y: Any = None,
    weights: PerRow | None = None,
    offset: PerRow | None = None,
    *,
    lambda_: Lambdas = None,
    type_measure: TypeMeasure = "default",
    nfolds: FoldCount = 10,
    foldid: Column | None = None,
    family: Family | None = None,
    alpha: Proportion = 1,
    nlambda: PathLength = 100,
    lambda_min_ratio: Level | None = None,
    standardize: bool = True,
    intercept: bool = True,
    penalty_factor: Column | None = None,
    thresh: Positive = THRESH,
    maxit: Count = MAXIT,
    seed: Seed | None = None,
    data: Data | None = None,
) -> CvGlmnetModel:
    """Cross-validation along a `glmnet` path, with R's folds from the same seed.

    It chooses the penalty of a lasso, ridge or elastic net by how well each predicts rows that were
    held out.

    Returns
    -------
    CvGlmnetModel
        `coef` and `predict` use `lambda_1se`, unless you pass s="lambda.min" or a number. `plot`
        draws the score against the penalty.

    Notes
    -----
    In R: `cv.glmnet`, of the glmnet package.

    See Also
    --------
    glmnet : The path alone.

    Examples
    --------
    >>> model = cv_glmnet("mpg ~ cyl + disp + hp + drat + wt", data("mtcars"), seed=1)
    >>> round(model.lambda_min, 4), round(model.lambda_1se, 4)
    (0.1135, 1.1617)
    """
    return setup.fit_either_form(CV_GLMNET, **locals())


@with_parameters_of(cv_glmnet)
def _learn(training: Training, **parameters: Any) -> CvGlmnetModel:
    folding = {name: parameters.pop(name) for name in FOLDING}
    return validate(*setup.prepare(training, **parameters), **folding)


_CALL_ORDER = ("formula", "data", "weights", "offset", "lambda_", "type_measure", "nfolds", "foldid")
CV_GLMNET = Method(
    "cv_glmnet", "Cross-validated path", _learn, SUPERVISED, ("weights", "offset"), "cv.glmnet", _CALL_ORDER
)
