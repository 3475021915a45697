"""pyproject.toml can find packages or map one in from another folder, but not both."""

from setuptools import find_packages, setup

setup(packages=[*find_packages(include=["rlearn*"]), "rlearn._data", "rlearn._vignettes"])
