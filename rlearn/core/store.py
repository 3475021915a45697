"""The stored form of a model.

It is a pickle of one call, `rlearn.load_model(envelope)`. The envelope holds a version, a checksum and the content: an
inner pickle, which has stable names for rlearn's classes, plain arrays for pandas' objects, and trimmed training data.

References
----------
The documentation of Python's pickle module.
"""

import contextlib
import dataclasses
import io
import os
import pickle
import pkgutil
import shutil
import uuid
import zlib
from pathlib import Path
from types import FunctionType
from typing import Any, cast

import pandas as pd

from rlearn.arguments import checked
from rlearn.core.method import Method
from rlearn.core.migration import read_any_release
from rlearn.core.naming import named, stable_name
from rlearn.core.plain import taken_apart
from rlearn.core.remnant import Remnant
from rlearn.core.request import Training
from rlearn.core.trimming import trimmed, without_absent_levels
from rlearn.errors import ArgumentError, DataError, RlearnError
from rlearn.io.sources import file_content
from rlearn.report.storable import Storable

VERSION = 1


@checked
def save_model(model: Any, path: str | Path, overwrite: bool = False) -> None:
    """Store a model or another result, or a list or dict of them, in a file that `load_model` opens.

    The file holds the rows and variables that the model used, and no others. A failed save leaves
    an old file whole.

    Parameters
    ----------
    model
        What to store.
    path
        The file's name, such as "cars.rlearn".
    overwrite
        Whether a file of that name may be replaced.

    Returns
    -------
    None
        The file is written.

    Notes
    -----
    In R: `saveRDS`. R cannot open these files.

    See Also
    --------
    load_model : Opens the file again.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_model(lm("mpg ~ wt", data("mtcars")), f"{folder}/cars.rlearn")
    ...     load_model(f"{folder}/cars.rlearn").formula
    'mpg ~ wt'
    """
    if not _holds_a_result(model):
        raise ArgumentError(f"save_model stores rlearn's models and results, not a {type(model).__name__}.")
    target = Path(os.path.realpath(Path(path).expanduser()))
    if target.exists() and not overwrite:
        raise DataError(f"{path} exists already. Choose another name, or pass overwrite=True.")
    try:
        content = pickle.dumps(_Whole(model), 5)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise DataError(
            f"The model cannot be stored: {error}. A function in env= must be defined by def, outside any other."
        ) from error
    try:
        _replace_file(target, content)
    except OSError as error:
        raise DataError(f"{path} cannot be written: {error.strerror}.") from None


@checked
def load_model(path: str | Path | dict) -> Any:
    """Open what `save_model`, `pickle` or joblib stored, in this or an earlier version of rlearn.

    Opening a file can run any code that its author put there, so open only files that you trust.

    Parameters
    ----------
    path : str or Path
        The file's name.

    Returns
    -------
    model or result
        What was stored, ready for `predict` or `summary`.

    Notes
    -----
    In R: `readRDS`.

    See Also
    --------
    save_model : Writes such a file.

    References
    ----------
    The documentation of Python's pickle module.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_model(lm("mpg ~ wt", data("mtcars")), f"{folder}/cars.rlearn")
    ...     load_model(f"{folder}/cars.rlearn").nobs()
    32
    """
    if isinstance(path, dict):  # pickle calls with an envelope
        return _opened(path)
    try:
        content = Path(path).expanduser().read_bytes()
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror}.") from None
    content = _unpacked(content)
    if not content.startswith((b"\x80", b"c", b"(")) or b"rlearn" not in content:
        raise DataError(f"{path} is not a model stored by rlearn.")
    try:
        return read_any_release(content)
    except RlearnError:
        raise
    except (ImportError, AttributeError) as error:
        raise DataError(f"{path} needs something that is not installed or defined here: {error}.") from error
    except Exception as error:  # damage can make pickle raise anything
        raise DataError(f"{path} is damaged, or is not a model stored by rlearn.") from error


load_model.__module__ = "rlearn"  # the one name that a pickle holds


