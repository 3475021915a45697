"""Data and calls for generalized linear models of every family and link."""

import numpy as np

from tests.parity.generated._draw import additive_frame, pick
from tests.parity.harness import Case

BINOMIAL = (["logit", "probit", "cloglog", "cauchit"], ["won", "label", "I(won == 1)", "cbind(s, f)", "share"])
COUNTS = (["log", "sqrt", "identity"], ["count"])
FAMILIES = [
    *[("binomial", *BINOMIAL)] * 3,
    ("quasibinomial", *BINOMIAL),
    ("poisson", *COUNTS),
    ("quasipoisson", *COUNTS),
    ("gaussian", ["identity", "log", "inverse"], ["amount"]),
    ("Gamma", ["inverse", "log", "identity"], ["amount"]),
    ("inverse.gaussian", ["1/mu^2", "inverse", "log", "identity"], ["amount"]),
    ("quasi", ["log", "sqrt"], ["amount"]),
]


def model_case(random, right_sides, calls, compare, tolerance=1e-8):
    """A random model `m`, followed by one of the `calls`."""
    rows = pick(random, [60, 90, 250])
    d = additive_frame(random, rows).drop(columns="y")
    d[["u", "v", "w"]] = random.normal(size=(rows, 3))
    eta = np.column_stack([d.u, d.v, d.g == "b"]) @ random.normal(0, 0.5, 3)
    chance, mean, trials = 1 / (1 + np.exp(-eta)), 8 * np.exp(eta / 4), random.randint(1, 12, rows)
    won, s = random.binomial(1, chance), random.binomial(trials, chance)
    d = d.assign(won=won, label=np.where(won, "yes", "no"), s=s, f=trials - s, n=trials, share=s / trials)
    d = d.assign(count=random.poisson(mean), amount=random.gamma(20, mean / 20), u=d.u * 10.0 ** random.randint(-3, 4))
    if random.uniform() < 0.2:
        d.loc[3, ["won", "label", "s", "share", "count", "amount"]] = np.nan
    name, links, responses = pick(random, FAMILIES)
    link, response = pick(random, links), pick(random, responses)
    options = [f"link='{link}'"] * (link != links[0] or name == "quasi")
    options += [f"variance='{pick(random, ['mu', 'mu^2', 'mu^3'])}'"] * (name == "quasi")
    family = f"({', '.join(options)})" if options else ""
    weights = "n" if response == "share" else pick(random, [None, None, "wt"])
    formula, (r, py) = f"{response} ~ {pick(random, right_sides)}", pick(random, calls)
    r_data = "d" if weights is None else f"d, weights = {weights}"
    return Case(
        r=f"d$label <- factor(d$label); m <- glm({formula}, {name}{family}, {r_data}); {r}",
        py=f"m = glm({formula!r}, {name.lower().replace('.', '_')}{family}, d, weights={weights!r}); {py}",
        compare=compare,
        tolerance=tolerance,
        frames={"d": d},
    )
