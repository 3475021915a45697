"""From the bytes that R saves to a tree of plain nodes, by the format in "R Internals", section 1.8.

rdata's parser does the reading. The hook below adds the items that it lacks, because a stream has no index: an object
can be skipped only by reading past it. This is the one file that relies on rdata's internals.
"""

import functools
import io
import re
from typing import Any, cast

import numpy as np
from rdata.parser import CharFlags, RObject, RObjectInfo, RObjectType
from rdata.parser._ascii import ParserASCII
from rdata.parser._binary import ParserBinary
from rdata.parser._xdr import ParserXDR

from rlearn.errors import LimitError
from rlearn.io.r_nodes import Node
from rlearn.io.sources import file_content
from rlearn.report.numbers import format_numbers, number_text

MAX_SEQUENCE = 1_000_000_000
_HEADER = re.compile(rb"(RD[XAB][23]\r?\n)?([XAB])\r?\n")
_HAS_ATTRIBUTES, _HAS_TAG = 1 << 9, 1 << 10
_PAIRLIST, _STRINGS, _BYTECODE, _WEAK_REFERENCE, _RAW = 2, 16, 21, 23, 24
_CELLS, _CELLS_WITH_ATTRIBUTES, _REPEAT, _FIRST_OF_REPEATS = (2, 6), (239, 240), 243, 244
_NAMED_ENVIRONMENTS, _MARKERS = (247, 248), (250, 252)
_NUMBERS = {"LGL": "logical", "INT": "integer", "REAL": "double", "CPLX": "complex", "RAW": "raw"}
_OTHERS = {"CLO": "function", "BUILTIN": "function", "SPECIAL": "function", "S4": "S4", "EXTPTR": "externalptr"}


def parse(content: bytes) -> tuple[Node, bool]:
    """The object in a file, and whether it is a workspace, which is a list with names."""
    content = cast(bytes, file_content(io.BytesIO(content)))
    header = _HEADER.match(content)
    if header is None:
        raise ValueError("it was not written by saveRDS or save")
    base = {b"X": _QuickXDR, b"A": ParserASCII, b"B": ParserBinary}[header[2]]
    parser = type("Parser", (_Additions, base), {})(
        memoryview(content)[header.end() :], expand_altrep=False, altrep_constructor_dict={}
    )
    parser.is_text = header[2] == b"A"
    parser.encoding = parser.parse_extra_info(parser.parse_versions()).encoding
    root = parser.parse_R_object([])
    parser.check_complete()
    return _node(root), header[1] is not None


class _QuickXDR(ParserXDR):
    def parse_string(self, length: int) -> bytes:
        content = self.file.read(length)
        if len(content) != length:
            raise EOFError("it is cut short")
        return content

    def _parse_array_values(self, dtype: Any, length: int) -> Any:
        content = self.parse_string(length * np.dtype(dtype).itemsize)
        return np.frombuffer(content, np.dtype(dtype).newbyteorder(">")).astype(dtype)

    def parse_int(self) -> int:
        return int.from_bytes(self.parse_string(4), "big", signed=True)


class _Additions:
    """Reads text in bulk and pairlists in a loop, and passes over bytecode and the rarer environments."""

    is_text = False
    encoding: str | None = None
    _unread: int | None = None

    def parse_int(self: Any) -> int:
        number, self._unread = self._unread, None
        return super().parse_int() if number is None else number  # type: ignore[misc]

    def parse_R_object(self: Any, references: list[RObject], *_: object, **__: object) -> RObject:
        flags = self.parse_int()
        code = flags & 0xFF
        if code == _PAIRLIST:
            return self._pairlist(flags, references)
        item = _item(RObjectType.ENV)
        if code == _STRINGS:
            item = _item(RObjectType.STR, self._strings())
        elif code == _RAW:
            item = _item(RObjectType.RAW, self._raw())
        elif code == _BYTECODE:
            self.parse_int()  # how many cells are repeated
            self._pass_bytecode(references)
        elif code in _NAMED_ENVIRONMENTS:
            self.parse_int()  # always 0
            self._strings()
            references.append(item)
        elif code == _WEAK_REFERENCE:
            references.append(item)
        elif code not in _MARKERS:
            self._unread = flags
            return super().parse_R_object(references)  # type: ignore[misc]
        if flags & _HAS_ATTRIBUTES:
            item.attributes = self.parse_R_object(references)
        return item

    def _pairlist(self: Any, flags: int, references: list[RObject]) -> RObject:
        pairs = []
        while flags & 0xFF == _PAIRLIST:
            if flags & _HAS_ATTRIBUTES:
                self.parse_R_object(references)
            tag = self.parse_R_object(references) if flags & _HAS_TAG else None
            pairs.append((tag, self.parse_R_object(references)))
            flags = self.parse_int()
        self._unread = flags
        tail = self.parse_R_object(references)
        if tail.info.type != RObjectType.NILVALUE:
            pairs.append((None, tail))
        return _item(RObjectType.LIST, pairs)

    def _strings(self: Any) -> np.ndarray:
        read_int, read_string = super().parse_int, self.parse_string  # type: ignore[misc]
        strings = np.empty(read_int(), object)
        for position in range(len(strings)):
            marks, length = read_int() >> 12, read_int()
            if length >= 0:
                strings[position] = _decoded(read_string(length), marks, self.encoding)
        return strings

    def _raw(self: Any) -> np.ndarray:
        length = self.parse_int()
        if self.is_text:
            return np.array([int(self._readline(), 16) for _ in range(length)], np.uint8)
        return np.frombuffer(self.parse_string(length), np.uint8).copy()

    def _pass_bytecode(self: Any, references: list[RObject]) -> None:
        self.parse_R_object(references)  # the instructions
        for _ in range(self.parse_int()):
            code = self.parse_int()
            if code == _BYTECODE:
                self._pass_bytecode(references)
            else:
                self._pass_constant(code, references)

    def _pass_constant(self: Any, code: int, references: list[RObject]) -> None:
        while code in (*_CELLS, *_CELLS_WITH_ATTRIBUTES, _FIRST_OF_REPEATS):
            if code == _FIRST_OF_REPEATS:
                self.parse_int()  # its position
                code = self.parse_int()
            if code in _CELLS_WITH_ATTRIBUTES:
                self.parse_R_object(references)
            self.parse_R_object(references)  # the tag
            self._pass_constant(self.parse_int(), references)
            code = self.parse_int()
        if code == _REPEAT:
            self.parse_int()
        else:
            self.parse_R_object(references)


