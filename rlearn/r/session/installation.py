"""What a script asks about its surroundings: packages, versions, the environment and the machine."""

import os
import platform
import sys
from typing import Any

import numpy as np

import rlearn
from rlearn.language.registry import VOCABULARY, base, helper, items, utils
from rlearn.language.values import Integer, Vector, matrix_of, record_of, text, vec
from rlearn.r.session.state import current


@helper
def has_package(*_: Any, **__: Any) -> bool:
    """R's `require`, as a value. A port needs no package: what it lacks is reported function by function."""
    return True


@utils("installed.packages")
def installed_packages() -> Vector:
    from rlearn.r.adapter.functions import load_views

    load_views()
    names = sorted({entry.package for entry in VOCABULARY.values()}, key=str.lower)
    grid = np.array([[name, rlearn.__version__] for name in names], dtype=object)
    return matrix_of(grid, "character", names, ["Package", "Version"])


@utils("sessionInfo")
def session_info() -> Vector:
    line = f"rlearn {rlearn.__version__}, on Python {platform.python_version()} for {platform.system()}"
    return text([line], classes=("printout",), extras={"text": line})


@base("Sys.getenv")
def get_variable(x: Vector, unset: Vector = text([""])) -> Vector:
    variables = {**os.environ, **current().environment}
    found = (variables.get(name) for name in x.words())
    values = [unset.texts()[0] if value is None else value for value in found]
    return text(values, names=x.values if x.size > 1 else None)


@base("Sys.setenv", shown="no")
def set_variables(*dots: Any, **named: Any) -> Vector:
    """Only the script sees them: no other program is ever started, and Python's own settings stay as they are."""
    pairs = items(dots, named)
    current().environment |= {name: vec(value).words()[0] for name, value in pairs}
    return Vector(np.ones(len(pairs)), "logical")


@base("Sys.unsetenv", shown="no")
def unset_variables(x: Vector) -> Vector:
    current().environment |= dict.fromkeys(x.words())
    return Vector(np.ones(x.size), "logical")


@helper
def machine() -> Vector:
    """R's `.Machine`."""
    limits = sys.float_info
    doubles = {"eps": limits.epsilon, "neg.eps": limits.epsilon / 2, "xmin": limits.min, "xmax": limits.max}
    fields = {f"double.{name}": vec(value) for name, value in doubles.items()}
    return record_of(fields | {"double.digits": Integer(limits.mant_dig), "integer.max": Integer(2**31 - 1)})


base("Sys.getlocale")(lambda category="LC_ALL": "en_US.UTF-8")  # noqa: ARG005 (every category has the same)
base("Sys.timezone")(lambda: "UTC")
