"""What princomp and factanal share: scores that are linear in the standardised variables."""

from typing import Any

import pandas as pd

from rlearn.arrays import Floats
from rlearn.formula.frame import ModelFrame
from rlearn.models.reduction.base import Reduction
from rlearn.report.base import record


@record
class LoadedReduction(Reduction):
    """A reduction by loadings. `scoring` takes standardised rows to their scores.

    Attributes
    ----------
    loadings
        A row for each variable, with its weight on each component or factor.
    scores
        Each row's value on each of them.
    n_obs
        The number of rows.
    """

    loadings: pd.DataFrame
    scoring: Floats

    def _names(self) -> list[str]:
        return list(self.loadings.columns)

    def _coordinates(self, frame: ModelFrame) -> Floats:
        return self._space().points(frame) @ self.scoring

    @property
    def scores(self) -> pd.DataFrame:
        return self.predict()

    @property
    def n_obs(self) -> int:
        return self.nobs()

    def _figures(self) -> dict[str, Any]:
        return {"components": self.loadings.shape[1]}
