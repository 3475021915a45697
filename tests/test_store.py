"""The stored form: what it opens, what it holds, and what a loaded model can still do."""

import copy
import dataclasses
import functools
import importlib.util
import io
import lzma
import pickle
import pickletools
import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest

import rlearn as rl
from rlearn.core import store
from rlearn.core.naming import named, stable_name
from tests.stored import corpus
from tests.versions import needs_pandas_3

pytestmark = pytest.mark.filterwarnings("ignore::rlearn.errors.RlearnWarning")
STORED = Path(__file__).parent / "stored"
everything = functools.cache(corpus.everything)


def again(value):
    return pickle.loads(pickle.dumps(value))


def content(value):
    return store.reduced(value)[1][0]["content"]


def differences(found, expected):
    """The questions whose answers differ."""
    wrong = []
    for question, answer in expected.items():
        if isinstance(answer, str):
            same = found.get(question) == answer
        else:
            try:
                pd.testing.assert_frame_equal(pd.DataFrame(found.get(question)), pd.DataFrame(answer), rtol=1e-6)
                same = True
            except AssertionError:
                same = False
        if not same:
            wrong.append(question)
    return wrong


def opened(name, folder):
    path = folder / "stored"
    path.write_bytes(lzma.decompress((STORED / name).read_bytes()))
    return rl.load_model(path)


def test_everything_answers_the_same_after_storing():
    wrong = {name: differences(corpus.answers(again(v)), corpus.answers(v)) for name, v in everything().items()}
    assert {name: questions for name, questions in wrong.items() if questions} == {}


def test_no_module_of_rlearn_pandas_or_scikit_learn_is_named():
    assert b"rlearn." not in pickle.dumps(everything()["lm"]).partition(b"content")[0]
    words = {text for _, text, _ in pickletools.genops(content(everything())) if isinstance(text, str)}
    assert {word for word in words if word.startswith(("rlearn.", "pandas", "pyarrow", "sklearn.", "torch."))} == set()


@needs_pandas_3
def test_pickles_of_the_first_release_open_whole(tmp_path):
    values, expected = opened("0.1.0-corpus.pickle.xz", tmp_path)
    del expected["online naive_bayes"]["summary"]  # 0.1.0 scored two exemplars as if they were the training rows
    if not importlib.util.find_spec("torch"):  # these open without it, but need it to predict
        del values["torch cnn"], values["torch autoencoder"]
    for load in (lambda value: value, again):
        wrong = {name: differences(corpus.answers(load(values[name])), expected[name]) for name in values}
        assert {name: questions for name, questions in wrong.items() if questions} == {}
    assert len(values["lm"].update(". ~ . + gappy", subset=None).fitted()) == 41
    assert not values["select"].training.can_validate


def private():
    """Rows with n == 0 are private, and so are `id` and the attributes."""
    data = corpus.rows()
    hidden = data["n"] == 0
    data["id"] = "SECRET" + data["id"]
    data["g"] = data["g"].mask(hidden, "SECRET level")
    data["f"] = pd.Categorical(data["g"])
    data["x"] = data["x"].mask(hidden, 7.654321)
    data.index = data.index.where(~hidden, "SECRET " + data.index)
    data.attrs["note"] = "SECRET"
    return data


def assert_discreet(value):
    stored = pickle.dumps(value)
    assert b"SECRET" not in stored
    assert np.float64(7.654321).tobytes() not in stored


@pytest.mark.parametrize(
    ("formula", "arguments"),
    [
        ("y ~ poly(x, cfg$k) + g", {}),
        ("y ~ f + factor(g):z + I(g == 'a'):x", {"weights": private()["z"]}),
        ("y ~ . - id - f", {}),
        ("y ~ gappy + x", {"na_action": "exclude"}),
        ("f ~ x + z", {"method": "lda"}),
        ("factor(g) ~ x + z", {"method": "rpart"}),
        ("label ~ x + g", {"method": "rf", "ntree": 3, "seed": 1, "pre_process": ["center", "down"]}),
        ("~ x + z", {"method": "pca"}),
        ("other$y ~ other$x + other$f", {}),
    ],
)
@pytest.mark.parametrize(
    "subset", ["n > 0", private()["n"] > 0, [5, 5, *range(1, 48, 2)]], ids=["text", "mask", "places"]
)
def test_only_what_was_used_is_stored_and_it_fits_the_same_again(formula, arguments, subset):
    env = {"cfg": {"k": 2, "password": "SECRET"}, "spare": "SECRET", "other": private()}
    model = rl.fit(formula, private(), subset=subset, env=env, **arguments)
    loaded = again(again(model))
    for value in (model, loaded.update(), rl.summary(model)):
        assert_discreet(value)
    assert repr(rl.summary(loaded)) == repr(rl.summary(model))
    refits = []
    for value in (loaded, model):
        rl.set_seed(1)
        refits.append(repr(rl.summary(value.update())))
    assert refits[0] == refits[1]
    tables = [rl.augment(value).dropna().round(12).astype(str) for value in (loaded, model)]
    assert tables[0].equals(tables[1])


