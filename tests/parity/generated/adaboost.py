"""gbm with AdaBoost's loss from R's seed, on factors, weights and missing values."""

from tests.parity.generated import rpart_trees
from tests.parity.generated._draw import pick
from tests.parity.harness import Case

SAMPLE = 6


def case(random):
    d = rpart_trees.case(random).frames["d"].drop(columns="b")
    d["y"] = (d["w"] + d["o"].cat.codes % 2 + random.normal(size=len(d)) > 0.5).astype(float)
    d["wt"] = random.uniform(0.5, 2, len(d)) if random.uniform() < 0.6 else 1.0
    settings = f"n.trees=8, interaction.depth={pick(random, [1, 2, 3])}, n.minobsinnode={pick(random, [5, 10])}"
    shown = f"type='{pick(random, ['link', 'response'])}', n.trees=8"
    return Case(
        r=f"set.seed(1); predict(gbm::gbm(y ~ u + v + g + o + w, 'adaboost', d, wt, {settings}), d, {shown})",
        py=f"predict(gbm('y ~ u + v + g + o + w', d, 'adaboost', 'wt', seed=1, {settings}), d, {shown})".replace(
            ".", "_"
        ),
        compare="values",
        frames={"d": d},
    )
