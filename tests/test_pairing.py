"""Labelled inputs in another order are aligned or refused, never paired by position."""

import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from rlearn.ggplot import aes, facet_wrap, geom_point, ggplot
from rlearn.pairing import check_same_rows

RNG = np.random.default_rng(0)
D = pd.DataFrame(RNG.normal(size=(60, 3)), columns=["x", "z", "y"])
D = D.assign(w=RNG.uniform(1, 2, 60), p=RNG.uniform(size=60), g=np.arange(60) % 3 + 1, t=np.arange(60))
D = D.assign(c=pd.Categorical(RNG.choice(["no", "yes"], 60)), e=pd.Categorical(RNG.choice(["no", "yes"], 60)))
X = D[["x", "z"]]
SHUFFLED = D.sample(frac=1, random_state=1)


def clusters():
    return rl.kmeans(X, 2, seed=1)


def with_variable(other):
    return rl.lm("y ~ other", D)


# Each takes the frame that its second input comes from.
PAIRED = {
    **{
        name: lambda s, name=name: getattr(rl, name)(D.x, s.y)
        for name in ("cor", "cov", "cor_test", "rmse", "mae", "r_squared", "post_resample", "plot")
    },
    **{
        name: lambda s, name=name: getattr(rl, name)(D.c, s.e)
        for name in (
            "table chisq_test fisher_test confusion_matrix accuracy error_rate kappa precision recall f1 specificity "
            "false_positive_rate purity adjusted_rand_index mutual_information"
        ).split()
    },
    **{name: lambda s, name=name: getattr(rl, name)(D.c, s.p) for name in ("roc", "auc", "ci_auc", "pr_curve")},
    **{
        name: lambda s, name=name: getattr(rl, name)(X, s.c)
        for name in ("lda", "qda", "naive_bayes", "svm", "up_sample", "down_sample")
    },
    **{
        name: lambda s, name=name: getattr(rl, name)(clusters(), s[["x", "z"]])
        for name in ("silhouette", "davies_bouldin", "calinski_harabasz", "cluster_profile", "plot_clusters")
    },
    **{
        f"{name} weights": lambda s, name=name: getattr(rl, name)("y ~ x", data=D, weights=s.w)
        for name in ("lm", "glm", "aov", "loess", "rpart", "fit")
    },
    "cor of frames": lambda s: rl.cor(X, s[["y", "w"]]),
    "paired t": lambda s: rl.t_test(D.x, s.y, paired=True),
    "paired wilcox": lambda s: rl.wilcox_test(D.x, s.y, paired=True),
    "kruskal": lambda s: rl.kruskal_test(D.x, s.g),
    "named table": lambda s: rl.table(a=D.c, b=s.e),
    "aggregate": lambda s: rl.aggregate(X, s.c, "mean"),
    "aggregate by a list": lambda s: rl.aggregate(X, [D.c, s.e], "mean"),
    "aggregate by a dict": lambda s: rl.aggregate(X, {"c": s.c}, "mean"),
    "pairs": lambda s: rl.pairs(X, col=s.c),
    "log_loss": lambda s: rl.log_loss(D.p, s.c),
    "glmnet": lambda s: rl.glmnet(X, s.y),
    "foldid": lambda s: rl.cv_glmnet(X, D.y, foldid=s.g),
    "regsubsets": lambda s: rl.regsubsets(X, s.y),
    "knn": lambda s: rl.knn(X, X[:5], s.c),
    "knn_reg": lambda s: rl.knn_reg(X, X[:5], s.y),
    "offset": lambda s: rl.lm("y ~ x", D, offset=s.z),
    "subset": lambda s: rl.lm("y ~ x", D, subset=s.z > 0),
    "update": lambda s: rl.update(rl.lm("y ~ x", D), weights=s.w),
    "update foldid": lambda s: rl.update(rl.cv_glmnet(X, D.y, foldid=D.g), foldid=s.g),
    "predict": lambda s: rl.lm("y ~ x", D).predict(D, interval="prediction", weights=s.w),
    "env": lambda s: rl.lm("b ~ a", env={"a": D.x, "b": s.y}),
    "env beside data": lambda s: rl.lm("y ~ x", D, weights="v", env={"v": s.w}),
    "caller's variable": lambda s: with_variable(s.x),
    "member of a frame": lambda s: rl.lm("y ~ s$x", D),
    "member of a dict": lambda s: rl.lm("y ~ k$x", D, env={"k": {"x": s.x}}),
    "matrix variable": lambda s: rl.lm("y ~ m[, 1]", D, env={"m": s[["x", "z"]]}),
    "dict with a list": lambda s: rl.lm("y ~ x + z", {"x": D.x, "y": s.y, "z": D.z.tolist()}),
    "split_data": lambda s: rl.split_data(D, 0.6, group=s.g, seed=1),
    "cross_validate": lambda s: rl.cross_validate("y ~ x", D, group=s.t, seed=1),
    "purity of a model": lambda s: rl.purity(clusters(), s.c),
    "silhouette of a dist": lambda s: rl.silhouette(s.g, rl.dist(X)),
    "dendrogram": lambda s: rl.plot(rl.hclust(rl.dist(X)), labels=s.c),
    "components": lambda s: rl.prcomp(X).plot(group=s.c),
    "sample": lambda s: rl.sample(D.x, 5, prob=s.p),
    "dnorm": lambda s: rl.dnorm(D.x, s.y),
    "aes text": lambda s: (ggplot(D, aes("x", "s$y")) + geom_point()).layer_data(),
}


