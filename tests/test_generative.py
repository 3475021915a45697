"""Naive Bayes and discriminant analysis, beyond what the parity cases show."""

import numpy as np
import pandas as pd
import pytest

import rlearn as rl

iris = rl.data("iris")


@pytest.mark.parametrize("method", ["naive_bayes", "lda", "qda"])
def test_a_class_without_rows_is_never_predicted(method):
    training = rl.fit("Species ~ .", iris, method).training
    model = training.with_frame(training.frame.take(np.arange(50, 150))).learn()
    expected = rl.predict(rl.fit("Species ~ .", iris[50:], method), iris, type="prob")
    np.testing.assert_allclose(
        rl.predict(model, iris, type="prob"),
        expected.reindex(columns=iris["Species"].cat.categories, fill_value=0),
        atol=1e-12,
    )


@pytest.mark.parametrize("function", [rl.lda, rl.qda])
def test_leave_one_out_is_a_refit(function):
    without = function("Species ~ .", iris.drop(index=70), prior=[1 / 3] * 3)
    np.testing.assert_allclose(
        function("Species ~ .", iris, cv=True).posterior.loc[[70]],
        rl.predict(without, iris.loc[[70]]).posterior,
        atol=1e-10,
    )


def test_many_rows_give_the_same_posteriors_as_few():
    many = pd.concat([iris] * 500)
    few, large = (rl.lda("Species ~ .", frame) for frame in (iris, many))
    np.testing.assert_allclose(large.scaling.abs(), few.scaling.abs() * np.sqrt((len(many) - 3) / 500 / 147))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: rl.lda("Species ~ .", iris.assign(c=1)), "c is constant within groups"),
        (lambda: rl.qda("Species ~ .", iris[:103]), "virginica is too small"),
        (lambda: rl.lda("Species ~ .", iris, prior=[0.5, 0.5]), "prior needs"),
        (lambda: rl.naive_bayes("Species ~ Sepal.Width * Petal.Width", iris), "interactions"),
    ],
)
def test_mistakes_name_their_cause(mistake, message):
    with pytest.raises(rl.RlearnError, match=message):
        mistake()
