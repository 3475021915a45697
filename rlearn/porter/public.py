"""The function `port`. It loads the porter when it is called, so that `from rlearn import *` need not."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from rlearn.arguments import Positive, checked
from rlearn.porter.trial.tasks import TIME_LIMIT

if TYPE_CHECKING:
    from rlearn.porter.documents import Port


@checked
def port(
    text: str,
    *,
    markdown: bool = False,
    literal: bool = False,
    time_limit: Positive = TIME_LIMIT,
) -> "Port":
    """Translate an R script into Python.

    The script is tried on the data in the working folder, by a process that changes none of your
    files. A statement becomes plain numpy and pandas where that gives the same values, printout and
    plots. What cannot be ported stays as a comment, raises an error when reached, and is listed in
    the result's `problems`.

    Parameters
    ----------
    text
        The R code itself, not a file's name.
    markdown
        Whether `text` is an .Rmd document. The result is then the text of a notebook.
    literal
        Whether to call `rlearn.r` wherever R differs from Python. Such a port is written without
        running anything.
    time_limit
        The most seconds for which the script is tried.

    Returns
    -------
    Port
        The Python, as a string to print or save. By R's line, its `problems` lists what was not
        ported, `omissions` the settings left out, and `notes` why statements stay literal. `failed`
        says whether it failed in its trial.

    Notes
    -----
    In R: there is no counterpart.

    See Also
    --------
    load, read_rds : Read the data that R saved.

    References
    ----------
    R Core Team, R Language Definition.

    Examples
    --------
    >>> port("lm.fit <- lm(dist ~ speed, cars)  # a line", literal=True)
    import rlearn as rl
    from rlearn import r
    <BLANKLINE>
    cars = r.data("cars")
    lm_fit = rl.lm("dist ~ speed", cars)  # a line
    """
    from rlearn.porter.checking import Trial
    from rlearn.porter.documents import ported, worded

    result = ported(text, markdown, None if literal else Trial(time_limit, Path.cwd()))
    for note in worded(result.notes):
        print(note, file=sys.stderr)
    return result
