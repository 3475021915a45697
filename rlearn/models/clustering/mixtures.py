"""Gaussian mixtures, with the number of components and their shape chosen by BIC."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from rlearn.arguments import Count, checked, passes_on
from rlearn.arrays import Data, Floats, Integers
from rlearn.core.request import Training
from rlearn.core.unsupervised import Space, unsupervised
from rlearn.engines import centroids
from rlearn.engines.mixtures import Mixture, estimate, parameter_count, starting_centres
from rlearn.errors import DataError, warn
from rlearn.models.clustering.base import Clustering, distinct_rows
from rlearn.models.linear.tables import LogLik
from rlearn.report.base import Block, Report, Text, record
from rlearn.report.layout import frame_layout
from rlearn.report.numbers import format_number
from rlearn.running import each, one_blas_thread

if TYPE_CHECKING:
    from plotnine import ggplot

Covariance: TypeAlias = Literal["full", "tied", "diag", "spherical"]


@record
class GaussianMixture(Clustering):
    """A mixture of normal distributions.

    Attributes
    ----------
    means
        The centre of each component.
    covariance
        The shape that was given or chosen.
    loglik
        The log-likelihood.
    search
        The BIC, smaller for better, of each number of components and shape that was tried.
    """

    mixture: Mixture
    covariance: str
    loglik: float
    search: pd.DataFrame

    @property
    def k(self) -> int:
        return len(self.mixture.weights)

    @property
    def means(self) -> pd.DataFrame:
        return pd.DataFrame(self.mixture.means, pd.RangeIndex(1, self.k + 1, name=""), self._space().names)

    def log_lik(self) -> LogLik:
        return LogLik(self.loglik, parameter_count(self.k, self.means.shape[1], self.covariance), self.nobs())

    def _assign(self, x: Floats) -> Integers:
        return self.mixture.posterior(x.T)[0].argmax(axis=0)

    def predict(self, newdata: Data | None = None, type: Literal["class", "prob"] = "class") -> Any:
        """Each row's likeliest component, or its probability of belonging to each."""
        if type == "class":
            return super().predict(newdata)
        frame = self._new_frame(newdata)
        return frame.label(self.mixture.posterior(self._space().points(frame).T)[0].T, range(1, self.k + 1))

    def blocks(self) -> Iterator[Block]:
        yield from super().blocks()
        chosen = f" (the best BIC of {self.search.size} fits)" if self.search.size > 1 else ""
        yield f"Covariance: {self.covariance}{chosen}"
        yield f"Log-likelihood: {format_number(self.loglik)}, BIC: {format_number(self.log_lik().bic())}\n"
        shares = pd.Series(self.mixture.weights, self.means.index, name="proportion")
        yield from ("Components:", frame_layout(pd.concat([shares, self.means], axis=1), 4))

    def summary(self) -> Report:
        """The printout, and the BIC of each fit that was tried."""
        return Text(content=(*self.blocks(), "\nBIC by number of components:", frame_layout(self.search, 6)))

    def glance(self) -> pd.DataFrame:
        return super().glance().assign(covariance=self.covariance, logLik=self.loglik, BIC=self.log_lik().bic())

    def augment(self, newdata: Data | None = None) -> pd.DataFrame:
        """The data with `.cluster`, and a `.prob_` column for each component."""
        shares = self.predict(newdata, "prob").add_prefix(".prob_")
        return self._augmented(newdata, {".cluster": self.predict(newdata), **shares})

    def plot(self, which: Literal["clusters", "bic"] = "clusters") -> "ggplot":
        """The clusters with each component's 95% ellipse, or the "bic" of each fit."""
        from rlearn.models.clustering.mixture_plots import mixture_plot
        from rlearn.plots.curves import curve_plot

        if which == "bic":
            titles = {"title": "Choice of mixture", "x": "Components", "y": "BIC", "color": "Covariance"}
            return curve_plot(self.search, titles, self.k)
        return mixture_plot(self._table(), self.mixture, "classification")


def _learn(
    training: Training,
    *,
    k: Count | None = None,
    covariance: Covariance | None = None,
    iter_max: Count = 1000,
    scale: bool = False,
) -> GaussianMixture:
    Space.of(training, scale=True)  # which refuses a constant column
    space = Space.of(training, scale)
    x = space.points(training.frame)
    counts = [k] if k else list(range(1, min(9, len(distinct_rows(x, 1))) + 1))
    distinct_rows(x, counts[-1])
    scaled, lines = x / x.std(axis=0), np.ascontiguousarray(x.T)
    starts = starting_centres(scaled, counts[-1])

    def attempt(choice: tuple[int, str]) -> Any:
        centres = starts[choice[0] - 1]
        return estimate(lines, np.eye(choice[0])[:, centroids.nearest(scaled, centres)], choice[1], iter_max)

    choices = [(count, shape) for count in counts for shape in ([covariance] if covariance else get_args(Covariance))]
    with one_blas_thread():
        fits = dict(zip(choices, each(attempt, choices, "Mixtures", parallel=x.size > 20_000), strict=True))
    penalty = np.log(len(x))
    bic = pd.Series(
        {c: penalty * parameter_count(c[0], len(lines), c[1]) - 2 * f[1] if f else np.nan for c, f in fits.items()}
    )
    if bic.isna().all():
        raise DataError(
            "Every fit collapsed onto too few rows, or onto a line. Ask for fewer components or a simpler covariance, "
            "or leave out columns that are combinations of others."
        )
    best = bic.round(8).idxmin()
    mixture, likelihood, converged = fits[best]
    if not converged:
        warn("The mixture did not converge. Raise iter_max.")
    return GaussianMixture(
        training=training,
        space=space,
        codes=mixture.posterior(lines)[0].argmax(axis=0),
        mixture=mixture,
        covariance=best[1],
        loglik=likelihood,
        search=bic.unstack().rename_axis("k"),
    )


GMM = unsupervised("gmm", "Gaussian mixture", _learn, "clustering")


@checked
@passes_on(_learn)
def gmm(x: Any, k: Count | None = None, covariance: Covariance | None = None, **options: Any) -> GaussianMixture:
    """Cluster rows by a mixture of normal distributions.

    Each cluster has its own centre, spread and share, fitted by the EM algorithm, and a row belongs
    to each with some probability. Clusters can be stretched, and can overlap.

    Parameters
    ----------
    k
        The number of components. By default BIC chooses among 1 to 9.
    covariance
        The shape of the components, by default chosen by BIC. "full" lets each be any ellipse,
        "tied" gives all the same one, "diag" keeps them along the axes, and "spherical" round.
    iter_max
        The most iterations of EM.

    Returns
    -------
    GaussianMixture
        `predict` gives the likeliest cluster, and with type="prob" the probability of each.

    Notes
    -----
    In R: the nearest is `Mclust`, of the mclust package, whose BIC has the opposite sign.

    See Also
    --------
    kmeans : Simpler, for round clusters.

    References
    ----------
    Fraley and Raftery (2002), Model-based clustering, discriminant analysis, and density
    estimation, Journal of the American Statistical Association 97.

    Examples
    --------
    >>> gmm(data("faithful"), covariance="full").k
    2
    """
    return GMM.fit_xy(x, k=k, covariance=covariance, **options)
