"""R code that is ported while a script runs, for `source` and `eval`."""

from collections.abc import Container

from rlearn.porter.statements import DISCARD, SHOW
from rlearn.porter.translator import Translator
from rlearn.r.adapter.functions import load_views
from rlearn.syntax.script import parse_script

_IMPORTS = ["import rlearn as rl", "from rlearn import r", "from rlearn.r import gg"]


def fragment(text: str, existing: Container[str], sink: str) -> tuple[str, dict[str, str]]:
    """The Python, and its names for the variables that it assigns. `sink` takes the last value, or shows all."""
    load_views()
    script = parse_script(text)
    translator = Translator(script, text, existing)
    translator.has_unseen_code = True  # the script around it may define more before a function here is called
    for statement in script.statements:
        start = len(translator.out)
        translator.statement(statement, sink if sink == SHOW or statement is script.statements[-1] else DISCARD)
        translator.out[start:start], translator.loads = translator.loads, []
    survey = translator.survey
    return "\n".join([*_IMPORTS, *translator.out]), {name: survey.name(name) for name in survey.globals}
