"""Windows, change points, warping and forecasts. tests/parity compares acf, stl and arima with R."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from scipy import stats

import rlearn as rl
from rlearn.evaluation.plans import Control
from rlearn.models.fitting import request_for
from rlearn.random.stream import Stream

air, motion = rl.data("AirPassengers"), rl.data("motion")
LAGS = "log(passengers) ~ lag(log(passengers), 1:13)"
windows = rl.window_features(motion, 50, 25, by="subject", time="time", label="activity")


def test_features_are_those_of_each_window():
    x = motion["x"].to_numpy()[525:575]
    expected = [x.mean(), x.std(ddof=1), *np.quantile(x, np.linspace(0, 1, 5)), stats.skew(x), stats.kurtosis(x)]
    np.testing.assert_allclose(windows.loc["s1", 525, 574].iloc[:9].astype(float), expected)
    time = np.arange(200) / 50
    tone = rl.window_features({"t": time, "x": np.sin(2 * np.pi * 3 * time + 1)}, 100, time="t").iloc[0]
    assert tone[["x_dominant_frequency", "x_zero_crossings", "x_spectral_entropy"]].tolist() == pytest.approx(
        [3, 12, 0], abs=1e-9
    )
    assert tone["x_band1"] == pytest.approx(25)


def test_windows_keep_to_one_series_and_ignore_row_order():
    assert len(windows) == 8 * 3 * 19  # none spans a subject, or the gap between activities
    shuffled = rl.window_features(
        motion.sample(frac=1, random_state=0), 50, 25, by="subject", time="time", label="activity"
    )
    pd.testing.assert_frame_equal(shuffled, windows)
    with pytest.raises(rl.DataError, match="twice in one series"):
        rl.window_features(motion.drop(columns="subject"), 50, time="time", label="activity")


def test_activities_of_unseen_subjects():
    result = rl.cross_validate("activity ~ .", windows, "rf", ntree=50, seed=1)
    assert len(result.scores) == 8 and result.mean["Accuracy"] >= 0.9
    learning, test = rl.split_data(windows, seed=1)
    assert not set(learning.index.get_level_values("subject")) & set(test.index.get_level_values("subject"))


@pytest.mark.parametrize("method", ["cv", "boot", "LOOCV", "timeslice"])
@pytest.mark.parametrize("reset", [False, True])
def test_no_test_window_shares_a_sample_with_training(method, reset):
    one = rl.window_features(motion[["x", "z"]].head(1500), 50, 10)
    samples = [set(range(start, end + 1)) for start, end in one.index]
    training = request_for("z_sd ~ x_sd", one.reset_index() if reset else one, "lm", {}).prepare()
    for part in Control(method=method).rounds(training, Stream(1)):
        assert len(part.train) and not set().union(*(samples[i] for i in part.train)) & set().union(
            *(samples[i] for i in part.test)
        )


@given(
    st.lists(st.integers(0, 9), min_size=4, max_size=9).filter(lambda x: len(set(np.diff(x))) > 1), st.integers(1, 2)
)
def test_segments_are_the_best_possible(values, least):
    z = np.array(values) / (np.diff(values).std() / np.sqrt(2))

    def cost(cuts):
        parts = np.split(z, cuts)
        return sum(part.var() * len(part) + 1 for part in parts) if min(map(len, parts)) >= least else np.inf

    every = (cuts for count in range(len(z)) for cuts in itertools.combinations(range(1, len(z)), count))
    assert cost(rl.segment_series(values, penalty=1, min_size=least).edges[1:-1]) == pytest.approx(
        min(map(cost, every))
    )


def test_a_change_of_variance_is_found():
    x = np.random.default_rng(0).normal(size=400) * np.repeat([1, 5], 200)
    assert rl.segment_series(x, "both").change_points == pytest.approx([201], abs=5)


def test_series_cluster_by_warping_and_by_features():
    time, shifts = np.linspace(0, 1, 40), np.linspace(0.3, 0.7, 5)
    shapes = np.array([np.exp(-200 * (time - at) ** 2) for at in shifts] + [1.0 * (time > at) for at in shifts])
    assert rl.cutree(rl.hclust(rl.dtw(shapes)), 2).tolist() == [1] * 5 + [2] * 5
    np.testing.assert_allclose(rl.dtw(shapes, window=0), rl.dist(shapes))
    whole = rl.window_features(motion, None, by=["subject", "activity"], time="time")
    clusters = rl.kmeans(np.log(whole[["x_sd", "z_sd"]]), 3, nstart=10, seed=1)
    assert rl.purity(clusters, whole.index.get_level_values("activity")) > 0.8


@pytest.mark.parametrize(
    "model",
    [lambda: rl.fit(LAGS, air), lambda: rl.arima(air, (1, 1, 0), (0, 1, 0)), lambda: rl.ets(air, "MAM", damped=False)],
)
def test_forecasts_beat_the_seasonal_naive_one(model):
    scores = rl.backtest(model := model(), h=12, origins=4).scores["RMSE"]
    assert scores["model"] < scores["seasonal naive"] < scores["naive"]
    ahead = rl.forecast(model, 12)
    assert (
        ahead.mean.index[0] == pd.Timestamp("1961-01-01")
        and ((ahead.lower < ahead.mean) & (ahead.mean < ahead.upper)).all()
    )
    assert (ahead.upper - ahead.lower).iloc[-1] > (ahead.upper - ahead.lower).iloc[0]
    assert rl.plot(ahead).draw().get_axes() and "RMSE" in repr(rl.backtest(model, origins=1))


@pytest.mark.parametrize(
    ("formula", "method"), [(LAGS, "lm"), ("passengers ~ scale(lag(passengers, 12)) + time", "knn"), (LAGS, "rf")]
)
def test_the_future_changes_no_earlier_forecast(formula, method):
    changed = air.assign(passengers=air["passengers"].where(air.index < 132, 9999))
    tests = [rl.backtest(rl.fit(formula, data, method), h=12, origins=2) for data in (air, changed)]
    assert tests[0].forecasts["model"].equals(tests[1].forecasts["model"])
    steps = [
        rl.cross_validate(formula, data, method, time=True, seed=1).predictions["predicted"] for data in (air, changed)
    ]
    assert steps[0].loc[:132].notna().all() and steps[0].loc[:132].equals(steps[1].loc[:132])


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: rl.cross_validate(LAGS, air), "shuffled folds"),
        (lambda: rl.train(LAGS, air, "knn"), "shuffled folds"),
        (lambda: rl.tune("svm", LAGS, air, {"cost": [1]}), "shuffled folds"),
        (lambda: rl.compare(LAGS, air, ["lm", "knn"]), "shuffled folds"),
        (lambda: rl.cv_glm(air, rl.lm(LAGS, air)), "shuffles rows"),
        (lambda: rl.fit(LAGS, air[::-1]), "not in order"),
        (lambda: rl.fit(LAGS, air.drop(50)), "gap after 1953-02-01"),
        (lambda: rl.fit(LAGS, pd.concat([air, air])), "twice"),
        (lambda: rl.fit("passengers ~ lag(passengers, 0:2)", air), "future"),
        (lambda: rl.stl(air.drop(50)), "none at 1953-03-01"),
        (
            lambda: rl.forecast(rl.lm("passengers ~ lag(passengers) + x", air.assign(x=air.index % 5))),
            "future values of x",
        ),
    ],
)
def test_leaks_and_disorder_are_named(mistake, message):
    with pytest.raises(rl.RlearnError, match=message):
        mistake()


def test_times_may_be_unsorted_text_or_gapped():
    expected = rl.coef(rl.arima(air, (1, 1, 0)))
    pd.testing.assert_series_equal(
        rl.coef(rl.arima(air.astype({"time": str}).sample(frac=1, random_state=0), (1, 1, 0))), expected
    )
    holed = air.assign(passengers=air["passengers"].mask(air.index == 50))
    pd.testing.assert_series_equal(rl.coef(rl.arima(air.drop(50), (1, 1, 0))), rl.coef(rl.arima(holed, (1, 1, 0))))


def test_lags_stay_within_their_series():
    panel = {"g": list("abab"), "time": [1, 1, 2, 2], "y": [1, 10, 2, 20]}
    assert rl.model_matrix("~ 0 + lag(y, by = g)", panel).iloc[:, 0].to_dict() == {2: 1, 3: 10}
