"""MASS's correspondence analyses, simple and multiple (Venables and Ripley, 2002, section 11.4)."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rlearn.arguments import choose
from rlearn.core.r_list import RList
from rlearn.language.factors import codes_of
from rlearn.language.frames import columns_of, row_labels
from rlearn.language.host import host
from rlearn.language.matrices import as_matrix
from rlearn.language.registry import VOCABULARY, Labels, package
from rlearn.language.values import Integer, RError, Vector, matrix_of
from rlearn.report.base import Block, record
from rlearn.report.numbers import format_numbers

if TYPE_CHECKING:
    from plotnine import ggplot

mass = package("MASS")


def _map(rows: Vector, columns: Vector, stretches: tuple[Any, Any] = (1, 1)) -> "ggplot":
    """The labels of rows and columns at their first two scores."""
    import plotnine as p9

    from rlearn.plots.style import plain

    if not rows.is_matrix or rows.grid.shape[1] < 2:
        raise RError("A map needs two dimensions. Pass nf = 2.")
    parts = []
    for kind, scores, stretch in zip(("Rows", "Columns"), (rows, columns), stretches, strict=True):
        names = np.arange(1, scores.rows + 1) if scores.axis(0) is None else scores.axis(0)
        x, y = (scores.grid * stretch).T[:2]
        parts.append(pd.DataFrame({"x": x, "y": y, "label": [plain(str(name)) for name in names], "kind": kind}))  # type: ignore[union-attr]
    return (
        p9.ggplot(pd.concat(parts), p9.aes("x", "y", label="label", color="kind"))
        + p9.geom_hline(yintercept=0, color="grey", linetype="dotted")
        + p9.geom_vline(xintercept=0, color="grey", linetype="dotted")
        + p9.geom_text(size=9)
        + p9.scale_x_continuous(expand=(0.1, 0))
        + p9.labs(x="Dimension 1", y="Dimension 2", color="")
        + p9.theme_bw()
    )


@record
class CorrespondenceScores(RList):
    CLASSES = "correspondence"

    def blocks(self) -> Iterator[Block]:
        yield f"First canonical correlation(s): {' '.join(format_numbers(self.parts['cor'].values))} "
        titles = self.parts["Freq"].titles or ("Row", "Column")
        for title, name in zip(titles, ("rscore", "cscore"), strict=True):
            yield f"\n {title} scores:"
            yield from host.lines(self.parts[name])

    def plot(self, type: str = "symmetric") -> "ggplot":
        """With one dimension, each cell's count at the scores of its row and column.

        With more, `type` says which scores are multiplied by the correlations.
        """
        import plotnine as p9

        rows, columns = self.parts["rscore"], self.parts["cscore"]
        if rows.is_matrix:
            cor = self.parts["cor"].values
            stretches = {"symmetric": (cor, cor), "rows": (cor, 1), "columns": (1, cor)}
            return _map(rows, columns, stretches[choose("type", type, stretches)])
        x, y = np.meshgrid(rows.values, columns.values)
        cells = pd.DataFrame({"x": x.ravel(), "y": y.ravel(), "count": self.parts["Freq"].values})
        titles = p9.labs(x="Row score", y="Column score", size="Count")
        return p9.ggplot(cells, p9.aes("x", "y", size="count")) + p9.geom_point() + titles + p9.theme_bw()


@mass("corresp")
def corresp(x: Any, nf: int = 1, *, data: Any = None) -> CorrespondenceScores:
    table = as_matrix(VOCABULARY["xtabs"].function(x, data) if isinstance(x, str) else x)
    shares = table.numbers().reshape(table.grid.shape, order="F") / table.numbers().sum()
    margins = shares.sum(axis=1), shares.sum(axis=0)
    if not all((margin > 0).all() for margin in margins) or not 0 < nf < min(shares.shape):
        raise RError(f"corresp needs counts in every row and column, and nf from 1 to {min(shares.shape) - 1}.")
    expected = np.outer(*margins)
    left, correlations, right = np.linalg.svd((shares - expected) / np.sqrt(expected), full_matrices=False)
    parts: dict[str, Any] = {"cor": Vector(correlations[:nf])}
    for axis, (name, vectors) in enumerate((("rscore", left), ("cscore", right.T))):
        scores = vectors[:, :nf] / np.sqrt(margins[axis])[:, None]
        parts[name] = Vector(scores, names=table.axis(axis)) if nf == 1 else matrix_of(scores, rows=table.axis(axis))
    return CorrespondenceScores(parts=parts | {"Freq": table})


@record
class FactorScores(RList):
    CLASSES = "mca"
    LACKING = "call"

    call: str

    def blocks(self) -> Iterator[Block]:
        cases, factors, correlations = self.parts["rs"].rows, self.parts["p"], self.parts["d"].values
        explained = np.round(100 * np.cumsum(correlations) / (factors - 1), 2)
        yield f"Call:\n{self.call}\n\nMultiple correspondence analysis of {cases} cases of {factors} factors\n"
        shown = (" ".join(format_numbers(numbers)) for numbers in (np.round(correlations, 3), explained))
        yield "Correlations {}  cumulative % explained {} ".format(*shown)

    def plot(self) -> "ggplot":
        return _map(self.parts["rs"], self.parts["cs"])


@mass("mca", spelling="mass_mca", spelled="all")
def mca(df: Any, nf: int = 2, abbrev: bool = False, called: Labels = None) -> FactorScores:
    factors = columns_of(df)
    if any(factor.levels is None or factor.missing().any() for factor in factors):
        raise RError("mca needs a data frame of factors, without missing values.")
    indicators = np.column_stack([np.eye(len(factor.levels or ()))[codes_of(factor)] for factor in factors])
    pairs = zip(df.columns, factors, strict=True)
    levels = [level if abbrev else f"{name}.{level}" for name, factor in pairs for level in factor.levels or ()]
    if not indicators.sum(axis=0).all():
        raise RError("A level does not occur. Use droplevels first.")
    weights = 1 / np.sqrt(len(factors) * indicators.sum(axis=0))
    left, correlations, right = np.linalg.svd(indicators * weights, full_matrices=False)
    kept, numbers = slice(1, nf + 1), [str(number + 1) for number in range(nf)]
    row_scores = left[:, kept] * correlations[kept] / len(factors)
    parts = {
        "rs": matrix_of(row_scores, rows=row_labels(df), columns=numbers),
        "cs": matrix_of(right[kept].T * weights[:, None], rows=levels, columns=numbers),
        "fs": matrix_of(row_scores / correlations[kept] ** 2, rows=row_labels(df), columns=numbers),
        "d": Vector(correlations[kept]),
        "p": Integer(len(factors)),
    }
    settings = [f"df = {called[0] if called else 'df'}"]
    settings += [f"nf = {nf}"] if nf != 2 else []
    settings += ["abbrev = TRUE"] if abbrev else []
    return FactorScores(parts=parts, call=f"mca({', '.join(settings)})")
