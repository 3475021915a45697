"""Satterthwaite's degrees of freedom (Kuznetsova, Brockhoff and Christensen, 2017, J. Stat. Software 82)."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from rlearn.arrays import Floats, Integers
from rlearn.engines.least_squares import triangular_factor
from rlearn.errors import DataError
from rlearn.formula.frame import ModelFrame
from rlearn.formula.terms import Term
from rlearn.formula.variables import Factor, Logical
from rlearn.models.linear.tables import AnovaTable
from rlearn.models.mixed.model import MixedModel


@dataclass(frozen=True, eq=False)
class Freedom:
    """The fixed effects' `covariance`, its `slopes` in the variance parameters, and the `uncertainty` of those."""

    covariance: Floats
    uncertainty: Floats
    slopes: Floats

    def of_row(self, contrast: Floats) -> float:
        gradient = self.slopes @ contrast @ contrast
        with np.errstate(invalid="ignore"):
            return float(2 * (contrast @ self.covariance @ contrast) ** 2 / (gradient @ self.uncertainty @ gradient))

    def of_rows(self, contrasts: Floats) -> float:
        """The denominator's, in the F test of several contrasts at once (Fai and Cornelius, 1996)."""
        values, vectors = np.linalg.eigh(contrasts @ self.covariance @ contrasts.T)
        each = np.array([self.of_row(row) for row in vectors.T[values > 1e-14 * values[-1]] @ contrasts])
        if not len(each):
            return np.nan
        if np.ptp(each) < 1e-8:
            return float(each.mean())
        if (each <= 2).any():
            return 2.0
        expected = (each / (each - 2)).sum()
        return float(2 * expected / (expected - len(each)))


def f_tests(model: MixedModel, freedom: Freedom, type: int) -> AnovaTable:
    rows, labels = [], []
    for label, contrasts in zip(model.frame.terms.labels, _hypotheses(model.frame, model.kept, type), strict=True):
        if count := len(contrasts):
            estimates = contrasts @ model.estimates.beta
            f = estimates @ np.linalg.solve(contrasts @ freedom.covariance @ contrasts.T, estimates) / count
            df, mean_square = freedom.of_rows(contrasts), f * model.sigma() ** 2
            rows.append([mean_square * count, mean_square, count, df, f, special.fdtrc(count, df, f)])
            labels.append(label)
    names = ["Sum Sq", "Mean Sq", "NumDF", "DenDF", "F value", "Pr(>F)"]
    heading = f"Type {'I' * type} Analysis of Variance Table with Satterthwaite's method"
    return AnovaTable.of(heading, labels, dict(zip(names, np.array(rows, float).reshape(-1, 6).T, strict=True)))


def _hypotheses(frame: ModelFrame, kept: Integers, type: int) -> list[Floats]:
    """For each term, the contrasts of the fixed effects that are zero if it has no effect."""
    x, assign, terms = frame.matrix()[:, kept], frame.blueprint.design().assign[kept], frame.terms.terms
    owned = [assign == number for number in range(1, len(terms) + 1)]
    if type == 1:
        return [_after(x, assign < number, own) for number, own in enumerate(owned, 1)]
    containing = [[n for n, other in enumerate(terms, 1) if _contains(other, term, frame)] for term in terms]
    if type == 2 or (len(kept) < frame.blueprint.design().width and not any(containing)):
        return [
            _after(x, ~own & ~np.isin(assign, above), own) if above else np.eye(len(kept))[own]
            for own, above in zip(owned, containing, strict=True)
        ]
    if len(kept) < frame.blueprint.design().width:
        raise DataError("Some fixed effects are aliased, as when a cell is empty, so type 3 is ambiguous. Use type=2.")
    # Under sum contrasts a term's own coefficients average over the others. The rows are scaled for treatment ones.
    recoded = (replace(frame, blueprint=frame.blueprint.recoded(name)) for name in ("contr.sum", "contr.treatment"))
    summed, treated = (np.linalg.lstsq(each.matrix(), x)[0] for each in recoded)
    scales = summed @ np.linalg.inv(treated)
    return [np.linalg.solve(scales[own][:, own], summed[own]) for own in owned]


def _after(x: Floats, earlier: np.ndarray, own: np.ndarray) -> Floats:
    """The rows of a term in Doolittle's elimination, when it follows the `earlier` columns."""
    order = np.concatenate([np.flatnonzero(mask) for mask in (earlier, own, ~earlier & ~own)])
    triangle = triangular_factor([np.asfortranarray(x[:, order])])
    return (triangle / triangle.diagonal()[:, None])[own[order]][:, np.argsort(order)]


def _contains(larger: Term, term: Term, frame: ModelFrame) -> bool:
    """Whether a term is another one crossed with factors."""
    added = set(larger) - set(term)
    return set(larger) > set(term) and all(isinstance(frame.columns[label], Factor | Logical) for label in added)
