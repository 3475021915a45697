"""The help page of a method of `fit`, put together from the docstrings that explain its parameters.

A method's `learn` documents only what its public function, if it has one, does not explain or means otherwise.
"""

import inspect
from typing import Any

import rlearn
from rlearn.core.method import Method
from rlearn.helping import entries, page_for, sections
from rlearn.models.registry import FUNCTION_NAMES


def method_page(method: Method[Any]) -> str:
    """What the method does, and each of its parameters with the default that it has in `fit`."""
    function_name = next((name for name, meant in FUNCTION_NAMES.items() if meant == method.name), method.name)
    has_function = hasattr(rlearn, function_name)
    own = sections(method.learn.__doc__)
    borrowed = sections(getattr(rlearn, function_name).__doc__ if has_function else None)

    lines = [f'{method.title}: fit(formula, data, method="{method.name}")', ""]
    lines.append(own[""] or borrowed[""])
    if has_function:
        lines += ["", f"`help({function_name})` describes the result, and has an example."]
    explained = entries(borrowed.get("Parameters", ""))
    stated = [own["Parameters"]] if "Parameters" in own else []
    taken = [f"{name}\n{explanation}" for name, (_, explanation) in explained.items()]
    if stated or taken:  # of two entries with one name, the later counts
        lines += ["", "Parameters", "----------", *taken, *stated]

    parameters = list(inspect.signature(method.learn).parameters.values())[1:]
    return page_for("\n".join(lines), inspect.Signature(parameters), method.learn.__module__)
