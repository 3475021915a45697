"""Run an R script in R, or its port in this process, and compare what they print."""

import contextlib
import functools
import io
import os
import re
import shutil
import subprocess
import tempfile
import warnings
from pathlib import Path

import rlearn
from rlearn.r import session
from rlearn.r.graphics.device import Device

FOLDER = Path(__file__).parent / "scripts"
literal_port = functools.partial(rlearn.port, literal=True)
_CALL = re.compile(r"^(Call:[ \n]|Fit: |(Classification|Regression) tree:\n).*?\n\n", re.M | re.S)
_SETUP = 'options(useFancyQuotes = FALSE); invisible(icuSetCollate(locale = "en_US")); pdf(NULL)'


def lines(text):
    """Trailing spaces, blank lines and Call blocks do not count."""
    text = "".join(line.rstrip() + "\n" for line in text.splitlines())
    return [line for line in _CALL.sub("", text).splitlines() if line]


@contextlib.contextmanager
def _beside_the_data():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for file in FOLDER.glob("*.[ct][sx][vt]"):
            shutil.copy(file, folder)
        yield


def in_r(source):
    with _beside_the_data():
        Path("script.R").write_text(source, "utf-8")
        command = [os.environ.get("RSCRIPT", "Rscript"), "-e", f'{_SETUP}; source("script.R", print.eval = TRUE)']
        run = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert not run.returncode, run.stderr[-600:]
    return run.stdout


@contextlib.contextmanager
def fresh_session(present=lambda page: None):
    """What a port prints. Its plots go to `present`."""
    with _beside_the_data(), warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()) as printed:
        warnings.simplefilter("ignore")
        with session.fresh(session.Session(device=Device(present))):
            yield printed


def in_python(source, **options):
    ported = literal_port(source)
    assert not ported.problems, ported.problems
    with fresh_session(**options) as printed:
        exec(compile(ported, "ported.py", "exec"), {"__name__": "__main__"})
    return printed.getvalue()
