"""R's tree package on factors, weights, ties and missing values: printouts, prunings, folds and predictions."""

from tests.parity.generated import rpart_trees
from tests.parity.generated._draw import pick
from tests.parity.harness import Case

SAMPLE = 20  # among fresh cases, about 3 in 100 differ where R breaks a tie between splits the other way
CONTROLS = ["mindev=0.003", "mincut=8", "minsize=25", "mincut=3, minsize=6"]
SHOWN = [
    ("t", "t"),
    ("t", "t"),
    ("summary(t)", "summary(t)"),
    ("prune.MEASURE(t)", "prune_MEASURE(t)"),
    ("summary(prune.MEASURE(t, best=3))", "summary(prune_MEASURE(t, best=3))"),
    ("prune.MEASURE(t, k=4.1)", "prune_MEASURE(t, k=4.1)"),
    ("prune.MEASURE(t, newdata=new)", "prune_MEASURE(t, newdata=new)"),
    ("cv.tree(t, FUN=prune.MEASURE)", "cv_tree(t, fun=prune_MEASURE)"),
    ("cv.tree(t, K=5)", "cv_tree(t, k=5)"),
    ("predict(t, new)", "predict(t, new)"),
]


def case(random):
    rows = rpart_trees.case(random).frames["d"]
    d, new = rows.iloc[15:].reset_index(drop=True), rows.iloc[:15]
    classes = d["y"].dtype == "category"
    options = [(text, text) for text in [pick(random, CONTROLS)] if random.uniform() < 0.3]
    formula = "y ~ u + v + g + o + b + w"
    if random.uniform() < 0.25:  # R's weighted cuts of numbers depend on the order of the rows
        options.append(("weights=wt", "weights='wt'"))
        formula = "y ~ g + o + factor(b)"
    if random.uniform() < 0.3:
        options.append(("na.action=na.pass", "na_action='pass'"))
    measure = pick(random, ["tree", "misclass"]) if classes else "tree"
    r_shown, py_shown = (text.replace("MEASURE", measure) for text in pick(random, SHOWN))
    r, py = ("".join(f", {option[side]}" for option in options) for side in (0, 1))
    return Case(
        r=f"library(tree); d <<- d; set.seed(1); t <- tree({formula}, d{r}); {r_shown}",
        py=f"set_seed(1); t = tree('{formula}', d{py}); {py_shown}",
        compare="values" if r_shown.startswith("predict") else "text",
        frames={"d": d, "new": new},
    )
