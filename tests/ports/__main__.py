"""`python -m tests.ports` records what R prints for the scripts that it names, or for all and for drawn expressions.

With a count, it compares that many fresh expressions with R.
"""

import json
import sys

from tests.ports import drawn
from tests.ports.harness import FOLDER, in_r

words = sys.argv[1:]
if words and words[0].isdigit():
    answers = drawn.from_r(range(10_000, 10_000 + int(words[0])))
    for problem in (problems := drawn.disagreements(answers)):
        print(*problem, sep="\n    ")
    print(f"{len(answers) - len(problems)} of {len(answers)} agree")
else:
    for script in [FOLDER / f"{name}.R" for name in words] or FOLDER.glob("*.R"):
        script.with_suffix(".out").write_text(in_r(script.read_text("utf-8")), "utf-8")
    if not words:
        drawn.RECORD.write_text(json.dumps(drawn.from_r(range(1200))) + "\n", "utf-8")
