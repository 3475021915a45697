"""Size changes no answer: each side of every threshold in docs/sizes.md against the other, on small data."""

import contextlib
import importlib
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from rlearn import kernels, r
from rlearn.engines import centroids, components

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.normal(size=(240, 4)) @ RANDOM.normal(size=(4, 4)), columns=list("abcd"))
Y = X["a"] - X["b"] ** 2 / 4 + RANDOM.normal(size=len(X))
ROWS = X.assign(y=Y, high=(Y > 0).astype(int), kind=pd.qcut(Y, 3, ["low", "mid", "top"]).cat.as_unordered())
GAPS = ROWS.assign(a=X["a"].round(1).mask(X["d"] > 2), c=X["c"].round())
NUMBER, BINARY, CLASS = (f"{response} ~ a + b + c + d" for response in ("y", "high", "kind"))


def kmeans():
    x = X.to_numpy()
    return [part for name in ("Hartigan-Wong", "Lloyd", "MacQueen") for part in centroids.solve(x, x[:4], name, 50)]


def draws():
    weights = np.linspace(1, 2, 300)
    rl.set_seed(1)
    return [
        r.rgamma(300, r.c(0.3, 2, 50)),
        r.rbeta(300, r.c(0.3, 2), 4),
        r.rt(300, 9),
        r.rnbinom(300, 6, r.c(0.1, 0.8)),
        r.rhyper(300, r.c(5, 300), 400, 150),
        r.rmultinom(30, 20, r.c(0.2, 0.3, 0.5)),
        rl.rexp(300, seed=1),
        rl.rbinom(300, [5, 900], 0.7, seed=1),
        rl.rpois(300, [2, 11, 300], seed=1),
        rl.sample(range(300), seed=1),
        rl.sample(range(300), 50, prob=weights, seed=1),
        rl.sample(range(300), 50, replace=True, prob=weights, seed=1),
    ]


def simulated_tables():
    rl.set_seed(1)
    return [rl.chisq_test(np.array([[3, 5, 9], [7, 4, 6]]), simulate_p_value=True, b=200).p_value]


def series():
    return [rl.segment_series(rl.data("Nile")).change_points, rl.dtw(X[:20]).condensed()]


def perceptron():
    return [str(rl.perceptron(BINARY, ROWS.assign(high=X["a"] > X["b"] + 3 * np.sign(X["b"] - X["a"]))))]


def trees():
    models = [rl.rpart(formula, GAPS, seed=1, cp=0.002) for formula in (NUMBER, CLASS)]
    return [part for model in models for part in (str(model), model.cptable, rl.predict(model, GAPS))]


def forests():
    models = [rl.random_forest(formula, ROWS, ntree=5, seed=1) for formula in (NUMBER + " + kind", CLASS)]
    return [rl.predict(model, (X + 0.1).assign(kind=ROWS["kind"])) for model in models]


def boosting():
    return [rl.predict(rl.gbm(NUMBER, GAPS, distribution="gaussian", n_trees=10, interaction_depth=3, seed=1), GAPS)]


def lasso():
    return [rl.coef(rl.glmnet(X, Y, thresh=1e-16), s=0.05)]


def logistic_lasso():
    return [rl.coef(rl.glmnet(X, ROWS["high"], family="binomial", thresh=1e-16), s=0.02)]


def crossed():
    rows = ROWS[:60].assign(g=np.arange(60) % 6, h=np.arange(60) % 5)
    return [float(rl.log_lik(rl.lmer("I(y + g + h) ~ a + b + (1 | g) + (1 | h)", rows)))]


def validated_lasso():
    return [rl.cv_glmnet(X, Y, nfolds=3, seed=1).cvm]


def linear():
    with pytest.warns(rl.RlearnWarning, match="combination"):
        model = rl.lm(NUMBER + " + I(a + b)", ROWS)
    return [rl.coef(model), rl.residuals(model), rl.hatvalues(model)]


def generalized():
    model = rl.glm(BINARY, data=ROWS, family="binomial")
    return [rl.coef(model), rl.vcov(model)]


def discriminants():
    models = [rl.lda(CLASS, ROWS[start:]) for start in range(0, 100, 10)]
    return [model.scaling for model in models] + [rl.predict(rl.qda(CLASS, ROWS), type="prob")]


def neighbours():
    return [rl.predict(rl.fit("y ~ a + c", GAPS.dropna(), method="knn"), X.round(1))]


def near_ties():
    return [rl.fit("y ~ a + c", ROWS.round(1), method="knn", k=2).tidy()["error"]]


def hierarchies():
    rows = X[:60]
    return [rl.hclust(rl.dist(x), method).merge for x in (rows, rows.round()) for method in ("single", "ward.D2")]


def distances():
    return [rl.dist(X).condensed(), rl.choose_k(X, k_max=3, nstart=1, seed=1).table]


def subsets():
    return [str(rl.summary(rl.regsubsets("mpg ~ .", data=rl.data("mtcars"), nbest=2)))]


