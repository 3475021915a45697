"""Calls that ask for a part of a result that rlearn does not keep, as far as the script's text shows it."""

from typing import Any

from rlearn.porter.code import NotPortedError
from rlearn.porter.survey import Survey, is_assignment, nodes_in
from rlearn.syntax.nodes import Call, Field, Index, Name

_FAMILIES = {"binomial", "gaussian", "Gamma", "inverse.gaussian", "poisson", "quasi", "quasibinomial", "quasipoisson"}
_OF_ROWS = {"fitted", "fitted.values", "residuals", "resid", "rstandard", "rstudent", "stdres", "studres"}


def refuse_lacking_parts(node: Call, survey: Survey) -> None:
    subject = node.arguments[0].value if node.arguments else None
    if node.function == "str":
        makers = {maker.function for maker in _makers(subject, survey)}
        if makers and makers <= _FAMILIES:
            raise NotPortedError("str of a family, which lists R's own code", "str")
        if makers == {"model.frame"} and "give.attr" not in dict(node.arguments):
            raise NotPortedError("str of a model frame's terms (give.attr = FALSE leaves them out)", "str")
    elif node.function in _OF_ROWS and isinstance(subject, Index | Field):
        fits = _makers(subject.target, survey)
        if fits and all(map(_has_strata, fits)):
            raise NotPortedError(f"{node.function} of an error stratum", node.function)


def _makers(node: Any, survey: Survey) -> list[Call]:
    """The calls that can have given this value; none if anything else can have."""
    while is_assignment(node):
        node = node.right
    sources = survey.values.get(node.name, []) if isinstance(node, Name) else [node]
    calls = [source for source in sources if isinstance(source, Call) and source.function not in survey.functions]
    return calls if len(calls) == len(sources) else []


def _has_strata(fit: Call) -> bool:
    return any(isinstance(part, Call) and part.function == "Error" for part in nodes_in(fit))
