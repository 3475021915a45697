"""The package mclust (Fraley and Raftery, 2002; Scrucca, Fop, Murphy and Raftery, 2016)."""

import textwrap
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from rlearn.arrays import Floats, Integers
from rlearn.core.r_list import RList
from rlearn.core.r_view import Options
from rlearn.engines.mixtures import Mixture, agglomerate, estimate, maximise, parameter_count
from rlearn.errors import counted
from rlearn.language.host import host
from rlearn.language.matrices import data_matrix
from rlearn.language.values import Integer, RError, Vector, matrix_of, record_of, text, vec
from rlearn.random.stream import stream
from rlearn.report.base import Block, Report, Text, record
from rlearn.report.layout import frame_layout

if TYPE_CHECKING:
    from plotnine import ggplot

_UNIVARIATE = {"E": "univariate, equal variance", "V": "univariate, unequal variance"}
_MULTIVARIATE = {
    "EII": "spherical, equal volume",
    "VII": "spherical, varying volume",
    "EEI": "diagonal, equal volume and shape",
    "VEI": "diagonal, equal shape",
    "EVI": "diagonal, equal volume, varying shape",
    "VVI": "diagonal, varying volume and shape",
    "EEE": "ellipsoidal, equal volume, shape and orientation",
    "VEE": "ellipsoidal, equal shape and orientation",
    "EVE": "ellipsoidal, equal volume and orientation",
    "VVE": "ellipsoidal, equal orientation",
    "EEV": "ellipsoidal, equal volume and shape",
    "VEV": "ellipsoidal, equal shape",
    "EVV": "ellipsoidal, equal volume",
    "VVV": "ellipsoidal, varying volume, shape, and orientation",
}
_SINGLE = {
    "X": "univariate normal",
    "XII": "spherical multivariate normal",
    "XXI": "diagonal multivariate normal",
    "XXX": "ellipsoidal multivariate normal",
}
_TITLES = _UNIVARIATE | _MULTIVARIATE | _SINGLE
_MOST_AGGLOMERATED, _MOST_STEPS, _TOLERANCE, _EMPTY = 2000, 10_000, 1e-5, 1e-8
_SETTLED, _SINGULAR = 1.5e-8, 1e-15


class _Fit(NamedTuple):
    mixture: Mixture
    loglik: float
    df: int
    bic: float


def _numbers(count: int) -> list[str]:
    return [str(number + 1) for number in range(count)]


def _points(data: Any) -> Vector:
    is_vector = not isinstance(data, pd.DataFrame) and not vec(data).is_matrix
    points = matrix_of(vec(data).numbers()[:, None], rows=vec(data).names) if is_vector else data_matrix(data)
    if not np.isfinite(points.grid.astype(float)).all():
        raise RError("Mclust needs every value, but the data have missing or infinite ones. Drop those rows.")
    return points


def _quantile_groups(x: Floats, k: int) -> Integers:
    """Where ties make quantiles equal, finer ones are taken, and the closest of them dropped."""
    if len(np.unique(x)) <= k:
        return np.unique(x, return_inverse=True)[1]
    cuts: np.ndarray = np.empty(0)
    count = k
    while len(cuts) <= k:
        count += 1
        cuts = np.unique(np.quantile(x, np.linspace(0, 1, count))).astype(float)
    cuts = np.delete(cuts, np.argsort(np.diff(cuts), kind="stable")[: len(cuts) - k - 1])
    return np.searchsorted(cuts[1:-1], x, side="right")


def _starts(x: Floats, counts: list[int]) -> dict[int, Integers]:
    """For each count, the groups of a hierarchy on scaled principal components (Scrucca and Raftery, 2015)."""
    if x.shape[1] == 1:
        return {k: _quantile_groups(x[:, 0], k) for k in counts}
    scaled = (x - x.mean(axis=0)) / x.std(axis=0, ddof=1)
    _, sizes, axes = np.linalg.svd(scaled, full_matrices=False)
    kept = sizes > 1e-10 * sizes[0]
    last = deque(agglomerate(scaled @ axes[kept].T / np.sqrt(sizes[kept])), max(counts))
    return {k: pd.factorize(last[-k])[0] for k in counts}


def _fit(lines: Floats, rows: Integers, groups: Integers, k: int, model: str) -> _Fit | None:
    """From the `groups` of some `rows`."""
    letters = model.ljust(3, "I")
    shares: Floats = np.eye(k)[:, groups]
    if len(rows) < lines.shape[1]:
        try:
            with np.errstate(all="ignore"):
                shares = maximise(lines[:, rows], shares, letters).posterior(lines)[0]
        except np.linalg.LinAlgError:
            return None
    limits = {"least_size": _EMPTY, "least_variance": _SINGULAR}
    found = estimate(lines, shares, letters, _MOST_STEPS, tolerance=lambda fit: _TOLERANCE * (1 + abs(fit)), **limits)
    if found is None:
        return None
    df = parameter_count(k, len(lines), letters)
    return _Fit(found[0], found[1], df, 2 * found[1] - df * np.log(lines.shape[1]))