def chunked():
    rows = pd.concat([ROWS] * 20, ignore_index=True)  # a chunk has at least 2,048 rows
    models = rl.lm(NUMBER, rows), rl.glm(BINARY, data=rows, family="binomial")
    return [*map(rl.coef, models), *map(rl.residuals, models), rl.prcomp(rows[list(X)]).rotation]


def correlations():
    return [rl.cor(X)]


def network():
    return [rl.predict(rl.mlp(NUMBER, ROWS, 2, maxit=3, seed=1), X)]


def exact_table():
    return [rl.fisher_test(np.array([[3, 5, 9, 2], [7, 4, 6, 5], [1, 6, 2, 4]])).p_value]


def assert_same(found, expected):
    for ours, theirs in zip(found, expected, strict=True):
        if np.asarray(theirs).dtype.kind == "f":
            np.testing.assert_allclose(ours, theirs, rtol=1e-6, atol=1e-9)
        else:
            np.testing.assert_array_equal(ours, theirs)


def set_threshold(monkeypatch, name, value):
    module, constant = name.rsplit(".", 1)
    monkeypatch.setattr(importlib.import_module(f"rlearn.{module}"), constant, value)


def kernels_of(module):
    members = vars(importlib.import_module(f"rlearn.{module}")).values()
    return {member for member in members if isinstance(member, kernels.Kernel)}


# Each piece of work, the modules whose kernels it runs, and the thresholds that keep small data from them.
COMPILED = {
    kmeans: (["engines.centroids"], []),
    near_ties: (["engines.neighbours"], []),
    hierarchies: (["engines.linkage"], ["engines.linkage._ROWS_WORTH_COMPILING"]),
    draws: (["random.variates", "random.sampling"], []),
    simulated_tables: (["random.tables"], []),
    series: (["timeseries.shapes"], []),
    perceptron: (["models.neural.perceptron"], []),
    lasso: (["engines.coordinate_descent"], []),
    crossed: (
        ["engines.mixed.crossing"],
        ["engines.mixed.system.DENSE_CELLS", "engines.mixed.system._PAIRS_WORTH_COMPILING"],
    ),
    boosting: (
        ["engines.boosting", "engines.boosted_splits"],
        ["engines.boosting._COURSE_SIZED", "engines.boosting._MANY_CELLS"],
    ),
    forests: (
        ["engines.forest", "engines.forest_splits"],
        ["models.forests.growing._COURSE_SIZED", "models.forests.growing._WORTH_COMPILING"],
    ),
    trees: (
        ["engines.cart.loops"],
        ["engines.cart.search._CELLS_WORTH_COMPILING", "engines.cart.search._ROWS_WORTH_COMPILING"],
    ),
}


@contextlib.contextmanager
def interpreted(members):
    """Interpret these kernels even where the compiled form is asked for. Yields those that have not yet run."""
    unused = set(members)

    def watched(member):
        function = member.function

        def run(*arguments):
            unused.discard(member)
            with np.errstate(all="ignore"):
                return function(*arguments)

        return run

    with pytest.MonkeyPatch.context() as patch:
        for member in members:
            patch.setitem(vars(member), "compiled", watched(member))
            patch.setattr(member, "function", watched(member))
        yield unused


@pytest.mark.parametrize("work", COMPILED)
def test_kernels_compiled_and_interpreted_give_the_answer_of_small_data(work, monkeypatch):
    modules, thresholds = COMPILED[work]
    monkeypatch.setattr(kernels.Kernel, "sized", lambda self, _: self.function)
    expected = work()
    members = set().union(*map(kernels_of, modules))
    monkeypatch.setattr(kernels.Kernel, "sized", lambda self, _: self.compiled if self in members else self.function)
    for name in thresholds:
        set_threshold(monkeypatch, name, 0)
    assert_same(work(), expected)
    with interpreted(members) as unused:
        assert_same(work(), expected)
    assert not [member.function.__name__ for member in unused]


def test_every_kernel_is_compared():
    root = Path(rl.__file__).parent
    declaring = re.compile(r"^@(kernels\.)?kernel\b|\b[kK]ernel\(\w+\)$|^\s*(import|from) numba", re.MULTILINE)
    files = [path for path in root.rglob("*.py") if declaring.search(path.read_text(encoding="utf-8"))]
    found = {".".join(path.relative_to(root).with_suffix("").parts) for path in files}
    assert found - {"kernels"} == {module for modules, _ in COMPILED.values() for module in modules}


@pytest.mark.parametrize(
    ("work", "name", "value"),
    [
        (linear, "engines.least_squares._FEW_COLUMNS", 0),
        (generalized, "engines.least_squares._FEW_COLUMNS", 0),
        (generalized, "engines.scoring.MANY_ROWS", 0),
        (lasso, "engines.elastic_net._SCREENED_WIDTH", 0),
        (logistic_lasso, "engines.penalised_problems._WIDEST_GRAM", 0),
        (validated_lasso, "engines.path_validation._CELLS_FOR_THREADS", 0),
        (discriminants, "engines.components._CELLS_WORTH_CONDENSING", 0),
        (neighbours, "engines.neighbours._PAIRS_IN_A_BLOCK", 500),
        (chunked, "formula.design._CELLS_PER_RUN", 0),
        (correlations, "describe.correlations._CHUNK", 50),
        (network, "models.neural.base._CHUNK", 50),
        (exact_table, "engines.exact_tables._BATCH", 50),
        (distances, "engines.distances._CELLS_PER_BLOCK", 1000),
        (subsets, "engines.subsets._CELLS_PER_BATCH", 1),
        (trees, "engines.cart.search._CELLS_PER_BLOCK", 1),
        (draws, "random.stream._BATCH", 64),
        (simulated_tables, "random.tables._BATCH", 50),
    ],
)
def test_the_path_for_large_data_gives_the_same_answer(work, name, value, monkeypatch):
    expected = work()
    set_threshold(monkeypatch, name, value)
    assert_same(work(), expected)


