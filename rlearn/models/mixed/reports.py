"""What mixed models return and print, laid out as lme4 lays it out."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rlearn.arrays import TEXT, Floats, quantiles
from rlearn.errors import ArgumentError, listing, suggest
from rlearn.language.patterns import abbreviated
from rlearn.report.base import Block, Report, record
from rlearn.report.coefficients import coefficient_blocks
from rlearn.report.layout import Grid, NamedVector, frame_layout
from rlearn.report.numbers import format_number, format_numbers, round_decimals, zap_small
from rlearn.report.settings import settings

if TYPE_CHECKING:
    from plotnine import ggplot

_MOST_CORRELATED = 12


@record
class ByGrouping(Report):
    """A frame for each grouping, as `result["Subject"]` or `result.Subject`."""

    tables: dict[str, pd.DataFrame]

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self.tables:
            raise ArgumentError(f"There is no grouping {name!r}.{suggest(name, self.tables)} See {listing(self)}.")
        return self.tables[name]

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name in vars(self).get("tables", ()):
            return self.tables[name]
        return super().__getattr__(name)  # type: ignore[misc]

    def __iter__(self) -> Iterator[str]:
        return iter(self.tables)

    def __len__(self) -> int:
        return len(self.tables)

    def keys(self) -> list[str]:
        return list(self.tables)

    def blocks(self) -> Iterator[Block]:
        for name, table in self.tables.items():
            yield from (f"${name}" if name.replace(".", "_").isidentifier() else f"$`{name}`", frame_layout(table), "")


@record
class GroupCoefficients(ByGrouping):
    """Each group's own coefficients: the fixed effects plus its random ones."""

    def blocks(self) -> Iterator[Block]:
        yield from super().blocks()
        yield 'attr(,"class")\n[1] "coef.mer"'


@record
class RandomEffects(ByGrouping):
    """The conditional modes. `errors` has their conditional standard deviations, in frames of the same shape."""

    errors: dict[str, pd.DataFrame]

    def blocks(self) -> Iterator[Block]:
        yield from super().blocks()
        yield "with conditional variances for " + "".join(f'"{name}" ' for name in self.tables)

    def tidy(self) -> pd.DataFrame:
        """A row for each effect of each group, as R's `as.data.frame` gives."""
        parts = []
        for name, table in self.tables.items():
            labels = {
                "grpvar": name,
                "term": table.columns.repeat(len(table)),
                "grp": np.tile(table.index, table.shape[1]),
            }
            values = {"condval": table.to_numpy().ravel("F"), "condsd": self.errors[name].to_numpy().ravel("F")}
            parts.append(pd.DataFrame(labels | values))
        return pd.concat(parts, ignore_index=True)

    def plot(self) -> "ggplot":
        """Each group's effects in increasing order, with 95% intervals."""
        from rlearn.plots.groups import effects_plot

        return effects_plot(self.tidy())


@record
class VarianceComponents(ByGrouping):
    """The covariance matrix of each random term. `sigma` is the residual standard deviation, if there is one."""

    sigma: float | None

    def blocks(self) -> Iterator[Block]:
        yield self.grid(settings.fewer_digits(2), with_variances=False)

    def grid(self, digits: int, with_variances: bool, with_deviations: bool = True) -> Grid:
        groups = [name if row == 0 else "" for name, table in self.tables.items() for row in range(len(table))]
        names = [name for table in self.tables.values() for name in table.index]
        variances = [value for table in self.tables.values() for value in np.diag(table)]
        if self.sigma is not None:
            groups, names, variances = [*groups, "Residual"], [*names, ""], [*variances, self.sigma**2]
        columns = {"Groups": groups, "Name": names}
        if with_variances:
            columns["Variance"] = format_numbers(variances, digits)
        if with_deviations:
            columns["Std.Dev."] = format_numbers(np.sqrt(variances), digits)
        widest, decimals = max(map(len, self.tables.values())), max(2, digits - 2)
        cells = np.full((len(groups), widest - 1), "", object)
        start = 0
        for table in self.tables.values():
            rows, places = np.tril_indices(len(table), -1)
            values = round_decimals(correlations(table.to_numpy())[rows, places], decimals)
            cells[start + rows, places] = format_numbers(values, nsmall=decimals, na="NaN")
            start += len(table)
        headers = [*columns, *["Corr", *[""] * widest][: widest - 1]]
        return Grid([""] * len(groups), headers, [*columns.values(), *cells.T.tolist()], left=range(len(headers)))

    def tidy(self) -> pd.DataFrame:
        """A row for each variance and covariance, as R's `as.data.frame` gives."""
        rows: list[tuple[str, str | None, str | None, float, float]] = []
        for name, table in self.tables.items():
            matrix, terms = table.to_numpy(), table.index
            rows += [(name, term, None, matrix[i, i], np.sqrt(matrix[i, i])) for i, term in enumerate(terms)]
            pairs = zip(*np.triu_indices(len(table), 1), strict=True)
            rows += [(name, terms[i], terms[j], matrix[i, j], correlations(matrix)[i, j]) for i, j in pairs]
        if self.sigma is not None:
            rows.append(("Residual", None, None, self.sigma**2, self.sigma))
        return pd.DataFrame(rows, columns=["grp", "var1", "var2", "vcov", "sdcor"]).astype({"var2": TEXT})


