"""Pickles of rlearn 0.1.0, which named each class by its module. Only this file can read them."""

import dataclasses
import importlib.util
import io
import pickle
import pkgutil
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arrays import TEXT
from rlearn.core.naming import named
from rlearn.errors import DataError

# Classes that share their name with another. All the rest are found by name, wherever they have moved.
_AMBIGUOUS = {
    "core.grids.Layout": "channels positions",
    "engines.boosting.Split": "gain node variable branch threshold",
    "engines.boosting.Tree": "splits values",
    "engines.cart.growth.Grower": "x levels criterion limits",
    "engines.cart.nodes.Split": "variable improve count cut low_left sides adj",
    "engines.elastic_net.Options": "family alpha lambdas nlambda",
    "engines.elastic_net.Path": "lambdas coefficients dev_ratio",
    "engines.least_squares.Solution": "width kept r effects rss aliased_effects",
    "engines.margins.Settings": "type kernel degree gamma",
    "formula.design.Block": "parts start stop",
    "formula.functions.bases.Scaling": "center scale",
    "formula.functions.bases._Spline": "knots degree projection natural",
    "formula.terms.Formula": "left right",
    "formula.values.Factor": "codes levels kind",
    "formula.values.Logical": "values",
    "formula.values.Matrix": "values names",
    "models.deep.descent.Descent": "weights history",
    "models.reduction.embeddings.Scaling": "training eig mean_squares",
    "models.subsets.search.Search": "algorithm nbest nvmax",
    "models.trees.model.Tree": "training root variables",
    "models.trees.rules.Rules": "table",
}
_RENAMED = {"_Intervals": "Intervals", "_Orthogonal": "Orthogonal", "_Polynomial": "Polynomial", "_Spline": "Spline"}


class _Method:
    """Stands for a method's declaration, of which only the name counts."""

    name: str


def _arrow_texts(parts: tuple[Any, ...]) -> list[str | None]:
    """Arrow's layout of text: a bit for each value that is present, where each starts, and all their bytes."""
    kind, length, _, first, buffers, *_ = parts
    if kind != "large_string":  # which is how pandas holds text
        raise ModuleNotFoundError("No module named 'pyarrow'")
    bits, offsets, content = (buffer or b"" for buffer in buffers)
    present = np.unpackbits(np.frombuffer(bits, np.uint8), bitorder="little")
    starts = np.frombuffer(offsets, np.int64)
    return [
        content[starts[i] : starts[i + 1]].decode() if not bits or present[i] else None
        for i in range(first, first + length)
    ]


class _ArrowStrings(pd.arrays.StringArray):
    """Becomes the array in which pandas holds text where there is no pyarrow."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        texts = pd.array(state["_pa_array"], dtype=state["_dtype"])
        self.__class__ = type(texts)
        self.__setstate__(texts.__reduce__()[2])


_WITHOUT_PYARROW = {
    "ArrowStringArray": _ArrowStrings,
    "StringDtype": lambda _, *missing: pd.StringDtype("python", *missing),
    "_restore_array": _arrow_texts,
    "py_buffer": bytes,
    "type_for_alias": str,
}


class _OldNames:
    """Makes an unpickler find the classes of 0.1.0."""

    is_rlearn = False

    def find_class(self, module: str, name: str) -> Any:
        if module.startswith("pandas") and TEXT is object:  # pandas 2 cannot read what pandas 3 pickled
            raise DataError("This model of rlearn 0.1.0 needs pandas 3. Open it there, and save it again for pandas 2.")
        is_text = module.startswith(("pandas", "pyarrow")) and name in _WITHOUT_PYARROW
        if is_text and not importlib.util.find_spec("pyarrow"):
            return _WITHOUT_PYARROW[name]
        if module.partition(".")[0] != "rlearn":
            return super().find_class(module, name)  # type: ignore[misc]
        self.is_rlearn = True
        if module == "rlearn":
            return super().find_class(module, name)  # type: ignore[misc]
        if name == "Method":
            return _Method
        if name.startswith("_learn") or name in ("_self_training", "_label_spreading"):  # part of a Method
            return None
        fields = _AMBIGUOUS.get(f"{module.removeprefix('rlearn.')}.{name}")
        if fields is None:
            try:
                return getattr(importlib.import_module(module), name)
            except (ImportError, AttributeError):
                return named(f"{_RENAMED.get(name, name)}()")
        return named(f"{_RENAMED.get(name, name)}({fields})")


class _Unpickler(_OldNames, pickle.Unpickler):
    pass


def _unpickler_for(content: bytes) -> Any:
    """joblib writes arrays between the pickle's instructions, so its files need its own reader."""
    if b"joblib.numpy_pickle" not in content:
        return _Unpickler(io.BytesIO(content))
    from joblib.numpy_pickle import NumpyUnpickler

    class JoblibUnpickler(_OldNames, NumpyUnpickler):
        pass

    return JoblibUnpickler("", io.BytesIO(content), None)  # the third argument differs by version, and is off in all


