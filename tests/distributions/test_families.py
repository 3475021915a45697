"""Draws of every family: compiled and interpreted kernels agree, and the draws follow their distribution."""

import numpy as np
import pytest
from scipy import stats

from rlearn import r
from rlearn.random import variates
from rlearn.random.stream import Stream

LAWS = {
    variates.GAMMA: ([0.3, 2, 50], [0], [0]),
    variates.BETA: ([0.3, 2, 50], [0.5, 4], [0]),
    variates.CHI_SQUARED: ([0, 3], [0, 1, 40], [0]),
    variates.STUDENT: ([1, 9, np.inf], [0], [0]),
    variates.FISHER: ([1, 9], [3, 8, np.inf], [0]),
    variates.GEOMETRIC: ([0], [0.2, 30], [0]),
    variates.NEGATIVE_BINOMIAL: ([0.5, 6], [0.2, 1, 30], [0]),
    variates.HYPERGEOMETRIC: ([5, 300], [400], [0, 7, 150]),
}


@pytest.mark.parametrize("law", LAWS)
def test_compiled_draws_are_the_interpreted_ones(law):
    uniforms = Stream(1).uniform(5000)
    parameters = [np.resize(np.array(values, float), 300) for values in LAWS[law]]
    plain, compiled = np.zeros((2, 300))
    progress = variates.compounds(uniforms, plain, 0, law, *parameters)
    assert variates.compounds.compiled(uniforms, compiled, 0, law, *parameters) == progress
    np.testing.assert_allclose(compiled, plain, rtol=1e-12)


def test_compiled_multinomials_resume_within_a_draw():
    conditional, plain, compiled = np.array([0.2, 0.5, 1]), *np.zeros((2, 90), dtype=np.int64)
    uniforms = Stream(1).uniform(1000)
    variates.multinomials(uniforms, plain, 0, 20, conditional)
    done, used = variates.multinomials.compiled(uniforms[: variates.RESERVE + 8], compiled, 0, 20, conditional)
    assert done % 3
    variates.multinomials.compiled(uniforms[used:], compiled, done, 20, conditional)
    assert compiled.tolist() == plain.tolist()


@pytest.mark.parametrize(
    ("family", "parameters"),
    [("gamma", (0.4, 2)), ("beta", (0.3, 7)), ("t", (3, 1)), ("f", (2, 9)), ("weibull", (2, 5)), ("logis", (1, 3))],
)
def test_draws_follow_their_distribution(family, parameters):
    r.set_seed(4)
    shares = getattr(r, f"p{family}")(getattr(r, f"r{family}")(1000, *parameters), *parameters)
    assert stats.kstest(np.asarray(shares), "uniform").pvalue > 0.01
