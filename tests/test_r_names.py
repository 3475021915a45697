"""Every public function that has a twin in R is reached under R's name, or refused when porting."""

import pytest

import rlearn
from rlearn import r

# rlearn's name, and R's where that is not the same in snake_case.
RENAMED = {"mds": "cmdscale", "gmm": "mclust"}
# R's functions of these names use another method, so a port must not stand in for them.
OTHER_METHODS = {"isomap": "isomap", "tsne": "Rtsne", "spectral": "specc"}
NOT_PORTED = set("quasi read_spss read_stata kappa mlp".split())
ONLY_IN_RLEARN = set(
    """as_sklearn backtest calinski_harabasz choose_k cluster_profile compare cross_validate davies_bouldin dtw
    error_rate evaluate f1 false_positive_rate fit grid_world image_features learning_curve load_model log_loss methods
    missing_values mutual_information partial_dependence partial_fit perceptron plot_boundary plot_calibration
    plot_clusters plot_coefficients plot_descent plot_fit plot_hog plot_images plot_importance plot_pr plot_terms port
    pr_curve purity q_learning r_squared read_images regression_table save_model segment_image segment_series split_data
    to_statsmodels validation_curve value_iteration vignette weighted_pca window_features""".split()
)


def test_each_function_with_a_twin_in_r_is_reachable():
    functions = {name for name in rlearn.__all__ if name[0].islower()}
    wanted = functions - ONLY_IN_RLEARN - NOT_PORTED - OTHER_METHODS.keys()
    assert {RENAMED.get(name, name) for name in wanted} - set(dir(r)) == set()


@pytest.mark.parametrize("name", [*OTHER_METHODS.values(), "kknn"])
def test_another_method_is_refused_when_porting(name):
    assert name in rlearn.port(f"{name}(x)", literal=True).problems[0].text


@pytest.mark.parametrize(
    ("script", "lacking"),
    [
        ("ar(ts.union(mdeaths, fdeaths))", ["ar of several series at once"]),
        ("rpart(Surv(t, e) ~ ., d)", ["rpart of censored times"]),
        ("d <- data.frame(a = 1:9); svm(d, gamma = 1)", ["svm of rows without a response"]),
        ("svm(~ mpg, mtcars)", ["svm of rows without a response"]),
        ("f <- mpg ~ wt; svm(f); svm(mtcars[, -1], mtcars$mpg); ar(cbind(lh)); rpart(f, mtcars)", []),
    ],
)
def test_what_cannot_be_computed_is_refused_when_porting(script, lacking):
    assert [problem.text for problem in rlearn.port(script, literal=True).problems] == lacking


def test_a_seasonal_difference_is_not_taken_for_a_plain_one():
    assert "D=1" in rlearn.port("forecast::auto.arima(UKgas, D = 1)", literal=True)
