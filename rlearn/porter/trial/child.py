"""The process of the trials: `python -m rlearn.porter.trial.child SCRATCH` does the task that is in that folder."""

import functools
import logging
import os
import pickle
import sys
import threading
from pathlib import Path
from typing import BinaryIO

from rlearn.porter.trial.guards import confine
from rlearn.porter.trial.overlay import Overlay
from rlearn.porter.trial.tasks import Task


def _end_with_the_porter(lifeline: int) -> None:
    """The porter never writes to this pipe, which closes however the porter ends."""
    os.read(lifeline, 1)
    os._exit(1)


def _send(channel: BinaryIO, message: object) -> None:
    pickle.dump(message, channel)
    channel.flush()


def main(scratch: Path) -> None:
    task: Task = pickle.loads((scratch / "task").read_bytes())
    channel = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing that a library prints is taken for a message
    logging.disable()
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=_end_with_the_porter, args=[lifeline], daemon=True).start()
    confine(os.path.realpath(scratch))
    with Overlay(scratch / "files").in_force() as overlay:
        from rlearn.porter.trial.settling import settled

        send = functools.partial(_send, channel)
        send(settled(task, overlay, send))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
