"""caret's tools around `train`: splits, dummy variables, idle columns, resamples and the importance of variables."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.arrays import Integers
from rlearn.core.model import call_block
from rlearn.core.r_list import RList
from rlearn.core.r_values import from_rlearn, to_frame, to_series
from rlearn.language.factors import to_factor
from rlearn.language.host import host
from rlearn.language.registry import normal, package
from rlearn.language.values import RError, Vector, factor_of, listed, matrix_of, record_of, text, vec
from rlearn.random.stream import stream
from rlearn.report.base import Block, record
from rlearn.report.layout import frame_layout
from rlearn.report.settings import settings
from rlearn.syntax.deparse import quote_name
from rlearn.syntax.nodes import Name

if TYPE_CHECKING:
    from plotnine import ggplot

caret = package("caret")


def _numbered(prefix: str, samples: Sequence[Integers] | Integers, as_list: bool = True) -> Vector:
    """Sets of positions as R's row numbers, under names such as Fold01."""
    digits = len(str(len(samples)))
    names = [f"{prefix}{i + 1:0{digits}}" for i in range(len(samples))]
    if not as_list:
        return matrix_of(np.transpose(samples) + 1, "integer", columns=names)
    return listed((Vector(rows + 1, "integer") for rows in samples), names)


@caret("createResample")
def create_resample(y: Vector, times: int = 10, list: bool = True) -> Vector:
    samples = stream().positions(y.size, times * y.size, replace=True).reshape(times, -1)
    return _numbered("Resample", np.sort(samples), list)


@caret("createDataPartition")
def create_data_partition(y: Vector, times: int = 1, p: float = 0.5, list: bool = True, groups: int = 5) -> Vector:
    return _numbered("Resample", np.atleast_2d(rlearn.create_data_partition(to_series(y), times, p, groups)), list)


@caret("createFolds")
def create_folds(y: Vector, k: int = 10, list: bool = True, return_train: bool = False) -> Vector:
    folds = rlearn.create_folds(to_series(y), k, return_train=return_train and list)
    if list:
        return _numbered("Fold", folds)
    numbers = np.repeat(np.arange(1, len(folds) + 1), [len(fold) for fold in folds])
    return Vector(numbers[np.argsort(np.concatenate(folds))], "integer")


@caret("nearZeroVar nzv")
def near_zero_var(
    x: Any, freq_cut: float = 19, unique_cut: float = 10, save_metrics: bool = False, names: bool = False
) -> Any:
    frame = to_frame(x)
    counts = [np.sort(np.bincount(pd.factorize(column.dropna())[0]))[::-1] for _, column in frame.items()]
    ratios = np.array([count[0] / count[1] if len(count) > 1 else 0 for count in counts], dtype=float)
    distinct = np.array([len(count) for count in counts])
    table = pd.DataFrame({"freqRatio": ratios, "percentUnique": 100 * distinct / len(frame)}, frame.columns)
    table["zeroVar"] = distinct <= 1
    table["nzv"] = table["zeroVar"] | ((ratios > freq_cut) & (table["percentUnique"] <= unique_cut))
    if save_metrics:
        return table
    return text(table.index[table["nzv"]]) if names else Vector(np.flatnonzero(table["nzv"]) + 1, "integer")


@record
class Dummies(RList):
    """`levels` has those of each predictor, or None for numbers."""

    CLASSES = "dummyVars"
    LACKING = "call terms lvls"

    levels: dict[str, tuple[str, ...] | None]

    def blocks(self) -> Iterator[Block]:
        yield f"Dummy Variable Object\n\nFormula: {self.parts['form']}"
        yield f"{self.parts['vars'].size} variables, {vec(self.parts['facVars']).size} factors"
        yield f"Variables and levels will be separated by '{self.parts['sep']}'"
        yield f"A {'' if self.parts['fullRank'] else 'less than '}full rank encoding is used"

    def predicted(self, second: Any = None, /) -> Any:
        frame, columns = to_frame(second), {}
        absent = [name for name in self.levels if name not in frame]
        if absent:
            raise RError(f"newdata lacks the variable {absent[0]}.")
        for name, levels in self.levels.items():
            values = vec(frame[name])
            if levels is None:
                columns[quote_name(name)] = values.numbers()
                continue
            codes = pd.Index(levels).get_indexer(values.texts())
            if ((codes < 0) & ~values.missing()).any():
                raise RError(f"{name} has a level that dummyVars did not see.")
            prefix = quote_name(name) + (self.parts["sep"] if name in vec(self.parts["facVars"]).words() else "")
            for code in range(self.parts["fullRank"], len(levels)):
                columns[prefix + levels[code]] = np.where(codes < 0, np.nan, codes == code)
        return from_rlearn(pd.DataFrame(columns, frame.index))


