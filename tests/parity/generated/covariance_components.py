"""princomp's printouts and scores."""

from tests.parity.generated._draw import pick
from tests.parity.generated.factor_analyses import factor_frame
from tests.parity.harness import Case

SAMPLE = 8


def case(random):
    frames, cor = {"d": factor_frame(random, pick(random, [1, 2]))}, pick(random, [0, 1])
    r, py = f"princomp(~ ., d, cor={cor})", f"princomp('~ .', d, cor={cor}, na_action='omit')"
    cases = [
        Case(r, py, frames=frames),
        Case(f"summary({r}, loadings=TRUE)", f"summary({py}, loadings=True)", frames=frames),
        Case(f"predict({r}, na.omit(d))", f"predict({py}, d.dropna())", "values", 1e-7, frames),
    ]
    return pick(random, cases)
