"""Design matrices of random formulas: the names, and a weighted sum of each column."""

from tests.parity.generated._draw import CALLS, PLAIN, mixed_frame, pick, right_side
from tests.parity.harness import Case

SAMPLE = 150


def case(random):
    variables = [pick(random, PLAIN) for _ in range(4)] + [pick(random, CALLS) for _ in range(random.randint(4))]
    right = right_side(random, random.randint(1, 4), variables)
    formula = pick(
        random, ["y ~ {}"] * 5 + ["~ {}", "y ~ 0 + {}", "y ~ {} - 1", "log(y^2) ~ . - ({})", "y ~ {} + ."]
    ).format(right)
    return Case(
        r=f"m <- model.matrix({formula}, d); colSums(m * sqrt(seq_len(nrow(m)) + 1))",
        py=f"m = model_matrix({formula!r}, d); m.mul(np.sqrt(np.arange(len(m)) + 2), axis=0).sum()",
        compare="values and names",
        frames={"d": mixed_frame(random, 30, missing=pick(random, [0, 0, 0.05]))},
    )
