"""The options of R that shape every printout."""

from dataclasses import dataclass
from typing import Annotated

from rlearn.arguments import Range, checked


@dataclass
class Settings:
    """Significant digits, characters per line, and the penalty on scientific notation."""

    digits: int = 7
    width: int = 80
    scipen: int = 0

    def fewer_digits(self, by: int = 3) -> int:
        """The digits that R's model printouts use."""
        return max(3, self.digits - by)


@dataclass
class Switches:
    """More of R's options, which only a ported script changes."""

    show_signif_stars: bool = True
    show_nls_convergence: bool = True
    max_print: int = 99_999


settings, switches = Settings(), Switches()


class Options(dict[str, int]):
    """Earlier values, which `options(**old)` restores, as does the end of a `with` block."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        options(**self)

    def _ipython_display_(self) -> None:
        """Invisible, as in R."""


@checked
def options(
    *,
    digits: Annotated[int, Range(1, 22)] | None = None,
    width: Annotated[int, Range(10, 10_000)] | None = None,
    scipen: int | None = None,
) -> dict[str, int]:
    """Set the significant digits and the line width of printouts, and return the old values. Alone, the current ones.

    Fixed notation is used unless it is more than `scipen` characters wider than scientific.

    >>> with options(digits=3):
    ...     log_lik(lm("dist ~ speed", data("cars")))
    'log Lik.' -207 (df=3)
    >>> options()
    {'digits': 7, 'width': 80, 'scipen': 0}
    """
    changes = {
        name: value for name, value in (("digits", digits), ("width", width), ("scipen", scipen)) if value is not None
    }
    old = Options({name: getattr(settings, name) for name in changes})
    vars(settings).update(changes)
    return old if changes else dict(vars(settings))