@np.errstate(all="ignore")
def correlations(covariance: Floats) -> Floats:
    sizes = np.sqrt(covariance.diagonal())
    return covariance / np.outer(sizes, sizes)


@record
class MixedSummary(Report):
    """`coefficients` is the table of fixed effects, `varcor` the variance components, and `ngrps` counts the groups.

    `aic_tab` has the criteria of fit, and `residuals` the scaled ones. `opening` and `notes` frame the printout.
    """

    opening: tuple[str, ...]
    aic_tab: pd.Series
    residuals: pd.Series
    varcor: VarianceComponents
    ngrps: pd.Series
    coefficients: pd.DataFrame
    vcov: pd.DataFrame
    sigma: float
    notes: tuple[str, ...]
    correlation: bool | None

    def coef(self) -> pd.DataFrame:
        return self.coefficients

    def blocks(self, digits: int | None = None) -> Iterator[Block]:
        digits = digits or settings.fewer_digits()
        yield from (*self.opening, "", criteria_block(self.aic_tab, 1), "")
        quartiles = zap_small(quantiles(self.residuals.to_numpy(), [0, 0.25, 0.5, 0.75, 1]), digits + 1)
        yield "Scaled residuals: "
        yield NamedVector(["Min", "1Q", "Median", "3Q", "Max"], format_numbers(quartiles, digits))
        yield from ("\nRandom effects:", self.varcor.grid(digits, with_variances=True))
        yield sizes_line(len(self.residuals), self.ngrps.to_dict())
        count = len(self.coefficients)
        if count:
            yield from ("\nFixed effects:", *coefficient_blocks(self.coefficients, digits=digits))
        else:
            yield "\nNo fixed effect coefficients"
        if count > 1 and (count <= _MOST_CORRELATED if self.correlation is None else self.correlation):
            yield from ("\nCorrelation of Fixed Effects:", self._correlation_grid())
        yield from self.notes

    def _correlation_grid(self) -> Grid:
        names, matrix = self.vcov.index.tolist(), round_decimals(correlations(self.vcov.to_numpy()), 3)
        cells = np.reshape(format_numbers(matrix.ravel(), nsmall=3), matrix.shape)
        cells[np.triu_indices(len(names))] = ""
        return Grid(
            abbreviated(names, 11)[1:], abbreviated(names, 6)[:-1], cells[1:, :-1].T.tolist(), left=range(len(names))
        )


def title_line(title: str) -> str:
    """Filled as R fills it."""
    return "\n".join(textwrap.wrap(title, settings.width - 1, subsequent_indent="  ", break_on_hyphens=False))


def filled(pieces: Sequence[str]) -> str:
    """As many whole pieces to a line as fit."""
    lines = [pieces[0]]
    for piece in pieces[1:]:
        if len(lines[-1]) + 1 + len(piece) > settings.width:
            lines.append(piece)
        else:
            lines[-1] += f" {piece}"
    return "\n".join(lines)


def criteria_block(criteria: pd.Series, decimals: int) -> Block:
    values = round_decimals(criteria, decimals)
    if len(values) == 1:
        return f"REML criterion at convergence: {format_number(values[0])}"
    return NamedVector(criteria.index.tolist(), [*format_numbers(values[:-1]), f"{values[-1]:.0f}"])


def sizes_line(rows: int, groups: Mapping[str, int]) -> str:
    return f"Number of obs: {rows}, groups:  " + "; ".join(f"{name}, {count}" for name, count in groups.items())
