"""Friedman's test of treatments within blocks."""

from typing import Any

import numpy as np

from rlearn.arguments import checked
from rlearn.arrays import Data, Floats, PerRow
from rlearn.core.call import data_label
from rlearn.describe import inputs
from rlearn.describe.hypotheses.result import HypothesisTest
from rlearn.errors import ArgumentError, DataError, FormulaError
from rlearn.formula.terms import Formula
from rlearn.report.base import record
from rlearn.syntax.deparse import deparse
from rlearn.syntax.nodes import Binary


@record
class FriedmanTest(HypothesisTest):
    """`by_formula` says whether the data came from a formula."""

    by_formula: bool

    def name_from(self, *spelled: str) -> str:
        """R's name for the data, from the spelling of the variables."""
        if self.by_formula or len(spelled) < 3:
            return " and ".join(spelled)
        return f"{', '.join(spelled[:-1])} and {spelled[-1]}"


def _by_block(y: Any, groups: Any, blocks: Any) -> Floats:
    """A row for each block, and a column for each group."""
    values = inputs.numbers(y, "y")
    columns, rows = inputs.factor(groups, "groups").without_unused(), inputs.factor(blocks, "blocks").without_unused()
    inputs.same_length(y=values, groups=columns, blocks=rows)
    if (columns.codes < 0).any() or (rows.codes < 0).any():
        raise DataError("groups and blocks must have no missing values.")
    shape = len(rows.levels), len(columns.levels)
    cells = rows.codes.astype(np.int64) * shape[1] + columns.codes
    if len(values) != shape[0] * shape[1] or len(np.unique(cells)) != len(values):
        raise DataError(
            "Friedman's test needs exactly one value of each group in each block. "
            "Average repeats with aggregate, and leave out incomplete blocks."
        )
    return values[np.argsort(cells)].reshape(shape)


def _from_formula(text: str, data: Data | None, subset: PerRow | None) -> tuple[Floats, str]:
    formula = Formula.read(text)
    right = formula.right
    if formula.left is None or not isinstance(right, Binary) or right.operator != "|":
        raise FormulaError('The formula must name the groups and the blocks, as in "y ~ treatment | subject".')
    frame = inputs.variables(Formula(formula.left, Binary("+", right.left, right.right)), data, subset)
    if len(frame.columns) != 2:
        raise FormulaError('The formula takes one variable on each side of the bar, as in "y ~ treatment | subject".')
    name = " and ".join([deparse(formula.left), *frame.columns])
    return _by_block(frame.response, *frame.columns.values()), name


@checked
def friedman_test(
    y: Any, groups: Any = None, blocks: Any = None, *, data: Data | None = None, subset: PerRow | None = None
) -> HypothesisTest:
    """Test by ranks whether treatments differ, when each block (a subject, say) gets each once.

    Values are ranked within their block, so differences between blocks do not matter, and the data
    need not be normal.

    Parameters
    ----------
    y, groups, blocks
        Values with their treatments and blocks; "y ~ treatment | block" with its data; or `y`
        alone, with a row for each block and a column for each treatment, of which incomplete rows
        are left out.

    Returns
    -------
    HypothesisTest
        `statistic` is chi-squared, and `parameter` its degrees of freedom.

    Notes
    -----
    In R: `friedman.test`.

    See Also
    --------
    kruskal_test : For independent groups.
    wilcox_test : For two paired treatments.

    References
    ----------
    Hollander and Wolfe (1973), Nonparametric Statistical Methods, pages 139-146.

    Examples
    --------
    >>> round(friedman_test([[1, 2, 3], [2, 5, 4], [3, 6, 9], [1, 4, 7]]).p_value, 5)
    0.03877
    """
    from scipy.special import chdtrc
    from scipy.stats import rankdata

    if inputs.is_formula(y) and blocks is None:
        values, name = _from_formula(y, inputs.formula_data(groups, data), subset)
    elif inputs.is_tabular(y) and groups is None and blocks is None:
        inputs.refuse_formula_arguments(data, subset)
        values, name = inputs.numeric_frame(y, "y").to_numpy(), data_label(y, "y")
    elif groups is not None and blocks is not None:
        inputs.refuse_formula_arguments(data, subset)
        values = _by_block(y, groups, blocks)
        name = f"{data_label(y, 'y')}, {data_label(groups, 'groups')} and {data_label(blocks, 'blocks')}"
    else:
        raise ArgumentError('Give values with their groups and blocks, a matrix, or "y ~ treatment | block".')
    values = values[~np.isnan(values).any(axis=1)]
    df = values.shape[1] - 1
    ranks = rankdata(values, axis=1) - (df + 2) / 2
    if not ranks.any():
        raise DataError("The test needs at least two groups, and a complete block whose values are not all equal.")
    statistic = float(df * (ranks.sum(axis=0) ** 2).sum() / (ranks**2).sum())
    figures = {"Friedman chi-squared": statistic, "df": df}
    p = float(chdtrc(df, statistic))
    return FriedmanTest(
        method="Friedman rank sum test", data_name=name, figures=figures, p_value=p, by_formula=inputs.is_formula(y)
    )
