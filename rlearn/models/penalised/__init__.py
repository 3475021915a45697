"""Ridge, lasso and elastic-net models: paths, cross-validation, and the methods of `fit`.

Parameters
----------
x : DataFrame, matrix or str
    The predictors, or a formula such as "y ~ .".
y : values or DataFrame
    The response or, after a formula, its data.
data : DataFrame
    The table that holds a formula's variables.
family
    The kind of response: numbers, two classes, more classes or counts. By default the
    response's type picks it.
alpha
    The mix of penalties. 1 is the lasso, which sets coefficients to zero, and 0 is ridge, which
    only shrinks them.
lambda_ : number or numbers
    The strength of the penalty. A larger one shrinks the coefficients more. By default a whole
    sequence is tried.
nlambda
    The most penalties in that sequence.
lambda_min_ratio
    Its smallest penalty, as a share of the largest. By default 0.0001, or 0.01 with fewer rows
    than columns.
standardize
    Whether to scale the columns first, so that their units do not affect the penalty.
    Coefficients are reported in the original units.
intercept
    Whether to fit an intercept, which is never penalised.
penalty_factor
    A multiplier of the penalty for each column. 0 keeps a column in the model, and infinity
    keeps it out.
thresh
    How small a change ends the search. A smaller one is more exact, and slower.
maxit
    The most passes over the data.
type_measure
    The error that cross-validation compares: squared ("mse"), absolute ("mae"), "deviance", the
    share misclassified ("class"), or "auc". By default "mse" for a gaussian response, or else
    "deviance".
nfolds
    The number of folds of the cross-validation.
foldid
    Each row's fold, in place of `nfolds` random ones.

References
----------
Friedman, Hastie and Tibshirani (2010), Regularization paths for generalized linear models via
coordinate descent, Journal of Statistical Software 33(1).
"""
