"""All that a ported script leaves behind in the process."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any

from rlearn.formula.contrasts import DefaultKinds, default_kinds
from rlearn.language.registry import base, last_invisible, normal
from rlearn.r.graphics.device import Device
from rlearn.report.settings import Settings, options


@dataclass
class Session:
    """The state of one run of R. Each stack has its newest entry last."""

    python_names: dict[str, str] = field(default_factory=dict)  # of R's variables, where the porter chose another
    attached: list[tuple[str, Mapping[str, Any]]] = field(default_factory=list)
    within: list[Mapping[str, Any]] = field(default_factory=list)  # the data of each running `with`
    masked: list[Any] = field(default_factory=list)  # the data of each running masked argument, for `n` and `across`
    data_sets: dict[str, Any] = field(default_factory=dict)  # R's own, once read
    device: Device = field(default_factory=Device)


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
        kinds = asdict(default_kinds)
        vars(default_kinds).update(asdict(DefaultKinds()))
        try:
            yield session
        finally:
            vars(default_kinds).update(kinds)
            session.device.close()
            last_invisible.clear()


@base("invisible", shown="no")
def invisible(x: Any = None) -> Any:
    x = normal(x)
    last_invisible[:] = [x]
    return x
