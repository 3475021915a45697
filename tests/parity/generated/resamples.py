"""Splits, caret's train and confusion matrix, e1071's tune, boot and pROC, from R's seed."""

import numpy as np
import pandas as pd

from tests.parity.generated._draw import additive_frame, pick
from tests.parity.harness import Case

SAMPLE = 60
CONTROLS = ["'cv', 10", "'cv', 10", "'cv', 4", "'repeatedcv', 3, 2", "'boot', 5", "'LGOCV', 3", "'LOOCV'"]


def case(random):
    rows, seed, p = pick(random, [41, 60, 130]), random.randint(10**6), pick(random, [0.5, 0.7, 0.85])
    frame = additive_frame(random, rows)
    score = (frame["y"] - frame["y"].mean()) / frame["y"].std() + random.normal(size=rows)
    frame["c"] = pd.Categorical(np.where(score > 0.3, "yes", "no"))
    frame["e"] = pd.Categorical(np.where(random.uniform(size=rows) < 0.7, frame["g"], "a"), list("abc"))
    y, control = pick(random, ["y", "g", "c", "wt"]), pick(random, CONTROLS)
    formula, method = pick(
        random,
        [("y ~ u + v + g", "lm"), ("c ~ u + v + w", "glm"), ("c ~ u + y + g", "rpart"), ("y ~ u + v + w + g", "rpart")],
    )
    trained = (
        f"train({formula}, d, method = '{method}', trControl = trainControl({control}))",
        f"train('{formula}', d, '{method}', tr_control=train_control({control}))",
    )
    r, py, compare = pick(
        random,
        [
            (f"createDataPartition(d${y}, p = {p})[[1]] - 1", f"create_data_partition(d.{y}, p={p})", "values"),
            (f"unlist(createFolds(d${y}, 7)) - 1", f"create_folds(d.{y}, 7)", "values"),
            (f"which(caTools::sample.split(d${y}, {p})) - 1", f"np.flatnonzero(sample_split(d.{y}, {p}))", "values"),
            *[(*trained, "text")] * 4,
            (f"{trained[0]}$results[-1]", f"{trained[1]}.results.filter(regex='^[A-Z]')", "values and names"),
            (
                "confusionMatrix(d$c, relevel(factor(ifelse(d$u > mean(d$u), 'yes', 'no')), 'no'), 'yes', mode = "
                "'everything')",
                "confusion_matrix(d.c, np.where(d.u > d.u.mean(), 'yes', 'no'), 'yes', mode='everything')",
                "text",
            ),
            ("confusionMatrix(d$e, d$g)", "confusion_matrix(d.e, d.g)", "text"),
            (
                "r <- roc(d$c, round(d$y)); print(r); ci.auc(r)",
                "c, y = d.c, d.y.round(); print(repr(roc(c, y)).replace('(c ', '(d$c ').replace('Data: y', "
                "'Data: round(d$y)')); ci_auc(c, y)",
                "text",
            ),
            (
                "summary(tune(svm, c ~ u + y, data = d, ranges = list(cost = c(0.1, 1, 10), gamma = c(0.5, 2))))",
                "summary(tune(svm, 'c ~ u + y', d, dict(cost=[0.1, 1, 10], gamma=[0.5, 2])))",
                "text",
            ),
            (
                "boot(d, function(d, i) c(mean(d$y[i]), median(d$u[i])), 30)",
                "boot(d, lambda d, i: [d.y.iloc[i].mean(), d.u.iloc[i].median()], 30)",
                "text",
            ),
            (
                "cv.glm(d, glm(c ~ u + y, binomial, d), K = 5)$delta",
                "cv_glm(d, glm('c ~ u + y', binomial, d), k=5).delta",
                "values",
            ),
            (
                "cv.glm(d, glm(y ~ poly(u, 2) + g, data = d))$delta",
                "cv_glm(d, glm('y ~ poly(u, 2) + g', data=d)).delta",
                "values",
            ),
            ("p <- preProcess(d[1:30, 1:5], c('center', 'scale')); print(p)", "pre_process(d.iloc[:30, :5])", "text"),
            (
                "abs(predict(preProcess(d[1:30, 1:4], 'pca'), d[31:35, 1:4]))",
                "abs(predict(pre_process(d.iloc[:30, :4], 'pca'), d.iloc[30:35, :4]))",
                "values and names",
            ),
        ],
    )
    return Case(f"set.seed({seed}); {r}", f"set_seed({seed}); {py}", compare, 1e-7, {"d": frame})
