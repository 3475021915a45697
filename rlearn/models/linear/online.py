"""Linear regression from summaries that add up, so that the rows need not be kept."""

import copy
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rlearn.arrays import Data, Floats
from rlearn.core.request import Request, Training
from rlearn.engines.least_squares import solve, triangular_factor, weighted
from rlearn.errors import DataError
from rlearn.formula.columns import as_frame
from rlearn.formula.frame import ModelFrame
from rlearn.models.linear.base import report_aliased
from rlearn.models.linear.ordinary import LinearModel
from rlearn.models.linear.submodels import less_offset
from rlearn.models.linear.tables import LogLik
from rlearn.models.online.batches import absorbed, exemplars
from rlearn.report.base import record

if TYPE_CHECKING:
    from plotnine import ggplot

_ONES, _RESPONSE = "(Intercept)", "(response)"


class Sums:
    """The triangular factor of the rows so far. Every level has a column, so that a late one finds its place."""

    def __init__(self, training: Training) -> None:
        self.known = replace(training.request, data=exemplars(training)).prepare()
        self.names: list[str] = []
        self.factor: Floats = np.empty((0, 0))
        self.count, self.n_missing, self.log_weights = 0, 0, 0.0
        self._add(training.frame, training.y)

    def add(self, rows: pd.DataFrame) -> None:
        self.known, part = absorbed(self.known, rows)
        if part is None:
            self.n_missing += len(rows)
        else:
            self._add(part.frame, part.y)

    def _add(self, frame: ModelFrame, y: Floats) -> None:
        design = frame.blueprint.design("one_hot")

        def with_ones() -> Iterator[tuple[slice, Floats]]:
            for rows, chunk in frame.chunks(design, spare=2):
                chunk[:, -2] = 1
                yield rows, chunk

        own = [*design.names, _ONES, _RESPONSE]
        if len(set(own)) < len(own):
            raise DataError("Two columns of the design have one name. Rename a variable or a level.")
        added = triangular_factor(weighted(with_ones(), less_offset(frame, y), frame.weights))
        parts = [pd.DataFrame(self.factor, columns=self.names), pd.DataFrame(added, columns=own)]
        self.names = list(dict.fromkeys([*self.names, *own]))
        stacked = np.vstack([part.reindex(columns=self.names, fill_value=0.0) for part in parts])
        self.factor = triangular_factor([np.asfortranarray(stacked, dtype=float)])
        weights = np.ones(len(frame)) if frame.weights is None else frame.weights[frame.weights > 0]
        self.count += len(weights)
        self.log_weights += np.log(weights).sum()
        self.n_missing += frame.n_missing

    def model(self) -> "ChunkedLinearModel":
        frame, columns = self.known.frame, pd.DataFrame(self.factor, columns=self.names)
        design, full = frame.blueprint.design(), frame.blueprint.design("one_hot")
        parts = [columns[[_ONES]].to_numpy()] if design.intercept else []
        for block, wide in zip(design.blocks, full.blocks, strict=True):  # contrasts are sums of indicators
            turn: Floats = np.ones((1, 1))
            for part, levels in zip(block.parts, wide.parts, strict=True):
                own: Floats = np.eye(len(levels.suffixes))
                if part.coding is not None and part.coding.matrix is not None:
                    own = part.coding.matrix
                elif part.coding is not None and part.coding.baseline is not None:
                    own = np.delete(own, part.coding.baseline, axis=1)
                turn = np.kron(own, turn)
            parts.append(columns.reindex(columns=full.names[wide.start : wide.stop], fill_value=0.0).to_numpy() @ turn)
        solution = solve(triangular_factor([np.asfortranarray(np.hstack([*parts, columns[[_RESPONSE]]]))]))
        report_aliased(frame, solution, self.known.request.arguments.get("singular_ok", True))
        training = replace(self.known, frame=replace(frame, n_missing=self.n_missing), has_rows=False)
        return ChunkedLinearModel(training=training, solution=solution, errors=np.empty(0), sums=self)


@record
class ChunkedLinearModel(LinearModel):
    """The fit to all the rows so far. It has everything of `lm` that needs no residuals."""

    sums: Sums

    def nobs(self) -> int:
        """The number of rows that took part in the fit."""
        return self.sums.count

    def log_lik(self, reml: bool = False) -> LogLik:
        """The Gaussian log-likelihood."""
        return self._likelihood(self.sums.log_weights, reml)

    def plot(self) -> "ggplot":  # type: ignore[override]
        """The coefficients with their intervals."""
        from rlearn.models.pictures import plot_coefficients

        return plot_coefficients(self)

    def response_for(self, frame: ModelFrame) -> Floats:
        return self._linear_predictor(frame)


def more_rows(model: LinearModel, rows: pd.DataFrame) -> ChunkedLinearModel:
    sums = copy.copy(model.sums) if isinstance(model, ChunkedLinearModel) else Sums(model.training)
    sums.add(rows)
    return sums.model()


def from_chunks(request: Request, chunks: Iterable[Data]) -> ChunkedLinearModel:
    """The request's fit, holding one chunk at a time."""
    sums, waiting, problem = None, 0, DataError("There are no chunks.")
    for chunk in chunks:
        rows = as_frame(chunk, "Each chunk")
        if sums is not None:
            sums.add(rows)
            continue
        try:
            sums = Sums(request.changed(data=rows).prepare())
            sums.n_missing += waiting
        except DataError as error:
            if not rows.isna().any(axis=1).all():
                raise
            waiting, problem = waiting + len(rows), error  # no row of this chunk is complete
    if sums is None:
        raise problem
    return sums.model()
