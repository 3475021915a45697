"""What `rlearn.r` answers when the language asks about the script, a model or the console."""

from typing import Any

from rlearn.language.host import host
from rlearn.language.operators import OPERATORS
from rlearn.r import exchange, session
from rlearn.r.adapter import fields, functions
from rlearn.r.adapter.views import view_of
from rlearn.r.frames import joining, reshaping  # noqa: F401 (each fills the vocabulary)
from rlearn.r.graphics import pages  # noqa: F401 (fills the vocabulary)
from rlearn.r.output import printing
from rlearn.r.statistics import tables  # noqa: F401 (fills the vocabulary)


def _lookup(name: str) -> Any:
    """The script's variable, or else a function of a family's view, which loads on need."""
    found = session.lookup(name)
    if callable(found) or name in OPERATORS:
        return found
    return functions.function_named(name) or found


host.lookup = _lookup
host.own_method = session.own_method
host.class_of = fields.class_of
host.field_names = fields.field_names
host.field_of = fields.field_of
host.attributes_of = lambda model: view_of(model).attributes(model)
host.parts_of = fields.parts_of
host.with_part = fields.with_part
host.as_data = fields.as_data
host.as_vector = exchange.as_vector
host.to_rlearn = exchange.to_rlearn
host.lines = printing.lines
