"""Printing where the console cannot show every character, as when Windows redirects a script's output."""

import codecs
import io
import sys

_PLAIN = {"×": "x", "ℹ": "i", "…": "~"}


def _spelled_out(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    characters = error.object[error.start : error.end]
    return "".join(_PLAIN.get(character, f"<U+{ord(character):04X}>") for character in characters), error.end


def spell_out_unprintable() -> None:
    """Let stdout write a character that it lacks as R does, `<U+0141>`, where it would otherwise end the program."""
    out = sys.stdout
    if not isinstance(out, io.TextIOWrapper) or codecs.lookup(out.encoding).name.startswith("utf"):
        return
    if out.errors in ("strict", "surrogateescape"):
        codecs.register_error("rlearn", _spelled_out)
        out.reconfigure(errors="rlearn")
