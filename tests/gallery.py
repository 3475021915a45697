"""Every plot of the Python API, on synthetic data with long names, ten classes, and huge and tiny numbers."""

import functools

import numpy as np
import pandas as pd

import rlearn as rl
from rlearn.models.registry import find_method
from tests.test_contract import ALL

Y, HUGE, TINY = "annual_household_expenditure", "market_value_of_the_property", "concentration_of_particulates"
AGE, CLASS, GROUP, EVENT = "years_since_last_renovation", "occupation_of_the_owner", "type_of_neighbourhood", "mortgage"
NUMBERS = f"{HUGE} + {TINY} + {AGE}"
JOBS = "Agricultural Administrative Construction Educational Engineering Financial Hospitality Legal Medical Transport"
PLACES = ["Densely built inner city", "Remote rural settlement", "Suburban commuter belt"]
SURVIVAL = f"Surv({AGE}, {EVENT} == 'Repaid ahead of schedule')"


def households(rows=150):
    random = np.random.default_rng(1)
    job, place = np.arange(rows) % 10, np.arange(rows) % 3
    a, b, c, noise = random.normal(size=(4, rows))
    a += job / 2
    columns = {
        Y: 6e5 + 4e4 * (a - b + place + noise),
        HUGE: 4e9 + 5e8 * a,
        TINY: 5e-7 + 6e-8 * (b + a / 2 + job % 3),
        AGE: 30 + 4 * (c - a / 2),
        CLASS: pd.Categorical([f"{JOBS.split()[k]} services worker" for k in job]),
        GROUP: pd.Categorical(np.take(PLACES, place)),
        EVENT: pd.Categorical(np.where(a + 2 * noise > 2, "Repaid ahead of schedule", "Defaulted on the payments")),
    }
    return pd.DataFrame(columns, index=[f"Household number {row}" for row in range(rows)])


DATA = households()
MEASURES = DATA[[Y, HUGE, TINY, AGE]]
SERIES = pd.Series(DATA[HUGE].to_numpy()[:72], pd.period_range("2001-01", periods=72, freq="M"), name=HUGE)
REGRESSION, TEN, TWO = f"{Y} ~ {NUMBERS} + {GROUP}", f"{CLASS} ~ {HUGE} + {AGE}", f"{EVENT} ~ {HUGE} + {AGE}"
FORMULAS = {"regression": REGRESSION, "classification": TEN, "survival": f"{SURVIVAL} ~ {HUGE} + {GROUP}"}
OWN_FORMULAS = {
    "loess": f"{Y} ~ {HUGE}",
    "smooth_spline": f"{Y} ~ {HUGE}",
    "lmer": f"{Y} ~ {AGE} + (1 | {CLASS})",
    "glmer": f"{EVENT} ~ {AGE} + (1 | {CLASS})",
    "glm_nb": f"round({Y} / 1000) ~ {AGE} + {GROUP}",
    "nls": f"{Y} ~ b0 + b1 * {AGE}",
    "mca": f"~ {CLASS} + {GROUP} + {EVENT}",
    "polr": f"{CLASS} ~ {AGE}",
}
TWO_CLASSES_ONLY = {"glm", "logistic", "gam", "gbm", "perceptron"}
ARGUMENTS = {"nls": {"start": {"b0": 1, "b1": 1}}, "rf": {"ntree": 20}, "neuralnet": {"threshold": 1e12}}


@functools.cache
def model(name, task="regression"):
    parameters = find_method(name).parameters
    formula = FORMULAS.get(task, f"~ {NUMBERS} + {Y}")
    if task == "classification" and name in TWO_CLASSES_ONLY:
        formula = TWO
    needed = {"seed": 1, "factors": 1} | ({"k": 10} if task == "clustering" else {})
    arguments = {key: value for key, value in needed.items() if key in parameters} | ARGUMENTS.get(name, {})
    return rl.fit(OWN_FORMULAS.get(name, formula), DATA, name, **arguments)


