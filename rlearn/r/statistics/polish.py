"""Tukey's (1977) median polish of a two-way table."""

from typing import Any

import numpy as np

from rlearn.language.matrices import as_numeric_matrix
from rlearn.language.registry import VOCABULARY, Labels, stats
from rlearn.language.values import RError, Vector, record_of, vec
from rlearn.r.output.printing import print_
from rlearn.r.session.dispatch import method
from rlearn.report.numbers import format_number
from rlearn.report.settings import settings


@stats("medpolish", spelled="all")
def medpolish(
    x: Any, eps: float = 0.01, maxiter: int = 10, trace_iter: bool = True, na_rm: bool = False, called: Labels = None
) -> Vector:
    table = as_numeric_matrix(x)
    if table.missing().any() and not na_rm:
        raise RError("x has missing values. Add na.rm = TRUE.")
    rest, overall, before = table.grid.copy(), 0.0, 0.0
    effects = [np.zeros(size) for size in rest.shape]
    for sweep in range(1, maxiter + 1):
        for axis in (0, 1):
            medians = np.nanmedian(rest, axis=1 - axis, keepdims=True)
            rest -= medians
            effects[axis] += medians.ravel()
            shift = np.nanmedian(effects[1 - axis])
            overall += shift
            effects[1 - axis] -= shift
        total = np.nansum(np.abs(rest))
        has_settled = total == 0 or abs(total - before) < eps * total
        if trace_iter:
            print(f"{'Final' if has_settled else sweep}: {format_number(total)}")
        if has_settled:
            break
        before = total
    fields = {
        "overall": Vector([overall]),
        "row": Vector(effects[0], names=table.axis(0)),
        "col": Vector(effects[1], names=table.axis(1)),
        "residuals": table.but(rest, "double"),
        "name": (called or ["x"])[0],
    }
    return record_of(fields, classes=("medpolish",))


@method("print.medpolish")
def _print(x: Vector) -> None:
    overall, rows, columns, residuals, name = x.values
    print(f'\nMedian Polish Results (Dataset: "{name}")\n\nOverall: {format_number(float(overall))}\n')
    for title, part in (("Row Effects", rows), ("Column Effects", columns)):
        print(f"{title}:\n{vec(part)!r}\n")
    print("Residuals:")
    print_(residuals, digits=max(2, settings.digits - 2))
    print()


@method("plot.medpolish")
def _plot(x: Vector) -> None:
    """A slope shows that the effects are not additive."""
    overall, rows, columns, residuals = (vec(part).values for part in x.values[:4])
    titles = {"main": "Tukey Additivity Plot", "xlab": "Diagnostic Comparison Values", "ylab": "Residuals"}
    VOCABULARY["plot"].function(Vector(np.outer(rows, columns) / overall), Vector(residuals), **titles)
