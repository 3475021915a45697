"""Every public function has a whole help page, in step with its signature."""

import dataclasses
import inspect
import re
from typing import get_args

import pytest

import rlearn as rl
from rlearn.helping import SECTIONS, entries, fields_of, sections

FUNCTIONS = [name for name in dir(rl) if inspect.isfunction(getattr(rl, name))]
# Their further arguments depend on the method or the model that they are given.
OPEN_ENDED = """
anova as_sklearn augment coef coeftest compare confint cross_validate fit fitted importance ks_test learning_curve
pairs plot plot_importance predict residuals rstandard summary table tidy train tune update validation_curve vcov
""".split()


def spelled(parameter):
    return {parameter.VAR_POSITIONAL: "*", parameter.VAR_KEYWORD: "**"}.get(parameter.kind, "") + parameter.name


@pytest.mark.parametrize("name", FUNCTIONS)
def test_page(name):
    function = getattr(rl, name)
    page = sections(function.__doc__)
    written = sections(function.__wrapped__.__doc__)
    parameters = [spelled(parameter) for parameter in inspect.signature(function).parameters.values()]
    explained = entries(page.get("Parameters", ""))

    assert set(written) <= {"", *SECTIONS}
    assert set(SECTIONS) - set(page) <= (set() if parameters else {"Parameters"})
    assert [parameter for parameter in parameters if not explained[parameter][1]] == []
    assert set(entries(written.get("Parameters", ""))) <= set(parameters)
    assert name in OPEN_ENDED or not any(parameter.startswith("**") for parameter in parameters)
    assert page["Notes"].startswith("In R: ")
    assert ">>>" in page["Examples"]
    assert page["Examples"].count(">>>") > page["Examples"].count("Traceback")
    assert ", optional, " not in page.get("Parameters", "")
    for line in re.findall(r"^\S.*", page["See Also"], re.M):
        assert set(line.partition(" : ")[0].split(", ")) <= set(dir(rl)) - {name}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_fields_of_a_result_exist(name):
    result = getattr(rl, name).annotated_signature.return_annotation
    classes = [kind for kind in get_args(result) or [result] if dataclasses.is_dataclass(kind)]
    present = {field.name for kind in classes for field in dataclasses.fields(kind)}
    present.update(*map(dir, get_args(result) or [result]))
    assert set(fields_of(result)) <= present
    assert fields_of(result) or not classes


@pytest.mark.parametrize("name", sorted(set(dir(rl)) - set(FUNCTIONS)))
def test_a_public_class_has_an_example(name):
    assert ">>>" in getattr(rl, name).__doc__


def test_a_page_gains_types_defaults_shared_parameters_and_fields():
    assert "Annotated" not in str(inspect.signature(rl.svm))
    assert "cost : a number above 0, default 1\n    The price" in rl.svm.__doc__
    assert "subset : str or values, optional\n    The rows to use" in rl.svm.__doc__
    assert "\n    n_sv\n        How many" in rl.svm.__doc__
