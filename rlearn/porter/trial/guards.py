"""The backstop of a trial's process: whatever gets past the overlay is refused."""

import os
import sys
from typing import Any

WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
# Python's audit events that change files, each with the number of its leading arguments that are paths.
_CHANGES = {
    **dict.fromkeys(("os.rename", "os.link", "os.symlink", "_winapi.CopyFile2"), 2),
    **dict.fromkeys(("os.remove", "os.rmdir", "os.mkdir", "os.truncate", "os.chmod", "os.chown", "os.chflags"), 1),
    **dict.fromkeys(("os.utime", "os.setxattr", "os.removexattr", "sqlite3.connect"), 1),
}
_REFUSED = {
    **dict.fromkeys(("socket.connect", "socket.bind", "socket.sendto", "socket.sendmsg"), "opens no connection"),
    **dict.fromkeys(("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"), "opens no connection"),
    **dict.fromkeys(("subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn"), "starts no program"),
    **dict.fromkeys(("os.fork", "os.forkpty", "os.startfile", "_winapi.CreateProcess"), "starts no program"),
    "webbrowser.open": "opens no window",
}


def is_within(path: str, folder: str) -> bool:
    return os.path.normcase(os.path.join(path, "")).startswith(os.path.normcase(os.path.join(folder, "")))


def confine(scratch: str) -> None:
    """From here on, this process changes files only under `scratch`, a real path, and reaches nothing else."""

    def check(path: Any) -> None:
        if isinstance(path, int):
            return
        name = os.fsdecode(path)
        if not (os.path.isabs(name) and is_within(os.path.normpath(name), scratch)):
            raise PermissionError(f"A trial run changes no file outside its scratch folder, such as {name}.")

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and arguments[2] & WRITING:
            check(arguments[0])
        elif event in _CHANGES:
            for path in arguments[: _CHANGES[event]]:
                check(path)
        elif event in _REFUSED:
            raise PermissionError(f"A trial run {_REFUSED[event]}.")

    sys.addaudithook(audit)
