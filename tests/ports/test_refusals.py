"""An argument or field that rlearn lacks is reported, and never dropped in silence."""

import pytest

import rlearn
from tests.ports.harness import in_python


@pytest.mark.parametrize(
    "source",
    [
        'lm(mpg ~ wt, mtcars, method = "model.frame")',
        "prcomp(USArrests, retx = FALSE)",
        'caret::trainControl("cv", returnResamp = "all")',
        "randomForest::randomForest(mpg ~ ., mtcars, localImp = T)",
        'MASS::rlm(mpg ~ wt, mtcars, init = "lts")',
        'survival::coxph(Surv(time, status) ~ age, survival::lung, method = "exact")',
        'print(c(1, NA), na.print = "-")',
        "aggregate(Ozone ~ Month, airquality, mean, na.action = na.pass)",
        "library(ggplot2); ggplot(mtcars, aes(wt, predict(lm(mpg ~ wt))))",
        "f <- binomial(); str(f)",
        '"+.money" <- function(a, b) 1',
        "`[<-.money` <- function(x, i, value) x",
        "Ops.money <- function(e1, e2) 1",
        "data.frame(a = 1, fix.empty.names = FALSE)",
        'factoextra::fviz_nbclust(USArrests, kmeans, method = "gap_stat")',
        "str(model.frame(mpg ~ wt, mtcars))",
        "m <- aov(yield ~ N + Error(block), npk); residuals(m[[2]])",
        "m <- aov(yield ~ N + Error(block), npk); fitted(m$Within)",
    ],
)
def test_a_value_that_changes_the_result_is_not_ported(source):
    assert rlearn.port(source, literal=True).problems


@pytest.mark.parametrize(
    "source",
    [
        "str(model.frame(mpg ~ wt, mtcars), give.attr = FALSE)",
        "d <- model.frame(mpg ~ wt, mtcars); d <- data.frame(d); str(d)",
        "m <- list(lm(mpg ~ wt, mtcars)); fitted(m[[1]])",
    ],
)
def test_a_like_call_that_works_is_ported(source):
    assert not rlearn.port(source, literal=True).problems


def test_a_harmless_value_is_left_out():
    assert not rlearn.port('lm(mpg ~ wt, mtcars, method = "qr")', literal=True).problems


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ('boot::boot(1:5, function(d, w) sum(d * w), 3, stype = "w", strata = c(1, 1, 2, 2, 2))', "strata"),
        ('boot::boot(1:4, function(d, i) mean(d[i]), 3, sim = "balanced")', "ordinary"),
        ("randomForest::randomForest(mpg ~ ., mtcars, ntree = 2, keep.inbag = TRUE)$inbag", "inbag"),
        ('f <- function(name) { x <- 1; assign(name, 2); x }; f("x")', "cannot change x"),
        ("data.frame(wait = months(1:2))", "period of months"),
        ("simulate(lm(Ozone ~ Wind, airquality, weights = Day, na.action = na.exclude))", "wrong rows"),
    ],
)
def test_what_is_lacking_is_named(source, cause):
    with pytest.raises(rlearn.RlearnError, match=cause):
        in_python(source)


def test_more_neighbours_than_rows_warns_and_takes_all():
    with pytest.warns(rlearn.errors.RlearnWarning, match="only 150 training rows"):
        assert rlearn.fit("Species ~ .", rlearn.data("iris"), "knn", k=151).k == 150
