"""Every R name that a port can call has an answer recorded from R, and a Python name of its own."""

import json
from collections import defaultdict

from rlearn.language.registry import VOCABULARY, python_spelling
from rlearn.porter.survey import is_assignment, nodes_in
from rlearn.r.adapter.functions import load_views
from rlearn.syntax.nodes import Call, Field, Index, Name
from rlearn.syntax.script import Block, parse_script
from tests.ports import drawn
from tests.ports.harness import FOLDER, fresh_session, in_python

UNRECORDABLE = {
    *("X11", "x11", "quartz", "windows", "identify"),  # these need a screen
    "tbl_df",  # dplyr has withdrawn it; it is as_tibble
    "read_xls",  # R writes no such file; it is read_excel
    "xlsx::write.xlsx",  # needs Java; it is openxlsx's write.xlsx with row names
    "fancyRpartPlot",  # rattle's name for what rpart.plot draws
    "partimat",  # only draws, with plot_boundary
}


def replacement_functions(target):
    """`names(x)[1] <- v` calls `names<-`."""
    while isinstance(target, Call | Field | Index):
        if isinstance(target, Call):
            yield f"{target.function}<-"
        target = target.arguments[0].value if isinstance(target, Call) else target.target


def functions_in(source):
    """Those that are called, and the names that may be functions passed on."""
    for node in nodes_in(Block(parse_script(source).statements, 0)):
        if isinstance(node, Call):
            yield from (node.function, f"{node.package}::{node.function}")
        elif isinstance(node, Name):
            yield node.name.rpartition("::")[2]
        elif is_assignment(node):
            yield from replacement_functions(node.left)


def unrecorded():
    load_views()
    sources = [answer.with_suffix(".R").read_text("utf-8") for answer in FOLDER.glob("*.out")]
    sources += json.loads(drawn.RECORD.read_text("utf-8"))
    return sorted(VOCABULARY.keys() - UNRECORDABLE - {name for source in sources for name in functions_in(source)})


def test_every_name_has_a_recorded_answer():
    assert unrecorded() == []


def test_no_two_functions_share_a_python_name():
    load_views()
    names = defaultdict(dict)
    for name, entry in VOCABULARY.items():
        names[python_spelling(name)][entry.function] = name
    assert [list(shared.values()) for shared in names.values() if len(shared) > 1] == []


def test_the_recorded_drawings_can_be_drawn():
    pages = []
    in_python((FOLDER / "vocabulary_drawing.R").read_text("utf-8"), present=pages.append)
    assert len(pages) >= 8
    with fresh_session():
        assert all(page.draw().get_axes() for page in pages)
