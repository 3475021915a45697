"""Tools of MASS for fitted models, after Venables and Ripley (2002), Modern Applied Statistics with S."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from rlearn.core.r_list import RList
from rlearn.core.request import call_text
from rlearn.language.frames import columns_of
from rlearn.language.indexing import field
from rlearn.language.registry import helper, normal, package
from rlearn.language.values import RError, Vector, matrix_of, record_of, vec
from rlearn.r.exchange import from_rlearn
from rlearn.r.output.formatting import cells
from rlearn.report.base import Block, record
from rlearn.report.layout import Grid
from rlearn.report.numbers import format_numbers
from rlearn.syntax.parser import parse

mass = package("MASS")
_MAD_TO_SD = 1.4826


@mass("contr.sdif")
def contr_sdif(n: Vector) -> Vector:
    """Each coefficient is the difference between the means of two successive levels."""
    levels = [str(number + 1) for number in range(int(n))] if n.size == 1 else n.words()
    rows, steps = np.indices((len(levels), len(levels) - 1))
    names = [f"{later}-{earlier}" for earlier, later in itertools.pairwise(levels)]
    return matrix_of((steps + 1) / len(levels) - (rows <= steps), rows=levels, columns=names)


@mass("dose.p")
def dose_p(obj: Any, cf: Vector = Vector([1, 2]), p: Vector = Vector([0.5])) -> Vector:
    """The doses with these probabilities of a response, and their errors by the delta method (section 7.2)."""
    from rlearn.r.output.printing import lines

    picked = cf.values.astype(np.intp) - 1
    intercept, slope = np.asarray(obj.coef())[picked]
    covariance = np.asarray(obj.vcov())[np.ix_(picked, picked)]
    doses = (obj.response.problem.link.eta(p.numbers()) - intercept) / slope
    gradient = np.column_stack([np.ones(p.size), doses]) / slope
    errors = np.sqrt(((gradient @ covariance) * gradient).sum(axis=1))
    names = [f"p = {share}:" for share in format_numbers(p.values)]
    shown = "\n".join(lines(matrix_of(np.column_stack([doses, errors]), rows=names, columns=["Dose", "SE"])))
    extras = {"SE": matrix_of(errors[:, None], rows=names), "p": p, "text": shown}
    return Vector(doses, names=names, classes=("printout", "glm.dose"), extras=extras)


def _sample(y: Vector) -> tuple[np.ndarray, float, float]:
    values = y.numbers()[~y.missing()]
    median = float(np.median(values))
    return values, median, _MAD_TO_SD * float(np.median(np.abs(values - median)))


@mass("huber")
def huber(y: Vector, k: float = 1.5, tol: float = 1e-6) -> Vector:
    """Huber's (1964) M-estimate of location, with the MAD for scale."""
    values, centre, scale = _sample(y)
    if not scale > 0:
        raise RError("huber cannot estimate a scale: at least half of the values are equal.")
    while abs((moved := np.clip(values, centre - k * scale, centre + k * scale).mean()) - centre) >= tol * scale:
        centre = float(moved)
    return record_of({"mu": vec(centre), "s": vec(scale)})


@mass("hubers")
def hubers(y: Vector, k: float = 1.5, mu: float | None = None, s: float | None = None, *, tol: float = 1e-6) -> Vector:
    """Huber's (1964) proposal 2, for whichever of location and scale is not given."""
    values, median, spread = _sample(y)
    centre, scale = median if mu is None else mu, spread if s is None else s
    inside = math.erf(k / math.sqrt(2))
    consistency = inside + k**2 * (1 - inside) - 2 * k * math.exp(-(k**2) / 2) / math.sqrt(2 * math.pi)
    df = len(values) - 1 if mu is None else len(values)
    for _ in range(30 if scale else 0):
        pulled = np.clip(values, centre - k * scale, centre + k * scale)
        new_centre = float(pulled.mean()) if mu is None else mu
        new_scale = math.sqrt(((pulled - new_centre) ** 2).sum() / df / consistency) if s is None else s
        if max(abs(new_centre - centre), abs(new_scale - scale)) < tol * scale:
            break
        centre, scale = new_centre, new_scale
    return record_of({"mu": vec(centre), "s": vec(scale)})


def _counts(y: Vector, mu: Vector, weights: Vector | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if mu.size != y.size:
        raise RError(f"mu needs a mean for each of the {y.size:,} counts.")
    return y.numbers(), mu.numbers(), np.ones(y.size) if weights is None else weights.numbers()


@mass("theta.ml")
def theta_ml(y: Vector, mu: Vector, *, weights: Vector | None = None, limit: int = 10) -> Vector:
    from rlearn.engines.negative_binomial import Counts

    counts, means, shares = _counts(y, mu, weights)
    shape = Counts(counts, shares).shape(means, limit)
    return Vector([shape.theta], extras={"SE": from_rlearn(shape.error)})


def _theta_at(statistic: Any, target: float) -> float:
    """The shape at which a measure of fit, which grows with it, equals its degrees of freedom."""
    from scipy.optimize import brentq

    if not statistic(1e-8) < target < statistic(1e8):
        raise RError("No theta fits: the counts vary no more than a Poisson model allows.")
    return math.exp(brentq(lambda power: statistic(math.exp(power)) - target, math.log(1e-8), math.log(1e8)))


@mass("theta.md")
def theta_md(y: Vector, mu: Vector, dfr: float, weights: Vector | None = None) -> float:
    from rlearn.engines.negative_binomial import variance_at

    counts, means, shares = _counts(y, mu, weights)
    return _theta_at(lambda theta: shares @ variance_at(theta).deviance(counts, means), dfr)


@mass("theta.mm")
def theta_mm(y: Vector, mu: Vector, dfr: float, weights: Vector | None = None) -> float:
    counts, means, shares = _counts(y, mu, weights)
    return _theta_at(lambda theta: shares @ ((counts - means) ** 2 / (means + means**2 / theta)), dfr)


@record
class StepwisePath(RList):
    """The `$anova` of what `stepAIC` chose."""

    CLASSES = "Anova data.frame"

    heading: str

    def blocks(self) -> Iterator[Block]:
        yield self.heading
        columns = [["" if cell.strip() == "NA" else cell for cell in cells(column)] for column in self.parts.values()]
        yield Grid([str(row + 1) for row in range(len(columns[0]))], list(self.parts), columns)


@helper
def stepwise_path(model: Any) -> Any:
    """`$anova`, in a script that chooses models with `stepAIC`."""
    path = getattr(model, "step_path", None)
    if path is None:
        return field(model, "anova")
    first, last = (call_text(parse(formula)) for formula in (path.attrs["initial"], model.formula))
    heading = f"Stepwise Model Path \nAnalysis of Deviance Table\n\nInitial Model:\n{first}\n\nFinal Model:\n{last}\n\n"
    return StepwisePath(parts=dict(zip(path.columns, columns_of(path), strict=True)), heading=heading)


@mass("area")
def area(f: Any, a: float, b: float, *more: Any) -> float:
    """The integral of a function that takes one number at a time."""
    from scipy.integrate import quad

    return quad(lambda x: float(f(normal(x), *more)), a, b)[0]
