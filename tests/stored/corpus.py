"""One of everything that holds a fit, with its answers, as some release of rlearn stores it.

`python tests/stored/corpus.py FILE` writes it, using only public names. The data are synthetic or R's mtcars.
"""

import contextlib
import copy
import importlib.util
import io
import lzma
import pickle
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import rlearn as rl

REGRESSORS = "lm glm rf gbm ridge lasso elasticnet rpart knn svm mlp"
CLASSIFIERS = "logistic multinom naive_bayes lda qda rf gbm lasso rpart knn svm perceptron mlp"
UNSUPERVISED = "kmeans hclust gmm spectral dbscan pca mds isomap tsne rbm"
SMALL = {"rf": {"ntree": 5}, "gbm": {"n_trees": 8, "n_minobsinnode": 3}, "tsne": {"perplexity": 5}}
SMALL |= {name: {"k": 2} for name in ("kmeans", "hclust", "gmm", "spectral")}
TERMS = (
    "poly(x, 2); poly(x, z, degree = 2); poly(x, 2, raw = TRUE); bs(x, df = 4); ns(x, 3); scale(x); cut(z, 3); "
    "factor(n); ordered(g); relevel(factor(g), 'b'); reorder(g, x); C(g, sum); I(x - mean(x)); x * g; log(z); "
    "offset(z) + x; I(x > 0); interaction(g, label); as.numeric(label); poly(x, cfg$k); . - id - label; gappy"
)
STEPS = "zv nzv impute dummies corr center scale range pca up down"
SCRIPT = """
cars <- mtcars
cars$cyl <- factor(cars$cyl)
k <- 2
train <- 1:25
a <- lm(mpg ~ poly(wt, k) + cyl, data = cars, subset = train)
b <- glm(am ~ wt, data = cars, family = binomial, weights = rep(1, 32))
x <- cars$wt
y <- cars$mpg
d <- lm(y ~ x)
e <- lm(cars$mpg ~ cars$hp)
f <- kmeans(cars[, c("mpg", "wt")], 2)
g <- prcomp(mtcars[, 1:4], scale. = TRUE)
h <- rpart::rpart(mpg ~ wt + cyl, data = cars)
i <- summary(a)
"""


def rows(count=48, seed=1):
    random = np.random.default_rng(seed)
    x, z = random.normal(size=count).round(2), random.uniform(0.1, 1, count).round(2)
    g = np.resize(["a", "b", "c"], count)
    y = (2 * x - z + (g == "b") + random.normal(0, 0.5, count)).round(2)
    label = pd.Categorical(np.where(y + random.normal(0, 2, count) > 0, "yes", "no"))
    columns = {"y": y, "label": label, "x": x, "z": z, "g": g, "n": np.arange(count) % 4}
    columns |= {"gappy": np.where(np.arange(count) % 7, x * z, np.nan), "id": [f"ID{k}" for k in range(count)]}
    return pd.DataFrame(columns, index=[f"row {k}" for k in range(count)])


def by_method(data):
    tasks = {"y ~ x + z + g": REGRESSORS, "label ~ x + z": CLASSIFIERS, "~ x + z + y": UNSUPERVISED}
    for formula, names in tasks.items():
        for name in names.split():
            yield f"{name}: {formula}", rl.fit(formula, data, name, **SMALL.get(name, {}))
    partly = data.assign(label=data["label"].where(data["n"] > 0))
    for name in ("self_training", "label_spreading"):
        yield name, rl.fit("label ~ x + z", partly, name, subset="z < 0.95")
    if importlib.util.find_spec("torch"):
        pixels = pd.DataFrame(np.random.default_rng(1).integers(0, 9, (12, 16))).add_prefix("pixel_")
        yield "torch autoencoder", rl.fit("~ x + z + y", data, "autoencoder", epochs=2, hidden=3)
        yield "torch cnn", rl.fit("label ~ .", pixels.assign(label=["a", "b"] * 6), "cnn", epochs=1, filters=2)


