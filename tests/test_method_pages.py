"""`methods(name)` explains every parameter that `fit` takes for that method."""

import pytest

import rlearn as rl
from rlearn.helping import entries, sections
from rlearn.models.registry import METHODS, find_method


@pytest.mark.parametrize("name", METHODS)
def test_every_parameter_is_explained(name):
    page = sections(str(rl.methods(name)))
    explained = entries(page.get("Parameters", ""))
    assert list(explained) == list(find_method(name).parameters)
    assert [parameter for parameter, (_, text) in explained.items() if not text] == []
    assert page[""].partition("\n")[2].strip()


def test_a_page_has_the_defaults_and_meanings_of_fit():
    page = str(rl.methods("elasticnet"))
    assert "default 0.5\n    The mix of penalties" in page
    assert "cross-validation chooses it" in " ".join(page.split())


def test_a_misspelt_method_gets_a_suggestion():
    with pytest.raises(rl.RlearnError, match=r"no method 'laso'.*lasso"):
        rl.methods("laso")
