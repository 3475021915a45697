"""From a path or an open file to its bytes, its format and its text."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from typing import Any

from rlearn.errors import DataError, LimitError, listing
from rlearn.io.sheets import existing_file

MAX_UNPACKED_BYTES = 4 * 2**30
_COMPRESSIONS: dict[bytes, Any] = {rb"\x1f\x8b": gzip.open, rb"BZh\d(1AY|\x17rE)": bz2.open, rb"\xfd7zXZ": lzma.open}
# How each format begins, what it is called, and the function that reads it.
_FORMATS = (
    (rb"PK\x03\x04|\xd0\xcf\x11\xe0", "a spreadsheet", "read_excel"),
    (rb"RD[XAB][23]\r?\n", "an R workspace", "load"),
    (rb"X\n\0\0\0|A\r?\n[23]\r?\n\d{6}\r?\n", "an R object", "read_rds"),
    (rb"\$FL[23]@", "an SPSS file", "read_spss"),
    (rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01", "a Stata file", "read_stata"),
    (rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}", "a SAS file", None),
    (rb"PAR1[\0\x15]", "a Parquet file", None),
    (rb"ARROW1\0|FEA1\0", "a Feather file", None),
    (rb"%PDF-", "a PDF document", None),
    (rb"SQLite format 3\0", "an SQLite database", None),
    (rb"\x89HDF|MATLAB \d\.\d MAT", "an HDF5 or MATLAB file", None),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a", "an image", None),
    (rb"\x80[\x02-\x05]", "a Python pickle", None),
    (rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|(?s:.{257})ustar[\0 ]", "a zstd, 7z, rar or tar archive", None),
    (rb"\{\\rtf", "an RTF document", None),
    (rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)\b", "an HTML or XML document", None),
    (rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"[^"\n]*"\s*:', "a JSON file", None),
    (rb"(?i)(\s*%.*\n)*+\s*@relation\s", "a Weka ARFF file", None),
)


def file_content(file: Any) -> bytes | str:
    """What a file holds, unpacked if it is compressed."""
    try:
        content = file.read() if hasattr(file, "read") else existing_file(file).read_bytes()
        if isinstance(content, str) or (packed := _packed_stream(content)) is None:
            return content
        unpacked = io.BytesIO()
        while block := packed.read(2**24):
            unpacked.write(block)
            if unpacked.tell() > MAX_UNPACKED_BYTES:
                raise LimitError(f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes.")
        return unpacked.getvalue()
    except (OSError, EOFError, UnicodeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise DataError(f"The file cannot be read: {error}") from None


def _packed_stream(content: bytes) -> Any:
    for signature, opener in _COMPRESSIONS.items():
        if re.match(signature, content):
            return opener(io.BytesIO(content))
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return None
    archive = zipfile.ZipFile(io.BytesIO(content))
    names = [name for name in archive.namelist() if not re.search(r"/$|^__MACOSX/|\.DS_Store$", name)]
    if {"[Content_Types].xml", "mimetype"} & set(names):  # a workbook
        return None
    if len(names) != 1:
        raise DataError(f"The zip archive holds {len(names)} files ({listing(names, 5)}). Unpack it, and read one.")
    try:
        return archive.open(names[0])
    except RuntimeError as error:  # a password, or an unusual compression
        raise DataError(f"The zip archive cannot be opened: {error}") from None


def file_format(content: bytes | str) -> tuple[str, str | None]:
    """What to call a file, and the name of the function that reads it."""
    if isinstance(content, bytes):
        for signature, name, reader in _FORMATS:
            if re.match(signature, content[:20_000]):
                return name, reader
    return "text", "read_csv"


def table_text(file: Any, encoding: str | None) -> str:
    """The text of a table. In a file whose lines end in a line feed, a carriage return within a cell is data."""
    content = file_content(file)
    name, reader = file_format(content)
    if reader != "read_csv":
        remedy = f"Use {reader}." if reader else "rlearn does not read that format: save the data as CSV."
        raise DataError(f"The file is {name}. {remedy}")
    text = _decoded(content, encoding)
    first_end = re.search(r"[\r\n]", text)
    return _with_line_feeds(text) if first_end and first_end[0] == "\r" else text


def file_text(file: Any, encoding: str | None) -> str:
    return _with_line_feeds(_decoded(file_content(file), encoding))


def _with_line_feeds(text: str) -> str:
    return io.IncrementalNewlineDecoder(None, translate=True).decode(text.replace("\r\r\n", "\n"), final=True)


def _decoded(content: bytes | str, encoding: str | None) -> str:
    from bs4 import UnicodeDammit

    if isinstance(content, str):
        text = content
    elif encoding is None and content:
        text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    else:
        try:
            text = content.decode(encoding or "utf-8")
        except (UnicodeError, LookupError) as error:
            raise DataError(f"The file cannot be read with encoding={encoding!r}: {error}") from None
    if "\0" in text:
        raise DataError(
            "The file holds NUL characters: it is in a binary format that rlearn does not know, or else in UTF-16 "
            'without a mark, which encoding="utf-16-le" reads.'
        )
    return text.removeprefix("\ufeff").removesuffix("\x1a")
