"""Linear regression of several responses at once: `cbind(a, b) ~ x`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Self

import pandas as pd

from rlearn.arrays import Data
from rlearn.core.model import Model, call_block
from rlearn.core.request import Training
from rlearn.errors import ArgumentError
from rlearn.formula.terms import Formula
from rlearn.formula.variables import Matrix
from rlearn.models.linear.multivariate_tests import MultivariateTable, Test, model_tests, term_tests
from rlearn.models.linear.partition import Partition
from rlearn.models.linear.variance import TITLE
from rlearn.report.base import Block, Text, record
from rlearn.report.layout import Grid
from rlearn.report.numbers import format_numbers
from rlearn.report.settings import settings
from rlearn.syntax.nodes import Name

if TYPE_CHECKING:
    from plotnine import ggplot

    from rlearn.models.linear.ordinary import LinearModel


@record
class MultivariateModel(Model):
    """`models` holds an ordinary `LinearModel` for each response."""

    models: dict[str, "LinearModel"]

    @classmethod
    def learn(cls, training: Training) -> Self:
        frame, models = training.frame, {}
        assert isinstance(frame.response, Matrix)
        for number, (name, y) in enumerate(zip(frame.response.names, training.y.T, strict=True), 1):
            name = name if name and not name.isdigit() and name not in models else f"Y{number}"
            terms = replace(frame.terms, formula=Formula(Name(name), training.request.formula.right))
            alone = replace(frame, response=y, blueprint=replace(frame.blueprint, terms=terms))
            models[name] = training.with_frame(alone).learn()
        return cls(training=training, models=models)

    def _side_by_side(self, method: str, *arguments: Data | None) -> pd.DataFrame:
        return pd.concat({name: getattr(model, method)(*arguments) for name, model in self.models.items()}, axis=1)

    def _stacked(self, method: str) -> pd.DataFrame:
        tables = {name: getattr(model, method)() for name, model in self.models.items()}
        return pd.concat(tables, names=["response"]).reset_index(level=0).reset_index(drop=True)

    def blocks(self) -> Iterator[Block]:
        table = self.coef()
        cells, width = format_numbers(table, settings.fewer_digits()), table.shape[1]
        columns = [cells[j::width] for j in range(width)]
        grid = Grid(list(table.index), list(table.columns), columns, left=range(width), gap=2)
        yield from (call_block(self.call), "Coefficients:", grid, "")

    def summary(self) -> Text:
        """The summary of each response in turn."""
        parts = ((f"Response {name} :", *model.summary().blocks(), "") for name, model in self.models.items())
        return Text(content=tuple(block for part in parts for block in part))

    def partition_for(self) -> Partition:
        return Partition.of(self.frame, list(self.models.values()))

    def anova(self, *others: "MultivariateModel", test: Test = "Pillai") -> MultivariateTable:
        """The test of each term in turn or, given more models, of each model against the one before."""
        if others:
            return model_tests((self, *others), test)
        return term_tests(self.partition_for(), test, intercept=True, heading=TITLE.removesuffix("\n"))

    def coef(self) -> pd.DataFrame:
        return self._side_by_side("coef")

    def fitted(self) -> pd.DataFrame:
        return self._side_by_side("fitted")

    def residuals(self) -> pd.DataFrame:
        return self._side_by_side("residuals")

    def predict(self, newdata: Data | None = None) -> pd.DataFrame:
        return self._side_by_side("predict", newdata)

    def tidy(self) -> pd.DataFrame:
        return self._stacked("tidy")

    def glance(self) -> pd.DataFrame:
        return self._stacked("glance")

    def augment(self, newdata: Data | None = None) -> pd.DataFrame:
        return self._augmented(newdata, dict(self.predict(newdata).add_prefix(".fitted_")))

    def plot(self) -> "ggplot":
        raise ArgumentError(f"Plot one response at a time: plot(model.models[{next(iter(self.models))!r}]).")
