"""Linear functions of a model's coefficients under labels: marginal means, or contrasts of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arguments import Level, checked
from rlearn.arrays import Booleans, Floats
from rlearn.core.model import Model
from rlearn.errors import ArgumentError, warn
from rlearn.models.means import families
from rlearn.models.means.adjustments import Adjust, Comparisons, adjustment_note, for_intervals
from rlearn.models.means.coefficients import unit_columns
from rlearn.models.means.freedom import estimates_under
from rlearn.models.means.grid import require_known
from rlearn.models.means.scales import Scale
from rlearn.models.means.tables import MeansTable, by_groups
from rlearn.report.base import Block, Report, record

if TYPE_CHECKING:
    from plotnine import ggplot

Names: TypeAlias = str | Sequence[str]
Type: TypeAlias = Literal["link", "response"]
Side: TypeAlias = Literal["=", ">", "<", "two-sided", "right", "left"]

_SIDES = {">": 1, "right": 1, "<": -1, "left": -1}


def as_names(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(dict.fromkeys(names))


@record
class LinearFunctions:
    """Estimates, and what combining them needs. Each field has a row for each estimate.

    Rows of `roots` have the covariances as inner products. `defects` is zero, up to rounding, where the data determine
    the estimate. `rows` are the weights of the model's coefficients.
    """

    values: Floats
    roots: Floats
    defects: Floats
    rows: Floats

    def combined(self, weights: Any) -> "LinearFunctions":
        return LinearFunctions(**{name: weights @ part for name, part in vars(self).items()})

    @property
    def estimable(self) -> Booleans:
        return np.abs(self.defects).max(axis=1, initial=0) < 1e-6


@record
class MarginalMeans(Report):
    """Marginal means, or contrasts of them. They print as their `summary`, and `[name]` reads one of its columns.

    `term` names the variables that contrasts compare, and `paired_by` holds the by-variables within which they are all
    the pairs. `df_model` is the model, kept only if each estimate has degrees of freedom of its own.

    Attributes
    ----------
    table
        The printed table, as a frame.
    """

    labels: pd.DataFrame
    functions: LinearFunctions
    df: float
    df_model: Model | None
    scale: Scale | None
    df_method: str | None = None
    column: str = "emmean"
    by: tuple[str, ...] = ()
    averaged: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()  # remarks that do not hold for contrasts
    type: str = "link"
    level: float = 0.95
    adjust: str = "none"
    infer: tuple[bool, bool] = (True, False)
    term: str | None = None
    paired_by: tuple[str, ...] | None = None

    def blocks(self) -> Iterator[Block]:
        return self.summary().blocks()

    @property
    def table(self) -> pd.DataFrame:
        """The printed numbers, as a frame."""
        return self.summary().table

    def __getitem__(self, name: str) -> pd.Series:
        return self.summary()[name]

    def with_settings(
        self,
        infer: bool | Sequence[bool] | None = None,
        level: float | None = None,
        adjust: str | None = None,
        by: Names | None = None,
        type: str | None = None,
    ) -> "MarginalMeans":
        """The same estimates, with other defaults for their summary."""
        changes: dict[str, Any] = {"level": level, "adjust": adjust, "type": type}
        if infer is not None:
            if np.size(infer) not in (1, 2):
                raise ArgumentError("infer must be True, False, or two of these: for intervals, and for tests.")
            changes["infer"] = tuple(np.resize(np.asarray(infer, dtype=bool), 2).tolist())
        if by is not None:
            changes["by"] = as_names(by)
            require_known(changes["by"], self.labels.columns.tolist(), "by")
            if len(changes["by"]) == self.labels.shape[1]:
                raise ArgumentError("by names every variable of the means, which leaves none within a group.")
        return replace(self, **{name: value for name, value in changes.items() if value is not None})

    @checked
    def summary(
        self,
        infer: bool | Sequence[bool] | None = None,
        level: Level | None = None,
        adjust: Adjust | None = None,
        by: Names | None = None,
        type: Type | None = None,
        null: float = 0,
        side: Side = "=",
    ) -> MeansTable:
        """The table. `infer=True` gives intervals and tests; a pair chooses each, in that order.

        Adjustments apply within each group of `by`, and `by=[]` makes one family of all rows. `null` is the value under
        the null hypothesis, on the link scale, and `side` the alternative.
        """
        return self.with_settings(infer, level, adjust, by, type)._tabulated(null, _SIDES.get(side, 0))

    def _tabulated(self, null: float, side: int) -> MeansTable:
        known = self.functions.estimable
        estimates = np.where(known, self.functions.values, np.nan)
        errors = np.where(known, np.linalg.norm(self.functions.roots, axis=1), np.nan)
        df = self._degrees_of_freedom(known)
        is_normal = not np.isfinite(df).any()
        groups = by_groups(self.labels, self.by)
        method = self._method(side) if max(map(len, groups)) > 1 and known.any() else "none"
        groups = [rows[known[rows]] for rows in groups if known[rows].any()]
        compared = [Comparisons(self.functions.roots[rows], side) for rows in groups]

        back = self._way_back
        centres, slopes = back.undo(estimates)
        values = {back.column: centres, "SE": np.abs(slopes) * errors, "df": df}
        df = np.where(np.isnan(df), np.inf, df)
        notes = self._opening_notes()
        if self.infer[0]:
            margins, interval_method = np.full(len(df), np.nan), for_intervals(method)
            for rows, family in zip(groups, compared, strict=True):
                margins[rows] = errors[rows] * family.critical_values(interval_method, self.level, df[rows])
            lower = estimates - (np.inf if side < 0 else margins)
            upper = estimates + (np.inf if side > 0 else margins)
            names = ("asymp.LCL", "asymp.UCL") if is_normal else ("lower.CL", "upper.CL")
            ends = [back.undo(lower)[0], back.undo(upper)[0]]
            values |= dict(zip(names, np.where(slopes < 0, ends[::-1], ends), strict=True))
            notes.append(f"Confidence level used: {self.level:.15g}")
            if method != "none":
                notes.append(f"Conf-level adjustment: {adjustment_note(interval_method, compared, 'estimates')}")
            if back.steps:
                notes.append(f"Intervals are back-transformed from the {back.label} scale")
        if self.infer[1]:
            with np.errstate(all="ignore"):
                statistics = (estimates - null) / errors
            p_values = np.full(len(df), np.nan)
            for rows, family in zip(groups, compared, strict=True):
                p_values[rows] = family.p_values(method, statistics[rows], df[rows])
            nulls = back.undo(np.full(len(df), float(null)))[0]
            if nulls.any():
                values["null"] = nulls
            values |= {"z.ratio" if is_normal else "t.ratio": statistics, "p.value": p_values}
            notes += _test_notes(method, compared, side, back)
        return MeansTable(
            labels=self._shown_labels(),
            values=pd.DataFrame(values),
            by=self.by,
            notes=tuple(notes),
            is_adjusted=method != "none",
        )

    @property
    def _way_back(self) -> Scale:
        if self.type == "response" and self.scale is not None and self.scale.steps:
            return self.scale
        return Scale(label="", steps=(), column=self.column)

    def _shown_labels(self) -> pd.DataFrame:
        """Differences that are turned into ratios say so."""
        labels = self.labels.copy()
        if self.term is not None and self._way_back.steps:
            for name in labels.columns:
                if name == "contrast" or name.rpartition("_")[2] in families.ADJUSTMENTS:
                    labels[name] = _as_levels([text.replace(" - ", " / ") for text in labels[name]])
        return labels

    def _degrees_of_freedom(self, known: Booleans) -> Floats:
        df = np.where(known, self.df, np.nan)
        if self.df_model is not None:
            estimates = estimates_under(self.df_model, self.df_method)
            df[known] = [estimates.df_of(row) for row in self.functions.rows[known]]
        return df

    def _method(self, side: int) -> str:
        is_all_pairs = self.paired_by is not None and set(self.paired_by) == set(self.by)
        if self.adjust == "tukey" and not is_all_pairs:
            warn('adjust="tukey" was changed to "sidak": it suits only one set of pairwise comparisons.')
            return "sidak"
        return "sidak" if side and self.adjust in ("tukey", "dunnettx") else self.adjust

    def _opening_notes(self) -> list[str]:
        notes = [f"Results are averaged over the levels of: {', '.join(self.averaged)}"] if self.averaged else []
        notes += [*self.remarks, *self.cautions]
        if self.scale is not None and not self.scale.steps:
            notes.append(
                f"Note: contrasts are still on the {self.scale.label} scale. Consider using\n"
                "      regrid() if you want contrasts of back-transformed estimates."
            )
        elif self.scale is not None and self.type == "link":
            notes.append(f"Results are given on the {self.scale.label} (not the response) scale.")
        return notes

    def confint(self, parm: None = None, level: float | None = None, **options: Any) -> MeansTable:
        """The summary with intervals alone. It takes the options of `summary`."""
        if parm is not None:
            raise ArgumentError("Marginal means have no parm. Choose levels with at= in emmeans, or rows of .table.")
        return self.summary((True, False), level, **options)

    @checked
    def tidy(self, conf_int: bool = False, conf_level: Level | None = None, **options: Any) -> pd.DataFrame:
        """A row for each estimate, with its test, as in broom. It takes the options of `summary`."""
        options = {"infer": (conf_int, True), "level": conf_level, **options}
        summary = self.summary(**options)
        table = summary.tidy()
        if self.term is None or "contrast" not in self.labels:
            return table
        labels = table[list(summary.by)].assign(term=self.term, contrast=table["contrast"])
        labels["null.value"] = float(options.get("null", 0))
        return pd.concat([labels, table.drop(columns=[*summary.by, "contrast"])], axis=1)

    @checked
    def plot(
        self,
        level: Level | None = None,
        adjust: Adjust | None = None,
        by: Names | None = None,
        type: Type | None = None,
    ) -> "ggplot":
        """The estimates with their intervals, in a panel for each by-group."""
        return self.summary((True, False), level, adjust, by, type).plot()

    def vcov(self) -> pd.DataFrame:
        """The covariance matrix of the estimates, on the link scale."""
        roots = np.where(self.functions.estimable[:, None], self.functions.roots, np.nan)
        names = families.row_labels(self.labels)
        return pd.DataFrame(roots @ roots.T, names, names)

    def regrid(self) -> "MarginalMeans":
        """The estimates on the scale of the response, with the delta method's covariance."""
        if self.scale is None or not self.scale.steps:
            return self
        known, functions = self.functions.estimable, self.functions
        values, slopes = self.scale.undo(np.where(known, functions.values, 1))
        moved = LinearFunctions(
            values=values,
            roots=slopes[:, None] * functions.roots,
            defects=unit_columns(~known),
            rows=slopes[:, None] * functions.rows,
        )
        labels = replace(self, type="response")._shown_labels()
        return replace(self, labels=labels, functions=moved, scale=None, column=self.scale.column)

    def contrasted(
        self, method: str | Mapping[str, Any], ref: str | None = None, reverse: bool = False, column: str = "contrast"
    ) -> "MarginalMeans":
        """One family of contrasts within each by-group, named in `column`."""
        from scipy.sparse import block_diag

        within = self.labels.drop(columns=list(self.by))
        names = families.row_labels(within, prefixed=column == "contrast")
        groups = by_groups(self.labels, self.by)
        labelled = [[names[row] for row in rows] for rows in groups]
        if isinstance(method, str):
            adjust = families.ADJUSTMENTS[method]
            parts = [families.family(method, labels, ref, reverse) for labels in labelled]
        elif ref is not None or reverse:
            raise ArgumentError("ref and reverse do not apply to contrasts whose weights are given.")
        else:
            adjust = "none"
            parts = [families.custom(method, labels) for labels in labelled]
        weights = block_diag([part.weights for part in parts], "csc")[:, np.argsort(np.concatenate(groups))]
        weights.eliminate_zeros()
        firsts = np.repeat([rows[0] for rows in groups], [len(part.names) for part in parts])
        labels = self.labels.iloc[firsts][list(self.by)].reset_index(drop=True)
        labels = labels.rename(columns={column: f"{column}1"})
        by = tuple(labels.columns)
        labels.insert(0, column, _as_levels([name for part in parts for name in part.names]))
        sum_to_zero = np.allclose(weights.sum(axis=1), 0)
        return replace(
            self,
            labels=labels,
            functions=self.functions.combined(weights),
            scale=None if self.scale is None else self.scale.of_contrasts(sum_to_zero),
            column="estimate",
            cautions=(),
            by=by,
            adjust=adjust,
            infer=(False, True),
            term="*".join(within.columns),
            paired_by=by if adjust == "tukey" else None,
        )


