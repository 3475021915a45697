"""Classical tests that only ports offer, from the publications that R's help pages cite."""

import dataclasses
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

import rlearn
from rlearn.arguments import choose
from rlearn.arrays import Floats
from rlearn.describe.hypotheses.multiple import PairwiseTests
from rlearn.describe.hypotheses.result import (
    HypothesisTest,
    Samples,
    compared_samples,
    named_groups,
    one_sided,
    p_value,
    tail_share,
)
from rlearn.engines.roots import find_root
from rlearn.language.registry import Labels, stats
from rlearn.language.values import RError, Vector, record_of, vec
from rlearn.r.exchange import to_rlearn
from rlearn.r.statistics.tables import table
from rlearn.report.numbers import format_number, number_text

_ALTERNATIVES = ("two.sided", "less", "greater")


def _named(called: Labels, joint: str, usual: str = "x") -> str:
    return joint.join(called) if called else usual


def _chi_squared(method: str, name: str, label: str, statistic: float, df: int) -> HypothesisTest:
    tail = rlearn.pchisq(statistic, df, lower_tail=False)
    return HypothesisTest(method=method, data_name=name, p_value=tail, figures={label: statistic, "df": df})


def _ranks(values: Floats) -> Floats:
    return pd.Series(values).rank().to_numpy()


@stats("fligner.test", spelled="all")
def fligner_test(x: Any, g: Any = None, *, data: Any = None, called: Labels = None) -> HypothesisTest:
    """Conover, Johnson and Johnson (1981): normal scores of the distances from each group's median."""
    groups, name = named_groups(to_rlearn(x), to_rlearn(g), data, None)
    samples = compared_samples(groups, 1)
    ranks = _ranks(np.concatenate([np.abs(sample - np.median(sample)) for sample in samples]))
    scores = rlearn.qnorm((1 + ranks / (len(ranks) + 1)) / 2)
    sizes = np.array([len(sample) for sample in samples])
    sums = np.add.reduceat(scores - scores.mean(), sizes.cumsum() - sizes)
    method, statistic = "Fligner-Killeen test of homogeneity of variances", sums**2 @ (1 / sizes) / scores.var(ddof=1)
    return _chi_squared(
        method, _named(called, " and ", name), "Fligner-Killeen:med chi-squared", statistic, len(sizes) - 1
    )


@stats("mood.test", spelled="all")
def mood_test(
    x: Any, y: Any = None, alternative: str = "two.sided", *, data: Any = None, called: Labels = None
) -> HypothesisTest:
    """With Mielke's (1967) scores for ties. Their variance is fitted to R's observed output."""
    first, second, name, _ = Samples.read(to_rlearn(x), to_rlearn(y), data, None, paired=False)
    first, second = (sample[np.isfinite(sample)] for sample in (first, np.empty(0) if second is None else second))
    pooled, alternative = np.concatenate([first, second]), choose("alternative", alternative, _ALTERNATIVES)
    if not len(first) or not len(second) or len(pooled) < 3:
        raise RError("mood.test needs two samples, with three values between them.")
    squares = (pd.Series(pooled).rank(method="first") - (len(pooled) + 1) / 2) ** 2
    scores = squares.groupby(pooled).transform("mean").to_numpy()
    total, ties = len(pooled), np.unique(pooled, return_counts=True)[1].astype(float)
    lost = ties * (ties**2 - 1) @ (ties**2 - 4 + 15 * (total - ties) ** 2) / (total * (total - 1))
    variance = len(first) * len(second) * ((total + 1) * (total**2 - 4) - lost) / 180
    z = (scores - scores.mean())[: len(first)].sum() / np.sqrt(variance)
    return HypothesisTest(
        method="Mood two-sample test of scale",
        data_name=_named(called, " and ", name),
        p_value=p_value(rlearn.pnorm(z), rlearn.pnorm(-z), alternative),
        figures={"Z": z},
        alternative=alternative,
    )


