"""Where text comes from and goes to: R's connections, `sink` and `capture.output`."""

import contextlib
import io
import sys
from pathlib import Path
from typing import IO, Any

from rlearn.arguments import choose
from rlearn.language.registry import Lazy, base, last_invisible, utils
from rlearn.language.values import Integer, RError, Vector, text
from rlearn.r.session.state import current


class Connection:
    """A file, some lines of text, or the console. While it is open for reading, it keeps the `unread` lines."""

    def __init__(self, description: str, lines: list[str] | None = None, encoding: str | None = None) -> None:
        self.description, self.unread, self.encoding = description, lines, encoding
        self.is_writing = False

    def __repr__(self) -> str:
        return f"A connection to {self.description}"


_OUTPUT, _ERRORS = Connection("stdout"), Connection("stderr")
base("stdout")(lambda: _OUTPUT)
base("stderr")(lambda: _ERRORS)


def opened(file: str, mode: str) -> IO[Any]:
    """A file to write to."""
    try:
        if "b" in mode:
            return Path(file).expanduser().open(mode)
        return Path(file).expanduser().open(mode, buffering=1, encoding="utf-8", newline="")
    except OSError as error:
        raise RError(f"{file} cannot be written: {error.strerror}.") from None


def _destination(file: Any, append: bool) -> IO[str]:
    if not isinstance(file, Connection):
        return opened(file, "a" if append else "w")
    if file.unread is not None:
        raise RError(f"{file.description} is open for reading, so it cannot be written to.")
    return opened(file.description, "a" if append or file.is_writing else "w")


def write_text(content: str, file: Any = "", append: bool = False) -> None:
    """To a file of this name or a connection. No name means the console."""
    if file in ("", _OUTPUT):
        sys.stdout.write(content)
    elif file is _ERRORS:
        sys.stderr.write(content)
    else:
        with _destination(file, append) as output:
            output.write(content)


def take_lines(source: Any, count: int = -1, encoding: str | None = None) -> list[str]:
    """The first lines of a file, or the next ones of an open connection."""
    from rlearn.io.sources import file_text

    end = None if count < 0 else count
    if not isinstance(source, Connection):
        content = file_text(source, encoding)
        return content.removesuffix("\n").split("\n")[:end] if content else []
    if source.unread is None:
        return take_lines(source.description, count, source.encoding)
    taken = source.unread[:end]
    del source.unread[:end]
    return taken


def named_encoding(name: str) -> str | None:
    """None for those that need no telling."""
    name = name.lower().removesuffix("-bom")
    return None if name in ("", "unknown", "native.enc", "utf-8", "utf8") else name


@base("open", shown="no")
def open_(con: Any, open: str = "r") -> None:
    mode = choose("open", open.removesuffix("t"), ("r", "w", "a"))
    if mode == "r":
        con.unread = take_lines(con)
    else:
        write_text("", con, append=mode == "a")
        con.is_writing = True


@base("file")
def file(description: str, open: str = "", *, encoding: str = "") -> Connection:
    connection = Connection(description, encoding=named_encoding(encoding))
    if open:
        open_(connection, open)
    return connection


@base("textConnection")
def text_connection(object: Vector) -> Connection:
    return Connection("some text", "\n".join(object.words()).split("\n"))


@base("close", shown="no")
def close(con: Any) -> None:
    if not isinstance(con, Connection):
        print()  # after a progress bar
        return
    con.unread, con.is_writing = None, False


base("isOpen")(lambda con: con.is_writing or con.unread is not None)
base("flush", shown="no")(lambda con: sys.stdout.flush())  # noqa: ARG005 (files are never held back)


class _Both(io.TextIOBase):
    def __init__(self, *outputs: IO[str]) -> None:
        self.outputs = outputs

    def write(self, content: str) -> int:
        for output in self.outputs:
            output.write(content)
        return len(content)


@base("sink", shown="no")
def sink(file: Any = None, append: bool = False, type: str = "output", split: bool = False) -> None:
    kind = choose("type", type, ("output", "message"))
    sinks = current().sinks[kind]
    if file is None:
        if sinks:
            sinks.pop().close()
        return
    diversion = contextlib.ExitStack()
    output: Any = sys.stdout if file is _OUTPUT else diversion.enter_context(_destination(file, append))
    if kind == "message":
        diversion.enter_context(contextlib.redirect_stderr(output))
    else:
        diversion.enter_context(contextlib.redirect_stdout(_Both(output, sys.stdout) if split else output))
    sinks.append(diversion)


base("sink.number")(lambda: Integer(len(current().sinks["output"])))


@base("closeAllConnections", shown="no")
def close_all_connections() -> None:
    current().end_sinks()


@utils("capture.output", shown="sometimes")
def capture_output(*expressions: Lazy, file: Any = None, append: bool = False) -> Vector | None:
    from rlearn.r.output.printing import show

    with contextlib.redirect_stdout(io.StringIO()) as printed:
        for expression in expressions:
            last_invisible.clear()
            show(expression(), if_visible=True)
    content = printed.getvalue()
    last_invisible[:] = [None]
    if file is not None:
        return write_text(content, file, append)  # type: ignore[func-returns-value]
    return text(content.removesuffix("\n").split("\n") if content else [])
