"""Functions of marginal means."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from rlearn.arguments import Level, checked
from rlearn.arrays import Data
from rlearn.describe import charts
from rlearn.errors import ArgumentError, counted
from rlearn.models.means.adjustments import Adjust
from rlearn.models.means.families import family_name, row_labels
from rlearn.models.means.grid import require_known
from rlearn.models.means.means import MarginalMeans, MeansAndContrasts, Names, Type, as_names
from rlearn.report.base import Report


def _means_in(x: Any, caller: str) -> MarginalMeans:
    means = x.emmeans if isinstance(x, MeansAndContrasts) else x
    if not isinstance(means, MarginalMeans):
        raise ArgumentError(f'{caller} needs the result of emmeans(model, "~ group"), not a {type(x).__name__}.')
    return means


def _grouped(x: Any, by: Names | None, simple: Names | None) -> MarginalMeans:
    means = _means_in(x, "contrast")
    if simple is not None:
        if by is not None:
            raise ArgumentError("Give by or simple, not both: simple makes by-groups of all the other variables.")
        require_known(as_names(simple), means.labels.columns.tolist(), "simple")
        by = [name for name in means.labels if name not in as_names(simple)]
    return means.with_settings(by=by)


def control_at(x: Any, position: int, by: Names | None, simple: Names | None) -> str:
    """The label of the mean at a position within its by-group."""
    means = _grouped(x, by, simple)
    labels = list(dict.fromkeys(row_labels(means.labels.drop(columns=list(means.by)))))
    if not 0 <= position < len(labels):
        raise ArgumentError(f"ref must choose one of {counted(len(labels), 'mean')}.")
    return labels[position]


@checked
def contrast(
    means: Any,
    method: str | Mapping[str, Any] = "eff",
    *,
    interaction: Names | None = None,
    by: Names | None = None,
    simple: Names | None = None,
    adjust: Adjust | None = None,
    ref: str | None = None,
    reverse: bool = False,
    type: Type | None = None,
    infer: bool | Sequence[bool] | None = None,
    level: Level | None = None,
) -> MarginalMeans:
    """Contrasts of marginal means, within each by-group.

    Parameters
    ----------
    means
        The result of `emmeans`, or of `contrast`.
    method
        "pairwise" or "revpairwise" for all differences; "trt.vs.ctrl" for each against the first
        ("trt.vs.ctrlk": the last); "consec" for each against the one before; "poly" for trends over
        equally spaced levels; "eff" for each against the average ("del.eff": of the others);
        "helmert"; "mean_chg". Or your own weights, in the order of the means or under their labels:
        {"L against H": [1, 0, -1]} or {"L against H": {"L": 1, "H": -1}}.
    interaction
        In place of `method`, contrasts of contrasts: one family for all the factors, or one for
        each.
    by
        Other by-groups than those of the means. [] compares all the means.
    simple
        The variables to compare, with all the others as by-groups.
    adjust
        The adjustment for making several comparisons: "tukey" (the default for pairs), "dunnettx"
        (against a control), "mvt" (exact, for "consec"), "sidak", "scheffe", any method of
        `p_adjust`, or "none".
    ref
        The label of the control, for "trt.vs.ctrl".
    reverse
        Whether to turn each difference round.
    type
        "response" undoes the link or transformation, so that contrasts of logs are ratios.
    infer
        Whether to show intervals and tests: True for both, or a pair.
    level
        The confidence level.

    Returns
    -------
    MarginalMeans
        The contrasts, which print with their tests. `confint` gives their intervals.

    Notes
    -----
    In R: `contrast`, of the emmeans package.

    See Also
    --------
    emmeans, pairs : The means, and all their differences.

    References
    ----------
    Hsu (1996), "Multiple Comparisons: Theory and Methods".

    Examples
    --------
    >>> means = emmeans(lm("breaks ~ wool + tension", data("warpbreaks")), "~ tension")
    >>> contrast(means, "trt.vs.ctrl", ref="H")["p.value"].round(4).tolist()
    [0.0008, 0.3806]
    """
    means = _grouped(means, by, simple)
    if interaction is not None:
        if method != "eff":
            raise ArgumentError("Give method or interaction, not both.")
        contrasts = _interaction(means, interaction, ref, reverse)
    else:
        contrasts = means.contrasted(family_name(method) if isinstance(method, str) else method, ref, reverse)
    return contrasts.with_settings(infer, level, adjust, type=type)


def _interaction(means: MarginalMeans, given: Names, ref: str | None, reverse: bool) -> MarginalMeans:
    """Contrasts along one factor after another, from the last, so that the first varies fastest."""
    by = means.by
    factors = [name for name in means.labels if name not in by]
    methods = [given] * len(factors) if isinstance(given, str) else list(given)
    if len(methods) != len(factors):
        raise ArgumentError(f"interaction needs one family, or one for each of {counted(len(factors), 'factor')}.")
    for factor, method in zip(factors[::-1], map(family_name, methods[::-1]), strict=True):
        others = tuple(name for name in means.labels if name != factor)
        means = replace(means, by=others).contrasted(method, ref, reverse, f"{factor}_{method}")
    return replace(means, by=by, adjust="none", paired_by=None)


@checked
def pairs(x: Any, data: Data | None = None, *, col: Any = None, main: str | None = None, **options: Any) -> Any:
    """Of a frame, scatter plots of every pair of columns. Of marginal means, every difference between two of them.

    Parameters
    ----------
    x
        A frame, in which factors show as their codes; a formula; or the result of `emmeans`.
    data
        The frame of a formula.
    col
        What colours the points: the name of a column, which then gets no panel, or one group for
        each row.
    main
        The title of the plot.
    **options
        For marginal means, those of `contrast`, such as `adjust` (by default Tukey's), `reverse`
        and `by`.

    Returns
    -------
    ggplot or MarginalMeans
        The plot, or the differences with their tests.

    Notes
    -----
    In R: `pairs`.

    See Also
    --------
    cor : The correlations behind the plots.
    contrast : Other comparisons of means.

    References
    ----------
    R's help pages ?pairs and ?emmeans::contrast.

    Examples
    --------
    >>> picture = pairs(data("iris"), col="Species")
    >>> means = emmeans(lm("breaks ~ wool + tension", data("warpbreaks")), "~ tension")
    >>> pairs(means)["estimate"].round(2).tolist()
    [10.0, 14.72, 4.72]
    """
    if isinstance(x, Report) and not hasattr(x, "__len__"):
        if data is not None or col is not None or main is not None:
            raise ArgumentError("data, col and main are for the scatter plots of a frame, not for marginal means.")
        return contrast(_means_in(x, "pairs"), "pairwise", **options)
    return charts.pairs(x, data, col=col, main=main, **options)


@checked
def regrid(means: Any) -> MarginalMeans:
    """Marginal means moved to the scale of the response, so that their contrasts are differences and
    not ratios.

    The standard errors come from the delta method.

    Parameters
    ----------
    means
        The result of `emmeans`, for a model with a link or a transformed response.

    Returns
    -------
    MarginalMeans
        Means that no longer have a link.

    Notes
    -----
    In R: `regrid`, of the emmeans package.

    See Also
    --------
    emmeans, pairs : The means, and their differences.

    References
    ----------
    R's help page ?emmeans::regrid.

    Examples
    --------
    >>> model = glm("breaks ~ wool", "poisson", data("warpbreaks"))
    >>> pairs(regrid(emmeans(model, "~ wool")))["estimate"].round(2).tolist()
    [5.78]
    """
    return _means_in(means, "regrid").regrid()
