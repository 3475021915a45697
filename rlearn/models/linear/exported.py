"""Least squares with an offset, which statsmodels lacks, in statsmodels' classes."""

from typing import Any

from statsmodels.regression.linear_model import RegressionResults, RegressionResultsWrapper

from rlearn.arrays import Floats


class OffsetResults(RegressionResults):
    """The model is of the response less its `offset`. Fitted values and predictions have it back, as in R."""

    @property
    def fittedvalues(self) -> Floats:
        return self.model.predict(self.params) + self.model.offset

    def predict(self, exog: Any = None, transform: bool = True, offset: Any = None) -> Any:
        """As for statsmodels' GLM, new rows have an offset of zero unless one is given."""
        if offset is None:
            offset = self.model.offset if exog is None else 0
        return super().predict(exog, transform) + offset


def with_offset(results: Any, offset: Floats) -> RegressionResultsWrapper:
    results.model.offset = offset
    return RegressionResultsWrapper(
        OffsetResults(results.model, results.params.to_numpy(), results.normalized_cov_params.to_numpy())
    )
