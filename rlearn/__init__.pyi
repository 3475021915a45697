# The public names. Editors read this file, and `__init__.py` imports each name from it on first use.

from .core.model import Model as Model
from .core.store import load_model as load_model, save_model as save_model
from .datasets import data as data
from .describe.charts import (
    barplot as barplot,
    boxplot as boxplot,
    corrplot as corrplot,
    hist as hist,
    pie as pie,
)
from .describe.correlations import cor as cor, cov as cov, find_correlation as find_correlation
from .describe.groups import aggregate as aggregate
from .describe.hypotheses.association import cor_test as cor_test
from .describe.hypotheses.counts import chisq_test as chisq_test, fisher_test as fisher_test
from .describe.hypotheses.normal import shapiro_test as shapiro_test, t_test as t_test
from .describe.hypotheses.ranks import kruskal_test as kruskal_test, wilcox_test as wilcox_test
from .describe.moments import kurtosis as kurtosis, scale as scale, skewness as skewness
from .describe.structures import structure as structure
from .describe.tables import addmargins as addmargins, prop_table as prop_table, table as table
from .errors import (
    ArgumentError as ArgumentError,
    DataError as DataError,
    FormulaError as FormulaError,
    LimitError as LimitError,
    RlearnError as RlearnError,
    RlearnWarning as RlearnWarning,
    UnknownNameError as UnknownNameError,
)
from .evaluation.bootstrap import boot as boot, cv_glm as cv_glm
from .evaluation.capacity import learning_curve as learning_curve, validation_curve as validation_curve
from .evaluation.comparison import compare as compare
from .evaluation.confusion import confusion_matrix as confusion_matrix
from .evaluation.curves import (
    auc as auc,
    ci_auc as ci_auc,
    plot_pr as plot_pr,
    plot_roc as plot_roc,
    pr_curve as pr_curve,
    roc as roc,
)
from .evaluation.holdout import evaluate as evaluate
from .evaluation.metrics import (
    accuracy as accuracy,
    error_rate as error_rate,
    f1 as f1,
    false_positive_rate as false_positive_rate,
    kappa as kappa,
    log_loss as log_loss,
    mae as mae,
    post_resample as post_resample,
    precision as precision,
    r_squared as r_squared,
    recall as recall,
    rmse as rmse,
    specificity as specificity,
)
from .evaluation.plans import train_control as train_control
from .evaluation.preprocess import down_sample as down_sample, pre_process as pre_process, up_sample as up_sample
from .evaluation.splits import (
    create_data_partition as create_data_partition,
    create_folds as create_folds,
    sample_split as sample_split,
    split_data as split_data,
)
from .evaluation.training import train as train, tune as tune
from .evaluation.validation import cross_validate as cross_validate
from .io.delimited import read_csv as read_csv, read_csv2 as read_csv2, read_table as read_table
from .io.excel import read_excel as read_excel
from .io.labelled import read_spss as read_spss, read_stata as read_stata
from .io.r_data import load as load, read_rds as read_rds
from .io.writing import write_csv as write_csv
from .models.boosting.gbm import gbm as gbm, gbm_perf as gbm_perf
from .models.explaining import (
    importance as importance,
    partial_dependence as partial_dependence,
    plot_importance as plot_importance,
)
from .models.fitting import fit as fit, methods as methods
from .models.forests.random_forest import random_forest as random_forest, var_imp_plot as var_imp_plot
from .models.generalized.families import (
    binomial as binomial,
    gamma as gamma,
    gaussian as gaussian,
    inverse_gaussian as inverse_gaussian,
    poisson as poisson,
    quasi as quasi,
    quasibinomial as quasibinomial,
    quasipoisson as quasipoisson,
)
from .models.generalized.glm import glm as glm
from .models.generative.lda import lda as lda
from .models.generative.naive_bayes import naive_bayes as naive_bayes
from .models.generative.qda import qda as qda
from .models.generics import (
    aic as aic,
    augment as augment,
    bic as bic,
    coef as coef,
    confint as confint,
    deviance as deviance,
    fitted as fitted,
    glance as glance,
    log_lik as log_lik,
    nobs as nobs,
    plot as plot,
    predict as predict,
    residuals as residuals,
    sigma as sigma,
    summary as summary,
    tidy as tidy,
    update as update,
    vcov as vcov,
)
from .models.linear.experiments import aov as aov, tukey_hsd as tukey_hsd
from .models.linear.generics import (
    add1 as add1,
    anova as anova,
    cooks_distance as cooks_distance,
    covratio as covratio,
    dfbeta as dfbeta,
    dfbetas as dfbetas,
    dffits as dffits,
    drop1 as drop1,
    extract_aic as extract_aic,
    hatvalues as hatvalues,
    influence_measures as influence_measures,
    rstandard as rstandard,
    rstudent as rstudent,
    step as step,
    to_statsmodels as to_statsmodels,
    vif as vif,
)
from .models.linear.ordinary import lm as lm
from .models.local.loess import loess as loess
from .models.margins.svm import svm as svm
from .models.matrices import model_matrix as model_matrix
from .models.multinomial.multinom import multinom as multinom
from .models.neighbours.knn import knn as knn, knn_reg as knn_reg
from .models.neural.mlp import mlp as mlp
from .models.neural.neuralnet import neuralnet as neuralnet
from .models.neural.nnet import nnet as nnet
from .models.neural.perceptron import perceptron as perceptron
from .models.penalised.cv_glmnet import cv_glmnet as cv_glmnet
from .models.penalised.glmnet import glmnet as glmnet
from .models.pictures import (
    plot_boundary as plot_boundary,
    plot_coefficients as plot_coefficients,
    plot_fit as plot_fit,
)
from .models.subsets.regsubsets import regsubsets as regsubsets
from .models.trees.generics import (
    plotcp as plotcp,
    printcp as printcp,
    prune as prune,
    rpart_plot as rpart_plot,
    rpart_rules as rpart_rules,
)
from .models.trees.rpart import rpart as rpart, rpart_control as rpart_control
from .random.distributions import (
    dbinom as dbinom,
    dchisq as dchisq,
    df as df,
    dnorm as dnorm,
    dt as dt,
    pbinom as pbinom,
    pchisq as pchisq,
    pf as pf,
    pnorm as pnorm,
    pt as pt,
    qbinom as qbinom,
    qchisq as qchisq,
    qf as qf,
    qnorm as qnorm,
    qt as qt,
)
from .random.draws import (
    rbinom as rbinom,
    rexp as rexp,
    rnorm as rnorm,
    rpois as rpois,
    runif as runif,
    sample as sample,
)
from .random.stream import set_seed as set_seed