def test_resampling_results_hold_no_other_rows():
    data, control = private(), rl.train_control("cv", number=3)
    assert_discreet(rl.train("f ~ x + z", data, "knn", subset="n > 0", tr_control=control))
    assert_discreet(rl.tune("svm", "y ~ x + g", data, subset="n > 0", ranges={"cost": [1, 2]}))
    assert_discreet(rl.cross_validate("f ~ x", data, "lda", subset="n > 0", folds=3))
    assert_discreet(rl.fit("label ~ x + z", data, "self_training", subset="n > 0"))
    grouped = rl.train_control("cv", number=3, group=data["id"])
    assert_discreet(rl.train("y ~ x", data, "lm", subset="n > 0", tr_control=grouped))


def test_an_update_that_needs_what_is_gone_asks_for_the_data():
    data = corpus.rows()
    z = np.ones(48)  # noqa: F841 (must not stand in for the lost column)
    model = rl.lm("y ~ poly(x, k) + gappy", data, subset="n > 0", env={"k": 2})
    loaded = again(model)
    for change in (
        {"formula": ". ~ . + z"},
        {"formula": ". ~ . - gappy"},
        {"formula": ". ~ . + scale(n)"},
        {"formula": ". ~ . + cumsum(n)"},
        {"subset": "n > 1"},
        {"subset": None},
        {"weights": "z"},
        {"env": {"k": 3}},
    ):
        with pytest.raises(rl.DataError, match="data="):
            loaded.update(**change)
        assert repr(rl.summary(loaded.update(data=data, **change))) == repr(rl.summary(model.update(**change)))
    for widen in (lambda: rl.add1(loaded, "~ . + z"), lambda: rl.step(loaded, "~ . + z", trace=False)):
        with pytest.raises(rl.DataError, match="data="):
            widen()
    for formula in (". ~ . + log(n)", ". ~ . + factor(n)", ". ~ gappy"):
        assert repr(rl.summary(loaded.update(formula))) == repr(rl.summary(model.update(formula)))
    assert repr(rl.cross_validate(loaded, seed=1)) == repr(rl.cross_validate(model, seed=1))
    with pytest.raises(rl.DataError, match="data="):
        again(rl.lm("y ~ cumsum(x)", data, subset="n > 0")).update()
    with pytest.raises(rl.DataError, match="weights"):
        again(rl.lm("y ~ x", data, subset="n > 0", weights=data["z"])).update(data=data)


def test_unlabelled_rows_copies_and_history_count_as_used():
    model = everything()["label_spreading"]
    assert repr(again(model).update()) == repr(model)
    balanced = rl.up_sample(corpus.rows()[:30], corpus.rows()["label"][:30]).sample(frac=1, random_state=1)
    model = rl.fit("label ~ n", balanced.reset_index(drop=True), "logistic")
    assert repr(rl.cross_validate(again(model), folds=3, seed=1)) == repr(rl.cross_validate(model, folds=3, seed=1))
    series = corpus.rows().assign(date=pd.date_range("2020", periods=48))
    model = rl.fit("y ~ lag(y, 2)", series, "knn", subset=range(10, 40))
    assert rl.forecast(again(model), 2).table.equals(rl.forecast(model, 2).table)


def test_copies_lose_nothing():
    model = everything()["lm"]
    for twin in (copy.copy(model), copy.deepcopy(model), dataclasses.replace(model)):
        assert len(twin.update(". ~ . + gappy", subset=None).fitted()) == 41


def test_pandas_objects_come_back_as_they_were():
    days = pd.date_range("2020", periods=3)
    columns = {
        "text": ["a", None, "c"],
        "objects": pd.Series(["a", None, "c"], dtype=object),
        "zoned": days.tz_localize("Europe/Paris"),
        "days": days,
        "waits": days - days[0],
        "months": pd.PeriodIndex(["2020-01", None, "2020-03"], freq="M"),
        "bins": pd.cut([1, 2, 3], 2),
    }
    columns |= {
        name: pd.array([1, None, 0], name) for name in ("Int8", "Float64", "boolean", "string", "int64[pyarrow]")
    }
    frame = pd.DataFrame(columns)
    for index in (frame.index, days, pd.MultiIndex.from_arrays([list(days), list("abc")], names=["a", None])):
        pd.testing.assert_frame_equal(rl.load_model(*store.reduced(frame.set_axis(index))[1]), frame.set_axis(index))


