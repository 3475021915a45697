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
        return switches.asked_digits or max(3, self.digits - by)


@dataclass
class Switches:
    """More of R's options, which only a ported script changes."""

    show_signif_stars: bool = True
    show_nls_convergence: bool = True
    max_print: int = 99_999
    asked_digits: int | None = None  # of the running `print(x, digits = )`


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
    """Set how rlearn's results are printed.

    The settings last until they are changed again or, after `with`, until the block ends. They
    change no value, and do not affect how pandas prints a frame.

    Parameters
    ----------
    digits
        The significant digits to show, at first 7. Many summaries show about three fewer.
    width
        The characters in a line, at first 80. Wider tables are wrapped.
    scipen
        Fixed notation is used unless it is more than this many characters wider than scientific.

    Returns
    -------
    dict
        The old values of what was set. With no argument, all the current ones.

    Notes
    -----
    In R: `options`.

    See Also
    --------
    tidy : Gives a result's numbers in full, as a frame.

    References
    ----------
    R's help page for `options`.

    Examples
    --------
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
