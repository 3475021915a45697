"""Load cases, run their Python side, and tell how it differs from R's answer."""

import ast
import builtins
import contextlib
import difflib
import importlib
import io
import json
import re
import tomllib
import warnings
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

import rlearn
from rlearn.datasets import catalogue

HERE = Path(__file__).parent
CALL_BLOCK = re.compile(r"^(Call:[ \n]|Fit: |(Classification|Regression) tree:\n).*?\n\n", re.M | re.S)


@dataclass
class Case:
    r: str
    py: str
    compare: str = "text"
    tolerance: float = 1e-8
    frames: dict[str, pd.DataFrame] = field(default_factory=dict)


def names(area):
    written = HERE / "cases" / f"{area}.toml"
    if written.exists():
        return list(tomllib.loads(written.read_text("utf-8")))
    return [str(seed) for seed in range(importlib.import_module(f"tests.parity.generated.{area}").SAMPLE)]


def load(area, name):
    written = HERE / "cases" / f"{area}.toml"
    if written.exists():
        return Case(**tomllib.loads(written.read_text("utf-8"))[name])
    # RandomState's stream is frozen, so a seed draws the same case under every numpy.
    return importlib.import_module(f"tests.parity.generated.{area}").case(np.random.RandomState(int(name)))


def frame(name):
    """A bundled data set, or one of data/, where a dot in the name is an underscore."""
    if name in catalogue():
        return rlearn.data(name)
    path = HERE / "data" / f"{name.replace('_', '.')}.json"
    if not path.exists():
        return None
    stored = json.loads(path.read_text("utf-8"))
    columns = {
        name: pd.Categorical(c["values"], c["levels"], c["ordered"]) if "levels" in c else c["values"]
        for name, c in stored["columns"].items()
    }
    return pd.DataFrame(columns, index=stored.get("rows"))


def run(case):
    """The value of the last expression, and what was printed."""
    tree = ast.parse(case.py)
    scope = {"np": np, "pd": pd, **case.frames}
    for name in {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} - set(scope):
        if (found := frame(name)) is not None:
            scope[name] = found
        elif not hasattr(builtins, name) and hasattr(rlearn, name):
            scope[name] = getattr(rlearn, name)
    last = tree.body.pop()
    with contextlib.redirect_stdout(io.StringIO()) as printed, warnings.catch_warnings():
        warnings.simplefilter("ignore", rlearn.RlearnWarning)
        exec(compile(tree, "<case>", "exec"), scope)
        return eval(compile(ast.Expression(last.value), "<case>", "eval"), scope), printed.getvalue()


def difference(case, expected):
    """Empty where rlearn agrees with R."""
    try:
        value, printed = run(case)
    except rlearn.RlearnError as error:
        return "" if "error" in expected else f"rlearn refuses: {error}"
    if "error" in expected:
        return f"R refuses: {expected['error']}"
    if "text" in expected:
        theirs, ours = "\n".join(expected["text"]), printed + ("" if value is None else repr(value))
        both = (_lines(text, keep_call=case.compare == "text and call") for text in (theirs, ours))
        return "\n".join(difflib.unified_diff(*both, "R", "rlearn", lineterm="", n=1))
    if "names" in expected:
        labels = [str(name) for name in (value.columns if isinstance(value, pd.DataFrame) else value.index)]
        if labels != expected["names"]:
            return f"names: R {expected['names']}\n  rlearn {labels}"
    return _value_difference(_flatten(value), expected["values"], case.tolerance)


def _lines(text, keep_call):
    text = "".join(line.rstrip() + "\n" for line in text.splitlines())
    return [line for line in (text if keep_call else CALL_BLOCK.sub("", text)).splitlines() if line]


def _flatten(value):
    if isinstance(value, list | tuple):
        return [item for part in value for item in _flatten(part)]
    return [None if pd.isna(item) else item for item in np.asarray(value).ravel().tolist()]


def _value_difference(ours, theirs, tolerance):
    if len(ours) != len(theirs):
        return f"R has {len(theirs)} values, rlearn {len(ours)}"
    if any(isinstance(item, str) and item not in ("Inf", "-Inf") for item in theirs):
        agree = np.array([a is b is None or str(a) == b for a, b in zip(ours, theirs, strict=True)])
    else:
        a, b = np.array(ours, dtype=float), np.array(theirs, dtype=float)
        floor = tolerance * 1e-3 * np.abs(b[np.isfinite(b)]).max(initial=0)
        agree = np.isclose(a, b, rtol=tolerance, atol=floor, equal_nan=True)
    if agree.all():
        return ""
    at = int(np.argmin(agree))
    return f"{np.sum(~agree)} of {agree.size} values differ; first at {at}: R {theirs[at]}, rlearn {ours[at]}"
