"""R's modelling experience in Python: the same numbers, names and printout, with no R installed.

>>> from rlearn import *
>>> cars = data("mtcars")  # a pandas frame; read_csv("file.csv") reads your own
>>> model = lm("mpg ~ wt + hp", cars)  # R's formula, in quotes
>>> round(summary(model).r_squared, 4)  # print(summary(model)) shows R's printout
0.8268
>>> predict(model, {"wt": 3, "hp": 150}, interval="prediction").round(1)
    fit   lwr   upr
0  20.8  15.4  26.2

Finding your way
----------------
vignette()    lists the lessons, and vignette("start") copies the first as a notebook.
data()        lists the data sets.
methods()     lists the models of fit(formula, data, method), and methods("lasso") explains one.
help(lm)      or lm? in IPython, explains a function, with an example.

Coming from R
-------------
Names are in snake case: t.test is t_test, trainControl is train_control, and model$df.residual is
model.df_residual. c(1, 2) is [1, 2], and TRUE is True. set_seed(1) gives R's random numbers.
port translates a script; after %load_ext rlearn, %%port translates and runs a cell.

Functions by task
-----------------
Read and save   read_csv read_excel read_spss read_stata read_rds load write_csv save_model
                load_model
Describe        structure summary missing_values table prop_table aggregate quantile cor
Recode          factor relevel cut scale pre_process
Test            t_test wilcox_test chisq_test fisher_test prop_test cor_test shapiro_test aov
                tukey_hsd kruskal_test power_t_test boot
Regress         lm glm glm_nb polr rlm nls gam loess lmer glmer
Select          step regsubsets glmnet cv_glmnet pcr plsr
Classify        glm multinom lda qda naive_bayes knn svm rpart random_forest gbm nnet mlp
Interpret       summary coef confint anova predict emmeans importance partial_dependence tidy
                regression_table
Diagnose        plot residuals vif influence_measures bptest dwtest
Evaluate        split_data evaluate confusion_matrix roc coords cross_validate compare train
Reduce          prcomp factanal ca mca cmdscale tsne
Cluster         kmeans hclust cutree pam gmm dbscan silhouette choose_k
Survival        survfit survdiff coxph cox_zph
Time series     acf stl arima ets forecast backtest
Images          read_images plot_images image_features
Draw            plot hist boxplot barplot pairs corrplot biplot plot_fit plot_roc plot_boundary

Plots
-----
plot(result) draws a model or a result. Keep the picture with .save("name.png"), and set two side
by side with p1 | p2. After `from rlearn.ggplot import *` you have ggplot, and can add to any plot:
p1 + theme_bw(base_size=20), or (p1 | p2) & theme_bw(base_size=20) for both.
"""

from typing import Any as _Any

import lazy_loader as _lazy_loader

__version__ = "0.3.0"

_load, __dir__, _public = _lazy_loader.attach_stub(__name__, __file__)
__all__ = [name for name in _public if name != "df"]  # R's F density must not replace a user's frame


def _documented(subject: _Any) -> _Any:
    from rlearn.helping import complete

    if not isinstance(subject, type):
        complete(subject)
    return subject


def __getattr__(name: str) -> _Any:
    if name in _public:
        return globals().setdefault(name, _documented(_load(name)))
    from rlearn.errors import UnknownNameError, suggest

    __tracebackhide__ = True  # IPython then ends the traceback at the user's line
    raise UnknownNameError(f"rlearn has no {name!r}.{suggest(name, _public)}")


def load_ipython_extension(shell: _Any) -> None:
    """Called by `%load_ext rlearn`."""
    from rlearn.interactive.ipython import load

    load(shell)
