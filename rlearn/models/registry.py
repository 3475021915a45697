"""The methods that `fit` knows. A method's file is imported when it is first used."""

from pkgutil import resolve_name
from typing import Any

from rlearn.core.method import Method
from rlearn.errors import ArgumentError, listing, suggest

METHODS = {
    "lm": "linear.ordinary:LM",
    "aov": "linear.experiments:AOV",
    "regsubsets": "subsets.regsubsets:REGSUBSETS",
    "glm": "generalized.glm:GLM",
    "logistic": "generalized.glm:LOGISTIC",
    "multinom": "multinomial.multinom:MULTINOM",
    "loess": "local.loess:LOESS",
    "naive_bayes": "generative.naive_bayes:NAIVE_BAYES",
    "lda": "generative.lda:LDA",
    "qda": "generative.qda:QDA",
    "rf": "forests.random_forest:RF",
    "gbm": "boosting.gbm:GBM",
    "ridge": "penalised.methods:RIDGE",
    "lasso": "penalised.methods:LASSO",
    "elasticnet": "penalised.methods:ELASTICNET",
    "glmnet": "penalised.glmnet:GLMNET",
    "cv_glmnet": "penalised.cv_glmnet:CV_GLMNET",
    "rpart": "trees.rpart:RPART",
    "knn": "neighbours.knn:KNN",
    "svm": "margins.svm:SVM",
    "perceptron": "neural.perceptron:PERCEPTRON",
    "mlp": "neural.mlp:MLP",
    "nnet": "neural.nnet:NNET",
    "neuralnet": "neural.neuralnet:NEURALNET",
    "pcr": "components.regression:PCR",
    "plsr": "components.regression:PLSR",
    "tree": "trees.tree:TREE",
    "gam": "additive.gam:GAM",
    "smooth_spline": "additive.spline:SMOOTH_SPLINE",
    "coxph": "survival.coxph:COXPH",
    "lmer": "mixed.lmer:LMER",
    "glmer": "mixed.glmer:GLMER",
    "glm_nb": "counts.glm_nb:GLM_NB",
    "polr": "ordinal.polr:POLR",
    "rlm": "robust.rlm:RLM",
    "nls": "nonlinear.nls:NLS",
    "cnn": "deep.cnn:CNN",
    "self_training": "semisupervised.methods:SELF_TRAINING",
    "label_spreading": "semisupervised.methods:LABEL_SPREADING",
    "kmeans": "clustering.kmeans:KMEANS",
    "hclust": "clustering.hierarchy:HCLUST",
    "gmm": "clustering.mixtures:GMM",
    "spectral": "clustering.graphs:SPECTRAL",
    "dbscan": "clustering.graphs:DBSCAN",
    "pca": "reduction.prcomp:PCA",
    "mds": "reduction.embeddings:MDS",
    "isomap": "reduction.embeddings:ISOMAP",
    "tsne": "reduction.embeddings:TSNE",
    "pam": "clustering.medoids:PAM",
    "princomp": "factors.princomp:PRINCOMP",
    "factanal": "factors.factanal:FACTANAL",
    "ca": "correspondence.ca:CA",
    "mca": "correspondence.mca:MCA",
    "weighted_pca": "correspondence.pca:WEIGHTED_PCA",
    "autoencoder": "deep.codes:AUTOENCODER",
    "rbm": "deep.codes:RBM",
}
FAMILIES = tuple(dict.fromkeys("rlearn.models." + place.partition(".")[0] for place in METHODS.values()))
# The method where none is named: in `fit`, by what the response holds; in `train`; and within self-training.
DEFAULTS = {
    "numbers": "lm",
    "two classes": "logistic",
    "more classes": "multinom",
    "grouped numbers": "lmer",
    "grouped outcomes": "glmer",
    "train": "rf",
    "self-training": "knn",
}
FUNCTION_NAMES = {"random_forest": "rf"}  # of the functions that `tune` takes, those not named as their method
CARET_METHODS: dict[str, tuple[str, dict[str, str]]] = {  # caret's names in a ported `train`, with what they imply
    "glmnet": ("elasticnet", {}),
    "nb": ("naive_bayes", {}),
    "svmLinear": ("svm", {"kernel": "linear"}),
    "svmRadial": ("svm", {}),
}


def find_method(name: Any) -> Method[Any]:
    if not isinstance(name, str) or name not in METHODS:
        from rlearn.models.other_names import advice_on

        shown = getattr(name, "__name__", name)
        problem = f"There is no method {name!r}." if isinstance(name, str) else "method must be a name in quotes."
        advice = advice_on(str(shown)) or suggest(shown, METHODS)
        raise ArgumentError(f"{problem}{advice} The methods are {listing(METHODS, 60)}.")
    return resolve_name(f"rlearn.models.{METHODS[name]}")
