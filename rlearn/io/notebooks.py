"""Jupyter notebooks from runs of prose and code."""

import json
from collections.abc import Iterable


def notebook(cells: Iterable[tuple[str, str]]) -> str:
    """The text of an .ipynb file, from pairs of "markdown" or "code" and a source. Blank cells are left out."""
    listed: list[dict[str, object]] = [
        {"cell_type": kind, "id": f"cell-{number}", "metadata": {}, "source": source.strip("\n").splitlines(True)}
        | ({"execution_count": None, "outputs": []} if kind == "code" else {})
        for number, (kind, source) in enumerate(cells)
        if source.strip()
    ]
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    whole = {"cells": listed, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(whole, indent=1, ensure_ascii=False) + "\n"