@pytest.mark.filterwarnings("ignore::rlearn.errors.RlearnWarning")
@pytest.mark.parametrize("name", PAIRED)
def test_rows_in_another_order_are_refused(name):
    PAIRED[name](D)
    with pytest.raises(rl.DataError, match="same row labels in different orders"):
        PAIRED[name](SHUFFLED)


def test_inputs_that_are_not_paired_may_come_in_any_order():
    assert rl.t_test(D.x, SHUFFLED.y).p_value == pytest.approx(rl.t_test(D.x, D.y).p_value)
    assert rl.wilcox_test(D.x, SHUFFLED.y).p_value == pytest.approx(rl.wilcox_test(D.x, D.y).p_value)
    assert rl.knn(X, SHUFFLED[["z", "x"]], D.c).tolist() == SHUFFLED.c.tolist()
    assert rl.predict(clusters(), SHUFFLED).sort_index().equals(rl.predict(clusters(), D))
    assert rl.update(rl.prcomp(X), data=SHUFFLED[["x", "z"]]).row_labels.equals(SHUFFLED.index)


def test_a_dict_of_series_and_a_series_in_aes_are_aligned():
    assert rl.coef(rl.lm("y ~ x", {"x": D.x, "y": SHUFFLED.y})).equals(rl.coef(rl.lm("y ~ x", D)))
    drawn = (ggplot(D, aes(D.x, SHUFFLED.y)) + geom_point()).layer_data()
    assert drawn.sort_values("x").y.tolist() == D.sort_values("x").y.tolist()


def test_facets_keep_rows_together():
    same = SHUFFLED.x
    for mapping in (aes("x", "same"), aes("x", same), aes("x", D.x)):
        drawn = (ggplot(SHUFFLED, mapping) + geom_point() + facet_wrap("c")).layer_data()
        assert drawn.x.tolist() == drawn.y.tolist()


DAYS = pd.date_range("2020-01-01", periods=3, tz="UTC")


@pytest.mark.parametrize(
    ("left", "right", "refused"),
    [
        ([0, 1, 2], [2, 0, 1], True),
        (["a", "a", "b"], ["a", "b", "a"], True),
        ([1, 2, 4, 5], [1, 3, 4, 5], True),  # each lost another row to dropna
        ([7, 3, 9], [3, 7, 4], True),
        ([(1, 1), (1, 2)], [(1, 2), (1, 1)], True),
        (["a", "a", "b"], ["a", "a", "b"], False),
        ([1, 2, 3], [4, 5, 6], False),
        ([1, 2, 3], [2, 3, 4], False),
        ([7, 1, 9], [0, 1, 2], False),
        (DAYS, DAYS.tz_convert("Asia/Tokyo"), False),
        (pd.array([2, 1], "Int64"), [2, 1], False),
    ],
)
def test_which_labels_conflict(left, right, refused):
    for first, second in ((left, right), (right, left)):
        inputs = {"x": pd.Index(first), "y": pd.Index(second)}
        if refused:
            with pytest.raises(rl.DataError, match="would be paired with"):
                check_same_rows(inputs)
        else:
            assert check_same_rows(inputs) is None


BY_CLASS, BY_COLUMN = pd.Series({"no": 0.9, "yes": 0.1}), pd.Series({"x": 0.1, "z": 2.0})
LOSS = pd.DataFrame([[0, 1], [5, 0]], ["no", "yes"], ["no", "yes"])
NAMED = {
    "lda": lambda turn: rl.lda(X, D.c, prior=turn(BY_CLASS)).prior,
    "qda": lambda turn: rl.qda(X, D.c, prior=turn(BY_CLASS)).prior,
    "logical classes": lambda turn: rl.lda(X, D.y > 0, prior=turn(BY_CLASS.set_axis([False, True]))).prior,
    "rpart prior": lambda turn: rl.rpart("c ~ x", D, parms={"prior": turn(BY_CLASS)}, xval=0).predict(),
    "rpart loss": lambda turn: rl.rpart("c ~ x", D, parms={"loss": turn(LOSS)}, xval=0).predict(),
    "penalty_factor": lambda turn: rl.glmnet(X, D.y, penalty_factor=turn(BY_COLUMN)).coef(s=0.05),
    "contrasts": lambda turn: rl.lm("y ~ c", D, contrasts={"c": turn(BY_CLASS).to_frame()}).coef(),
    "scale": lambda turn: rl.scale(X, turn(BY_COLUMN), turn(BY_COLUMN)),
    "as_dist": lambda turn: rl.as_dist(turn(rl.dist(X[:4]).to_frame())),
    "newdata": lambda turn: rl.glmnet(X, D.y).predict(turn(X), s=0.05),
    "centers": lambda turn: rl.kmeans(X, turn(X[:3])).centers,
}


@pytest.mark.parametrize("name", NAMED)
def test_classes_and_columns_are_matched_by_name(name):
    def reversed_labels(given):
        return given.iloc[::-1] if given.ndim == 1 else given.iloc[:, ::-1]

    np.testing.assert_array_equal(NAMED[name](reversed_labels), NAMED[name](lambda given: given))


def test_a_ported_script_pairs_by_position():
    from rlearn import r

    cars = r.data("mtcars")
    turned = r.at(cars)[r.colon(32, 1), :]
    weights = r.set_names(cars["hp"], r.rownames(cars))
    plain = rl.data("mtcars")
    expected = rl.lm("mpg ~ wt", plain[::-1], weights=plain.hp.to_numpy())
    assert rl.coef(rl.lm("mpg ~ wt", turned, weights=weights)).equals(rl.coef(expected))
    assert float(r.cor(r.fitted(expected), weights)) == pytest.approx(np.corrcoef(expected.fitted(), plain.hp)[0, 1])
