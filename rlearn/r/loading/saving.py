"""`save` and `saveRDS`, in the format of "R Internals", section 1.8, which R itself reads.

A model is written as a raw vector that holds rlearn's stored form. `saved.py` says when that is opened again.
"""

import gzip
import hashlib
import pickle
import struct
import uuid
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from rlearn.errors import warn
from rlearn.language.properties import stored_attributes
from rlearn.language.registry import Symbol, base
from rlearn.language.values import Vector, is_data, is_nan, text, vec
from rlearn.r.loading.connections import opened
from rlearn.r.session.state import current
from rlearn.r.session.variables import get, ls

OWN_CLASS = "rlearn_object"
TOKEN_SIZE = 16  # of what stands for a value that cannot be stored
_CODES = {"logical": 10, "integer": 13, "double": 14, "character": 16, "list": 19}
_SYMBOL, _PAIR, _STRING, _RAW, _NULL = 1, 2, 9, 24, 254
_IS_OBJECT, _HAS_ATTRIBUTES, _HAS_TAG, _UTF8, _ASCII = 1 << 8, 1 << 9, 1 << 10, 8 << 12, 64 << 12
_NA_INTEGER, _NA_BITS = -(2**31), 0x7FF0_0000_0000_07A2
_VERSIONS = (2, 0x040500, 0x020300)  # the format's, the writer's, and the oldest R that reads it


def _integers(*numbers: int) -> bytes:
    return struct.pack(f">{len(numbers)}i", *numbers)


def _string(word: str | None) -> bytes:
    if word is None:
        return _integers(_STRING, -1)
    content = word.encode()
    return _integers(_STRING | (_ASCII if word.isascii() else _UTF8), len(content)) + content


def _pairs(pairs: Iterable[tuple[str, Any]]) -> Iterator[bytes]:
    for name, value in pairs:
        yield _integers(_PAIR | _HAS_TAG, _SYMBOL) + _string(name)
        yield from _item(value)
    yield _integers(_NULL)


def _item(value: Any) -> Iterator[bytes]:
    if value is None:
        yield _integers(_NULL)
        return
    if not is_data(value):
        yield from _own_object(value)
        return
    x, found = vec(value), stored_attributes(value)
    flags = _CODES[x.kind] | (_HAS_ATTRIBUTES if found else 0) | (_IS_OBJECT if "class" in found else 0)
    yield _integers(flags, x.size)
    yield from _values(x)
    if found:
        yield from _pairs(found.items())


def _values(x: Vector) -> Iterator[bytes]:
    if x.kind == "list":
        for member in x.values:
            yield from _item(member)
    elif x.kind == "character":
        yield from map(_string, x.values)
    elif x.kind == "double":
        bits = np.ascontiguousarray(x.values).view(np.int64)
        yield np.where(x.missing() & ~is_nan(x.values), _NA_BITS, bits).astype(">i8").tobytes()
    else:
        yield np.where(x.missing(), _NA_INTEGER, x.values).astype(">i4").tobytes()


def _own_object(value: Any) -> Iterator[bytes]:
    try:
        content = uuid.uuid4().bytes if callable(value) else pickle.dumps(value, 5)
    except (pickle.PicklingError, AttributeError, TypeError):
        content = uuid.uuid4().bytes
    if len(content) == TOKEN_SIZE:
        warn(f"A {type(value).__name__} cannot be written to a file, so only this run can read it back.")
    current().saved[hashlib.sha256(content).digest()] = value
    yield _integers(_RAW | _IS_OBJECT | _HAS_ATTRIBUTES, len(content)) + content
    yield from _pairs([("class", OWN_CLASS)])


def _write(file: str, magic: bytes, parts: Iterable[bytes], compress: Any) -> None:
    """The file is opened last, so a failure leaves an old one whole."""
    content = b"".join([magic, b"X\n", _integers(*_VERSIONS), *parts])
    content = content if compress is False else gzip.compress(content, 1, mtime=0)
    with opened(file, "wb") as output:
        output.write(content)


@base("saveRDS", shown="no")
def save_rds(object: Any, file: str, *, compress: Any = True) -> None:
    _write(file, b"", _item(object), compress)


@base("save", shown="no")
def save(*names: Symbol, file: str, list: Vector = text([]), compress: Any = True) -> None:
    _write(file, b"RDX2\n", _pairs((name, get(name)) for name in (*list.words(), *names)), compress)


@base("save.image", shown="no")
def save_image(file: str = ".RData") -> None:
    save(file=file, list=vec(ls(all_names=True)))
