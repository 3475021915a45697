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

_SECONDS_TO_BE_ENDED = 10  # past its limit, after which the porter has surely gone


def _send(channel: BinaryIO, message: object) -> None:
    pickle.dump(message, channel)
    channel.flush()


def main(scratch: Path) -> None:
    task: Task = pickle.loads((scratch / "task").read_bytes())
    channel = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing that a library prints is taken for a message
    logging.disable()
    orphaned = threading.Timer(min(task.seconds + _SECONDS_TO_BE_ENDED, threading.TIMEOUT_MAX), os._exit, [1])
    orphaned.daemon = True
    orphaned.start()
    confine(os.path.realpath(scratch))
    with Overlay(scratch / "files").in_force() as overlay:
        from rlearn.porter.trial.settling import settled

        send = functools.partial(_send, channel)
        send(settled(task, overlay, send))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
