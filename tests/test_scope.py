"""A name in a formula means what Python would take it to mean at that line."""

import functools
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

import rlearn as rl
from rlearn import r  # noqa: F401 (importing it must change no meaning)
from rlearn.ggplot import aes, geom_point, ggplot

CARS = rl.data("mtcars")
FORMULA = "mpg ~ poly(wt, deg)"
deg = 1


def degree(model):
    return len(rl.coef(model)) - 1


def in_comprehensions(deg):
    return [[rl.lm(FORMULA, CARS) for _ in "a"] for _ in "a"][0][0]  # noqa: RUF015


def in_a_generator(deg):
    return next(rl.lm(FORMULA, CARS) for _ in "a")


def in_nested_functions(deg):
    def middle():
        def inner():
            return rl.lm(FORMULA, CARS)

        return inner()

    return middle()


def through_pipe(deg):
    return CARS.pipe((rl.lm, "data"), FORMULA)


def through_a_lambda_in_pipe(deg):
    return CARS.pipe(lambda rows: rl.fit(FORMULA, rows))


def through_partial(deg):
    return next(map(functools.partial(rl.lm, FORMULA), [CARS]))


def in_a_local_class(deg):
    class Analysis:
        deg = 5  # a method does not see this

        def run(self):
            return rl.lm(FORMULA, CARS)

    return Analysis().run()


def in_recursion(deg, again=True):
    return in_recursion(3, False) if again else [rl.lm(FORMULA, CARS) for _ in "a"][0]  # noqa: RUF015


def in_tuning(deg):
    return [rl.train(FORMULA, CARS, "lm", seed=1).final_model for _ in "a"][0]  # noqa: RUF015


@pytest.mark.parametrize(
    "fit",
    [
        *(in_comprehensions, in_a_generator, in_nested_functions, through_pipe, through_a_lambda_in_pipe),
        *(through_partial, in_a_local_class, in_recursion, in_tuning),
    ],
)
def test_the_enclosing_variable_hides_the_global_one(fit):
    assert degree(fit(3)) == 3


def maker(deg):
    return lambda **options: rl.lm(FORMULA, CARS, **options)


def maker_without(other):
    return lambda: rl.lm(FORMULA, CARS)


def maker_and_runner(deg, earlier=None):
    return earlier() if earlier else lambda: rl.lm(FORMULA, CARS)


def assigned_later():
    model = rl.lm(FORMULA, CARS)
    deg = 2
    return model, deg


def in_a_pool():
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(rl.lm, FORMULA, CARS).result()


@pytest.mark.parametrize("fit", [maker(3), lambda: maker_and_runner(2, maker_and_runner(3)), assigned_later, in_a_pool])
def test_a_variable_that_cannot_be_known_is_refused(fit):
    with pytest.raises(rl.FormulaError, match="env="):
        fit()


def test_a_finished_function_hides_only_its_own_names():
    assert degree(maker_without(3)()) == 1
    assert degree(maker(3)(env={"deg": 2})) == 2


def test_update_reads_new_text_at_its_own_line_and_keeps_the_rest():
    model = in_nested_functions(2)
    deg = 3  # noqa: F841
    assert degree(rl.update(model, ". ~ poly(hp, deg)")) == 3
    assert degree(rl.update(model, ". ~ . + hp")) == 2 + 1
    assert degree(rl.update(model, data=CARS[:20])) == 2
    assert degree(rl.update(rl.lm(FORMULA, CARS, env={"deg": 4}), ". ~ poly(hp, deg)")) == 4


def test_step_reads_its_scope_at_its_own_line():
    model = rl.lm("mpg ~ 1", CARS)
    deg = 2  # noqa: F841
    assert degree(rl.step(model, "~ poly(wt, deg)", trace=0)) == 2


def estimator_of(deg):
    return rl.as_sklearn(FORMULA, "lm")


def test_an_estimator_keeps_the_variables_of_its_line():
    estimator = pickle.loads(pickle.dumps(estimator_of(3)))
    assert degree(estimator.fit(CARS[["wt"]], CARS["mpg"]).model_) == 3


def pictures(shift):
    return [ggplot(CARS, aes("wt", "mpg + shift")) + geom_point() for _ in "a"]


def test_a_mapping_sees_the_enclosing_function():
    assert pictures(100)[0].layer_data()["y"].min() > 100


def test_shuffled_variables_are_refused_though_r_is_imported():
    x, y = CARS["wt"], CARS["mpg"][::-1]  # noqa: F841
    with pytest.raises(rl.DataError, match="order"):
        rl.lm("y ~ x")
