"""Starting the process of the trials, following it, and ending it."""

import os
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import IO

import rlearn
from rlearn.porter.trial.tasks import OBSERVING_SHARE, Progress, Settled, Stop, Task

_SECONDS_TO_START = 1  # before the process begins to count
_SECONDS_TO_ANSWER = 2  # of an interruption


def tried(task: Task, folder: Path, show: Callable[[Progress], None]) -> Settled:
    """A statement that ends the process, or cannot be interrupted, is left out of a second attempt."""
    deadline = time.monotonic() + task.seconds
    outcome = _attempt(task, folder, show)
    if isinstance(outcome, Settled):
        return outcome
    stop, left = outcome, deadline - time.monotonic()
    if stop.line and left > _SECONDS_TO_START:
        outcome = _attempt(replace(task, end=stop.line, seconds=left), folder, show)
        if isinstance(outcome, Settled):
            return outcome._replace(stops=[*outcome.stops, stop])
    return Settled(None, set(), [stop])


def _attempt(task: Task, folder: Path, show: Callable[[Progress], None]) -> Settled | Stop:
    start, progress = time.monotonic(), Progress(1, 0, is_literal=True)

    def seconds_left() -> float:
        observing = OBSERVING_SHARE * task.seconds + _SECONDS_TO_START + _SECONDS_TO_ANSWER
        return start + min(task.seconds, observing if progress.run == 1 else task.seconds) - time.monotonic()

    shortened = replace(task, seconds=task.seconds - min(_SECONDS_TO_START, task.seconds / 2))
    try:
        with _tidy_if_terminated(), closing(_messages(shortened, folder, seconds_left)) as messages:
            for message in messages:
                if isinstance(message, Settled):
                    return message
                progress = message
                show(progress)
    except TimeoutError:
        return Stop(progress.line, "time")
    except OSError as error:
        return Stop(progress.line, "failure", str(error))
    raise AssertionError


@contextmanager
def _tidy_if_terminated() -> Iterator[None]:
    """SIGTERM unwinds the stack, so the child and its folder go too. A program's own handler is left alone."""
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _messages(task: Task, folder: Path, seconds_left: Callable[[], float]) -> Generator[Progress | Settled, None, None]:
    with tempfile.TemporaryDirectory(prefix="rlearn-trial-", ignore_cleanup_errors=True) as scratch:
        Path(scratch, "task").write_bytes(pickle.dumps(task))
        log = Path(scratch, "log")
        with log.open("wb") as errors, _started(scratch, folder, errors) as child:
            inbox: queue.SimpleQueue[Progress | Settled | None] = queue.SimpleQueue()
            reader = threading.Thread(target=_read, args=(child.stdout, inbox.put), daemon=True)
            try:
                reader.start()
                yield from _received(inbox, seconds_left)
            finally:
                child.kill()
                reader.join()
        last_words = log.read_text("utf-8", "replace").strip().rpartition("\n")[2]
        raise ChildProcessError(f"The process of the trial ended. {last_words}".strip())


def _received(
    inbox: "queue.SimpleQueue[Progress | Settled | None]", seconds_left: Callable[[], float]
) -> Iterator[Progress | Settled]:
    while seconds_left() > 0:
        try:
            message = inbox.get(timeout=0.1)  # Windows notices Ctrl-C only between waits
        except queue.Empty:
            continue
        if message is None:
            return
        yield message
    raise TimeoutError


def _read(channel: IO[bytes], put: Callable[[Progress | Settled | None], None]) -> None:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            put(pickle.load(channel))
    put(None)


def _started(scratch: str, folder: Path, errors: IO[bytes]) -> "subprocess.Popen[bytes]":
    """It imports the same rlearn as this process, and nothing from the script's folder. It has no terminal."""
    paths = [os.path.abspath(path) for path in sys.path[not sys.flags.safe_path :] if path]
    home = str(Path(rlearn.__file__).parents[1])
    settings = {
        "PYTHONPATH": os.pathsep.join(paths if home in paths else [home, *paths]),
        "MPLBACKEND": "Agg",
        "JOBLIB_MULTIPROCESSING": "0",
    }
    return subprocess.Popen(
        [sys.executable, "-P", "-B", "-m", "rlearn.porter.trial.child", scratch],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=errors,
        cwd=folder,
        env=os.environ | settings,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