def rivals(formula=TWO):
    return {f"{name} with every available predictor": rl.fit(formula, DATA, name) for name in ("lda", "naive_bayes")}


def design():
    return rl.aov(f"{Y} ~ {CLASS} + {GROUP}", DATA)


def lagged():
    return rl.fit(f"{HUGE} ~ lag({HUGE}, 1:2)", SERIES.to_frame())


# What `plot` takes, besides the models of the registry.
RESULTS = {
    "acf": lambda: rl.acf(SERIES),
    "arima": lambda: rl.arima(SERIES, (1, 0, 0)),
    "backtest": lambda: rl.backtest(lagged(), h=3, origins=3),
    "boot": lambda: rl.boot(DATA, lambda data, rows: data[[HUGE, TINY]].iloc[rows].mean(), 50, seed=1),
    "boxcox": lambda: rl.boxcox(model("lm")),
    "choose_k": lambda: rl.choose_k(MEASURES, seed=1),
    "compare": lambda: rl.compare(TEN, DATA, ["lda", "naive_bayes"], seed=1),
    "confusion_matrix": lambda: rl.confusion_matrix(rl.predict(model("lda", "classification"), DATA), DATA[CLASS]),
    "cox_zph": lambda: rl.cox_zph(model("coxph", "survival")),
    "cross_validate": lambda: rl.cross_validate(REGRESSION, DATA, seed=1),
    "cv_tree": lambda: rl.cv_tree(model("tree"), seed=1),
    "emmeans": lambda: rl.emmeans(design(), f"~ {CLASS} | {GROUP}"),
    "emmeans pairwise": lambda: rl.emmeans(design(), f"pairwise ~ {GROUP}"),
    "emmeans summary": lambda: rl.summary(rl.emmeans(design(), f"~ {GROUP}")),
    "lm in chunks": lambda: rl.partial_fit(model("lm"), DATA),
    "perceptron in chunks": lambda: rl.partial_fit(model("perceptron", "classification"), DATA),
    "evaluate": lambda: rl.evaluate(model("lm"), DATA),
    "evaluate several": lambda: rl.evaluate(rivals(), DATA),
    "forecast": lambda: rl.forecast(lagged(), 6),
    "hcpc": lambda: rl.hcpc(model("weighted_pca", "reduction")),
    "learning_curve": lambda: rl.learning_curve(REGRESSION, DATA, "lm", seed=1),
    "manova": lambda: rl.manova(f"cbind({Y}, {HUGE}, {TINY}) ~ {CLASS} + {GROUP}", DATA),
    "missing_values": lambda: rl.missing_values(DATA.mask(np.random.default_rng(1).random(DATA.shape) < 0.1)),
    "msep": lambda: rl.msep(model("pcr")),
    "partial_dependence": lambda: rl.partial_dependence(model("lda", "classification"), HUGE),
    "partial_dependence on two": lambda: rl.partial_dependence(model("lm"), HUGE, TINY),
    "q_learning": lambda: rl.q_learning(rl.grid_world(), seed=1),
    "ranef": lambda: rl.ranef(model("lmer")),
    "roc": lambda: rl.roc(DATA[EVENT], DATA[HUGE]),
    "roc of ten": lambda: rl.roc(DATA[CLASS], rl.predict(model("lda", "classification"), DATA, type="prob")),
    "segment_image": lambda: rl.segment_image(rl.data("digits").iloc[0]),
    "segment_series": lambda: rl.segment_series(SERIES),
    "silhouette": lambda: rl.silhouette(model("kmeans", "clustering")),
    "stl": lambda: rl.stl(SERIES),
    "strata": lambda: rl.aov(f"{Y} ~ {GROUP} + Error({CLASS})", DATA),
    "survfit": lambda: rl.survfit(f"{SURVIVAL} ~ {CLASS}", DATA),
    "table": lambda: rl.table(DATA[CLASS], DATA[GROUP]),
    "train": lambda: rl.train(TEN, DATA, "knn", tr_control=rl.train_control("cv", 3), seed=1),
    "tukey_hsd": lambda: rl.tukey_hsd(design()),
    "tune": lambda: rl.tune(rl.svm, TWO, DATA, {"cost": [1e-3, 1], "gamma": [1e-7, 1]}, seed=1),
}
RESULTS = {name: functools.cache(result) for name, result in RESULTS.items()}
RESULTS |= {f"{name} {task}": functools.partial(model, name, task) for name, task in ALL}