def _search(x: Floats, g: Vector | None, model_names: Vector | None) -> dict[tuple[int, str], _Fit | None]:
    known = _UNIVARIATE if x.shape[1] == 1 else _MULTIVARIATE
    models = list(known) if model_names is None else model_names.words()
    if not models or not set(models) <= set(known):
        raise RError(f"For these data, modelNames must be among: {', '.join(known)}.")
    if len(x) < 2 or not np.ptp(x, axis=0).all():
        raise RError("Mclust needs every column to vary. Leave out those that are constant.")
    if model_names is None and len(x) <= x.shape[1]:
        models = [model for model in models if model.endswith("I")]
    rows = np.arange(len(x)) if len(x) <= _MOST_AGGLOMERATED else stream().positions(len(x), _MOST_AGGLOMERATED)
    wanted = range(1, 10) if g is None else np.unique(g.numbers())
    counts = [int(k) for k in wanted if k <= len(rows)]
    if not counts or counts[0] < 1:
        raise RError(f"G must be from 1 to {len(rows):,}.")
    lines, starts = np.ascontiguousarray(x.T), _starts(x[rows], counts)
    return {(k, model): _fit(lines, rows, starts[k], k, model) for model in models for k in counts}


@record
class Criteria(RList):
    """The BIC of each fit, larger for better."""

    CLASSES = "mclustBIC"

    table: pd.DataFrame

    def _matrix(self) -> Vector:
        return matrix_of(self.table.to_numpy(), rows=self.table.index.astype(str), columns=self.table.columns)

    def _best(self) -> Vector:
        ranked = self.table.unstack().dropna()
        ranked = ranked.iloc[np.argsort(-ranked.to_numpy().round(8), kind="stable")[:3]]
        return Vector(ranked.to_numpy(), names=[f"{model},{k}" for model, k in ranked.index])

    def blocks(self) -> Iterator[Block]:
        yield from ("Bayesian Information Criterion (BIC): ", *host.lines(self._matrix()))
        yield from ("\nTop 3 models based on the BIC criterion: ", *host.lines(self._best()))

    def summary(self) -> Report:
        best = self._best()
        table = matrix_of(np.array([best.values, best.values - best.values[0]]), rows=["BIC", "BIC diff"])
        return Text(content=("Best BIC values:", *host.lines(table.but(dimnames=(table.axis(0), best.names)))))

    def plot(self) -> "ggplot":
        from rlearn.plots.curves import curve_plot

        titles = {"title": "Choice of mixture", "x": "Number of components", "y": "BIC", "color": "Model"}
        return curve_plot(self.table, titles, self.table.max(axis=1).idxmax())

    @classmethod
    def view(cls) -> Any:
        return replace(super().view(), members=None, as_data=cls._matrix)


def _criteria(fits: dict[tuple[int, str], _Fit | None]) -> Criteria:
    values = pd.Series({choice: fit.bic if fit else np.nan for choice, fit in fits.items()})
    return Criteria(parts={}, table=values.unstack()[list(values.index.unique(1))])


@record
class Variances(RList):
    LACKING = "scale shape orientation cholsigma cholSigma"


