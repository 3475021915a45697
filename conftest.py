"""What every test shares: no windows, repeatable property tests, and rlearn's names in docstring examples."""

import gc
import os

import pytest
from hypothesis import settings

import rlearn

os.environ["MPLBACKEND"] = "Agg"
settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


def pytest_collection_finish():
    gc.freeze()  # thousands of cases stay to the end, and each collection of garbage would walk through them


@pytest.fixture(autouse=True, scope="session")
def _public_names(doctest_namespace):
    doctest_namespace.update({name: getattr(rlearn, name) for name in dir(rlearn)}, rlearn=rlearn)