def read_any_release(content: bytes) -> Any:
    """Unpickle. Objects of 0.1.0 are then brought up to date in place, innermost first."""
    unpickler = _unpickler_for(content)
    result = unpickler.load()
    if not unpickler.is_rlearn:
        raise DataError("The file is a pickle, but holds no model of rlearn's.")
    for _, value in sorted(unpickler.memo.copy().items(), reverse=True):
        if type(value).__module__.startswith("rlearn."):
            _upgrade(value)
    return result


def _upgrade(value: Any) -> None:
    state = getattr(value, "__dict__", {})
    for cls in type(value).__mro__:
        if cls.__name__ in _UPGRADES:
            _UPGRADES[cls.__name__](state)
    if not dataclasses.is_dataclass(value):
        return
    fields = {field.name: field for field in dataclasses.fields(value)}
    for name in state.keys() - fields.keys():  # cached properties too
        del state[name]
    for name, field in fields.items():
        if field.default_factory is not dataclasses.MISSING and (name not in state or name.startswith("_")):
            state[name] = field.default_factory()


def _request(state: dict[str, Any]) -> None:
    if isinstance(state["method"], _Method):
        state["method"] = pkgutil.resolve_name("rlearn.models.registry:find_method")(state["method"].name)


def _training(state: dict[str, Any]) -> None:
    """Whether the step 'select' dropped a predictor was not recorded."""
    steps, blueprint = state["request"].arguments.get("pre_process", ()), state["frame"].blueprint
    if "select" in steps and blueprint.source is not blueprint:
        vars(blueprint)["selected"] = not set(blueprint.terms.predictors) >= set(blueprint.source.terms.predictors)


def _validation(state: dict[str, Any]) -> None:
    """Rates were of the first class."""
    levels = state.pop("levels", ())
    if len(levels) == 2:
        state["positive"] = levels[0]


def _evaluation(state: dict[str, Any]) -> None:
    if state["confusion"] is not None:
        state.setdefault("positive", state["confusion"].positive)


def _comparison(state: dict[str, Any]) -> None:
    state.setdefault("positive", next(iter(state["validations"].values())).positive)


def _error_curve(state: dict[str, Any]) -> None:
    """Rates were of the first of two classes, whose name was not recorded."""
    state.setdefault("positive", "the first, if there are two")


def _estimator(state: dict[str, Any]) -> None:
    if "parameters" in state:
        state["_parameters"] = state.pop("parameters")


def _boosted_model(state: dict[str, Any]) -> None:
    """A split of a number sent bins left or right, where bin k ended at the k-th cut."""
    cuts = state.get("cuts")
    if not cuts:
        return
    labels = state["training"].frame.terms.predictors
    for tree in (tree for trees in state["trees"] for tree in trees):
        for place, split in enumerate(tree.splits):
            if labels[split.variable] in cuts and split.branch is not None:
                edges = np.concatenate([[-np.inf], cuts[labels[split.variable]], [np.inf]])
                threshold = edges[min(int(np.count_nonzero(split.branch == 0)), len(edges) - 1)]
                tree.splits[place] = split._replace(branch=None, threshold=float(threshold))


_UPGRADES: dict[str, Callable[[dict[str, Any]], None]] = {
    "Request": _request,
    "Training": _training,
    "Validation": _validation,
    "Evaluation": _evaluation,
    "Comparison": _comparison,
    "ErrorCurve": _error_curve,
    "FormulaEstimator": _estimator,
    "BoostedModel": _boosted_model,
}