TITLE = "How the annual expenditure of a household depends on the occupation of its owner and on its neighbourhood"
# Each name starts with that of the function.
PLOTS = {
    "av_plots": lambda: rl.av_plots(model("lm")),
    "barplot": lambda: rl.barplot(f"~ {CLASS} + {GROUP}", DATA, main=TITLE),
    "biplot": lambda: rl.biplot(rl.prcomp(MEASURES, scale=True)),
    "boxplot": lambda: rl.boxplot(f"{TINY} ~ {CLASS}", DATA, main=TITLE),
    "corrplot": lambda: rl.corrplot(pd.get_dummies(DATA.drop(columns=[GROUP, EVENT]), dtype=float)),
    "heatmap": lambda: rl.heatmap(MEASURES.head(40)),
    "qqnorm": lambda: rl.qqnorm(DATA[HUGE], main=TITLE),
    "hist": lambda: rl.hist(f"~ {HUGE}", DATA, main=TITLE),
    "interaction_plot": lambda: rl.interaction_plot(f"{Y} ~ {GROUP} * {CLASS}", DATA),
    "pairs": lambda: rl.pairs(DATA[[HUGE, TINY, AGE, CLASS]], col=CLASS),
    "pie": lambda: rl.pie(f"~ {CLASS}", DATA),
    "plot formula": lambda: rl.plot(f"{TINY} ~ {HUGE}", DATA),
    "plot gmm bic": lambda: rl.plot(model("gmm", "clustering"), which="bic"),
    "plot kmeans steps": lambda: rl.plot(model("kmeans", "clustering"), which="steps"),
    "plot lasso cv": lambda: rl.plot(model("lasso"), which="cv"),
    "plot_boundary": lambda: rl.plot_boundary(model("lda", "classification")),
    "plot_calibration": lambda: rl.plot_calibration(rivals(), DATA),
    "plot_clusters": lambda: rl.plot_clusters(model("kmeans", "clustering")),
    "plot_coefficients": lambda: rl.plot_coefficients(design()),
    "plot_descent": lambda: rl.plot_descent(rl.lm(f"{Y} ~ {AGE}", DATA)),
    "plot_fit": lambda: rl.plot_fit(rl.lm(f"{Y} ~ {HUGE} + {CLASS}", DATA)),
    "plot_hog": lambda: rl.plot_hog(rl.data("digits"), 2),
    "plot_images": lambda: rl.plot_images(rl.data("digits"), 6),
    "plot_importance": lambda: rl.plot_importance(model("lm"), seed=1),
    "plot_pr": lambda: rl.plot_pr(rivals(), DATA),
    "plot_roc": lambda: rl.plot_roc(rivals(), DATA),
    "plot_terms": lambda: rl.plot_terms(rl.lm(f"{Y} ~ {HUGE} + {CLASS}", DATA)),
    "plotcp": lambda: rl.plotcp(model("rpart")),
    "rpart_plot": lambda: rl.rpart_plot(rl.rpart(f"{Y} ~ {CLASS} + {TINY}", DATA), main=TITLE),
    "screeplot": lambda: rl.screeplot(rl.prcomp(MEASURES)),
    "validationplot": lambda: rl.validationplot(model("plsr")),
    "var_imp_plot": lambda: rl.var_imp_plot(model("rf")),
}
PLOTS |= {f"plot {name}": lambda result=result: rl.plot(result()) for name, result in RESULTS.items()}