@stats("prop.trend.test", spelled="all")
def prop_trend_test(x: Vector, n: Vector, score: Vector | None = None, called: Labels = None) -> HypothesisTest:
    """Cochran (1954) and Armitage (1955)."""
    events, trials = x.numbers(), n.numbers()
    scores = np.arange(1.0, x.size + 1) if score is None else score.numbers()
    if not len(events) == len(trials) == len(scores) > 1:
        raise RError("x, n and score must have one length, of at least 2.")
    share, centred = events.sum() / trials.sum(), scores - np.average(scores, weights=trials)
    statistic = (events @ centred) ** 2 / (share * (1 - share) * (trials @ centred**2))
    name = f"{_named(called, ' out of ')} ,\n using scores: {' '.join(map(number_text, scores))}"
    return _chi_squared("Chi-squared Test for Trend in Proportions", name, "X-squared", statistic, 1)


def _poisson_p_value(count: float, mean: float, alternative: str) -> float:
    """Both sides hold the counts that are no likelier than this one."""
    from scipy.stats import poisson

    if alternative != "two.sided":
        return p_value(poisson.cdf(count, mean), poisson.sf(count - 1, mean), alternative)
    if count == mean:
        return 1
    others = np.arange(np.floor(mean) + 1) if count > mean else np.arange(np.ceil(mean), 4 * mean - count + 10)
    rarer = others[poisson.logpmf(others, mean) <= poisson.logpmf(count, mean) + 1e-7]
    if count > mean:
        return poisson.sf(count - 1, mean) + poisson.cdf(rarer.max(initial=-1), mean)
    return poisson.cdf(count, mean) + poisson.sf(rarer.min(initial=np.inf) - 1, mean)


@stats("poisson.test", spelled="all")
def poisson_test(
    x: Vector,
    t: Vector = Vector([1]),
    r: float = 1,
    alternative: str = "two.sided",
    conf_level: float = 0.95,
    called: Labels = None,
) -> HypothesisTest:
    """Two counts are compared by the binomial test of the first, given their sum."""
    counts, times, side = x.numbers(), np.resize(t.numbers(), x.size), choose("alternative", alternative, _ALTERNATIVES)
    if x.size not in (1, 2) or t.size not in (1, x.size) or (counts % 1).any() or min(*counts, *times, r) < 0:
        raise RError("poisson.test needs one or two counts, with their times, and a rate that is not negative.")
    name, count = " time base: ".join([*(called or ["x"]), "1"][:2]), counts[0]
    if x.size == 2:
        share = r * times[0] / (r * times[0] + times[1])
        test = rlearn.binom_test(int(count), int(counts.sum()), share, side, conf_level)  # type: ignore[arg-type]
        shares = np.array([count / counts.sum(), *(test.conf_int or ())])
        estimate, low, high = shares / (1 - shares) * times[1] / times[0]
        method, subject, tail = "Comparison of Poisson rates", "rate ratio", test.p_value
        figures = {"count1": count, "expected count1": share * counts.sum()}
    else:
        beyond = tail_share(conf_level, side)
        limits = rlearn.qchisq([beyond, 1 - beyond], [2 * count, 2 * count + 2]) / 2 / times[0]
        estimate, (low, high) = count / times[0], one_sided(limits[0], limits[1], side, (0, np.inf))
        method, subject, tail = "Exact Poisson test", "event rate", _poisson_p_value(count, r * times[0], side)
        figures = {"number of events": count, "time base": times[0]}
    return HypothesisTest(
        method=method,
        data_name=name,
        p_value=tail,
        figures=figures,
        alternative=side,
        null=(subject, r),
        conf_int=(low, high),
        conf_level=conf_level,
        estimate=pd.Series({subject: estimate}),
    )


