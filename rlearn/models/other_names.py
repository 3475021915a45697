"""What R, caret and scikit-learn call the methods of `fit`."""

from rlearn.core.r_view import view_in
from rlearn.language.registry import snake


def advice_on(name: str) -> str:
    """The sentence that gives rlearn's spelling of a method known under this name elsewhere, or nothing."""
    from rlearn.models.registry import FAMILIES, FUNCTION_NAMES, METHODS, find_method

    for family in FAMILIES:
        known = getattr(view_in(family), "CARET", {}).get(name)
        if known is not None:
            fixed = "".join(f", {parameter}={value!r}" for parameter, value in known.fixed.items())
            return f" For caret's {name}, write method={known.method!r}{fixed}."
    spelled = snake(name.replace(" ", "_")).removesuffix("_classifier").removesuffix("_regressor")
    spelled = FUNCTION_NAMES.get(spelled, spelled)
    if spelled in METHODS:
        return f" Did you mean {spelled!r}?"
    for method in map(find_method, METHODS):
        in_other_words = (method.r_name or method.name, method.title.replace(" ", "_"))
        if spelled in map(snake, in_other_words):
            return f" Did you mean {method.name!r}?"
    return ""
