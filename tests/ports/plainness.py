"""How plain the ports are: `python -m tests.ports.plainness [--show] [NAME or FILE.R ...]`.

Prints the share of code lines that call a helper other than `r.show`, `r.cat` and base graphics, and the commonest
helpers. Nothing is held back here, so a rule that is wrong shows as a statement that fails or prints something else.
"""

import collections
import pickle
import re
import sys
import tempfile
import zlib
from pathlib import Path

import rlearn
from rlearn.language.registry import VOCABULARY, python_spelling
from rlearn.porter.drafts import formatted
from rlearn.porter.plain.rewriting import Observation, rewritten

from .harness import FOLDER, fresh_session

_DRAWING = ("graphics", "grDevices")
FREE = {"show", "cat", "plot"} | {python_spelling(n) for n, e in VOCABULARY.items() if e.draws or e.package in _DRAWING}


def helpers_by_line(text):
    code = [line for line in text.splitlines() if line.strip() and not re.match(r"\s*#|import |from ", line)]
    return [[name for name in re.findall(r"(?<![\w.])r\.(\w+)", line) if name not in FREE] for line in code]


def printouts(statements, namespace):
    """What each statement prints, or the error that it raises."""
    found = {}
    with fresh_session() as printed:
        for line, code in statements.items():
            start = printed.tell()
            try:
                exec(code, namespace)
            except Exception as error:
                print(f"{type(error).__name__}: {error}")
            found[line] = printed.getvalue()[start:]
    return found


def observed(source):
    observation = Observation(str(rlearn.port(source, literal=True)))
    return observation, printouts(observation.instrumented(), {"__name__": "__main__"} | observation.namespace())


def differences(observation, expected):
    """The plain port, and its statements that print something else than the literal port's."""
    port = rewritten(observation)
    found = printouts({0: port.imports} | port.statements, {"__name__": "__main__"})
    return port, [(port.statements[n], expected[n], found[n]) for n in expected if expected[n] != found[n]]


def _kept_observation(source):
    """Observing takes most of the time, so `--again` reads what the run before it saw."""
    file = Path(tempfile.gettempdir(), f"rlearn-plainness-{zlib.crc32(source.encode())}.pickle")
    if "--again" not in sys.argv or not file.exists():
        file.write_bytes(pickle.dumps(observed(source)))
    return pickle.loads(file.read_bytes())


def main(words):
    names = [word for word in words if not word.startswith("--")]
    files = [Path(name) if name.endswith(".R") else FOLDER / f"{name}.R" for name in names] or sorted(
        FOLDER.glob("*.R")
    )
    everything = []
    for file in files:
        observation, expected = _kept_observation(file.read_text("utf-8"))
        port, wrong = (rewritten(observation), []) if "--unchecked" in words else differences(observation, expected)
        text = formatted(port.text)
        lines = helpers_by_line(text)
        everything += lines
        if "--show" in words:
            print(text)
        print(f"{file.stem:28} {sum(map(bool, lines)) / max(len(lines), 1):4.0%} of {len(lines)} lines")
        for code, literal, plain in wrong[:6]:
            print(f"  DIFFERS {code[:300]}\n    literal {literal[:150]!r}\n    plain   {plain[:150]!r}")
    print(f"{'all':28} {sum(map(bool, everything)) / len(everything):4.0%} of {len(everything)} lines")
    counts = collections.Counter(name for line in everything for name in set(line))
    print(", ".join(f"{name} {count}" for name, count in counts.most_common(70)))


if __name__ == "__main__":
    main(sys.argv[1:])