def _item(kind: RObjectType, value: Any = None) -> RObject:
    return RObject(RObjectInfo(kind, False, False, False, 0, 0), value, None)


@functools.lru_cache(maxsize=4096)
def _decoded(content: bytes, marks: int, native: str | None = None) -> str:
    if content.isascii() or marks & CharFlags.UTF8:
        return content.decode(errors="backslashreplace")
    from bs4 import UnicodeDammit

    # R reads text marked Latin-1 as Windows-1252. Version 2 files do not name the encoding of unmarked text.
    declared = "windows-1252" if marks & CharFlags.LATIN1 else native or "utf-8"
    return str(UnicodeDammit(content, [declared], user_encodings=["utf-8", "windows-1252"]).unicode_markup)


def _symbol(item: RObject | None) -> str:
    if item is None:
        return ""
    name = (item.referenced_object or item).value
    return _decoded(name.value, name.info.gp)


def _attributes(item: RObject | None) -> dict[str, Node]:
    if item is None or item.info.type != RObjectType.LIST:
        return {}
    return {_symbol(tag): _node(value) for tag, value in item.value}


def _node(item: RObject) -> Node:
    item = item.referenced_object or item
    kind = item.info.type.name
    if kind == "ALTREP":
        description, state, attributes = item.value
        plain = _expanded(_symbol(description.value[0][1]), _node(state))
        return Node(plain.kind, plain.values, _attributes(attributes))
    if kind in ("NIL", "NILVALUE"):
        return Node("NULL")
    if kind == "LIST":
        names = Node("character", np.array([_symbol(tag) for tag, _ in item.value], object))
        return Node("list", [_node(value) for _, value in item.value], {"names": names})
    if "ENV" in kind or kind == "NAMESPACE":
        return Node("environment")  # its attributes may lead back to itself
    attributes = _attributes(item.attributes)
    if kind in ("LGL", "INT"):
        return Node(_NUMBERS[kind], np.ma.filled(item.value.astype(float), np.nan), attributes)
    if kind in _NUMBERS:
        return Node(_NUMBERS[kind], item.value, attributes)
    if kind == "STR":
        return Node("character", item.value, attributes)
    if kind == "VEC":
        return Node("list", [_node(member) for member in item.value], attributes)
    return Node(_OTHERS.get(kind, "language"), None, attributes)


def _expanded(form: str, state: Node) -> Node:
    """The vector that one of R's compact forms stands for."""
    if form in ("compact_intseq", "compact_realseq"):
        length, start, step = state.values
        if length > MAX_SEQUENCE:
            raise LimitError(f"The file holds a sequence of more than {MAX_SEQUENCE:,} numbers.")
        return Node("integer" if form == "compact_intseq" else "double", start + step * np.arange(length))
    if form.startswith("wrap_"):
        return state.values[0]
    if form != "deferred_string":
        return Node(form)
    numbers, penalty = state.values
    strings = [_spelled(number, numbers.kind, penalty.values[0]) for number in numbers.values.tolist()]
    return Node("character", np.array(strings, object))


def _spelled(number: float, kind: str, penalty: float) -> str | None:
    """R's `as.character`, where `penalty` is the option scipen."""
    if number != number:
        is_na = kind == "integer" or int(np.float64(number).view(np.uint64)) & 0xFFFF_FFFF == 1954
        return None if is_na else "NaN"
    if kind == "integer":
        return str(int(number))
    if not penalty:
        return number_text(number)
    fixed, scientific = (format_numbers([number], 15, scientific=style)[0] for style in (False, True))
    return fixed if len(fixed) <= len(scientific) + penalty else scientific
