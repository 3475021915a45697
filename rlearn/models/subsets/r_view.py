"""Subset selection, as R sees it."""

from typing import Any

from rlearn.core.r_view import Link, RClass, unnamed

_CRITERIA = ("rsq", "rss", "adjr2", "cp", "bic")


def _criterion(name: str) -> Any:
    return lambda summary: unnamed(getattr(summary, name))


CLASSES = {
    "Subsets": RClass("regsubsets"),
    "SubsetsSummary": RClass(
        "summary.regsubsets",
        "which rsq rss adjr2 cp bic outmat obj",
        read={name: _criterion(name) for name in _CRITERIA},
    ),
}
FUNCTIONS = [
    Link(
        "regsubsets",
        "leaps",
        "x y data weights nbest nvmax force.in force.out intercept method really.big subset nested ...",
        unsupported="nested",
    )
]
