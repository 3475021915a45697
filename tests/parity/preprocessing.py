"""Compares Yeo-Johnson and kNN imputation with caret's, on synthetic frames. Needs R, with caret and RANN.

Usage: python -m tests.parity.preprocessing COUNT. The first few answers are recorded for the tests.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import rlearn as rl

RECORD = Path(__file__).with_suffix(".json")
METHODS = (
    ["YeoJohnson"],
    ["knnImpute"],
    ["YeoJohnson", "knnImpute"],
    ["YeoJohnson", "center", "scale", "medianImpute"],
    ["knnImpute", "range"],
)
NEW_ROWS = 6
SCRIPT = """
answers <- lapply(jsonlite::read_json("cases.json"), function(case) {
  rows <- read.csv(case$file)
  learned <- caret::preProcess(head(rows, -case$new), unlist(case$method), k = case$k)
  list(printout = capture.output(print(learned)), values = unname(as.matrix(predict(learned, tail(rows, case$new)))))
})
jsonlite::write_json(answers, "answers.json", digits = 10, na = "null")
"""


def case(seed):
    random = np.random.default_rng(seed)
    rows, width = random.integers(40, 120), 12 if seed % 7 == 2 else random.integers(3, 7)
    shapes = (np.exp, np.negative, np.square, lambda z: -np.exp(z), lambda z: 50 + 10 * z, lambda z: z**3)
    frame = pd.DataFrame({f"x{i}": shapes[random.integers(6)](random.normal(size=rows)) for i in range(width)})
    gaps = random.random(frame.shape) < 0.4 / width
    gaps[-NEW_ROWS:] |= random.random((NEW_ROWS, width)) < 0.3
    gaps[:, 0] = False
    return frame.mask(gaps), METHODS[seed % len(METHODS)], int(random.integers(1, 8))


def check(seed, answer):
    frame, method, k = case(seed)
    learned = rl.pre_process(frame[:-NEW_ROWS], method, k=k if "knnImpute" in method else None)
    values = rl.predict(learned, frame[-NEW_ROWS:])
    np.testing.assert_allclose(values, np.array(answer["values"], dtype=float), rtol=1e-6, atol=1e-8)
    assert repr(learned).split() == " ".join(answer["printout"]).split()


def from_r(count):
    with tempfile.TemporaryDirectory() as folder:
        cases = []
        for seed in range(count):
            frame, method, k = case(seed)
            frame.to_csv(Path(folder, f"{seed}.csv"), index=False)
            cases.append({"file": f"{seed}.csv", "method": method, "k": k, "new": NEW_ROWS})
        Path(folder, "cases.json").write_text(json.dumps(cases))
        subprocess.run(["Rscript", "-e", SCRIPT.strip()], cwd=folder, check=True)
        return json.loads(Path(folder, "answers.json").read_text())


if __name__ == "__main__":
    answers = from_r(int(sys.argv[1]))
    RECORD.write_text(json.dumps(answers[:10]) + "\n")
    failures = 0
    for seed, answer in enumerate(answers):
        try:
            check(seed, answer)
        except AssertionError as error:
            failures += 1
            print(seed, str(error)[:400] or "\n".join(answer["printout"]))
    print(f"{len(answers) - failures} of {len(answers)} agree")
