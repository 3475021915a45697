"""The d, p and q functions at their edges, against R's answers (record.R) and against each other."""

import lzma
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from rlearn import r
from rlearn.language.values import vec

pytestmark = pytest.mark.filterwarnings("ignore:NaNs produced", "ignore:.*not a whole number")
CENTRAL = {"t": 1, "chisq": 1, "f": 2, "beta": 2}  # how many parameters come before ncp
ORDINARY = {
    "norm": (3, 2), "t": (2.5,), "chisq": (7,), "f": (3, 10), "gamma": (40, 2), "beta": (30, 200), "exp": (0.1,),
}  # fmt: skip


def numbers(text):
    return np.array(text.replace("NA", "nan").split(), dtype=float)


def call(name, *arguments, **switches):
    return vec(getattr(r, name)(*arguments, **switches)).values


def recorded(family):
    with lzma.open(Path(__file__).with_name("answers.tsv.xz"), "rt") as lines:
        for name, parameters, switches, at, answers in (line.split("\t") for line in lines):
            if name[1:] == family:
                flags = {flag[:-2]: flag[-1] == "1" for flag in switches.split()}
                yield name, numbers(parameters), flags, numbers(at), numbers(answers)


def comparable(name, parameters, flags, at, answers):
    """Where R's answer is one to follow. See the distribution functions in docs/differences.md."""
    kind, family = name[0], name[1:]
    logs = flags.get("log") or flags.get("log_p")
    noncentral = len(parameters) > CENTRAL.get(family, 9)
    chosen = ~(np.isnan(answers) & (np.isinf(at) | np.isinf(parameters).any()))  # R has no value for some limits
    with np.errstate(all="ignore"):
        level = at if kind == "q" else answers
        level = np.exp(level) if logs else level
    smaller = level if kind == "d" else np.minimum(level, 1 - level)
    if noncentral and (kind == "q" or logs):  # R's series stop at an absolute error
        chosen &= ~(smaller < 1e-4)
    elif kind == "q" and family in ("t", "f", "beta"):  # R loses digits; the round trip below checks these
        chosen &= ~(smaller < 1e-6) | np.isin(at, [-np.inf, 0, 1])
    if (family == "f" and np.isinf(parameters[0])) or noncentral:
        chosen &= ~((at >= 0) & (at < 1e-100)) | (kind == "q") | (kind == "p" and not logs)
    if (name, *parameters) == ("df", 3, np.inf, 2) and logs:  # R's is not the log of its own density
        chosen[:] = False
    if (name, *parameters) in (("dunif", 1, 1), ("qexp", 0)):
        chosen &= ~np.isnan(answers)
    return chosen, {"rtol": 1e-4, "atol": 1e-8} if noncentral else {"rtol": 1e-6, "atol": 1e-14 if logs else 1e-300}


@pytest.mark.parametrize("family", [*ORDINARY, "binom", "pois", "unif"])
def test_edges_agree_with_r(family):
    rows = list(recorded(family))
    invalid = {tuple(row[1]) for row in rows if row[0][0] == "p" and np.isnan(row[4]).all()}
    for name, parameters, flags, at, answers in rows:
        ours = call(name, at, *parameters, **flags)
        if tuple(parameters) in invalid:
            assert np.isnan(ours).all()
            continue
        chosen, tolerance = comparable(name, parameters, flags, at, answers)
        np.testing.assert_allclose(ours[chosen], answers[chosen], **tolerance, err_msg=f"{name} {parameters} {flags}")


@pytest.mark.parametrize("lower_tail", [True, False])
@pytest.mark.parametrize("family", ORDINARY)
def test_far_quantiles_invert_their_tails(family, lower_tail):
    logs = -np.array([1e-20, 1e-9, 0.5, 20, 68, 70, 300, 640, 650, 700])
    options = {"lower_tail": lower_tail, "log_p": True}
    x = call("q" + family, logs, *ORDINARY[family], **options)
    np.testing.assert_allclose(
        call("p" + family, x, *ORDINARY[family], **options), logs, rtol=1e-3 if family == "beta" else 1e-9
    )


@pytest.mark.parametrize("log_p", [True, False])
@pytest.mark.parametrize("lower_tail", [True, False])
def test_a_count_is_the_quantile_of_its_own_tail(lower_tail, log_p):
    random = np.random.default_rng(1)
    size, prob = random.integers(1, 2000, 500), random.uniform(0.01, 0.99, 500)
    x = random.binomial(size, prob)
    options = {"lower_tail": lower_tail, "log_p": log_p}
    for family, parameters in (("binom", (size, prob)), ("pois", (size * prob,))):
        tails = call("p" + family, x, *parameters, **options)
        assert (call("q" + family, tails, *parameters, **options) == x).all()


def test_public_functions_give_the_same_values():
    for family in ("norm", "t", "chisq", "f", "binom"):
        for name, parameters, flags, at, answers in list(recorded(family))[10:20]:
            valid = ~np.isnan(answers)
            public = getattr(rl, name)(at[valid], *parameters, **flags)
            np.testing.assert_array_equal(public, call(name, at[valid], *parameters, **flags))
    assert rl.pnorm(pd.Series([0.0], index=["a"]), sd=0).to_dict() == {"a": 1}
    with pytest.raises(rl.ArgumentError, match="zero or less"):
        rl.qnorm(0.5, log_p=True)


def test_ported_calls_follow_r(capsys):
    script = "pgamma(2, 3, scale = 2)\ndnorm(c(a = 0, b = 1, c = 2), 0:1)\nqnorm(c(2, NA))\nppois(2, lambda = 3, FALSE)"
    with pytest.warns(rl.RlearnWarning, match="NaNs produced"):
        exec(rl.port(script, literal=True), {})
    printed = "[1] 0.0803014 a b c 0.39894228 0.39894228 0.05399097 [1] NaN NA [1] 0.5768099"
    assert capsys.readouterr().out.split() == printed.split()