def _association_in_strata(counts: Floats) -> tuple[Floats, Floats]:
    """The excess over independence of all cells but the last row and column, and its covariance (Landis, 1978)."""
    excess, covariance = 0.0, 0.0
    for stratum in np.moveaxis(counts, 2, 0):
        total = stratum.sum()
        rows, columns = stratum.sum(axis=1)[:-1], stratum.sum(axis=0)[:-1]
        excess += (stratum[:-1, :-1] - np.outer(rows, columns) / total).ravel()
        spreads = [total * np.diag(margin) - np.outer(margin, margin) for margin in (rows, columns)]
        covariance += np.kron(*spreads) / (total**2 * (total - 1))
    return np.asarray(excess), np.asarray(covariance)


def _common_odds_ratio(counts: Floats) -> tuple[float, float]:
    """Mantel and Haenszel's estimate, and the standard error of its log (Robins, Breslow and Greenland, 1986)."""
    totals = counts.sum(axis=(0, 1))
    (a, b), (c, d) = counts / totals
    agreeing, opposing = a * d * totals, b * c * totals
    variance = ((a + d) / agreeing.sum() + (b + c) / opposing.sum()) @ (
        agreeing / agreeing.sum() + opposing / opposing.sum()
    )
    return agreeing.sum() / opposing.sum(), np.sqrt(variance / 2)


@stats("mantelhaen.test", spelled="every")
def mantelhaen_test(
    x: Vector,
    y: Any = None,
    z: Any = None,
    *,
    alternative: str = "two.sided",
    correct: bool = True,
    conf_level: float = 0.95,
    called: Labels = None,
) -> HypothesisTest:
    counts = (x if y is None else table(x, y, z)).grid
    name = _named([argument[4:] for argument in called or () if argument[:4] in ("x = ", "y = ", "z = ")], " and ")
    if counts.ndim != 3 or min(counts.shape) < 2 or not (counts.sum(axis=(0, 1)) > 1).all():
        raise RError("mantelhaen.test needs a table of three variables, with at least two cases in each stratum.")
    excess, covariance = _association_in_strata(counts)
    if len(excess) > 1:
        statistic = float(excess @ np.linalg.solve(covariance, excess))
        return _chi_squared("Cochran-Mantel-Haenszel test", name, "Cochran-Mantel-Haenszel M^2", statistic, len(excess))
    side = choose("alternative", alternative, _ALTERNATIVES)
    correction = 0.5 if correct and abs(excess[0]) >= 0.5 else 0
    score = (excess[0] - np.copysign(correction, excess[0])) / np.sqrt(covariance[0, 0])
    ratio, error = _common_odds_ratio(counts)
    margin = np.exp(-rlearn.qnorm(tail_share(conf_level, side)) * error)
    return HypothesisTest(
        method=f"Mantel-Haenszel chi-squared test {'with' if correction else 'without'} continuity correction",
        data_name=name,
        p_value=p_value(rlearn.pnorm(score), rlearn.pnorm(-score), side),
        figures={"Mantel-Haenszel X-squared": score**2, "df": 1},
        alternative=side,
        null=("common odds ratio", 1),
        conf_int=one_sided(ratio / margin, ratio * margin, side, (0, np.inf)),
        conf_level=conf_level,
        estimate=pd.Series({"common odds ratio": ratio}),
    )


