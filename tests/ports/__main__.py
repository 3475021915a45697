"""`python -m tests.ports` records what R prints. With a count, it compares that many fresh expressions with R."""

import json
import sys

from tests.ports import drawn
from tests.ports.harness import FOLDER, in_r

if len(sys.argv) > 1:
    answers = drawn.from_r(range(10_000, 10_000 + int(sys.argv[1])))
    for problem in (problems := drawn.disagreements(answers)):
        print(*problem, sep="\n    ")
    print(f"{len(answers) - len(problems)} of {len(answers)} agree")
else:
    for script in FOLDER.glob("*.R"):
        script.with_suffix(".out").write_text(in_r(script.read_text("utf-8")), "utf-8")
    drawn.RECORD.write_text(json.dumps(drawn.from_r(range(1200))) + "\n", "utf-8")
