"""R's saved objects as a ported script holds them, with their dimensions, names and classes."""

import hashlib
import pickle
from typing import Any

import numpy as np
import pandas as pd

from rlearn.io.r_columns import converted, flat, is_data, is_vector
from rlearn.io.r_nodes import Node
from rlearn.language.dates import as_moment
from rlearn.language.frames import as_r_frame, from_column, to_column
from rlearn.language.values import Vector, listed, simplest
from rlearn.r.loading.saving import OWN_CLASS, TOKEN_SIZE
from rlearn.r.session.state import current


def as_in_r(node: Node, path: str, skipped: list[str], trusted: bool = False) -> Any:
    if OWN_CLASS in node.classes:
        return _own_object(node.values.tobytes(), path, skipped, trusted)
    if node.kind == "NULL" or not is_data(node):
        return converted(node, path, skipped)
    if "data.frame" in node.classes:
        frame = converted(node, path, skipped)
        for name, member in zip(node.words("names"), node.values, strict=False):
            if {"POSIXct", "difftime"} & {*member.classes} and name in frame:
                frame[name] = to_column(_flat(member))
        if "tbl_df" in node.classes:
            frame.attrs["tibble"] = True
        return as_r_frame(frame)
    if not is_vector(node):
        members = [as_in_r(member, f"{path}[[{i}]]", skipped, trusted) for i, member in enumerate(node.values, 1)]
        return listed(members, node.get("names"), classes=tuple(node.classes))
    if node.kind == "complex":
        skipped.append(f"{path} (complex)")
        return None
    vector = _flat(node)
    if "POSIXlt" in node.classes:
        return vector
    if "tsp" in node.attributes:
        vector = vector.but(classes=tuple(node.classes), extras={"tsp": Vector(node.get("tsp"))})
    if not node.shape:
        return simplest(vector.but(names=node.get("names")))
    dimnames = node.attributes.get("dimnames", Node("NULL"))
    return vector.but(
        dim=node.shape,
        dimnames=dimnames.values and [labels.values for labels in dimnames.values],
        titles=tuple(dimnames.words("names")) or None,
        classes=("table",) if "table" in node.classes else vector.classes,
    )


def _own_object(content: bytes, path: str, skipped: list[str], trusted: bool) -> Any:
    """What this run saved is still at hand. Another's is a pickle, and opening one can run any code."""
    known = current().saved.get(hashlib.sha256(content).digest())
    if known is not None:
        return known
    if len(content) <= TOKEN_SIZE:
        skipped.append(f"{path} (a function)")
    elif trusted:
        return pickle.loads(content)
    else:
        skipped.append(f"{path} (a model: if you trust the file, pass trusted=True)")
    return None


def _flat(node: Node) -> Vector:
    if "difftime" in node.classes:
        numbers = np.where(np.isnan(node.values), np.nan, node.values)
        return Vector(numbers, classes=("difftime",), extras={"units": node.words("units")[0]})
    vector = from_column(pd.Series(flat(node)))
    return as_moment(vector, "".join(node.words("tzone")[:1])) if "POSIXt" in node.classes else vector
