"""car's, sandwich's and lmtest's functions, and their results, as R sees them."""

from typing import Any

from rlearn.core.r_values import from_rlearn, to_rlearn
from rlearn.core.r_view import Link, RClass
from rlearn.language.registry import package
from rlearn.language.values import RError


@package("car")("Anova")
def car_anova(
    mod: Any, type: Any = 2, *, test_statistic: Any = None, white_adjust: Any = False, vcov: Any = None
) -> Any:
    from rlearn.models.inference.terms import term_tests

    return term_tests(mod, type, test_statistic, _covariance(vcov, white_adjust))


@package("car")("linearHypothesis lht")
def linear_hypothesis(
    model: Any,
    hypothesis_matrix: Any,
    rhs: Any = None,
    test: Any = None,
    vcov: Any = None,
    white_adjust: Any = False,
) -> Any:
    from rlearn.models.inference import hypotheses

    covariance = _covariance(vcov, white_adjust)
    return hypotheses.linear_hypothesis(model, to_rlearn(hypothesis_matrix), to_rlearn(rhs), test, covariance)


@package("car")("hccm")
def hccm(model: Any, type: str = "hc3") -> Any:
    from rlearn.models.inference.sandwich import vcov_hc

    return from_rlearn(vcov_hc(model, type.upper()))  # type: ignore[arg-type]


def _covariance(vcov: Any, white_adjust: Any) -> Any:
    if white_adjust is False:
        return to_rlearn(vcov)
    if vcov is not None:
        raise RError("Give vcov. or white.adjust, not both.")
    return "HC3" if white_adjust is True else str(white_adjust).upper()


CLASSES = {"CoefficientTests": RClass("coeftest", as_data=lambda tests: from_rlearn(tests.table))}
FUNCTIONS = [
    Link("coeftest", "lmtest", "x vcov df **", unnamed=1, aliases={"vcov.": "vcov"}),
    Link(
        "vcovHC",
        "sandwich",
        "x type omega sandwich",
        unnamed=1,
        unsupported="omega sandwich",
        target="vcov_hc",
        result=from_rlearn,
    ),
    Link(
        "vcovCL",
        "sandwich",
        "x cluster type sandwich fix cadjust multi0",
        unnamed=1,
        unsupported="sandwich multi0",
        target="vcov_cl",
        result=from_rlearn,
    ),
]