def _as_levels(texts: list[str]) -> pd.Categorical:
    return pd.Categorical(texts, list(dict.fromkeys(texts)))


def _test_notes(method: str, compared: list[Comparisons], side: int, back: Scale) -> list[str]:
    notes = [] if method == "none" else [f"P value adjustment: {adjustment_note(method, compared, 'tests')}"]
    if side:
        notes.append(f"P values are {'right' if side > 0 else 'left'}-tailed")
    if back.steps:
        notes.append(f"Tests are performed on the {back.label} scale")
    return notes


@record
class MeansAndContrasts(Report):
    """What specs such as "pairwise ~ a" give: the `emmeans`, and their `contrasts`.

    Attributes
    ----------
    emmeans, contrasts
        The two parts of the result, if `specs` asks for contrasts.
    """

    emmeans: MarginalMeans | MeansTable
    contrasts: MarginalMeans | MeansTable

    def blocks(self) -> Iterator[Block]:
        for name, part in vars(self).items():
            yield f"${name}"
            yield from part.blocks()
            yield ""

    def _both(self, method: str, *arguments: Any, **options: Any) -> "MeansAndContrasts":
        parts = {name: getattr(part, method)(*arguments, **options) for name, part in vars(self).items()}
        return MeansAndContrasts(**parts)

    def summary(self, **options: Any) -> "MeansAndContrasts":
        """The summaries of both parts."""
        return self._both("summary", **options)

    def confint(self, parm: None = None, level: float | None = None, **options: Any) -> "MeansAndContrasts":
        """The intervals of both parts."""
        return self._both("confint", parm, level, **options)

    def tidy(self, **options: Any) -> pd.DataFrame:
        """The contrasts, as in broom."""
        return self.contrasts.tidy(**options)

    def plot(self, **options: Any) -> "ggplot":
        """The means with their intervals."""
        return self.emmeans.plot(**options)
