"""The R cells of a notebook, each ported in the light of those before it."""

import ast
from collections.abc import Container
from pathlib import Path
from types import CodeType, FunctionType

import numpy as np
import pandas as pd

from rlearn.language.frames import Column, Frame
from rlearn.porter.checking import Checked, Trial
from rlearn.porter.documents import Port
from rlearn.porter.drafts import Draft
from rlearn.porter.statements import Remark
from rlearn.porter.trial.beginnings import Beginning, Variables, packed
from rlearn.porter.trial.names import bound, is_import, mentioned, words_of
from rlearn.r.session import RESERVED, current

_PLAIN = np.ndarray | pd.Series | pd.DataFrame | list | dict | range


class Cells:
    """`variables` are the notebook's, less those that are `hidden` as IPython's own. A trial works on copies."""

    def __init__(self, variables: Variables, hidden: Container[str]) -> None:
        self.variables, self.hidden = variables, hidden
        self.libraries: list[str] = []
        self.made_plain: set[str] = set()

    def ported(self, text: str, seconds: float | None) -> Port:
        """Without `seconds` for a trial, the literal port."""
        existing = {name for name in self.variables if name not in self.hidden}
        draft = Draft(text, None, existing - {*RESERVED}, self.libraries)
        needed = self._needed(ast.parse(draft.text), existing)
        converted = tuple(name for name in sorted(needed & self.made_plain) if _is_plain(self.variables[name]))
        code = Checked(draft.text) if seconds is None else self._checked(draft, seconds, needed, converted)
        if code.is_literal:
            return Port.of(_with_conversions(code.text, converted), draft, code)
        self.made_plain |= bound(ast.parse(code.text))
        return Port.of(code.text, draft, code)

    def _checked(self, draft: Draft, seconds: float, needed: set[str], converted: tuple[str, ...]) -> Checked:
        try:
            beginning = packed(Beginning.as_now(self.variables, needed), self.variables)
        except Exception as error:  # pickling an object may raise anything
            note = f"the notebook's variables cannot be copied for a trial ({error}). The port stays literal."
            return Checked(draft.text, [Remark(1, note)])
        return Trial(seconds, Path.cwd(), beginning, converted).of(draft)

    def _needed(self, tree: ast.Module, existing: set[str]) -> set[str]:
        """The variables that the cell may read, itself or through the notebook's functions."""
        waiting = list(mentioned(tree) | {"np", "pd", "math", "re", "stats"})
        renamed = current().python_names
        waiting += [python for name, python in renamed.items() if words_of(name) & {*waiting}]
        needed = set()
        while waiting:
            name = waiting.pop()
            if name in existing and name not in needed:
                needed.add(name)
                if isinstance(self.variables[name], FunctionType):
                    waiting += _names_in_code(self.variables[name].__code__)
        return needed


def _names_in_code(code: CodeType) -> set[str]:
    names = set(code.co_names)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            names |= _names_in_code(constant)
        elif isinstance(constant, str):
            names |= words_of(constant)
    return names


def _is_plain(value: object) -> bool:
    return isinstance(value, _PLAIN) and not isinstance(value, Frame | Column)


def _with_conversions(literal: str, names: tuple[str, ...]) -> str:
    """A literal port needs R's operators on what earlier cells made plain."""
    if not names:
        return literal
    end = max(node.end_lineno or 0 for node in ast.parse(literal).body if is_import(node))
    lines = literal.split("\n")
    return "\n".join([*lines[:end], "", *(f"{name} = r.value({name})" for name in names), *lines[end:]])
