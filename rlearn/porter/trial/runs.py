"""One run of a script, a statement at a time, with a record of all that each did."""

import _thread
import io
import signal
import sys
import threading
import time
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType
from typing import Any

from rlearn.errors import RlearnWarning
from rlearn.porter.trial.beginnings import Beginning, Variables, packed, unpacked
from rlearn.porter.trial.meanings import Meaning
from rlearn.porter.trial.overlay import Overlay
from rlearn.porter.trial.stand_ins import Clock, replaced_in_vocabulary, without_chance
from rlearn.r import session
from rlearn.r.graphics.device import write_pages
from rlearn.random.stream import set_seed, stream


class OutOfTime(BaseException):
    """Not an Exception, so that nothing in the script catches it."""


@dataclass
class Effects:
    """What a statement did. `variables` holds those that it bound, and `random_state` is None if it drew nothing."""

    error: BaseException | None = None
    seconds: float = 0
    printed: tuple[str, str] = ("", "")
    warnings: set[type[Warning]] = field(default_factory=set)  # those of other libraries
    variables: Variables = field(default_factory=dict)
    pictures: list[Meaning] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    next_random: float = 0
    random_state: bytes | None = None
    is_unseeded: bool = False  # whether it drew before any seed was set
    has_attached: bool = False


class Run:
    def __init__(self, overlay: Overlay, start: float) -> None:
        self.overlay, self.clock = overlay, Clock(start)
        self.variables: Variables = {"__name__": "__main__"}
        self.streams = io.StringIO(), io.StringIO()
        self.pages: list[Any] = []
        self.warned: list[warnings.WarningMessage] = []
        self.files: dict[str, bytes] = {}
        self.first_stream = stream()

    @contextmanager
    def begun(self, content: bytes | None, seed: int) -> Iterator[None]:
        """`content` is a packed `Beginning`. `seed` serves a script that sets none."""
        self.overlay.renew()
        beginning = Beginning() if content is None else unpacked(content, self.variables)
        beginning.session.device.present = self.pages.append
        with ExitStack() as stack:
            stack.enter_context(redirect_stdout(self.streams[0]))
            stack.enter_context(redirect_stderr(self.streams[1]))
            self.warned = stack.enter_context(warnings.catch_warnings(record=True, action="always"))
            stack.enter_context(replaced_in_vocabulary(time, self.clock))
            stack.enter_context(replaced_in_vocabulary(write_pages, self._write_pages))
            stack.enter_context(without_chance())
            stack.enter_context(session.fresh(beginning.session))
            set_seed(seed)
            beginning.restore(self.variables)
            self.first_stream = stream()
            yield

    def _write_pages(self, pages: list[Any], file: Path, *_: object, **__: object) -> None:
        self.pages += pages
        file.touch()

    def step(self, code: CodeType, line: int, seconds: float) -> Effects:
        """Run the code of the statement on this line, for at most so many seconds."""
        self.clock.elapsed = line
        return self._effects(lambda: exec(code, self.variables), seconds)

    def end(self) -> Effects:
        """Finish the last page, whose data may have been changed since it was begun."""
        return self._effects(session.current().device.close, threading.TIMEOUT_MAX)

    def _effects(self, action: Callable[[], object], seconds: float) -> Effects:
        state = session.current()
        before, attached, plot = dict(self.variables), len(state.attached), self._open_plot()
        next_random = stream().peek(1)[0]
        effects, start = Effects(), time.monotonic()
        try:
            with _limited(seconds):
                action()
                sys.stdout.flush()  # which may be the file of a `sink`
        except (Exception, SystemExit, OutOfTime) as error:
            effects.error = error
        effects.seconds = time.monotonic() - start
        effects.printed = _emptied(self.streams[0]), _emptied(self.streams[1])
        effects.warnings = {each.category for each in self.warned if not issubclass(each.category, RlearnWarning)}
        effects.variables = {
            name: value for name, value in self.variables.items() if before.get(name, before) is not value
        }
        effects.variables.pop("__warningregistry__", None)
        effects.has_attached = len(state.attached) != attached
        effects.files = self._changed_files()
        if self._open_plot() is not plot:
            self.pages.append(self._open_plot())
        effects.pictures = [Meaning(page) for page in self.pages]
        effects.next_random = stream().peek(1)[0]
        if effects.next_random != next_random:
            effects.is_unseeded = stream() is self.first_stream
            effects.random_state = packed(vars(stream()), self.variables)
        self.pages.clear()
        self.warned.clear()
        return effects

    def pass_over(self, effects: Effects) -> None:
        """Leave the random stream as a statement left it in another run."""
        if effects.random_state is not None:
            vars(stream()).update(unpacked(effects.random_state, self.variables))

    def _open_plot(self) -> Any:
        last = session.current().device.last
        return None if last is None else last.plot

    def _changed_files(self) -> dict[str, bytes]:
        contents = self.overlay.contents()
        changed = {
            path: _without_time(content) for path, content in contents.items() if self.files.get(path) != content
        }
        self.files = contents
        return changed


def _without_time(content: bytes) -> bytes:
    """gzip's header holds the time of writing, as do a workbook's directory and its properties."""
    if content.startswith(b"PK") and zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return b"".join(archive.read(name) for name in archive.namelist() if name != "docProps/core.xml")
    return content[:4] + content[8:] if content.startswith(b"\x1f\x8b") else content


def _emptied(printed: io.StringIO) -> str:
    text = printed.getvalue()
    printed.seek(0)
    printed.truncate()
    return text


@contextmanager
def _limited(seconds: float) -> Iterator[None]:
    """Raise OutOfTime in the main thread, once it is running Python again."""

    def stop(*_: object) -> None:
        if is_running:
            raise OutOfTime

    is_running = True
    timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), _thread.interrupt_main)
    before = signal.signal(signal.SIGINT, stop)
    try:
        timer.start()
        yield
    finally:
        is_running = False
        timer.cancel()
        timer.join()
        signal.signal(signal.SIGINT, before)
