"""Every case against R's recorded answer."""

import functools
import json

import pytest

from tests.parity import harness

AREAS = sorted({path.stem for path in (*harness.HERE.glob("cases/*.toml"), *harness.HERE.glob("generated/[!_]*.py"))})


@functools.cache
def answers(area):
    return json.loads((harness.HERE / "expected" / f"{area}.json").read_text("utf-8"))


@pytest.mark.parametrize(("area", "name"), [(area, name) for area in AREAS for name in harness.names(area)])
def test_agrees_with_r(area, name):
    case = harness.load(area, name)
    problem = harness.difference(case, answers(area)[name])
    assert not problem, f"{case.py}\n{problem}"