def test_opens_without_pyarrow():
    data = corpus.rows().convert_dtypes(dtype_backend="pyarrow")
    code = """
import pickle, sys
class Absent:
    def find_spec(self, name, *_):
        if name == "pyarrow":
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Absent())
print(pickle.load(sys.stdin.buffer).update().nobs())
"""
    stored = pickle.dumps(rl.lm("y ~ gappy + g + n", data))
    assert subprocess.run([sys.executable, "-c", code], input=stored, capture_output=True).stdout.strip() == b"41"


@needs_pandas_3
def test_a_first_release_that_had_pyarrow_opens_without_it(tmp_path):
    texts = pd.Series(["first", "é", None, "", "東京"] * 3, dtype="str")
    columns = [texts, texts[1:12], texts.dropna(), texts[:0], texts.astype("string")]
    (tmp_path / "texts").write_bytes(pickle.dumps([rl.RlearnError, *columns]))
    (tmp_path / "models").write_bytes(lzma.decompress((STORED / "0.1.0.pickle.xz").read_bytes()))
    code = """
import sys
sys.modules["pyarrow"] = None
import rlearn as rl
models, texts = (rl.load_model(f"{sys.argv[1]}/{name}") for name in ("models", "texts"))
del sys.modules["pyarrow"]  # which would mislead scikit-learn
from tests.test_reproducible import check
check(models, 1e-6)
print(ascii([column.tolist() for column in texts[1:]]))
"""
    run = subprocess.run([sys.executable, "-c", code, tmp_path], cwd=STORED.parents[1], capture_output=True, text=True)
    assert run.stdout.strip() == ascii([column.tolist() for column in columns]), run.stderr


def test_files_pickle_and_joblib_share_one_form(tmp_path):
    model, path = everything()["lm"], tmp_path / "model"
    rl.save_model(model, path)
    assert path.read_bytes() == pickle.dumps(model, 5)
    joblib.dump(model, path)
    assert repr(rl.load_model(path)) == repr(joblib.load(path)) == repr(model)


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "model"
    path.write_text("old")
    with pytest.raises(rl.DataError, match="overwrite=True"):
        rl.save_model(everything()["lm"], path)
    with pytest.raises(rl.DataError, match="defined by def"):
        rl.save_model(rl.lm("y ~ f(x)", corpus.rows(), env={"f": lambda x: x}), path, overwrite=True)

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(rl.DataError, match="No space"):
        rl.save_model(everything()["lm"], path, overwrite=True)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_newer_damaged_and_foreign_files_are_refused(tmp_path, monkeypatch):
    whole, path = pickle.dumps(everything()["lm"]), tmp_path / "model"
    with monkeypatch.context() as patch:
        patch.setattr(store, "VERSION", 2)
        newer = pickle.dumps(everything()["lm"])
    flipped = whole[:2000] + bytes([whole[2000] ^ 1]) + whole[2001:]
    files = {
        newer: "newer rlearn",
        whole[:-50]: "damaged",
        flipped: "damaged",
        b"": "not a model",
        b"a,b": "not a model",
    }
    for held, message in (files | {pickle.dumps(["rlearn"]): "no model"}).items():
        path.write_bytes(held)
        with pytest.raises(rl.DataError, match=message):
            rl.load_model(path)


def test_stored_classes_keep_their_names_and_fields():
    """A failure means that files of this version would not open: restore the class, or raise VERSION and migrate.

    `python -m tests.test_store` writes the list for a new version.
    """
    version, *names = (STORED / "names.txt").read_text().splitlines()
    assert version == f"version {store.VERSION}"
    assert [name for name in names if stable_name(named(name)) != name] == []


def stored_names():
    names = set()

    class Recorder(store._Writer):
        def persistent_id(self, value):
            names.add(name := super().persistent_id(value))
            return name

    Recorder(io.BytesIO()).dump(everything())
    return {name for name in names if isinstance(name, str)}


if __name__ == "__main__":
    (STORED / "names.txt").write_text("\n".join([f"version {store.VERSION}", *sorted(stored_names()), ""]))
