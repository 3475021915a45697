"""FactoMineR's PCA, CA, MCA and HCPC, with supplementary points, weights and missing values."""

import numpy as np
import pandas as pd

from tests.parity.generated._draw import pick
from tests.parity.harness import Case

SAMPLE = 24
FUNCTIONS = {"PCA": "weighted_pca", "CA": "ca", "MCA": "mca"}


def names(random, stem, count):
    return [f"{stem}{'x' * random.randint(9)}{i}" for i in range(count)]


def categories(random, signal, stem):
    count = random.randint(2, 5)
    levels = pick(random, [names(random, stem, count), list("abcd"), ["n", "y", "p", "q"], list("1234")])[:count]
    ranks = pd.Series(signal + random.normal(size=len(signal))).rank(pct=True) ** random.uniform(0.7, 1.4)
    return pd.Categorical.from_codes(np.minimum(ranks * count, count - 1).astype(int), levels)


def draw(random, kind):
    """A frame, and the arguments in R and in Python."""
    rows, width = pick(random, [14, 40, 90] if kind != "MCA" else [60, 110]), random.randint(3, 8)
    signal = random.normal(size=rows)
    numbers = random.normal(size=(rows, width)) @ random.normal(size=(width, width)) + signal[:, None]
    if kind == "CA":
        numbers = random.poisson(30 * np.exp(numbers / 5)) + 1
    frame = pd.DataFrame(numbers, names(random, "r", rows), names(random, "v", width))
    if kind == "MCA":
        frame = frame.assign(**{name: categories(random, signal, name.upper()) for name in frame})
    chosen = {}
    extras = {
        "quanti_sup": lambda _: signal + random.normal(size=rows),
        "quali_sup": lambda name: categories(random, signal, name.upper()),
    }
    if kind == "CA":
        extras["col_sup"] = lambda _: random.poisson(9, rows)
    for role, column in extras.items():
        for name in names(random, role[:4], pick(random, [0, 0, 1, 2])):
            chosen.setdefault(role, []).append(frame.shape[1])
            frame[name] = column(name)
    extra_rows = pick(random, [[], [], [3], [1, 4, 5]])
    if extra_rows:
        chosen["row_sup" if kind == "CA" else "ind_sup"] = extra_rows
    if kind != "CA" and random.uniform() < 0.3:
        frame.iloc[[7, 9, 12], 1] = np.nan
    r = [f"{role.replace('_', '.')} = c({', '.join(str(i + 1) for i in at)})" for role, at in chosen.items()]
    py = [f"{role}={at}" for role, at in chosen.items()]
    active = rows - len(extra_rows)
    settings = [("ncp = 3", "ncp=3")]
    if kind != "CA":
        settings.append((f"row.w = 1 + (1:{active}) %% 3", f"row_w=[1 + (i + 1) % 3 for i in range({active})]"))
    if kind == "PCA":
        settings += [("scale.unit = FALSE", "scale_unit=False"), (f"col.w = 1:{width}", f"col_w=range(1, {width + 1})")]
    for in_r, in_python in settings:
        if random.uniform() < 0.25:
            r.append(in_r)
            py.append(in_python)
    return frame, chosen, ", ".join(["d", *r, "graph = FALSE"]), ", ".join(["d", *py])


def field(random, kind, chosen):
    sets = {"row": "coord cos2 contrib", "col": "coord cos2 contrib"}
    if kind != "CA":
        sets = {"ind": "coord cos2 contrib", "var": "coord contrib " + ("cor" if kind == "PCA" else "v_test eta2")}
    sets |= {role: "coord" if role == "quanti_sup" else "coord cos2" for role in chosen}
    if "quali_sup" in chosen:
        sets["quali_sup"] += " v_test eta2"
    name = pick(random, list(sets))
    path = f"{name}.{pick(random, sets[name].split())}"
    return "m$" + path.replace(".", "$").replace("_", "."), f"m.{path}", "values and names"


def case(random):
    kind = pick(random, ["PCA", "CA", "MCA"])
    frame, chosen, in_r, in_python = draw(random, kind)
    # R cannot predict from an MCA whose variables share the name of a level.
    placed = "m$ind$coord[rownames(d)[c(1, 3)], ]" if kind == "MCA" else "predict(m, d[c(1, 3), ])$coord"
    r, py, compare = pick(
        random,
        [
            ("m", "m", "text"),
            ("summary(m)", "summary(m)", "text"),
            ("summary(m, nbelements = 2, ncp = 2)", "summary(m, nbelements=2, ncp=2)", "text"),
            field(random, kind, chosen),
            field(random, kind, chosen),
            (f"unname({placed})", "predict(m, d.iloc[[0, 2]])", "values"),
        ],
    )
    r = f"m <- suppressWarnings(FactoMineR::{kind}({in_r})); {r}"
    return Case(r, f"m = {FUNCTIONS[kind]}({in_python}); {py}", compare, frames={"d": frame})
