"""What linear and generalized mixed models share."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeAlias

import numpy as np
import pandas as pd

from rlearn.arguments import Level, choose
from rlearn.arrays import Data, Floats, Integers
from rlearn.core.model import SupervisedModel
from rlearn.core.request import call_text
from rlearn.engines.mixed.profile import Parameter, Profile
from rlearn.engines.mixed.search import Estimates
from rlearn.errors import ArgumentError, FormulaError
from rlearn.formula.frame import Blueprint, ModelFrame
from rlearn.formula.terms import Formula
from rlearn.models.inference import estimates as inference
from rlearn.models.linear.inference import limit_labels, positions_of, quantile, tidy_coefficients
from rlearn.models.linear.tables import LogLik
from rlearn.models.mixed import reports
from rlearn.models.mixed.groups import RandomTerm, expand, spelled_out
from rlearn.report.base import Block, record
from rlearn.report.layout import series_layout
from rlearn.report.settings import settings
from rlearn.syntax.deparse import deparse

if TYPE_CHECKING:
    from plotnine import ggplot

# None for every random term; "NA", NaN or "~ 0" for none; or a formula of some.
ReForm: TypeAlias = str | float | None


@record
class MixedModel(SupervisedModel):
    """A mixed model. `kept` lists the columns of the fixed design that are not aliased.

    Attributes
    ----------
    converged
        Whether the search for the variances settled.
    """

    has_sigma: ClassVar[bool]

    random: tuple[RandomTerm, ...]
    groups: tuple[Integers, ...]  # of the training rows, for each term
    kept: Integers
    estimates: Estimates
    maxit: int

    # What each kind supplies.

    def _title(self, in_summary: bool) -> list[str]:
        raise NotImplementedError

    def _covariance(self) -> Floats:
        raise NotImplementedError

    def _coefficient_table(self) -> pd.DataFrame:
        raise NotImplementedError

    def _profile(self) -> Profile:
        raise NotImplementedError

    def _residuals(self, type: str) -> Floats:
        raise NotImplementedError

    def _criterion(self) -> float:
        """Minus twice the log-likelihood."""
        return self.estimates.criterion

    # Estimates.

    @property
    def converged(self) -> bool:
        return self.estimates.converged

    @property
    def df_residual(self) -> int:
        return self.nobs() - int(self.log_lik().df)

    @property
    def fixed_blueprint(self) -> Blueprint:
        """Makes the fixed part's frame from new data, which need no groups. `kept` picks its design's columns."""
        return self._blueprint_with([])

    def fixef(self) -> pd.Series:
        """The fixed effects. As in lme4, aliased columns are left out."""
        names = self.frame.blueprint.design().names
        return pd.Series(self.estimates.beta, [names[column] for column in self.kept], copy=True)

    def vcov(self) -> pd.DataFrame:
        """The covariance matrix of the fixed effects."""
        names = self.fixef().index
        return pd.DataFrame(self._covariance(), names, names, copy=True)

    def estimates_for(self) -> inference.Estimates:
        """With a place for each aliased column too."""
        names = self.frame.blueprint.design().names
        values, covariance = np.full(len(names), np.nan), np.full((len(names), len(names)), np.nan)
        values[self.kept], covariance[np.ix_(self.kept, self.kept)] = self.estimates.beta, self._covariance()
        return inference.usual_estimates(
            self,
            values=pd.Series(values, names),
            covariance=covariance,
            df=math.inf,
            blueprint=self.fixed_blueprint,
            term_tests=("Chisq",),
        )

    def _by_grouping(self, values: Sequence[Floats]) -> dict[str, pd.DataFrame]:
        parts: dict[str, list[pd.DataFrame]] = {}
        for term, matrix in zip(self.random, values, strict=True):
            table = pd.DataFrame(matrix, term.grouping.labels, term.design.names, copy=True)
            parts.setdefault(term.grouping.name, []).append(table)
        return {name: pd.concat(tables, axis=1) for name, tables in parts.items()}

    def ranef(self) -> reports.RandomEffects:
        """Each group's most likely departure from the fixed effects."""
        errors = [np.sqrt(np.einsum("gii->gi", spread).clip(0)) for spread in self.estimates.spreads]
        return reports.RandomEffects(tables=self._by_grouping(self.estimates.modes), errors=self._by_grouping(errors))

    def coef(self) -> reports.GroupCoefficients:
        """Each group's own coefficients: the fixed effects plus its random ones."""
        fixed, random = self.fixef(), self._by_grouping(self.estimates.modes)
        only_random = dict.fromkeys(name for table in random.values() for name in table if name not in fixed)
        fixed = fixed.reindex([*only_random, *fixed.index], fill_value=0.0)
        summed = {name: table.T.groupby(level=0).sum().T for name, table in random.items()}
        tables = {name: table.reindex(columns=fixed.index, fill_value=0.0) + fixed for name, table in summed.items()}
        return reports.GroupCoefficients(tables=tables)

    def var_corr(self) -> reports.VarianceComponents:
        """The variances and correlations of the random effects."""
        tables, seen = {}, Counter[str]()
        for term, root in zip(self.random, self.estimates.roots, strict=True):
            name, names = term.grouping.name, term.design.names
            label = f"{name}.{seen[name]}" if seen[name] else name
            tables[label] = pd.DataFrame(self.sigma() ** 2 * root @ root.T, names, names)
            seen[name] += 1
        return reports.VarianceComponents(tables=tables, sigma=self.sigma() if self.has_sigma else None)

    def sigma(self) -> float:
        """The residual standard deviation; 1 for a binomial or Poisson model."""
        return self.estimates.sigma

    def ngrps(self) -> pd.Series:
        """The number of groups in each grouping."""
        return pd.Series({term.grouping.name: len(term.grouping) for term in self.random})

    def is_singular(self) -> bool:
        """Whether a variance is estimated as zero, or some random effects as perfectly correlated."""
        return self.estimates.singular

    def log_lik(self) -> LogLik:
        """The log-likelihood; under REML, the restricted one."""
        df = len(self.kept) + len(self.estimates.theta) + self.has_sigma
        return LogLik(-self._criterion() / 2, df, self.nobs())

    # Printouts.

    @property
    def printed_formula(self) -> Formula:
        formula = self.training.request.formula
        return Formula(formula.left, spelled_out(formula.right))

    def _opening(self, in_summary: bool) -> tuple[str, ...]:
        spelled = self.training.request.spelled
        given = [name for name in ("data", "weights", "offset", "subset") if name in spelled]
        lines = [f"{name.title():>7}: {deparse(spelled[name])}" for name in given]
        formula = reports.filled(["Formula:", *call_text(self.printed_formula.node).split("\n")])
        return (*self._title(in_summary), formula, *lines)

    def _criteria(self) -> pd.Series:
        likelihood = self.log_lik()
        values = [likelihood.aic(), likelihood.bic(), likelihood, -2 * likelihood, self.df_residual]
        return pd.Series(values, ["AIC", "BIC", "logLik", "-2*log(L)", "df.resid"], float)

    def _notes(self) -> Iterator[str]:
        dropped = self.frame.blueprint.design().width - len(self.kept)
        if dropped:
            columns = "1 column / coefficient" if dropped == 1 else f"{dropped} columns / coefficients"
            yield f"fit warnings:\nfixed-effect model matrix is rank deficient so dropping {columns}"
        if self.is_singular():
            yield "boundary (singular) fit: see help(is_singular)"
        if not self.converged:
            yield "Model failed to converge"

    def blocks(self) -> Iterator[Block]:
        digits = settings.fewer_digits()
        yield from (*self._opening(in_summary=False), reports.criteria_block(self._criteria(), 4))
        yield from ("Random effects:", self.var_corr().grid(digits, with_variances=False))
        yield reports.sizes_line(len(self.frame), self.ngrps().to_dict())
        if len(self.kept):
            yield from ("Fixed Effects:", series_layout(self.fixef(), digits, gap=2))
        else:
            yield "No fixed effect coefficients"
        yield from self._notes()

    def summary(self, correlation: bool | None = None) -> reports.MixedSummary:
        """The variance components and the fixed effects. Their `correlation` is shown by default for up to 12."""
        return reports.MixedSummary(
            opening=self._opening(in_summary=True),
            aic_tab=self._criteria(),
            residuals=pd.Series(self._residuals("pearson") / self.sigma(), self.frame.index),
            varcor=self.var_corr(),
            ngrps=self.ngrps(),
            coefficients=self._coefficient_table(),
            vcov=self.vcov(),
            sigma=self.sigma(),
            notes=tuple(self._notes()),
            correlation=correlation,
        )

    def tidy(
        self,
        effects: Literal["all", "fixed", "ran_pars"] = "all",
        conf_int: bool = False,
        conf_level: Level = 0.95,
        exponentiate: bool = False,
    ) -> pd.DataFrame:
        """The fixed effects, then the standard deviations and correlations, as in broom.mixed. Intervals are Wald's."""
        table = self._coefficient_table().rename_axis("term")
        df = table.pop("df") if "df" in table else None
        limits = self._wald_limits(conf_level, df) if conf_int else None
        has_p = table.shape[1] == 4
        fixed = tidy_coefficients(table if has_p else table.assign(p=math.nan), limits, exponentiate)
        if df is not None:
            fixed.insert(4, "df", df.to_numpy())
        fixed.insert(0, "effect", "fixed")
        fixed = fixed if has_p else fixed.drop(columns="p.value")
        if effects == "fixed":
            return fixed
        parts = self.var_corr().tidy()
        deviations = "sd__" + parts["var1"].fillna("Observation")
        terms = deviations.where(
            parts["var2"].isna(), "cor__" + parts["var1"].fillna("") + "." + parts["var2"].fillna("")
        )
        random = pd.DataFrame({"effect": "ran_pars", "group": parts["grp"], "term": terms, "estimate": parts["sdcor"]})
        if effects == "ran_pars":
            return random
        return pd.concat([fixed, random], ignore_index=True)[["effect", "group", *fixed.columns[1:]]]

    def _figures(self) -> dict[str, Any]:
        return {"sigma": self.sigma(), **self.log_lik().criteria(), "df.residual": self.df_residual}

    # Intervals.

    def _wald_limits(self, level: float, df: pd.Series | None = None) -> Floats:
        widths = quantile(level) if df is None else np.array([quantile(level, each) for each in df])
        return self.estimates.beta[:, None] + np.outer(widths * np.sqrt(self._covariance().diagonal()), [-1, 1])

    def _variance_parameters(self, old_names: bool) -> dict[str, Parameter]:
        found = []
        for t, term in enumerate(self.random):
            names, group = term.design.names, term.grouping.name
            found += [(f"sd_{name}|{group}", Parameter("sd", t, i)) for i, name in enumerate(names)]
            for i, j in itertools.combinations(range(len(names)), 2):
                found.append((f"cor_{names[j]}.{names[i]}|{group}", Parameter("correlation", t, i, j)))
        if old_names:
            found = [(f".sig{number:02}", parameter) for number, (_, parameter) in enumerate(found, 1)]
        if self.has_sigma:
            found.append((".sigma" if old_names else "sigma", Parameter("sigma")))
        return dict(found)

    def confint(
        self,
        parm: str | Sequence[str] | None = None,
        level: Level = 0.95,
        method: Literal["profile", "Wald", "wald"] = "profile",
        old_names: bool = True,
    ) -> pd.DataFrame:
        """Confidence intervals from the profile likelihood or, for the fixed effects alone, from their errors.

        `parm` has names, or is "theta_" for the variance parameters or "beta_" for the fixed effects.
        `old_names=False` names the former by what they are, instead of .sig01 and so on.
        """
        variances = self._variance_parameters(old_names)
        fixed = {name: Parameter("fixed", first=j) for j, name in enumerate(self.fixef().index)}
        parameters = variances | fixed
        if isinstance(parm, str):
            parm = {"theta_": list(variances), "beta_": list(fixed)}.get(parm, [parm])
        names = [list(parameters)[position] for position in positions_of(parm, list(parameters))]
        if method != "profile":
            return pd.DataFrame(self._wald_limits(level), list(fixed), limit_labels(level)).reindex(names)
        profile, reach = self._profile(), quantile(level)
        limits = [[profile.limit(parameters[name], side * reach) for side in (-1, 1)] for name in names]
        return pd.DataFrame(limits, names, limit_labels(level))

    # Predictions.

    def _blueprint_with(self, chosen: Sequence[int]) -> Blueprint:
        """Asks only for the variables of the fixed part and of these terms, and lets new groups through."""
        blueprint, terms = self.frame.blueprint, self.frame.terms
        fixed = replace(terms, random=(), random_places=())
        coded = set(fixed.predictors).union(*(self.random[t].variables for t in chosen))
        grouping = {label for t in chosen for label in self.random[t].grouping.variables} - coded
        if chosen:  # as terms, so that they count as predictors
            fixed = replace(fixed, terms=(*fixed.terms, *zip(coded | grouping)))
        prototypes = blueprint.prototypes | dict.fromkeys(grouping, np.empty(0))
        designs = {"contrasts": blueprint.design()}
        return replace(blueprint, terms=fixed, prototypes=prototypes, _designs=designs)  # type: ignore[arg-type]

    def _frame_with(self, newdata: Data | None, chosen: Sequence[int]) -> ModelFrame:
        return self.frame if newdata is None else self._blueprint_with(chosen).frame(newdata)

    def frame_for(self, newdata: Data | None) -> ModelFrame:
        return self._frame_with(newdata, range(len(self.random)))

    def _chosen_terms(self, re_form: ReForm) -> list[int]:
        if re_form is None:
            return list(range(len(self.random)))
        if re_form == "NA" or pd.isna(re_form):
            return []
        if not isinstance(re_form, str):
            raise ArgumentError('re_form must be "NA", for no random effects, or a formula such as "~ (1 | id)".')
        own = [(set(term.grouping.variables), term.design.names) for term in self.random]
        terms = Formula.read(re_form).terms()
        wanted = [(set(variables), design.names) for variables, design in expand(terms.random, self.frame)]
        if terms.terms or any(term not in own for term in wanted):
            raise FormulaError(f"re_form may have only whole random terms, in parentheses, of {self.printed_formula}.")
        return [t for t, term in enumerate(own) if term in wanted]

    def _linear_predictor(
        self, frame: ModelFrame, chosen: Sequence[int] | None = None, allow_new: bool = True
    ) -> Floats:
        if not len(frame):
            return np.empty(0)
        beta = np.zeros(self.frame.blueprint.design().width)
        beta[self.kept] = self.estimates.beta
        eta = frame.times(beta) if frame.offset is None else frame.times(beta) + frame.offset
        for t in range(len(self.random)) if chosen is None else chosen:
            term, modes = self.random[t], self.estimates.modes[t]
            codes = self.groups[t] if frame is self.frame else term.grouping.codes(frame, allow_new)
            eta += np.einsum("ij,ij->i", term.columns(frame), modes[codes]) * (codes >= 0)
        return eta

    def _mean(self, eta: Floats) -> Floats:
        return eta

    def response_for(self, frame: ModelFrame) -> Floats:
        """New groups, as in a fold, are at the population's average."""
        return self._mean(self._linear_predictor(frame))

    def _chosen_type(self, type: str | None) -> str:
        if type is None:
            return self._prediction_type(None)
        return choose("type", type, ("link", "response", "prob", "class"))

    def predict(
        self,
        newdata: Data | None = None,
        type: str | None = None,
        re_form: ReForm = None,
        allow_new_levels: bool = False,
    ) -> Any:
        """Predictions of the type "link", "response" or, for two classes, "prob" or "class".

        They include each group's random effects. `re_form="NA"` leaves those out, and a formula such as "~ (1 | id)"
        keeps some. With `allow_new_levels`, a group that the model never saw gets effects of zero.
        """
        type, chosen = self._chosen_type(type), self._chosen_terms(re_form)
        frame = self._frame_with(newdata, chosen)
        eta = self._linear_predictor(frame, chosen, allow_new_levels)
        mu = self._mean(eta)
        if type == "prob":
            return frame.label(np.column_stack([1 - mu, mu]), self.classes.levels)
        if type == "class":
            return self.classes.label(frame, (mu > 0.5).astype(np.intp), newdata)
        return frame.label(eta if type == "link" else mu)

    def fitted(self) -> pd.Series:
        """The fitted means, with each group's random effects."""
        return self.predictions_for("response", None)

    def residuals(
        self, type: Literal["response", "pearson", "deviance", "working"] | None = None, scaled: bool = False
    ) -> pd.Series:
        """By default of the type "response" for `lmer`, and "deviance" for `glmer`. `scaled` divides by sigma."""
        values = self._residuals(type or ("response" if self.has_sigma else "deviance"))
        return self.frame.label(values / self.sigma() if scaled else values)

    def plot(self, which: Literal["residuals", "qq", "ranef"] = "residuals") -> "ggplot":
        """Pearson residuals against fitted values, their normal quantile plot, or the random effects."""
        from rlearn.plots import groups

        if which == "ranef":
            return self.ranef().plot()
        if which == "qq":
            return groups.quantile_plot(self._residuals("pearson") / self.sigma(), self.formula)
        return groups.residual_plot(self.response_for(self.frame), self._residuals("pearson"), self.formula)