@caret("dummyVars")
def dummy_vars(formula: str, data: Any, sep: str = ".", *, full_rank: bool = False) -> Dummies:
    from rlearn.formula.terms import Formula

    frame = to_frame(data)
    terms = Formula.read(formula).terms(list(frame.columns))
    if any(len(term) > 1 for term in terms.terms) or not all(isinstance(v, Name) for v in terms.variables.values()):
        raise RError("dummyVars supports a formula of plain columns, without interactions or transforms.")
    used = [*filter(None, [terms.response]), *(label.strip("`") for label in terms.variables)]
    levels: dict[str, tuple[str, ...] | None] = {}
    for name in (terms.variables[label].name for (label,) in terms.terms):  # type: ignore[union-attr]
        column = vec(frame[name])
        if full_rank and "ordered" in column.classes:
            raise RError(f"dummyVars with fullRank does not support the ordered factor {name}.")
        levels[name] = to_factor(column).levels if column.is_textual else None
        if column.kind == "logical":
            levels[name] = ("FALSE", "TRUE")
    factors = [name for name in used if name in frame and vec(frame[name]).levels is not None]
    parts = {"form": formula.strip(), "vars": text(used), "facVars": text(factors) if factors else None}
    return Dummies(parts=parts | {"sep": sep, "fullRank": full_rank}, levels=levels)


@record
class Importances(RList):
    CLASSES = "varImp.train"

    def _ranked(self) -> pd.DataFrame:
        return pd.DataFrame(self.parts["importance"]).sort_values("Overall", ascending=False, kind="stable")

    def blocks(self) -> Iterator[Block]:
        table = self._ranked()
        yield f"{self.parts['model']} variable importance\n"
        if len(table) > 20:
            yield f"  only 20 most important variables shown (out of {len(table)})\n"
        yield frame_layout(table.head(20), settings.fewer_digits())

    def plot(self) -> "ggplot":
        import plotnine as p9

        from rlearn.plots.figure import Plot
        from rlearn.plots.style import LINE, in_order, titled

        table = self._ranked().head(25)[::-1].reset_index(names="variable")
        table["variable"] = in_order(table["variable"])
        bars = Plot(table, p9.aes("variable", "Overall")) + p9.geom_col(fill=LINE) + p9.coord_flip()
        return titled(bars, {"x": "", "y": "Importance"})


def _overall(model: Any) -> pd.Series:
    """The size of each t or z statistic of a regression, or a tree's or forest's own measure."""
    classes = host.class_of(model)
    if hasattr(model, "df_residual"):
        return model.tidy().set_index("term")["statistic"].drop("(Intercept)", errors="ignore").dropna().abs()
    if hasattr(model, "split_gains"):
        return model.split_gains()
    if "randomForest" in classes and (model.task == "regression" or not model.shows_permutation):
        return model.importance().iloc[:, 0]
    raise RError(f"varImp supports lm, glm, rpart and forests without importance = TRUE, but not this {classes[0]}.")


@caret("varImp")
def var_imp(object: Any, *, scale: bool = True) -> Any:
    if not hasattr(object, "final_model"):
        return _overall(object).rename_axis(None).to_frame("Overall")
    values = _overall(object.final_model).rename_axis(None)
    if scale:
        values = 100 * (values - values.min()) / (values.max() - values.min())
    return Importances(
        parts={"importance": normal(values.to_frame("Overall")), "model": object.method, "calledFrom": "varImp"}
    )


@record
class ResampleSummary(RList):
    CLASSES = "summary.resamples"
    LACKING = "values call methods"

    rounds: int

    def blocks(self) -> Iterator[Block]:
        yield call_block("summary.resamples(object = resamples)")
        yield f"Models: {', '.join(self.parts['models'].words())} \nNumber of resamples: {self.rounds} \n"
        for metric, table in self.parts["statistics"].pairs():
            yield from (f"{metric} ", *host.lines(table), "")