def test_a_tree_finds_the_neighbours_that_products_do(monkeypatch):
    expected = neighbours()
    set_threshold(monkeypatch, "engines.neighbours._PAIRS_IN_A_BLOCK", 500)
    set_threshold(monkeypatch, "engines.neighbours._QUERIES_WORTH_A_TREE", 0)
    assert_same(neighbours(), expected)


def test_a_large_tree_has_the_last_digit_of_a_small_one(monkeypatch):
    expected = rl.predict(rl.rpart(NUMBER, GAPS, seed=1), GAPS)
    for name in COMPILED[trees][1]:
        set_threshold(monkeypatch, name, 0)
    np.testing.assert_array_equal(rl.predict(rl.rpart(NUMBER, GAPS, seed=1), GAPS), expected)


def test_knn_leaves_out_every_row():
    x, y = np.random.default_rng(0).normal(size=(2, 2_100))
    gaps = np.abs(x - x[:, None]) + np.diag(np.full(len(x), np.inf))
    errors = rl.tidy(rl.fit("y ~ x", {"x": x, "y": y}, "knn"))
    assert errors.iloc[0, -1] == pytest.approx(np.sqrt(np.mean((y[gaps.argmin(axis=1)] - y) ** 2)))


def test_repeating_the_rows_leaves_a_mixture_as_it_is():
    x = rl.data("faithful").to_numpy()
    once, often = (rl.gmm(np.tile(x, (copies, 1)), 3, "full") for copies in (1, 8))
    np.testing.assert_allclose(often.means, once.means, rtol=1e-8)


@pytest.mark.parametrize("smallest", [1, 1e-7])
@pytest.mark.parametrize(("rows", "width", "chunks"), [(9, 4, 5), (300, 1, 2), (300, 7, 3), (500, 60, 20)])
def test_condensed_rows_keep_the_signs_of_the_axes(rows, width, chunks, smallest, monkeypatch):
    x = np.random.default_rng(rows).normal(size=(rows, width))
    x[:, -1] *= smallest
    monkeypatch.setattr(components, "_CELLS_WORTH_CONDENSING", 0)
    sizes, axes = components.principal_axes(lambda: np.array_split(x, chunks), rows, width)
    _, expected_sizes, expected_axes = np.linalg.svd(x, full_matrices=False)
    np.testing.assert_allclose(sizes, expected_sizes, rtol=1e-8)
    np.testing.assert_allclose(axes, expected_axes.T, atol=1e-8)


def test_choose_k_judges_every_row_unless_told_to_sample():
    x = np.random.default_rng(0).normal(size=(5_200, 1))
    whole, part = (rl.choose_k(x, "elbow", 2, nstart=1, sample=size, seed=1).table for size in (None, 100))
    assert whole["withinss"][1] == pytest.approx(x.var() * len(x))
    assert part["withinss"][1] < 200


def test_the_optimiser_is_the_one_asked_for():
    fits = [rl.mlp(NUMBER, ROWS, 3, maxit=5, seed=1, **more) for more in ({}, {"optimiser": "lbfgs"})]
    np.testing.assert_array_equal(fits[0].wts, fits[1].wts)
    adam = rl.mlp(NUMBER, ROWS, 3, maxit=20, seed=1, optimiser="adam")
    assert adam.losses[-1] < adam.losses[0]
    assert not np.allclose(adam.wts, rl.mlp(NUMBER, ROWS, 3, maxit=20, seed=1).wts)


def test_a_design_built_in_blocks_is_the_same(monkeypatch):
    expected = chunked()
    set_threshold(monkeypatch, "formula.design._CELLS_PER_RUN", 0)
    set_threshold(monkeypatch, "formula.design._CELLS_PER_BLOCK", 0)
    assert_same(chunked(), expected)


def test_a_diagnostic_line_of_many_rows_lies_on_the_whole_one(monkeypatch):
    from rlearn.plots import diagnostics

    random = np.random.default_rng(0)
    x = random.uniform(-2, 2, 20_000)
    y = x**2 + random.normal(size=len(x))
    whole = diagnostics._lowess(x, y)
    monkeypatch.setattr(diagnostics, "_MOST_SMOOTHED", 10_000)
    part = diagnostics._lowess(x, y)
    assert np.abs(np.interp(whole["x"], part["x"], part["y"]) - whole["y"]).max() < 0.01 * np.ptp(y)