def reduced(value: object) -> tuple[Any, ...]:
    """The call that `pickle` stores for a value."""
    output = io.BytesIO()
    writer = _Writer(output)
    writer.dump(value)
    content = output.getvalue()
    return load_model, ({"version": VERSION, "checksum": zlib.crc32(content), "content": content, "own": writer.own},)


def _unpacked(content: bytes) -> bytes:
    """joblib compresses with zlib, unless the file's name asks for gzip, bzip2 or xz."""
    if content.startswith(b"x"):
        with contextlib.suppress(zlib.error):
            return zlib.decompress(content)
    return cast(bytes, file_content(io.BytesIO(content)))


def _opened(envelope: dict[str, Any]) -> Any:
    version = envelope.get("version")
    if isinstance(version, int) and version > VERSION:
        raise DataError(
            f"The model was stored by a newer rlearn, in format {version}; this one reads up to {VERSION}. "
            "Upgrade rlearn."
        )
    if version != VERSION or zlib.crc32(envelope.get("content", b"")) != envelope.get("checksum"):
        raise DataError("The stored model is damaged.")
    return _Reader(envelope["content"], envelope["own"]).load()


def _holds_a_result(value: object) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return any(map(_holds_a_result, value))
    return isinstance(value, Storable)


def _replace_file(target: Path, content: bytes) -> None:
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as output:
            if target.exists():
                shutil.copymode(target, draft)
            output.write(content)
            output.flush()
            os.fsync(output.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@dataclasses.dataclass
class _Whole:
    """Puts a list or dict of results in one envelope."""

    value: object

    def __reduce__(self) -> tuple[Any, ...]:
        return reduced(self.value)


class _Writer(pickle.Pickler):
    """`own` gathers the user's own functions and classes. The outer pickler stores them, and may know more ways."""

    def __init__(self, output: io.BytesIO) -> None:
        super().__init__(output, 5)
        self.own: list[Any] = []

    def persistent_id(self, value: Any) -> str | int | None:
        if not isinstance(value, type | FunctionType):
            return None
        if value.__module__ == "__main__" or "<" in value.__qualname__:
            self.own.append(value)
            return len(self.own) - 1
        return stable_name(value)

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Method) and _is_registered(value):
            return registered_method, (value.name,)
        if isinstance(value, Training):
            value = trimmed(value)
        if dataclasses.is_dataclass(value) and not isinstance(value, type) and _is_ours(value):
            return stored_record, (type(value), _fields(value))
        if isinstance(value, Storable):
            return stored_record, (type(value), value.__getstate__())
        return taken_apart(value) or NotImplemented


class _Reader(pickle.Unpickler):
    def __init__(self, content: bytes, own: list[Any]) -> None:
        super().__init__(io.BytesIO(content))
        self.own = own

    def persistent_load(self, name: str | int) -> Any:
        return self.own[name] if isinstance(name, int) else named(name)


def _is_ours(value: object) -> bool:
    return isinstance(value, Storable) or type(value).__module__.startswith("rlearn.")


def _fields(value: Any) -> dict[str, Any]:
    """Private fields and cached properties can be computed again, so they are left out."""
    fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.name[0] != "_"}
    for name, member in fields.items():
        if isinstance(value, Storable) and isinstance(member, pd.DataFrame):
            fields[name] = without_absent_levels(member)
    return fields


def stored_record(cls: type, fields: dict[str, Any]) -> Any:
    record: Any = object.__new__(cls)
    for field in getattr(cls, "__dataclass_fields__", {}).values():
        if field.name not in fields and field.default_factory is not dataclasses.MISSING:
            vars(record)[field.name] = field.default_factory()
    vars(record).update(fields)
    if isinstance(record, Remnant) and record.data is not None:
        record.data.attrs = record.attrs
    return record


def registered_method(name: str) -> Method[Any]:
    return pkgutil.resolve_name("rlearn.models.registry:find_method")(name)  # the registry is a higher layer


def _is_registered(method: Method[Any]) -> bool:
    try:
        return registered_method(method.name).learn is method.learn
    except ArgumentError:
        return False
