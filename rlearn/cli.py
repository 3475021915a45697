"""The command line."""

import argparse
import contextlib
import io
import re
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import rlearn
from rlearn.errors import DataError, RlearnError, counted, listing, suggest
from rlearn.porter.trial.tasks import TIME_LIMIT, seconds

INCOMPLETE = 3  # argparse uses 2
INTERRUPTED = 130  # as shells have it


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    parser = argparse.ArgumentParser(prog="rlearn", description="R's modelling experience, with no R installed.")
    parser.add_argument("--version", action="version", version=f"rlearn {rlearn.__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    fit = commands.add_parser("fit", help="fit a model and print its summary")
    fit.add_argument("formula", metavar="FORMULA", help='in R\'s syntax, such as "mpg ~ wt + hp"')
    fit.add_argument(
        "data", metavar="DATA", help="the name of a bundled data set, or a text, Excel, R, SPSS or Stata file"
    )
    fit.add_argument("--method", metavar="M", help="a method of rlearn.fit; by default the response's type decides")
    fit.set_defaults(run=_fit)
    port = commands.add_parser("port", help="turn an R script into Python, or an .Rmd document into a notebook")
    port.add_argument("script", metavar="SCRIPT", type=Path)
    port.add_argument("-o", "--output", metavar="FILE", help="by default, SCRIPT as .py or .ipynb; - prints the port")
    port.add_argument("--force", action="store_true", help="replace the output file if it exists")
    port.add_argument("--literal", action="store_true", help="write the literal port, and run nothing")
    port.add_argument(
        "--time-limit", type=seconds, default=TIME_LIMIT, metavar="SECONDS", help="for the trial runs (%(default)s)"
    )
    port.set_defaults(run=_port)
    options = parser.parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # an accented name must not end the run on an ASCII console
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: print(f"Warning: {message}", file=sys.stderr)
        try:
            return options.run(options)
        except RlearnError as error:
            print(f"Error: {error}", file=sys.stderr)
            return 1
        except KeyboardInterrupt:
            print("Interrupted.", file=sys.stderr)
            return INTERRUPTED


def _fit(options: argparse.Namespace) -> int:
    frame = _read(options.data, options.formula)
    print(rlearn.fit(options.formula, frame, options.method, env={Path(options.data).stem: frame}).summary())
    return 0


def _port(options: argparse.Namespace) -> int:
    from rlearn.io.sources import file_text
    from rlearn.io.writing import write_new
    from rlearn.porter.checking import Trial, working_folder
    from rlearn.porter.documents import ported

    markdown = options.script.suffix.lower() in (".rmd", ".qmd")
    output = options.output or options.script.with_suffix(".ipynb" if markdown else ".py")
    text = file_text(options.script, None)
    if output != "-" and Path(output).exists():  # found before the trials take their time
        if Path(output).samefile(options.script):
            raise DataError("The output would replace the R script itself.")
        if not options.force:
            raise DataError(f"{output} exists already. Pass --force to replace it.")
    trial = None if options.literal else Trial(options.time_limit, working_folder(options.script, text))
    if trial and trial.folder != Path.cwd():
        print(f"The script's files are beside it, so run the port in {trial.folder}.", file=sys.stderr)
    with contextlib.chdir(trial.folder if trial else Path.cwd()):  # where the porter reads what `source` names
        port = ported(text, markdown, trial)
    verdict = []
    if output == "-":
        print(port, end="")
    else:
        write_new(output, port, "Pass --force to replace it.", options.force)
        verdict.append(f"Wrote {output}.")
    if trial:
        verdict.append(f"{port.plain:,} of {counted(port.statements, 'statement')} are plain Python.")
    if port.problems:
        verdict.append(f"The port is incomplete: {counted(len(port.problems), 'statement')} left in R.")
    if port.failed:
        verdict.append("The port failed in its trial.")
    print(*port.report(), " ".join(verdict), sep="\n", file=sys.stderr)
    return INCOMPLETE if port.problems or port.failed else 0


def _read(source: str, formula: str) -> Any:
    from rlearn.datasets import bundled
    from rlearn.io.sources import file_content, file_format

    if not Path(source).is_file():
        if source not in bundled():
            raise DataError(f"{source!r} is neither a file nor a bundled data set.{suggest(source, bundled())}")
        return rlearn.data(source)
    reader = file_format(file_content(source))[1] or "read_csv"  # which names the formats that nothing reads
    content = getattr(rlearn, reader)(source)
    return _frame_for(formula, content) if reader == "load" else content


def _frame_for(formula: str, workspace: dict[str, Any]) -> Any:
    """The one data frame of a workspace that has the most of the formula's variables."""
    import pandas as pd

    words = set(re.findall(r"[\w.]+", formula))
    shared = {name: len(words & set(value)) for name, value in workspace.items() if isinstance(value, pd.DataFrame)}
    if not shared:
        raise DataError(f"The workspace has no data frame. It holds {listing(workspace) or 'nothing'}.")
    best = [name for name, count in shared.items() if count == max(shared.values())]
    if len(best) > 1:
        raise DataError(f"The formula could mean any of the data frames {listing(best)}. Save one with saveRDS.")
    return workspace[best[0]]
