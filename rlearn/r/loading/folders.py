"""Paths, folders, and the files in them."""

import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rlearn.errors import warn
from rlearn.language.registry import base, package
from rlearn.language.strings import mapped, pattern_of
from rlearn.language.text import collation_key
from rlearn.language.values import Integer, Vector, text, vec
from rlearn.language.vectors import c
from rlearn.r.session.state import current

_EXTENSION = re.compile(r"\.([^\W_]+)$")
tools = package("tools")


def _path(name: str) -> Path:
    return Path(name).expanduser()


def _done(action: Callable[..., Any], *names: Vector) -> Vector:
    """Whether it worked, for each file. As in R, a failure is a warning."""
    outcomes = []
    for group in zip(*(part.words() for part in names), strict=True):
        try:
            outcomes.append(action(*map(_path, group)) is not False)
        except OSError as error:
            warn(f"{group[0]}: {error.strerror or error}.")
            outcomes.append(False)
    return Vector(outcomes, "logical")


@base("list.files dir")
def list_files(
    path: Vector = text(["."]),
    pattern: str | None = None,
    all_files: bool = False,
    full_names: bool = False,
    recursive: bool = False,
    ignore_case: bool = False,
) -> Vector:
    # R lets a pattern begin with the * of a wildcard.
    matches = pattern_of((pattern or "").lstrip("*"), ignore_case).search
    found = []
    for folder in path.words():
        for root, folders, files in os.walk(_path(folder)):
            folders[:] = [name for name in folders if all_files or not name.startswith(".")]
            names = [name for name in files if all_files or not name.startswith(".")]
            if not recursive:
                names += [*folders, ".", ".."] if all_files else folders
                folders.clear()
            inner = Path(root).relative_to(_path(folder))
            places = [(inner / name).as_posix() for name in names if matches(name)]
            found += [f"{folder}/{place}" if full_names else place for place in places]
    return text(sorted(found, key=collation_key))


@base("dir.create", shown="no")
def dir_create(path: Vector, show_warnings: bool = True, recursive: bool = False) -> Any:
    if not show_warnings and _path(path.words()[0]).exists():
        return False
    return _done(lambda folder: folder.mkdir(parents=recursive), path)


@base("file.copy")
def file_copy(from_: Vector, to: Vector, overwrite: bool = False) -> Vector:
    def copy(source: Path, target: Path) -> Any:
        target = target / source.name if target.is_dir() else target
        return (overwrite or not target.exists()) and shutil.copyfile(source, target)

    return _done(copy, from_, text(to.words() * from_.size) if to.size == 1 else to)


@base("unlink", shown="no")
def unlink(x: Vector, recursive: bool = False) -> Integer:
    """Wildcards count in the last part of a path only."""
    failed = False
    for pattern in (_path(name) for name in x.words() if Path(name).name not in ("", "..", "~")):
        has_wildcard = "*" in pattern.name or "?" in pattern.name
        found = pattern.parent.glob(pattern.name) if has_wildcard else [pattern]
        for path in [path for path in found if pattern.name.startswith(".") or not path.name.startswith(".")]:
            if path.is_symlink() or not path.is_dir():
                path.unlink(missing_ok=True)
            elif recursive:
                shutil.rmtree(path)
            else:
                failed = True
    return Integer(failed)


@base("tempdir")
def tempdir() -> str:
    """The session's own, which goes when it ends."""
    session = current()
    if session.scratch is None:
        session.scratch = tempfile.TemporaryDirectory(prefix="Rtmp", ignore_cleanup_errors=True)
    return Path(session.scratch.name).as_posix()


@base("tempfile")
def temporary_file(pattern: str = "file", tmpdir: str | None = None, fileext: str = "") -> str:
    return f"{tmpdir or tempdir()}/{pattern}{uuid.uuid4().hex[:12]}{fileext}"


def _size(name: str) -> float:
    return _path(name).stat().st_size if _path(name).exists() else float("nan")


base("dir.exists")(lambda paths: mapped(paths, lambda name: _path(name).is_dir(), "logical"))
base("file.remove")(lambda *files: _done(Path.unlink, c(*files)))
base("file.create")(lambda *files: _done(lambda path: path.write_bytes(b""), c(*files)))
base("file.rename")(lambda from_, to: _done(Path.replace, vec(from_), vec(to)))
base("file.size")(lambda *files: mapped(c(*files), _size, "double"))
base("dirname")(lambda path: mapped(path, lambda name: name and _path(name).parent.as_posix()))
base("path.expand")(lambda path: mapped(path, os.path.expanduser))
base("normalizePath")(lambda path: mapped(path, lambda name: _path(name).resolve().as_posix()))
tools("file_ext")(lambda x: mapped(x, lambda name: "".join(_EXTENSION.findall(name))))
tools("file_path_sans_ext")(lambda x: mapped(x, lambda name: _EXTENSION.sub("", name)))
