"""Ask real R: `record AREA...` writes its answers, and `compare AREA COUNT` checks generated cases against it."""

import json
import os
import subprocess
import sys
import traceback

import pandas as pd

from tests.parity import harness


def stored(frame):
    """A frame for R. Doubles travel as hexadecimal text, which loses no bit."""

    def column(values):
        def listed(convert):
            return [None if pd.isna(value) else convert(value) for value in values]

        if isinstance(values.dtype, pd.CategoricalDtype):
            levels = list(map(str, values.cat.categories))
            return {"type": "ordered" if values.cat.ordered else "factor", "values": listed(str), "levels": levels}
        kinds = {"f": ("double", lambda x: float(x).hex()), "i": ("integer", str), "b": ("logical", str)}
        kind, convert = kinds.get(values.dtype.kind, ("character", str))
        return {"type": kind, "values": listed(convert)}

    rows = None if frame.index.dtype.kind == "i" else list(frame.index)
    return {"columns": {name: column(values) for name, values in frame.items()}, "rows": rows}


def ask_r(cases):
    asked = [
        {"r": case.r, "compare": case.compare, "frames": {name: stored(frame) for name, frame in case.frames.items()}}
        for case in cases.values()
    ]
    command = [os.environ.get("RSCRIPT", "Rscript"), harness.HERE / "answer.R"]
    env = os.environ | {"LC_ALL": "C.UTF-8"}
    reply = subprocess.run(
        command, input=json.dumps(asked), encoding="utf-8", stdout=subprocess.PIPE, env=env, check=True
    )
    return dict(zip(cases, map(json.loads, reply.stdout.splitlines()), strict=True))


def record(*areas):
    for area in areas:
        answers = ask_r({name: harness.load(area, name) for name in harness.names(area)})
        lines = (f"{json.dumps(name)}: {json.dumps(answer, ensure_ascii=False)}" for name, answer in answers.items())
        (harness.HERE / "expected" / f"{area}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


def compare(area, count=None, start="0"):
    names = harness.names(area) if count is None else map(str, range(int(start), int(start) + int(count)))
    cases = {name: harness.load(area, name) for name in names}
    answers, failed = ask_r(cases), 0
    for name, case in cases.items():
        try:
            problem = harness.difference(case, answers[name])
        except Exception:
            problem = traceback.format_exc(-3)
        if problem:
            failed += 1
            print(f"FAIL {area}/{name}\n>>> {case.py}\n{problem}\n")
    refused = sum("error" in answer for answer in answers.values())
    print(f"{len(cases) - failed} passed, {failed} failed; R refused {refused}")
    return failed > 0


if __name__ == "__main__":
    sys.exit({"record": record, "compare": compare}[sys.argv[1]](*sys.argv[2:]))
