"""`methods(name)` explains the parameters that `fit` takes for that method."""

import pytest

import rlearn as rl


def test_a_page_has_the_defaults_and_meanings_of_fit():
    page = str(rl.methods("elasticnet"))
    assert "default 0.5\n    The mix of penalties" in page
    assert "cross-validation chooses it" in " ".join(page.split())


def test_a_misspelt_method_gets_a_suggestion():
    with pytest.raises(rl.RlearnError, match=r"no method 'laso'.*lasso"):
        rl.methods("laso")
