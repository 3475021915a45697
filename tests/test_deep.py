"""Convolutional networks, codes, and learning from unlabelled rows."""

import importlib.util

import numpy as np
import pytest

import rlearn as rl

digits = rl.data("digits")
learning, test = rl.split_data(digits, stratify="digit", seed=1)
needs_torch = pytest.mark.skipif(importlib.util.find_spec("torch") is None, reason="needs the deep extra")


def score(model, rows=test, response="digit"):
    return rl.accuracy(rl.predict(model, rows), rows[response])


@pytest.mark.parametrize(
    ("use", "extra"),
    [
        (lambda: rl.fit("digit ~ .", test, "cnn"), "deep"),
        (lambda: rl.fit("~ . - digit", test, "autoencoder"), "deep"),
        (lambda: rl.image_features(test), "images"),
    ],
)
def test_a_missing_extra_is_named(use, extra, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda _: None)
    with pytest.raises(rl.RlearnError, match=f'pip install .*"{extra}" extra'):
        use()


@needs_torch
def test_cnn_reads_held_out_digits_and_stops_early():
    model = rl.fit("digit ~ .", learning, "cnn", seed=1, epochs=500, patience=5)
    assert score(model) >= 0.97 and len(model.history) < 500 and "1 x 8 x 8" in repr(model)


@needs_torch
def test_cnn_reads_raw_windows_of_unseen_subjects():
    known, unseen = rl.split_data(
        rl.window_features(rl.data("motion"), 50, by="subject", time="time", label="activity", raw=True), seed=1
    )
    model = rl.fit("activity ~ .", known, "cnn", seed=1, epochs=25)
    assert "3 x 50" in repr(model) and score(model, unseen, "activity") > 0.85


@needs_torch
def test_an_autoencoder_keeps_more_than_pca():
    pixels = test.drop(columns="digit")
    rebuilt = rl.fit("~ . - digit", learning, "autoencoder", epochs=30, seed=1).reconstruct(test)
    flat = rl.fit("~ . - digit", learning, "pca").reconstruct(2, test)
    assert ((rebuilt - pixels) ** 2).mean(axis=None) < 0.9 * ((flat - pixels) ** 2).mean(axis=None)


def test_rbm_codes_tell_digits_apart():
    machine = rl.fit("~ . - digit", learning, "rbm", k=64, seed=1)
    known, unseen = (rl.predict(machine, rows).assign(digit=rows["digit"]) for rows in (learning, test))
    assert score(rl.fit("digit ~ .", known, "knn"), unseen) > 0.85 and rl.plot(machine).draw().get_axes()


@pytest.mark.parametrize("method", ["self_training", "label_spreading"])
def test_unlabelled_rows_help(method):
    partly = learning.assign(digit=learning["digit"].where(np.arange(len(learning)) % 10 == 0))
    model = rl.fit("digit ~ .", partly, method)
    assert score(model) > score(rl.fit("digit ~ .", partly, "knn")) + 0.02
    assert (
        model.guessed.index.equals(partly.index[partly["digit"].isna()]) and rl.nobs(model) == partly["digit"].count()
    )
    assert len(rl.cross_validate("digit ~ .", partly, method, folds=2, seed=1).predictions) == rl.nobs(model)
