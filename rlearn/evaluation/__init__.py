"""Honest evaluation: splits, resampling, tuning, metrics and the comparison of models.

Parameters
----------
method : str
    The name of a method, such as "lda" or "knn", as for `fit`. `methods()` lists them.
folds
    How many parts the rows are divided into. More leave more rows to train on, and take longer.
repeats
    How many times to divide the rows afresh. More give a steadier score.
stratify
    Whether each fold keeps the distribution of the response. By default classes are stratified.
group : str or values
    A column whose values, such as patients, are each kept within one fold.
time : str, values or True
    A column of times, or True for the row order. Each fold then tests only on later rows than it
    trains on.
metric : str or list of str
    The scores to use. For numbers: "RMSE", "MSE", "MAE", "R2" and "Rsquared" (the squared
    correlation). For classes: "Accuracy", "Error", "Kappa", "Sens", "Spec", "Precision", "F1",
    "AUC", "logLoss" and "Cost". For survival times: "Concordance".
positive : class label
    The class that counts as the event of interest. By default the second of two.
threshold
    Of two classes, a row is called positive if its probability is above this. A lower one finds
    more positives, and raises more false alarms.
costs : dict
    The price of each mistake, such as `{"false_positive": 1, "false_negative": 5}`. Without a
    `threshold`, they choose one in each fold, by a cross-validation of that fold's training rows.
    The metric "Cost" is the mean per row.
**arguments
    Go to `fit`: the method's own parameters, and others such as `pre_process`.

References
----------
James, Witten, Hastie and Tibshirani (2021), An Introduction to Statistical Learning, chapter 5.
"""
