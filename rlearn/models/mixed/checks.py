"""What is checked before and after any mixed model is fitted."""

from rlearn.core.request import Training
from rlearn.errors import ArgumentError, warn
from rlearn.models.mixed.model import MixedModel


def refuse_preparation(training: Training) -> None:
    if training.request.arguments.get("pre_process"):
        raise ArgumentError("A mixed model cannot use pre_process, which would change its groups. Write scale(x).")


def warn_of_trouble(model: MixedModel) -> None:
    if not model.converged:
        warn(
            "The fit did not converge, so its numbers are not to be trusted. Simplify the random terms, raise maxit, "
            "or look for groups whose response never varies."
        )
    elif model.is_singular():
        warn(
            "The fit is singular: a variance is estimated as zero, or a correlation as 1 or -1. The data cannot "
            "support all the random effects. See var_corr(model), and drop a term or write || for |."
        )
