"""The printouts of lmer, with R's search tightened so that the last digits are settled."""

from tests.parity.generated import _mixed
from tests.parity.generated._draw import pick
from tests.parity.generated.lmer_fits import CONTROL
from tests.parity.harness import Case

SAMPLE = 12
RANDOM = [*_mixed.RANDOM, "(x | g) + (x | h)", "(1 | h/a/b)", "(0 + b | g)", "(1 | h) + (x || g)"]
SHOWN = [
    *(("m", "m"), ("summary(m)", "summary(m)"), ("summary(m)", "summary(m)"), ("VarCorr(m)", "var_corr(m)")),
]


def case(random):
    d, eta = _mixed.grouped(random)
    d["y"] = (10 + eta + random.normal(size=len(d))).round(2)
    formula = f"y ~ {pick(random, _mixed.FIXED)} + {pick(random, RANDOM)}"
    r_shown, py_shown = pick(random, SHOWN)
    r, py = pick(random, [("", ""), (", REML=FALSE", ", reml=False"), (", weights=w", ", weights='w'")])
    # Degrees of freedom print to eight digits, past their accuracy. A variance of zero prints as R's rounding noise.
    package, tests = pick(random, [("lme4", False), ("lmerTest", True)][: 1 if "summary" in r_shown else 2])
    r_shown = f"m@call$control <- NULL; if (isSingular(m)) cat('singular') else {r_shown}"
    py_shown = f"print('singular') if is_singular(m) else {py_shown}"
    return Case(
        r=f"library(lme4); m <- {package}::lmer({formula}, d{r}, {CONTROL}); {r_shown}",
        py=f"m = lmer('{formula}', d{py}, satterthwaite={tests}); {py_shown}",
        frames={"d": d},
    )
