"""Exact and simulated p-values, against R's answers (record_tests.R) and against enumeration."""

import itertools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rlearn as rl
from rlearn.engines import exact_tables
from rlearn.random import tables
from rlearn.random.stream import Stream


def recorded(*kinds):
    for line in Path(__file__).with_name("tests.tsv").read_text().splitlines():
        kind, rows, counts, answers = line.split("\t")
        if kind in kinds:
            yield kind, np.array(counts.split(), int).reshape(int(rows), -1), np.array(answers.split(), float)


@pytest.mark.parametrize("batch", [exact_tables._BATCH, 5000])
def test_fisher_agrees_with_r(batch, monkeypatch):
    monkeypatch.setattr(exact_tables, "_BATCH", batch)
    for _, counts, (p,) in recorded("exact"):
        assert rl.fisher_test(counts).p_value == pytest.approx(p, rel=1e-7, abs=0)
    assert rl.fisher_test([[22, 27, 23, 24], [25, 33, 26, 26], [27, 21, 24, 22]]).p_value == pytest.approx(0.8993553)


def test_fisher_agrees_with_enumeration():
    for counts in np.random.default_rng(1).integers(1, 6, (20, 2, 4)):
        law = stats.multivariate_hypergeom(counts.sum(axis=0), counts[0].sum())
        rows = np.array(list(itertools.product(*map(range, counts.sum(axis=0) + 1))))
        mass = law.pmf(rows[rows.sum(axis=1) == counts[0].sum()])
        assert rl.fisher_test(counts).p_value == pytest.approx(mass[mass <= law.pmf(counts[0]) * (1 + 1e-7)].sum())


def test_simulations_replay_r_and_leave_the_stream_where_r_does():
    for kind, counts, answers in recorded("fisher", "chisq"):
        rl.set_seed(2)
        p = getattr(rl, f"{kind}_test")(counts, simulate_p_value=True, b=200).p_value
        assert [p, rl.runif(1)[0]] == pytest.approx(answers)


def test_compiled_tables_are_the_interpreted_ones():
    uniforms, rows, columns = Stream(1).uniform(600), np.array([9, 120, 7]), np.array([50, 79, 6, 1])
    plain, compiled = np.zeros((2, 100, 3, 4), dtype=np.int64)
    assert tables._fill(uniforms, plain, rows, columns) == tables._fill.compiled(uniforms, compiled, rows, columns)
    assert (plain == compiled).all()


def test_rows_drawn_whole_give_the_same_p_value(monkeypatch):
    singly = rl.chisq_test([30, 42, 28], simulate_p_value=True, b=20_000, seed=1).p_value
    monkeypatch.setattr(tables, "MAX_SINGLE_DRAWS", 0)
    assert rl.chisq_test([30, 42, 28], simulate_p_value=True, b=20_000, seed=1).p_value == pytest.approx(
        singly, abs=0.01
    )


def test_rank_tests_agree_with_r_on_both_sides_of_each_threshold():
    for _, size, answers in recorded("ranks"):
        places = np.arange(1, size.item() + 1)
        x = np.sin(places)
        y = np.cos(places**2) + x / np.sqrt(len(x))
        tests = [rl.wilcox_test(x), rl.wilcox_test(x, y), rl.wilcox_test(x, y[:5])]
        tests += [rl.cor_test(x, y, method=method) for method in ("kendall", "spearman")]
        assert [test.p_value for test in tests] == pytest.approx(answers, rel=1e-7)


def test_named_probabilities_go_to_their_own_levels():
    shares = pd.Series({"b": 0.9, "a": 0.1})
    assert rl.chisq_test({"a": 10, "b": 90}, p=shares).statistic == pytest.approx(0)
    assert (
        rl.sample(["a", "b"], 50, True, shares, seed=1) == rl.sample(["a", "b"], 50, True, [0.1, 0.9], seed=1)
    ).all()
