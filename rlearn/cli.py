"""The command line."""

import argparse
import io
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import rlearn
from rlearn.errors import DataError, RlearnError, counted, suggest

INCOMPLETE = 3  # argparse uses 2


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    parser = argparse.ArgumentParser(prog="rlearn", description="R's modelling experience, with no R installed.")
    parser.add_argument("--version", action="version", version=f"rlearn {rlearn.__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    fit = commands.add_parser("fit", help="fit a model and print its summary")
    fit.add_argument("formula", metavar="FORMULA", help='in R\'s syntax, such as "mpg ~ wt + hp"')
    fit.add_argument(
        "data", metavar="DATA", help="the name of a bundled data set, or the path of a CSV, Excel or .rds file"
    )
    fit.add_argument("--method", metavar="M", help="a method of rlearn.fit; by default the response's type decides")
    fit.set_defaults(run=_fit)
    port = commands.add_parser("port", help="turn an R script into Python, or an .Rmd document into a notebook")
    port.add_argument("script", metavar="SCRIPT", type=Path)
    port.add_argument("-o", "--output", metavar="FILE", help="by default, SCRIPT as .py or .ipynb; - prints the port")
    port.add_argument("--force", action="store_true", help="replace the output file if it exists")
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


def _fit(options: argparse.Namespace) -> int:
    frame = _read(options.data)
    print(rlearn.fit(options.formula, frame, options.method, env={Path(options.data).stem: frame}).summary())
    return 0


def _port(options: argparse.Namespace) -> int:
    from rlearn.io.delimited import file_text
    from rlearn.io.writing import write_new

    markdown = options.script.suffix.lower() in (".rmd", ".qmd")
    output = options.output or options.script.with_suffix(".ipynb" if markdown else ".py")
    ported = rlearn.port(file_text(options.script, None), markdown=markdown)
    if output == "-":
        print(ported, end="")
    elif Path(output).exists() and Path(output).samefile(options.script):
        raise DataError("The output would replace the R script itself.")
    else:
        write_new(output, ported, "Pass --force to replace it.", options.force)
    verdict = (
        f"The port is incomplete: {counted(len(ported.problems), 'statement')} left in R." if ported.problems else ""
    )
    print(
        *ported.report(), f"{'' if output == '-' else f'Wrote {output}. '}{verdict}".strip(), sep="\n", file=sys.stderr
    )
    return INCOMPLETE if ported.problems else 0


def _read(source: str) -> Any:
    from rlearn.datasets import catalogue

    if Path(source).is_file():
        suffix = Path(source).suffix.lower()
        reader = "read_excel" if suffix in (".xlsx", ".xls", ".ods") else "read_rds" if suffix == ".rds" else "read_csv"
        return getattr(rlearn, reader)(source)
    if source not in catalogue():
        raise DataError(f"{source!r} is neither a file nor a bundled data set.{suggest(source, catalogue())}")
    return rlearn.data(source)