@record
class Resamples(RList):
    CLASSES = "resamples"
    LACKING = "call timings methods"

    scores: pd.DataFrame  # a column for each model and metric

    def blocks(self) -> Iterator[Block]:
        yield call_block("resamples.default(x = models)")
        yield f"Models: {', '.join(self.parts['models'].words())} \nNumber of resamples: {len(self.scores)} "
        yield f"Performance metrics: {', '.join(self.parts['metrics'].words())} "
        yield "Time estimates for: everything, final model fit "

    def summary(self, metric: Any = None) -> ResampleSummary:
        tables = {}
        for name in self.parts["metrics"].words() if metric is None else np.ravel(metric).tolist():
            scores = self.scores.xs(name, axis=1, level=1)
            table = scores.describe().T[["min", "25%", "50%", "mean", "75%", "max"]].assign(absent=scores.isna().sum())
            titles = ["Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max.", "NA's"]
            tables[name] = matrix_of(table.to_numpy(), rows=table.index, columns=titles)
        parts = {"statistics": record_of(tables), "models": self.parts["models"], "metrics": text(tables)}
        return ResampleSummary(parts=parts, rounds=len(self.scores))


@caret("resamples")
def resamples(x: Vector) -> Resamples:
    models = {name or f"Model{i + 1}": model for i, (name, model) in enumerate(x.pairs())}
    if len(models) < 2 or not all(hasattr(model, "resample") for model in models.values()):
        raise RError("resamples needs a list of two or more results of train.")
    tables = {name: model.resample.set_index("Resample").sort_index(axis=1) for name, model in models.items()}
    scores = pd.concat(tables, axis=1).sort_index()
    if any(len(table) != len(scores) for table in tables.values()):
        raise RError("The models must have been resampled in the same way.")
    values = scores.set_axis(["~".join(pair) for pair in scores.columns], axis=1).reset_index(names="Resample")
    parts = {"values": normal(values), "models": text(models), "metrics": text(scores.columns.unique(1))}
    return Resamples(parts=parts, scores=scores)


def _class_rate(rate: Any, data: Vector, reference: Vector | None, level: str | None, position: int = 0) -> float:
    """Of predictions and the truth, or of their table."""
    if reference is None:
        if not data.is_matrix or (levels := data.axis(0)) is None:
            raise RError("Give predictions and the true classes, or a table of them.")
        cells = np.repeat(np.arange(data.size), data.values.astype(int))
        data, reference = (factor_of(codes, list(levels)) for codes in (cells % data.rows, cells // data.rows))
    if data.levels is None or reference.levels is None or len(reference.levels) != 2:
        raise RError("The predictions and the true classes must be factors with the same two levels.")
    return float(rate(to_series(data), to_series(reference), level or reference.levels[position]))


@caret("precision")
def precision(data: Vector, reference: Vector | None = None, relevant: str | None = None) -> float:
    return _class_rate(rlearn.precision, data, reference, relevant)


@caret("recall")
def recall(data: Vector, reference: Vector | None = None, relevant: str | None = None) -> float:
    return _class_rate(rlearn.recall, data, reference, relevant)


@caret("F_meas")
def f_measure(data: Vector, reference: Vector | None = None, relevant: str | None = None, beta: float = 1) -> float:
    right, found = precision(data, reference, relevant), recall(data, reference, relevant)
    return (1 + beta**2) * right * found / (beta**2 * right + found or np.nan)


@caret("sensitivity")
def sensitivity(data: Vector, reference: Vector | None = None, positive: str | None = None) -> float:
    return _class_rate(rlearn.recall, data, reference, positive)


@caret("specificity")
def specificity(data: Vector, reference: Vector | None = None, negative: str | None = None) -> float:
    return _class_rate(rlearn.recall, data, reference, negative, 1)


@caret("upSample", gives_frame="always")
def up_sample(x: Any, y: Vector, *, yname: str = "Class") -> pd.DataFrame:
    return rlearn.up_sample(to_frame(x), to_series(y).array, yname=yname).reset_index(drop=True)


@caret("downSample", gives_frame="always")
def down_sample(x: Any, y: Vector, *, yname: str = "Class") -> pd.DataFrame:
    return rlearn.down_sample(to_frame(x), to_series(y).array, yname=yname).reset_index(drop=True)
