"""Reading tables from text files, as people really save them."""

import csv
import io
import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from rlearn.arguments import NonNegativeInt, checked, choose
from rlearn.errors import ArgumentError, DataError, suggest
from rlearn.io.cells import CLASSES, Typing, decimal_mark
from rlearn.io.sheets import (
    ends_in_total,
    existing_file,
    filled,
    first_table_row,
    is_blank,
    is_units_row,
    make_names,
    notes_below,
    with_row_names,
)

_SAMPLE_ROWS = 1000
_WHITESPACE = ""


@checked
def read_csv(
    file: Any,
    header: bool | None = True,
    sep: str | None = None,
    quote: str = '"',
    dec: str | None = None,
    *,
    row_names: Any = None,
    col_names: Sequence[str] | None = None,
    na_strings: str | Sequence[str] = "NA",
    col_classes: Any = None,
    nrows: NonNegativeInt | None = None,
    skip: NonNegativeInt | None = None,
    check_names: bool = True,
    strip_white: bool = True,
    comment_char: str = "",
    strings_as_factors: bool = False,
    date_format: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a table from a path or an open file, with R's arguments and column names.

    Unless they are given, the separator, the decimal mark, the encoding and the rows to `skip` above the header are
    found from the file. Only "NA" is missing in text; an empty cell is missing in other columns. Dates stay text, as
    in R, spelled year-month-day; `col_classes={"day": "Date"}` makes them dates, and `date_format=""` leaves them be.

    >>> from io import StringIO
    >>> read_csv(StringIO("Mesures\\n\\nnom;poids (kg)\\nA;68,5\\nB;\\n"))
      nom  poids..kg.
    0   A        68.5
    1   B         NaN
    """
    if len(sep or "") > 1 or dec not in (None, ".", ",") or len(comment_char) > 1:
        raise ArgumentError('sep and comment_char must be single characters, and dec "." or ",".')
    text = file_text(file, encoding)
    if (announced := re.match(r'"?sep=(.)"?[,;\t]*\n', text)) and not skip:  # Excel's way to state the separator
        sep, skip = sep or announced[1], None if skip is None else 1
    start = _line_start(text, skip or 0)
    sep = _separator(text, start, quote, comment_char) if sep is None else sep
    rows, ends = _sample(text, start, sep, quote, comment_char)
    first = (
        first_table_row(rows, header is not False)
        if skip is None
        else next((i for i, r in enumerate(rows) if filled(r)), len(rows))
    )
    if first == len(rows):
        raise DataError("The file has no table: it is empty.")
    widths = [len(row) for row in rows[first + 1 :] if filled(row)]
    one_short = (
        bool(widths)
        and min(widths) == len(rows[first]) + 1
        and any(not is_blank(row[-1]) for row in rows[first + 1 :] if row)
    )
    header = one_short if header is None else header
    names = [unicodedata.normalize("NFC", name.strip()) for name in rows[first]] if header else []
    if header and one_short:
        names, row_names = ["row.names", *names], 1 if row_names is None else row_names
    body_row = first + header
    if header and is_units_row(rows[body_row:]):
        body_row = 1 + next(i for i in range(body_row, len(rows)) if filled(rows[i]))
    lines_before = (skip or 0) + (ends[body_row - 1] if body_row else 0)
    body = text[_line_start(text, lines_before) :].rstrip("\n")
    last_lines = body[-5000:].split("\n")[-12:]
    if not (quote and any(line.count(quote[0]) % 2 for line in last_lines)):  # no cell spans these lines
        last_rows = [_sample(line + "\n", 0, sep, quote, comment_char)[0][0] for line in last_lines]
        body = body.rsplit("\n", notes_below(last_rows, len(rows[first])))[0]
    width = max(len(names), *widths, len(rows[first]))
    if header and (extra := next((i for i in range(body_row, len(rows)) if filled(rows[i][len(names) :])), None)):
        raise _too_many_cells((skip or 0) + ends[extra], len(rows[extra]), len(names), sep)

    missing = (na_strings,) if isinstance(na_strings, str) else tuple(map(str, na_strings))
    typing = Typing(
        dec or decimal_mark(itertools.chain(*rows[body_row:]), sep), missing, strings_as_factors, date_format
    )
    if col_names is not None and len(col_names) != (len(names) or width):
        raise ArgumentError(f"col_names has {len(col_names)} names, but the file has {len(names) or width} columns.")
    names = list(map(str, col_names or names or (f"V{i + 1}" for i in range(width))))
    names += [""] * (width - len(names))
    made = make_names(names) if check_names else names
    classes = _classes(col_classes, made, names)
    options = _parser_options(sep, quote, comment_char) | {"names": range(width), "skipinitialspace": strip_white}
    frame = _parse(body, options, typing, made, classes, strip_white, lines_before)
    if ends_in_total(frame):
        frame = _parse(body.rpartition("\n")[0], options, typing, made, classes, strip_white, lines_before)
    unnamed = [
        i for i, name in enumerate(names) if (not name or not header) and (frame[i].isna() | frame[i].eq("")).all()
    ]
    frame = frame.drop(
        columns=[i for i in range(width) if classes[i] == "NULL" or (i in unnamed and header and len(frame))]
    )
    kept = [names[i] for i in frame.columns]
    frame = frame.set_axis(make_names(kept) if check_names else kept, axis=1).iloc[:nrows]
    return frame if row_names is None else with_row_names(frame, row_names)


@checked
def read_csv2(
    file: Any, header: bool = True, sep: str = ";", quote: str = '"', dec: str = ",", **options: Any
) -> pd.DataFrame:
    """`read_csv` with semicolons and decimal commas.

    >>> from io import StringIO
    >>> read_csv2(StringIO("x;y\\n1,250;2\\n"))["x"].tolist()
    [1.25]
    """
    return read_csv(file, header, sep, quote, dec, **options)


@checked
def read_table(
    file: Any,
    header: bool | None = None,
    sep: str = _WHITESPACE,
    quote: str = '"',
    dec: str | None = None,
    *,
    comment_char: str = "#",
    **options: Any,
) -> pd.DataFrame:
    """`read_csv` for columns set apart by white space. As in R, the first row is a header only if it is one cell short.

    >>> from io import StringIO
    >>> read_table(StringIO("1  2.5\\n3  4  # a remark\\n")).to_dict("list")
    {'V1': [1, 3], 'V2': [2.5, 4.0]}
    """
    return read_csv(file, header, sep, quote, dec, comment_char=comment_char, **options)


def file_text(file: Any, encoding: str | None) -> str:
    content = file.read() if hasattr(file, "read") else existing_file(file).read_bytes()
    if isinstance(content, bytes):
        if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise DataError("The file is a spreadsheet or an archive, not text. For a spreadsheet, use read_excel.")
        from charset_normalizer import from_bytes

        try:
            found = (
                from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
                if encoding is None
                else content.decode(encoding)
            )
        except (UnicodeError, LookupError) as error:
            raise DataError(f"The file cannot be read with encoding={encoding!r}: {error}") from None
        if found is None:
            raise DataError(
                'The file is not text in UTF-8, UTF-16 or Windows-1252. Name its encoding, as in encoding="cp1250".'
            )
        content = str(found)
    if "\0" in content:
        raise DataError('The file holds NUL characters, so it is not text. If it is UTF-16, pass encoding="utf-16-le".')
    content = content.removeprefix("\ufeff").removesuffix("\x1a")
    return re.sub(r"\r+\n?", "\n", content) if "\r" in content else content


def _line_start(text: str, lines: int, position: int = 0) -> int:
    for _ in range(min(lines, len(text))):
        position = text.find("\n", position) + 1 or len(text)
    return position


def _sample(text: str, start: int, sep: str, quote: str, comment_char: str) -> tuple[list[list[str]], list[int]]:
    """The first rows as cells, and for each the number of lines read by its end."""
    lines = (match[0] for match in re.compile(r".*\n|.+").finditer(text, start))
    if comment_char:
        code = re.compile(rf'(?:"[^"]*"|[^{re.escape(comment_char)}])*')
        lines = (next(code.finditer(line))[0] for line in lines)
    if sep == _WHITESPACE:
        lines = (line.replace("\t", " ").strip() for line in lines)
    quoting: dict[str, Any] = {"quotechar": quote[0]} if quote else {"quoting": csv.QUOTE_NONE}
    reader = csv.reader(lines, delimiter=sep or " ", skipinitialspace=True, **quoting)
    try:
        sample = [(row, reader.line_num) for row in itertools.islice(reader, _SAMPLE_ROWS)]
    except csv.Error:
        raise DataError(
            f'A quote is never closed, before line {reader.line_num}. If quotes are plain text, pass quote="".'
        ) from None
    return [row for row, _ in sample], [end for _, end in sample]


def _separator(text: str, start: int, quote: str, comment_char: str) -> str:
    """The character that splits most rows into the same number of cells. On a tie, commas are decimal ones."""
    head = text[start : _line_start(text, 200, start)]

    def regularity(sep: str) -> int:
        try:
            rows = [row for row in _sample(head, 0, sep, quote, comment_char)[0] if filled(row)]
        except DataError:
            return 0
        if (
            sep == ","
            and len(rows) > 1
            and len(rows[0]) == 1
            and all(re.fullmatch(r"[-+]?\d+(,\d+)?|NA", ",".join(row)) for row in rows[1:])
        ):
            return 0  # one column with decimal commas
        counts = Counter(map(len, rows))
        best = max((count for width, count in counts.items() if width > 1), default=0)
        return best if best >= counts[1] / 2 else 0

    scores = {sep: regularity(sep) if sep in head else 0 for sep in "\t;,|"}
    return (
        next(sep for sep, score in scores.items() if score >= 0.9 * max(scores.values()) - (score > 0))
        if any(scores.values())
        else ";"
        if "," in head
        else ","
    )


def _too_many_cells(line: int, cells: int, expected: int, sep: str) -> DataError:
    return DataError(
        f"Line {line} has {cells} cells, but the header has {expected}. Is there an unquoted {sep or 'space'!r} in a "
        "value? If the header is further down, pass skip=."
    )


def _classes(col_classes: Any, made: list[str], written: list[str]) -> list[str | None]:
    if isinstance(col_classes, Mapping):
        if unknown := [name for name in col_classes if name not in (*made, *written)]:
            raise ArgumentError(f"col_classes names {unknown[0]!r}, which is not a column.{suggest(unknown[0], made)}")
        wanted = [col_classes.get(a, col_classes.get(b)) for a, b in zip(made, written, strict=True)]
    else:
        listed = col_classes if isinstance(col_classes, list | tuple) and col_classes else [col_classes]
        wanted = list(itertools.islice(itertools.cycle(listed), len(made)))
    return [None if kind is None else choose("col_classes", kind, CLASSES) for kind in wanted]


def _parser_options(sep: str, quote: str, comment_char: str) -> dict[str, Any]:
    quoting = {"quotechar": quote[0]} if quote else {"quoting": csv.QUOTE_NONE}
    return {"sep": sep or r"\s+", "comment": comment_char or None, "header": None, "keep_default_na": False} | quoting


def _parse(
    body: str,
    options: dict[str, Any],
    typing: Typing,
    names: list[str],
    classes: list[str | None],
    strip: bool,
    lines_before: int,
) -> pd.DataFrame:
    """pandas reads the plain numbers. Every other column is read as text, and typed from its distinct cells."""
    content = body.encode("utf-8", "replace")

    def read(**more: Any) -> pd.DataFrame:
        try:
            return pd.read_csv(io.BytesIO(content), **options | more)
        except pd.errors.ParserError as error:
            if found := re.search(r"Expected (\d+) fields in line (\d+), saw (\d+)", str(error)):
                raise _too_many_cells(
                    int(found[2]) + lines_before, int(found[3]), int(found[1]), options["sep"]
                ) from None
            raise DataError(
                f'The file cannot be split into cells: {error}. Is a quote never closed? Try quote="".'
            ) from None

    positions, blanks = range(len(names)), ["", *typing.na_strings]
    guess = read(nrows=_SAMPLE_ROWS, na_values=blanks, decimal=typing.dec)
    textual = [i for i in positions if classes[i] or guess[i].dtype.kind not in "if"]
    numeric = {i: blanks for i in positions if i not in textual}
    frame = read(dtype=dict.fromkeys(textual, "str"), na_values=numeric, decimal=typing.dec, low_memory=False)
    # A word further down, or gaps among whole numbers, and the cells themselves are needed after all.
    whole = [i for i in numeric if frame[i].dtype.kind == "f" and frame[i].hasnans and not (frame[i] % 1).any()]
    if late := [i for i in numeric if frame[i].dtype.kind not in "if" or i in whole]:
        frame[late] = read(dtype="str")[late] if len(late) == len(names) else read(dtype="str", usecols=late)[late]
    empty = pd.Series(True, frame.index)
    for i in positions:
        if empty.any():
            cells = frame[i][empty]
            empty[empty] = cells.isna() if cells.dtype.kind in "if" else cells.fillna("").str.strip().eq("")
    if empty.any():  # but a row of "NA" is data
        raw = read(dtype="str")[empty].fillna("")
        frame = frame.drop(raw.index[raw.map(str.strip).eq("").all(axis=1)]).reset_index(drop=True)
    for i in sorted({*textual, *late}):
        frame[i] = typing.column(frame[i].str.strip() if strip else frame[i], names[i], classes[i])
    return frame