def _pairwise(names: list[str], test: Callable[[int, int], HypothesisTest], adjust: str, name: str) -> PairwiseTests:
    """`test` compares a later group with an earlier one."""
    if len(names) < 2:
        raise RError("At least two groups are needed.")
    pairs = list(itertools.combinations(range(len(names)), 2))
    tests = [test(later, earlier) for earlier, later in pairs]
    adjust = choose("p.adjust.method", adjust, ("holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "fdr", "none"))
    tails, (columns, rows) = np.full((len(names) - 1,) * 2, np.nan), np.array(pairs).T
    tails[rows - 1, columns] = rlearn.p_adjust([each.p_value for each in tests], adjust)  # type: ignore[arg-type]
    grid = pd.DataFrame(tails, names[1:], names[:-1])
    return PairwiseTests(method=tests[0].method, data_name=name, p_value=grid, p_adjust_method=adjust)


@stats("pairwise.wilcox.test", spelled="all")
def pairwise_wilcox_test(
    x: Vector,
    g: Vector,
    p_adjust_method: str = "holm",
    paired: bool = False,
    *,
    alternative: str = "two.sided",
    exact: bool | None = None,
    correct: bool = True,
    called: Labels = None,
) -> PairwiseTests:
    groups, name = named_groups(to_rlearn(x), to_rlearn(g), None, None)
    samples = list(groups.values())
    options: dict[str, Any] = {"alternative": alternative, "paired": paired, "exact": exact, "correct": correct}

    def test(later: int, earlier: int) -> HypothesisTest:
        return rlearn.wilcox_test(samples[later], samples[earlier], **options)

    return _pairwise(list(groups), test, p_adjust_method, _named(called, " and ", name))


@stats("pairwise.prop.test", spelled="all")
def pairwise_prop_test(
    x: Vector,
    n: Vector | None = None,
    p_adjust_method: str = "holm",
    *,
    alternative: str = "two.sided",
    correct: bool = True,
    called: Labels = None,
) -> PairwiseTests:
    if x.is_matrix and x.grid.shape[1] == 2:
        events, trials, labels = x.grid[:, 0], x.grid.sum(axis=1), x.axis(0)
    elif n is not None and n.size == x.size:
        events, trials, labels = x.numbers(), n.numbers(), x.labels
    else:
        raise RError("Give x and n of one length, or a table with two columns.")
    options: dict[str, Any] = {"alternative": alternative, "correct": correct}

    def test(*pair: int) -> HypothesisTest:
        return rlearn.prop_test(events[list(pair)], trials[list(pair)], **options)

    names = [str(number + 1) for number in range(len(events))] if labels is None else list(labels)
    tests = _pairwise(names, test, p_adjust_method, _named(called, " out of "))
    return dataclasses.replace(tests, method="Pairwise comparison of proportions")


@stats("power.anova.test")
def power_anova_test(
    groups: float | None = None,
    n: float | None = None,
    between_var: float | None = None,
    within_var: float | None = None,
    sig_level: float | None = 0.05,
    power: float | None = None,
) -> Vector:
    known: dict[str, Any] = {"groups": groups, "n": n, "between.var": between_var, "within.var": within_var}
    known |= {"sig.level": sig_level, "power": power}
    unknown = [name for name, value in known.items() if value is None]
    if len(unknown) != 1:
        raise RError("Exactly one of groups, n, between.var, within.var, sig.level and power must be NULL.")

    def power_at(value: float) -> float:
        count, size, between, within, level, _ = (known | {unknown[0]: value}).values()
        df = count - 1, (size - 1) * count
        return rlearn.pf(
            rlearn.qf(level, *df, lower_tail=False), *df, df[0] * size * between / within, lower_tail=False
        )

    if power is None:
        known["power"] = power_at(0)
    else:
        variance = between_var or within_var or 1
        ranges = {"groups": (2, 100), "n": (2, 1e5), "sig.level": (1e-10, 1 - 1e-10)}
        low, high = ranges.get(unknown[0], (1e-7 * variance, 1e7 * variance))
        if (power_at(low) - power) * (power_at(high) - power) > 0:
            raise RError(f"No value of {unknown[0]} gives a power of {power:g}.")
        known[unknown[0]] = find_root(lambda value: power_at(value) - power, low, high)
    method, note = "Balanced one-way analysis of variance power calculation", "n is number in each group"
    rows = "\n".join(f"{name:>15} = {format_number(value)}" for name, value in known.items())
    fields = {name: vec(float(value)) for name, value in known.items()} | {"note": note, "method": method}
    return record_of(fields, classes=("printout",), extras={"text": f"\n     {method} \n\n{rows}\n\nNOTE: {note}\n"})
