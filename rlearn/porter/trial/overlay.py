"""The file system as a trial sees it: the user's files, under a scratch folder that takes every change."""

import builtins
import errno
import functools
import io
import os
import shutil
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, chdir, contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from rlearn.porter.trial.guards import WRITING, is_within
from rlearn.porter.trial.stand_ins import replaced

_state = threading.local()


@contextmanager
def _unmapped() -> Iterator[None]:
    """For a while, this thread sees the real file system."""
    before = getattr(_state, "is_unmapped", False)
    _state.is_unmapped = True
    try:
        yield
    finally:
        _state.is_unmapped = before


def _is_for_a_cache() -> bool:
    """Whether a library is writing for its own sake, as it does only in the first run."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe()))
    return any(module.startswith(("numba.", "matplotlib", "importlib")) for module in modules)


def _erase(path: str) -> None:
    """By absolute paths, which the guards ask for and `shutil.rmtree` does not use."""
    if os.path.isdir(path):
        for name in os.listdir(path):
            _erase(os.path.join(path, name))
        with suppress(PermissionError):  # Windows keeps the working folder
            os.rmdir(path)
    elif os.path.exists(path):
        os.remove(path)


def _error(code: int, path: str) -> OSError:
    return OSError(code, os.strerror(code), path)


class Overlay:
    """A file that is changed has a copy under `scratch`, at its own absolute path. One that is removed is `gone`.

    Each method stands for the function of its name, and itself runs on the real file system.
    """

    def __init__(self, scratch: Path) -> None:
        self.scratch = os.path.realpath(scratch)
        self.start = self.folder = os.getcwd()
        self.is_in_force = False
        self.gone: set[str] = set()
        self.written: set[str] = set()

    @contextmanager
    def in_force(self) -> Iterator[Self]:
        readers = [(os, name) for name in ("stat", "lstat", "access", "readlink")]
        readers += [(os.path, name) for name in ("exists", "isfile", "isdir")]  # Windows answers these without `stat`
        changes: list[tuple[Any, str, Callable[..., Any]]] = [
            *((module, name, functools.partial(self._read, getattr(module, name))) for module, name in readers),
            *((os, name, functools.partial(self._change, getattr(os, name))) for name in ("chmod", "utime")),
            *((os, name, getattr(self, name)) for name in ("listdir", "scandir", "mkdir", "rmdir", "chdir", "getcwd")),
            *((module, "open", self.open) for module in (builtins, io)),
            *((os, name, self.remove) for name in ("remove", "unlink")),
            *((os, name, self.rename) for name in ("rename", "replace")),
            (os, "open", self.os_open),
            (shutil, "rmtree", self.rmtree),
            (shutil, "copystat", lambda *_, **__: None),
        ]
        os.makedirs(self.scratch, exist_ok=True)
        with ExitStack() as stack:
            stack.enter_context(chdir(self.folder))
            # Compiled libraries, such as lxml, open temporary files by name, which the overlay does not see.
            stack.enter_context(replaced(tempfile, "tempdir", self.scratch))
            for module, name, mapped in changes:
                stack.enter_context(replaced(module, name, self._mapped(getattr(module, name), mapped)))
            stack.enter_context(replaced(self, "is_in_force", True))
            yield self

    def renew(self) -> None:
        """Undo every change."""
        self.chdir(self.start)
        self.gone, self.written = set(), set()
        with _unmapped():
            _erase(self.scratch)
            os.makedirs(self.scratch, exist_ok=True)

    def contents(self) -> dict[str, bytes]:
        """What the files that the script opened for writing hold."""
        with _unmapped():
            copies = {real: Path(self._copy_of(real)) for real in self.written}
            return {real: copy.read_bytes() for real, copy in copies.items() if copy.is_file()}

    def _real(self, path: Any, follow: bool = True) -> str:
        joined = os.path.join(self.folder, os.fsdecode(path))
        parent, name = os.path.split(joined)
        if follow or name in ("", ".", ".."):
            return os.path.realpath(joined)
        return os.path.join(os.path.realpath(parent), name)

    def _copy_of(self, real: str) -> str:
        if is_within(real, self.scratch):
            return real
        drive, rest = os.path.splitdrive(real)
        return os.path.join(self.scratch, "".join(filter(str.isalnum, drive)), rest.lstrip("\\/"))

    def _is_gone(self, real: str) -> bool:
        return any(is_within(real, gone) for gone in self.gone)

    def _found(self, path: Any) -> str:
        """Where to read a path. If nothing is there, then a place where nothing is."""
        if not os.fspath(path):
            return ""
        unfollowed = self._real(path, follow=False)
        for real in (unfollowed, self._real(path)):
            copy = self._copy_of(real)
            if self._is_gone(real) or (os.path.lexists(copy) and not os.path.isdir(real)):
                return copy
        return unfollowed

    def _writable(self, path: Any, keeps_content: bool) -> str:
        source = self._found(path)
        unfollowed = self._real(path, follow=False)
        real = unfollowed if self._is_gone(unfollowed) else self._real(path)
        if not source or not os.path.isdir(self._found(os.path.dirname(real))):
            raise _error(errno.ENOENT, os.fsdecode(path))
        copy = self._copy_of(real)
        os.makedirs(copy if os.path.isdir(source) else os.path.dirname(copy), exist_ok=True)
        if keeps_content and os.path.isfile(source) and not os.path.exists(copy):
            shutil.copyfile(source, copy)
        if not _is_for_a_cache():
            self.written.add(real)
        return copy

    def _read(self, function: Callable[..., Any], path: Any, *arguments: Any, **named: Any) -> Any:
        return function(self._found(path), *arguments, **named)

    def _change(self, function: Callable[..., Any], path: Any, *arguments: Any, **named: Any) -> Any:
        return function(self._writable(path, keeps_content=True), *arguments, **named)

    def open(self, file: Any, mode: str = "r", *arguments: Any, **named: Any) -> Any:
        place = self._writable(file, keeps_content="w" not in mode) if set(mode) & set("wax+") else self._found(file)
        if opener := named.get("opener"):  # which may open another path than the one it is given
            named["opener"] = _remapped(opener)
        return open(place, mode, *arguments, **named)

    def os_open(self, path: Any, flags: int, *arguments: Any, **named: Any) -> int:
        place = self._writable(path, keeps_content=True) if flags & WRITING else self._found(path)
        return os.open(place, flags, *arguments, **named)

    def listdir(self, path: Any = ".") -> list[str]:
        real = self._real(path)
        names = set(os.listdir(self._found(path)))
        with suppress(OSError):
            names.update(os.listdir(self._copy_of(real)))
        return sorted(name for name in names if os.path.lexists(self._found(os.path.join(real, name))))

    def scandir(self, path: Any = ".") -> "_Entries":
        return _Entries([_Entry(name, os.path.join(path, name)) for name in self.listdir(path)])

    def mkdir(self, path: Any, mode: int = 0o777) -> None:
        if os.path.lexists(self._found(path)):
            raise _error(errno.EEXIST, os.fsdecode(path))
        os.mkdir(self._writable(path, keeps_content=False), mode)

    def remove(self, path: Any) -> None:
        if os.path.isdir(self._found(path)) and not os.path.islink(self._found(path)):
            raise _error(errno.EISDIR, os.fsdecode(path))
        self.rmtree(path)

    def rmdir(self, path: Any) -> None:
        if self.listdir(path):
            raise _error(errno.ENOTEMPTY, os.fsdecode(path))
        self.rmtree(path)

    def rmtree(self, path: Any, ignore_errors: bool = False, *_: Any, **__: Any) -> None:
        if not os.path.lexists(self._found(path)):
            if ignore_errors:
                return
            raise _error(errno.ENOENT, os.fsdecode(path))
        real = self._real(path, follow=False)
        self.gone.add(real)
        _erase(self._copy_of(real))

    def rename(self, src: Any, dst: Any) -> None:
        source, target = self._real(src, follow=False), self._real(dst, follow=False)
        os.stat(self._found(source))
        if source == target:
            return
        if is_within(target, source):
            raise _error(errno.EINVAL, os.fsdecode(dst))
        if os.path.isdir(self._found(source)):
            self.mkdir(target)
            for name in self.listdir(source):
                self.rename(os.path.join(source, name), os.path.join(target, name))
        else:
            shutil.copyfile(self._found(source), self._writable(target, keeps_content=False))
        self.rmtree(source)

    def chdir(self, path: Any) -> None:
        with _unmapped():
            os.chdir(self._found(path))
            self.folder = self._real(path)

    def getcwd(self) -> str:
        return self.folder

    def _mapped(self, original: Callable[..., Any], mapped: Callable[..., Any]) -> Callable[..., Any]:
        """A call by file descriptor is passed on as it is, and so is left to the guards."""

        def call(*arguments: Any, **named: Any) -> Any:
            named = {name: value for name, value in named.items() if value is not None or "dir_fd" not in name}
            by_descriptor = any("dir_fd" in name for name in named) or (arguments and isinstance(arguments[0], int))
            if by_descriptor or not self.is_in_force or getattr(_state, "is_unmapped", False):
                return original(*arguments, **named)
            with _unmapped():
                return mapped(*arguments, **named)

        return call


def _remapped(opener: Callable[[str, int], int]) -> Callable[[str, int], int]:
    def call(path: str, flags: int) -> int:
        with replaced(_state, "is_unmapped", False):
            return opener(path, flags)

    return call


class _Entry:
    """As `os.DirEntry`, which cannot be made."""

    def __init__(self, name: str, path: str) -> None:
        self.name, self.path = name, path

    def __fspath__(self) -> str:
        return self.path

    def is_symlink(self) -> bool:
        return os.path.islink(self.path)

    def is_junction(self) -> bool:
        return False

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return os.path.isdir(self.path) and (follow_symlinks or not self.is_symlink())

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return os.path.isfile(self.path) and (follow_symlinks or not self.is_symlink())

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        return os.stat(self.path, follow_symlinks=follow_symlinks)


class _Entries(ExitStack):
    """What `os.scandir` gives: an iterator that can be closed."""

    def __init__(self, entries: list[_Entry]) -> None:
        super().__init__()
        self._entries = iter(entries)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> _Entry:
        return next(self._entries)
