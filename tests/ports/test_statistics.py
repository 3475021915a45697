"""What the statistical functions of ports refuse, when porting and when running."""

import pytest

from rlearn import RlearnError
from tests.ports.harness import in_python, literal_port


@pytest.mark.parametrize(
    ("source", "word"),
    [
        ('optim(1:2, sum, method = "SANN")', "method"),
        ("nlm(sum, 1, print.level = 2)", "print.level"),
        ("uniroot(sin, 3:4, f.lower = 1)", "f.lower"),
        ("mantelhaen.test(UCBAdmissions, exact = TRUE)", "exact"),
        ("m <- lm(mpg ~ wt, mtcars); plot(resid(m) ~ wt, data = mtcars)", "model"),
    ],
)
def test_what_is_lacking_is_reported_when_porting(source, word):
    (problem,) = literal_port(source).problems
    assert word in problem.text


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("dnbinom(1, 2)", "either prob or mu"),
        ("optim(c(-1, 1), function(x) sum(log(x)))", "starting values"),
        ("optim(1:2, sum, control = list(maxiter = 3))", "maxiter"),
        ("uniroot(exp, 0:1)", "same sign"),
        ("mahalanobis(1:2, 0, matrix(1, 2, 2))", "singular"),
        ('ftable(Titanic, row.vars = "Deck")', "Deck"),
        ('MASS::fitdistr(c(0, 1, 2), "weibull")', "positive"),
        ("pwilcox(1, 1000, 1000)", "limited"),
    ],
)
def test_bad_input_names_its_cause(source, words):
    with pytest.raises(RlearnError, match=words):
        in_python(source)