__version__: str
from .describe.dissimilarities import daisy as daisy
from .describe.distances import as_dist as as_dist, dist as dist
from .describe.hypotheses.blocks import friedman_test as friedman_test
from .describe.hypotheses.counts import mcnemar_test as mcnemar_test
from .describe.hypotheses.kolmogorov import ks_test as ks_test
from .describe.hypotheses.multiple import p_adjust as p_adjust, pairwise_t_test as pairwise_t_test
from .describe.hypotheses.normal import oneway_test as oneway_test
from .describe.hypotheses.power import power_prop_test as power_prop_test, power_t_test as power_t_test
from .describe.hypotheses.proportions import binom_test as binom_test, prop_test as prop_test
from .describe.hypotheses.regression import bptest as bptest, dwtest as dwtest
from .describe.hypotheses.variances import (
    bartlett_test as bartlett_test,
    levene_test as levene_test,
    var_test as var_test,
)
from .describe.missing import missing_values as missing_values
from .describe.normality import qqnorm as qqnorm
from .describe.recoding import cut as cut, factor as factor, quantile as quantile, relevel as relevel, xtabs as xtabs
from .evaluation.calibration import plot_calibration as plot_calibration
from .evaluation.intervals import boot_ci as boot_ci
from .evaluation.thresholds import coords as coords
from .images.features import image_features as image_features
from .images.reading import read_images as read_images
from .images.segments import plot_hog as plot_hog, plot_images as plot_images, segment_image as segment_image
from .interactive.scikit import as_sklearn as as_sklearn
from .interactive.vignettes import vignette as vignette
from .models.additive.gam import gam as gam
from .models.additive.pictures import plot_terms as plot_terms
from .models.additive.spline import smooth_spline as smooth_spline
from .models.clustering.counting import choose_k as choose_k
from .models.clustering.graphs import dbscan as dbscan, spectral as spectral
from .models.clustering.hierarchy import cutree as cutree, hclust as hclust, heatmap as heatmap
from .models.clustering.judging import (
    adjusted_rand_index as adjusted_rand_index,
    calinski_harabasz as calinski_harabasz,
    cluster_profile as cluster_profile,
    davies_bouldin as davies_bouldin,
    mutual_information as mutual_information,
    plot_clusters as plot_clusters,
    purity as purity,
    silhouette as silhouette,
)
from .models.clustering.kmeans import kmeans as kmeans
from .models.clustering.medoids import pam as pam
from .models.clustering.mixtures import gmm as gmm
from .models.components.generics import (
    explvar as explvar,
    msep as msep,
    r2 as r2,
    rmsep as rmsep,
    validationplot as validationplot,
)
from .models.components.regression import pcr as pcr, plsr as plsr
from .models.correspondence.ca import ca as ca
from .models.correspondence.hcpc import hcpc as hcpc
from .models.correspondence.mca import mca as mca
from .models.correspondence.pca import weighted_pca as weighted_pca
from .models.counts.glm_nb import glm_nb as glm_nb
from .models.factors.factanal import factanal as factanal
from .models.factors.princomp import princomp as princomp
from .models.inference.hypotheses import coeftest as coeftest, linear_hypothesis as linear_hypothesis
from .models.inference.sandwich import vcov_cl as vcov_cl, vcov_hc as vcov_hc
from .models.linear.added_variables import av_plots as av_plots
from .models.linear.boxcox import boxcox as boxcox
from .models.linear.descent import plot_descent as plot_descent
from .models.linear.experiments import manova as manova, summary_aov as summary_aov
from .models.linear.means import interaction_plot as interaction_plot, model_tables as model_tables
from .models.means.generics import contrast as contrast, pairs as pairs, regrid as regrid
from .models.means.marginal import emmeans as emmeans
from .models.mixed.generics import (
    fixef as fixef,
    is_singular as is_singular,
    ngrps as ngrps,
    ranef as ranef,
    var_corr as var_corr,
)
from .models.mixed.glmer import glmer as glmer
from .models.mixed.lmer import lmer as lmer
from .models.nonlinear.nls import nls as nls
from .models.online.updating import partial_fit as partial_fit
from .models.ordinal.polr import polr as polr
from .models.reduction.embeddings import cmdscale as cmdscale, isomap as isomap, mds as mds, tsne as tsne
from .models.reduction.prcomp import biplot as biplot, pca as pca, prcomp as prcomp, screeplot as screeplot
from .models.reporting import regression_table as regression_table
from .models.robust.rlm import rlm as rlm
from .models.survival.coxph import coxph as coxph
from .models.survival.kaplan_meier import survfit as survfit
from .models.survival.log_rank import survdiff as survdiff
from .models.survival.proportionality import cox_zph as cox_zph
from .models.trees.subtrees import cv_tree as cv_tree, prune_misclass as prune_misclass, prune_tree as prune_tree
from .models.trees.tree import tree as tree, tree_control as tree_control
from .porter.public import port as port
from .reinforcement.learning import q_learning as q_learning
from .reinforcement.world import grid_world as grid_world, value_iteration as value_iteration
from .report.settings import options as options
from .timeseries.arima import arima as arima
from .timeseries.forecasting import backtest as backtest, forecast as forecast
from .timeseries.shapes import dtw as dtw, segment_series as segment_series
from .timeseries.smoothing import ets as ets
from .timeseries.structure import acf as acf, pacf as pacf, stl as stl
from .timeseries.windows import window_features as window_features
