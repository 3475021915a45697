"""aov with Error(): its printout, tables and coefficients."""

from tests.parity.generated._designs import experiment
from tests.parity.generated._draw import pick
from tests.parity.harness import Case

SAMPLE = 16
TERMS = ["a * b", "g * a * b", "g + b + x", "b * g + a", "0 + b + a"]
ERRORS = ["s", "s/a", "s/b", "s/(a * b)", "s/a/b", "s + a", "g/s"]
CALLS = [
    ("m", "m"),
    ("summary(m)",) * 2,
    ("summary(m)",) * 2,
    ("coef(m)",) * 2,
]


def case(random):
    formula, (r, py) = f"y ~ {pick(random, TERMS)} + Error({pick(random, ERRORS)})", pick(random, CALLS)
    return Case(
        r=f"m <- aov({formula}, d); {r}",
        py=f"m = aov({formula!r}, d); {py}",
        compare="text and call",
        frames={"d": experiment(random)},
    )
