"""The manual's table of supported functions. `python -m rlearn.porter.vocabulary` prints it."""

import importlib
from collections import defaultdict

from rlearn.language.registry import VOCABULARY
from rlearn.r.adapter.functions import load_views
from rlearn.r.graphics import gg

# Written as Python's own syntax, by statements.py.
_SYNTAX = ("data", "expression", "library", "local", "missing", "require", "return", "switch", "within")


def supported_table() -> str:
    load_views()
    importlib.import_module("rlearn.formula.calling")  # which enters the functions that only formulas call
    names = defaultdict(list, {"base": list(_SYNTAX), "ggplot2": list(gg.NAMES)})
    for name, entry in VOCABULARY.items():
        names[entry.package].append(name)
    rows = (
        f"| {package} | `{'` `'.join(sorted(names[package], key=lambda name: (name.lower(), name)))}` |"
        for package in sorted(names, key=str.lower)
    )
    return "\n".join(["| Package | Functions |", "|---|---|", *rows])


if __name__ == "__main__":
    print(supported_table())