def by_r_name(data):
    numbers, cfg = data[["x", "z", "y"]], {"k": 2}
    for term in TERMS.split("; "):
        yield term, rl.lm(f"y ~ {term}", data, env={"cfg": cfg})
    linear = rl.lm("y ~ x + z + g", data, subset="n > 0", weights="z")
    yield from {
        "lm": linear,
        "excluded": rl.lm("y ~ gappy", data, na_action="exclude"),
        "contrasts": rl.lm("y ~ g", data, contrasts={"g": "contr.helmert"}),
        "mlm": rl.lm("cbind(y, z) ~ x", data),
        "step": rl.step(rl.lm("y ~ x + z + n", data), trace=False),
        "aov": rl.aov("y ~ g", data),
        "tukey": rl.tukey_hsd(rl.aov("y ~ g", data)),
        "glm": rl.glm("label ~ x", data=data, family=rl.binomial("probit")),
        "poisson": rl.glm("n ~ x", data=data, family=rl.poisson),
        "loess": rl.loess("y ~ x + z", data),
        "multinom": rl.multinom("g ~ x", data),
        "lda": rl.lda("g ~ x + y", data),
        "qda": rl.qda("g ~ x + y", data),
        "bayes": rl.naive_bayes("label ~ gappy + g", data),
        "forest": rl.random_forest(numbers, data["label"], ntree=5, importance=True),
        "gbm": rl.gbm("y ~ gappy + g + z", data, n_trees=8, interaction_depth=2, n_minobsinnode=3, cv_folds=2),
        "tree": rl.prune(rl.rpart("label ~ gappy + g + y", data, minsplit=5), cp=0.02),
        "svm": rl.svm("g ~ x + y", data, kernel="linear"),
        "nnet": rl.nnet("label ~ x + z", data, size=2, maxit=10),
        "neuralnet": rl.neuralnet("z ~ x", data, threshold=0.5),
        "glmnet": rl.glmnet(numbers[["x", "z"]], data["y"], nlambda=6),
        "cv_glmnet": rl.cv_glmnet(numbers[["x", "z"]], data["y"], nlambda=6, nfolds=3),
        "regsubsets": rl.regsubsets("y ~ x + z + g", data),
        "kmeans": rl.kmeans(numbers, 2),
        "hclust": rl.hclust(rl.dist(numbers)),
        "prcomp": rl.prcomp(numbers),
        "summary": rl.summary(linear),
        "anova": rl.anova(linear),
        "containers": {"list": [linear, (linear,)]},
    }.items()


def others(data):
    control = rl.train_control("cv", number=3)
    for step in STEPS.split():
        yield f"step {step}", rl.fit("label ~ gappy + x + z + g", data, "logistic", pre_process=step)
    series = pd.DataFrame({"y": data["y"].cumsum().to_numpy(), "date": pd.date_range("2020", periods=48, freq="MS")})
    estimator = rl.as_sklearn("y ~ x + g", "lm", task="regression")
    yield from {
        "select": rl.fit("y ~ x + z + n", data, pre_process={"select": 1}),
        "pre_process": rl.pre_process(data[["x", "z"]], ["center", "pca"]),
        "train": rl.train("label ~ x + z", data, "knn", tr_control=control),
        "tune": rl.tune("svm", "y ~ x", data, ranges={"cost": [1, 2]}),
        "validation": rl.cross_validate("label ~ x", data, "lda", folds=3, metrics=["F1"]),
        "comparison": rl.compare("y ~ x", data, ["lm", "knn"], folds=3),
        "evaluation": rl.evaluate(rl.fit("label ~ x", data, "lda"), rows(20, 2)),
        "arima": rl.arima(series["y"], order=(1, 1, 1)),
        "ets": rl.ets(series["y"]),
        "stl": rl.stl(series.set_index("date")["y"]),
        "lags": rl.fit("y ~ lag(y, 1:2)", series),
        "policy": rl.q_learning(rl.grid_world(), episodes=5),
        "sklearn": estimator.fit(data[["x", "g"]], data["y"]),
    }.items()
    for name, formula in {
        "lm": "y ~ x + g",
        "naive_bayes": "label ~ x",
        "mlp": "y ~ x",
        "perceptron": "label ~ x",
    }.items():
        yield f"online {name}", rl.partial_fit(rl.fit(formula, data[:30], name), data[30:])
    yield "online kmeans", rl.partial_fit(rl.fit("~ x + z", data[:30], "kmeans", k=2), data[30:])
    script = {"__name__": "__main__"}
    exec(str(rl.port(SCRIPT, literal=True)), script)
    yield from ((f"ported {name}", script[name]) for name in "abdefghi")


def everything():
    rl.set_seed(1)
    with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
        warnings.simplefilter("ignore")
        return {name: value for part in (by_method, by_r_name, others) for name, value in part(rows())}


def answers(value):
    """Printouts and predictions, as plain values. What a value cannot give is left out."""
    questions = {
        "print": lambda: repr(value),
        "summary": lambda: repr(value.summary()),
        "own rows": lambda: value.predict(),
        "new rows": lambda: value.predict(rows(9, 3).assign(g=np.resize(["c", "a"], 9))),
        "cars": lambda: value.predict(rl.data("mtcars")[:5]),
        "probabilities": lambda: value.predict(rows(9, 3), type="prob"),
        "augment": lambda: value.augment(),
        "forecast": lambda: rl.forecast(value, 3).table,
    }
    found = {}
    for name, question in questions.items():
        with warnings.catch_warnings(), contextlib.suppress(rl.RlearnError, AttributeError, TypeError):
            warnings.simplefilter("ignore")
            answer = question()
            if isinstance(answer, pd.Series | pd.DataFrame | np.ndarray):
                table = pd.DataFrame(answer)
                found[name] = {"labels": list(map(str, table.index))} | {str(k): v.tolist() for k, v in table.items()}
            else:
                found[name] = answer if isinstance(answer, str) else repr(answer)
    return found


if __name__ == "__main__":
    pd.set_option("mode.string_storage", "python")  # so that it opens without pyarrow
    values = everything()
    answered = {name: answers(copy.deepcopy(value)) for name, value in values.items()}
    for value in values.values():
        answers(value)  # fills the caches, which 0.1.0 stored too
    Path(sys.argv[1]).write_bytes(lzma.compress(pickle.dumps((values, answered))))