@record
class MixtureList(RList):
    CLASSES = "Mclust"
    LACKING = "call"

    mixture: Mixture

    def blocks(self) -> Iterator[Block]:
        yield f"'Mclust' model object: ({self.parts['modelName']},{self.parts['G']}) \n\nAvailable components: "
        yield from host.lines(text(["call", *self.parts]))

    def _parameter_blocks(self) -> Iterator[Block]:
        weights, covariances = self.mixture.weights, self.mixture.covariances
        numbers, names = _numbers(len(weights)), self.parts["data"].axis(1)
        yield from ("\nMixing probabilities:", *host.lines(Vector(weights, names=numbers)))
        yield from ("\nMeans:", *host.lines(dict(self.parts["parameters"].pairs())["mean"]), "\nVariances:")
        if self.parts["d"] == 1:
            yield from host.lines(Vector(covariances.ravel(), names=numbers))
            return
        for number, covariance in zip(numbers, covariances, strict=True):
            yield from (f"[,,{number}]", *host.lines(matrix_of(covariance, rows=names, columns=names)))

    def summary(self, parameters: bool = False, classification: bool = False) -> Report:
        parts, rule = self.parts, "-" * 52 + " "
        k, name = int(parts["G"]), parts["modelName"]
        figures = {"log-likelihood": "loglik", "n": "n", "df": "df", "BIC": "bic", "ICL": "icl"}
        sizes = np.bincount(parts["classification"].values.astype(int) - 1, minlength=k)
        blocks: list[Block] = [
            f"{rule}\nGaussian finite mixture model fitted by EM algorithm \n{rule}\n",
            textwrap.fill(f"Mclust {name} ({_TITLES[name]}) model with {counted(k, 'component')}:", 79) + " \n",
            frame_layout(pd.DataFrame({title: [parts[field]] for title, field in figures.items()}, [""])),
            "\nClustering table:",
            *host.lines(Vector(sizes, "integer", names=_numbers(k))),
        ]
        if parameters:
            blocks += self._parameter_blocks()
        if classification:
            blocks += ["\nClassification:", *host.lines(parts["classification"])]
        return Text(content=tuple(blocks))

    def log_lik(self) -> Any:
        from rlearn.models.linear.tables import LogLik

        return LogLik(self.parts["loglik"], self.parts["df"], self.parts["n"])

    def predicted(self, second: Any = None, /) -> Vector:
        points = self.parts["data"] if second is None else _points(second)
        if points.grid.shape[1] != self.parts["d"]:
            raise RError(f"newdata must have the model's {self.parts['d']} columns.")
        z = self.mixture.posterior(points.grid.T)[0].T
        shares = matrix_of(z, columns=_numbers(z.shape[1]))
        return record_of({"classification": Vector(z.argmax(axis=1) + 1, "integer"), "z": shares})

    def plot(self, what: str = "classification") -> "ggplot":
        """More than two columns are shown by their first principal components."""
        if what == "BIC":
            return self.parts["BIC"].plot()
        if what not in ("classification", "uncertainty", "density"):
            raise RError('what must be one of "BIC", "classification", "uncertainty" and "density".')
        from rlearn.models.clustering.mixture_plots import mixture_plot

        points = self.parts["data"]
        names = (
            [f"V{number}" for number in _numbers(points.grid.shape[1])] if points.axis(1) is None else points.axis(1)
        )
        return mixture_plot(pd.DataFrame(points.grid, columns=names), self.mixture, what)

    @staticmethod
    def plot_options(second: Any, options: Options) -> Options:
        return options if second is None else options | {"what": vec(second).words()[0]}


def _parameters(mixture: Mixture, model: str, names: Any) -> Vector:
    k, width = mixture.means.shape
    variance: dict[str, Any] = {"modelName": model, "d": Integer(width), "G": Integer(k)}
    if width == 1:
        mean = Vector(mixture.means.ravel(), names=_numbers(k))
    else:
        mean = matrix_of(mixture.means.T, rows=names)
        variance["sigma"] = Vector(mixture.covariances.ravel(), dim=(width, width, k), dimnames=(names, names, None))
        if model in ("EII", "EEI", "EEE") or k == 1:
            variance["Sigma"] = matrix_of(mixture.covariances[0], rows=names, columns=names)
    if model[1:] in ("", "II"):
        variance["sigmasq"] = Vector(mixture.covariances[: k if model[0] == "V" else 1, 0, 0])
    return record_of({"pro": Vector(mixture.weights), "mean": mean, "variance": Variances(parts=variance)})


def mclust_bic(data: Any, g: Vector | None = None, model_names: Vector | None = None) -> Criteria:
    return _criteria(_search(_points(data).grid.astype(float), g, model_names))


def best_mixture(
    data: Any,
    g: Vector | None = None,
    model_names: Vector | None = None,
    *,
    verbose: bool = False,  # noqa: ARG001  (R's progress bar)
) -> MixtureList:
    points = _points(data)
    x, rows = points.grid.astype(float), points.axis(0)
    fits = _search(x, g, model_names)
    usable = {choice: fit for choice, fit in fits.items() if fit}
    if not usable:
        raise RError("Every fit collapsed onto too few rows, or onto a line. Ask for a smaller G or a simpler model.")
    (k, model), fit = max(usable.items(), key=lambda item: round(item[1].bic, 8))
    if k == 1:
        model = model.replace("E", "X").replace("V", "X")
    z = fit.mixture.posterior(x.T)[0].T
    mixture = fit.mixture
    if np.square(mixture.weights - z.mean(axis=0)).sum() > _SETTLED:  # R then reports the estimates that z implies
        mixture = maximise(x.T, z.T, model.ljust(3, "I"))
    parts = {
        "data": points,
        "modelName": model,
        "n": Integer(len(x)),
        "d": Integer(x.shape[1]),
        "G": Integer(k),
        "BIC": _criteria(fits),
        "loglik": fit.loglik,
        "df": fit.df,
        "bic": fit.bic,
        "icl": fit.bic + 2 * np.log(z.max(axis=1)).sum(),
        "hypvol": np.nan,
        "parameters": _parameters(mixture, model, points.axis(1)),
        "z": matrix_of(z, rows=rows),
        "classification": Vector(z.argmax(axis=1) + 1.0, names=rows),
        "uncertainty": Vector(1 - z.max(axis=1), names=rows),
    }
    return MixtureList(parts=parts, mixture=mixture)
