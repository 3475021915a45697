"""All that a ported script leaves behind in the process."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, field
from tempfile import TemporaryDirectory
from typing import Any

from rlearn.formula.contrasts import DefaultKinds, default_kinds
from rlearn.language.registry import base, last_invisible, normal
from rlearn.r.graphics.device import Device
from rlearn.random.stream import Sampler, sampler
from rlearn.report.settings import Settings, Switches, options, switches


@dataclass
class Session:
    """The state of one run of R. Each stack has its newest entry last."""

    python_names: dict[str, str] = field(default_factory=dict)  # of R's variables, where the porter chose another
    attached: list[tuple[str, Mapping[str, Any]]] = field(default_factory=list)
    within: list[Mapping[str, Any]] = field(default_factory=list)  # the data of each running `with`
    masked: list[Any] = field(default_factory=list)  # the `Mask` of each running masked argument, for `n` and `across`
    muted: list[Any] = field(default_factory=list)  # the argument of each running `suppressMessages`
    generic_calls: list[Any] = field(default_factory=list)  # the arguments of each running generic, for `UseMethod`
    data_sets: dict[str, Any] = field(default_factory=dict)  # R's own, once read
    device: Device = field(default_factory=Device)
    sinks: dict[str, list[ExitStack]] = field(default_factory=lambda: {"output": [], "message": []})
    options: dict[str, Any] = field(default_factory=dict)  # those that only `getOption` reads
    environment: dict[str, str | None] = field(default_factory=dict)  # what `Sys.setenv` has changed
    saved: dict[bytes, Any] = field(default_factory=dict)  # models and functions in files, by their digests
    scratch: TemporaryDirectory[str] | None = None

    def end_sinks(self) -> None:
        for diversions in self.sinks.values():
            while diversions:
                diversions.pop().close()


_sessions = [Session()]


def current() -> Session:
    return _sessions[-1]


def device() -> Device:
    return current().device


@contextmanager
def pushed(stack: list[Any], entry: Any) -> Iterator[None]:
    stack.append(entry)
    try:
        yield
    finally:
        stack.pop()


@contextmanager
def fresh(session: Session | None = None) -> Iterator[Session]:
    """Run in a new session with R's default options, then draw its last page and return to the one before."""
    session = session or Session()
    with pushed(_sessions, session), options(**asdict(Settings())):  # type: ignore[attr-defined]
        defaults: list[Any] = [(default_kinds, DefaultKinds()), (sampler, Sampler()), (switches, Switches())]
        earlier = [(shared, asdict(shared)) for shared, _ in defaults]
        for shared, default in defaults:
            vars(shared).update(asdict(default))
        try:
            yield session
        finally:
            for shared, values in earlier:
                vars(shared).update(values)
            session.end_sinks()
            session.device.close()
            if session.scratch is not None:
                session.scratch.cleanup()
            last_invisible.clear()


@base("invisible", shown="no")
def invisible(x: Any = None) -> Any:
    x = normal(x)
    last_invisible[:] = [x]
    return x
