"""Code and models that a script reads from files reach no further than the script itself."""

import sys
from pathlib import Path

import pytest

import rlearn
from rlearn import r
from rlearn.errors import RlearnError, RlearnWarning
from rlearn.r import session
from tests.ports.harness import in_python, literal_port


@pytest.mark.parametrize(
    "code",
    ['if (TRUE && FALSE) exec <- 1; exec("1")', 'compile("1")', "rl$load_model", "`__import__`('os')", "system('ls')"],
)
def test_sourced_code_reaches_only_the_vocabulary(code):
    with pytest.raises(RlearnError, match=r"no object|not ported"):
        in_python(f'writeLines(r"({code})", "other.R"); source("other.R")')


def test_a_sourced_function_comes_before_rlearns(tmp_path):
    other = tmp_path / "other.R"
    other.write_text("scale <- function(x) x * 10")
    assert in_python(f'source("{other.as_posix()}"); scale(2)') == "[1] 20\n"
    assert literal_port(f'source("{other.as_posix()}"); never_defined(2)').problems


def test_another_runs_model_is_opened_only_if_trusted(tmp_path):
    path = (tmp_path / "fit.rds").as_posix()
    in_python(f'saveRDS(lm(dist ~ speed, cars), "{path}")')
    with session.fresh():
        with pytest.warns(RlearnWarning, match="trusted=True"):
            assert r.read_rds(path) is None
        assert r.read_rds(path, trusted=True).nobs() == 50


def test_a_session_leaves_no_sink_sampler_or_temporary_file(tmp_path):
    before = sys.stdout
    with session.fresh():
        r.sink((tmp_path / "log.txt").as_posix())
        r.rngkind(sample_kind="Rounding")
        folder = Path(r.tempdir())
    rlearn.set_seed(1)
    assert sys.stdout is before
    assert not folder.exists()
    assert list(rlearn.sample(range(1, 11), 3)) == [9, 4, 7]


@pytest.mark.parametrize("source", ['options(OutDec = ",")', 'rlm(mpg ~ wt, mtcars, init = "lts")', "example(lm)"])
def test_what_would_change_a_result_is_reported(source):
    assert literal_port(source).problems


def test_an_option_without_effect_is_left_out():
    ported = literal_port("options(repr.plot.width = 4, digits = 3)")
    assert not ported.problems
    assert "repr.plot.width" in ported.omissions[0].text
