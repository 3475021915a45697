"""factanal's printout and scores, on synthetic data with common factors and sometimes with missing values."""

import pandas as pd

from tests.parity.generated._draw import pick
from tests.parity.harness import Case

SAMPLE = 12


def factor_frame(random, factors):
    rows, count = pick(random, [60, 150, 400]), 3 * factors + pick(random, [1, 2, 4])
    loadings = random.normal(0, 0.3, (factors, count))
    loadings[random.permutation(count) % factors, range(count)] += 1
    values = random.normal(size=(rows, factors)) @ loadings + random.normal(0, 0.8, (rows, count))
    frame = pd.DataFrame(values * random.uniform(0.5, 20, count)).round(2).add_prefix("x")
    frame["x0"] = frame["x0"].mask(random.uniform(size=rows) < pick(random, [0, 0.1]))
    return frame


def case(random):
    factors = pick(random, [1, 2, 2, 3])
    frames = {"d": factor_frame(random, factors)}
    options = f"rotation='{pick(random, ['varimax', 'promax', 'none'])}'"
    options += f", scores='{pick(random, ['regression', 'Bartlett'])}'"
    r, py = f"factanal(~ ., {factors}, d, {options})", f"factanal('~ .', {factors}, d, na_action='omit', {options})"
    if random.uniform() < 0.5:
        return Case(r, py, frames=frames)
    return Case(f"t({r}$scores[1:5, ] + 10)", f"({py}.scores[:5] + 10).T", "values", 1e-5, frames)
