"""Models across processes, cores and releases.

`python -m tests.test_reproducible FILE` stores a fitted model of every method, with its answers.
"""

import lzma
import os
import pickle
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from tests.test_contract import ALL, example, fit
from tests.versions import needs_pandas_3

ROOT = Path(__file__).parents[1]
SMALL = {"rf": {"ntree": 20}, "gbm": {"n_trees": 20}}


def answers(model):
    """The augmented training rows, and for a supervised model its predictions for new ones."""
    frame = rl.augment(model)
    if model.task in ("regression", "classification"):
        frame["new"] = np.asarray(rl.predict(model, example().assign(x=lambda rows: rows["x"] / 2)))
    return {name: column.tolist() for name, column in frame.items()}


def models(cases):
    return {(name, task): fit(name, task, example(), **SMALL.get(name, {})) for name, task in cases}


def check(stored, tolerance):
    assert stored
    for case, (model, expected) in stored.items():
        pd.testing.assert_frame_equal(
            pd.DataFrame(answers(model)), pd.DataFrame(expected), rtol=tolerance, atol=tolerance, obj=str(case)
        )
        assert repr(rl.summary(model)).strip()


def in_new_process(*arguments, cores=None):
    start = None if cores is None else lambda: os.sched_setaffinity(0, cores)
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, preexec_fn=start, check=True, capture_output=True, text=True).stdout


def test_models_pickled_by_another_process_answer_the_same(tmp_path):
    in_new_process("-m", "tests.test_reproducible", path := tmp_path / "models.pickle.xz")
    check(pickle.loads(lzma.decompress(path.read_bytes())), 1e-10)


@pytest.mark.parametrize("release", [pytest.param("0.1.0", marks=needs_pandas_3), "0.2.0", "0.3.0"])
def test_every_method_pickled_by_a_release_still_answers(release, tmp_path):
    path = tmp_path / "models"
    path.write_bytes(lzma.decompress((ROOT / f"tests/stored/{release}.pickle.xz").read_bytes()))
    check(rl.load_model(path), 1e-6)


THREADED = """
import numpy as np, pandas as pd, rlearn as rl
data = pd.DataFrame(np.random.default_rng(0).normal(size=(6000, 5)).round(2), columns=list("abcdy"))
for method, options in {"rf": {"ntree": 60}, "gbm": {"n_trees": 20}, "lasso": {}, "rpart": {}}.items():
    print(rl.predict(rl.fit("y ~ .", data, method, seed=1, **options), data[:20]).round(9).tolist())
print(rl.kmeans(data, 5, nstart=4, seed=1).cluster.tolist())
print(rl.cross_validate("y ~ .", data, "rf", ntree=10, seed=1))
"""


@pytest.mark.skipif(len(getattr(os, "sched_getaffinity", lambda _: ())(0)) < 2, reason="needs two cores to choose from")
def test_a_seed_gives_the_same_on_one_core_or_two():
    cores = sorted(os.sched_getaffinity(0))
    assert in_new_process("-c", THREADED, cores=cores[:1]) == in_new_process("-c", THREADED, cores=cores[:2])


if __name__ == "__main__":
    warnings.simplefilter("ignore", rl.RlearnWarning)
    stored = {case: (model, answers(model)) for case, model in models(ALL).items()}
    Path(sys.argv[1]).write_bytes(lzma.compress(pickle.dumps(stored)))
