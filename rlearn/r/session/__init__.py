"""A ported script's run: its state, its variables, its conditions and its options."""

from rlearn.r.session import system  # noqa: F401 (fills the vocabulary)
from rlearn.r.session.conditions import UnsupportedError
from rlearn.r.session.dispatch import own_method
from rlearn.r.session.state import Session, current, fresh
from rlearn.r.session.variables import RESERVED, assign, lookup

__all__ = ["RESERVED", "Session", "UnsupportedError", "assign", "current", "fresh", "lookup", "own_method"]
