"""Checks every object of R's datasets package, as `data` gives it, against R's own description. Needs R and jsonlite.

Usage: python -m tests.parity.r_datasets. It records a checksum of each description, which the tests compare.
"""

import json
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pandas as pd

import rlearn as rl

RECORD = Path(__file__).with_suffix(".json")
SCRIPT = """
numbers <- function(x, digits = 15) ifelse(is.na(x), "NA", sprintf("%.*g", digits, as.double(x)))
words <- function(x) ifelse(is.na(x), "NA", as.character(x))
column <- function(x) {
  if (is.factor(x)) c(class(x)[1], levels(x), words(x))
  else if (is.character(x) || inherits(x, "Date")) words(x)
  else c(typeof(x), numbers(x))
}
describe <- function(x) {
  if (is.ts(x)) c(numbers(time(x), 9), colnames(x), numbers(x))
  else if (inherits(x, "dist")) c(labels(x), numbers(x))
  else if (is.table(x)) c(names(dimnames(x)), unlist(dimnames(x)), numbers(x))
  else if (is.data.frame(x)) c(rownames(x), names(x), unlist(lapply(x, column)))
  else if (is.list(x)) c(names(x), unlist(lapply(x, describe)))
  else if (is.matrix(x) && !is.null(colnames(x))) describe(as.data.frame(x))
  else if (is.array(x)) c(dim(x), unlist(dimnames(x)[-1]), numbers(x))
  else c(names(x), column(x))
}
sets <- mget(ls("package:datasets"), as.environment("package:datasets"))
cat(jsonlite::toJSON(lapply(sets, function(x) unname(describe(x)))))
"""


def numbers(x, digits=15):
    return ["NA" if pd.isna(value) else f"{value:.{digits}g}" for value in np.asarray(x).ravel("F")]


def column(x):
    words = ["NA" if pd.isna(value) else str(value) for value in x.astype(object)]
    if isinstance(x.dtype, pd.CategoricalDtype):
        return ["ordered" if x.cat.ordered else "factor", *x.cat.categories, *words]
    if x.dtype.kind == "M":
        return [word[:10] for word in words]
    return [{"i": "integer", "f": "double"}[x.dtype.kind], *numbers(x)] if x.dtype.kind in "if" else words


def describe_frame(x):
    if x.columns[0] == "time":
        times = x["time"].dt.year + (x["time"].dt.month - 1) / 12 if x["time"].dtype.kind == "M" else x["time"]
        return [*numbers(times, 9), *(x.columns[1:] if x.shape[1] > 2 else ()), *numbers(x.iloc[:, 1:])]
    rows = x.index + 1 if isinstance(x.index, pd.RangeIndex) else x.index
    return [*map(str, rows), *x.columns, *(word for name in x for word in column(x[name]))]


def describe(x):
    if isinstance(x, pd.DataFrame):
        return describe_frame(x)
    if isinstance(x, dict):
        return [*x, *(word for part in x.values() for word in describe(part))]
    if type(x).__name__ == "Dist":
        return [*x.labels, *numbers(x)]
    if type(x).__name__ == "Table":
        return [*filter(None, x.names), *(level for levels in x.levels for level in levels), *numbers(x)]
    if np.ndim(x) == 2:
        return [*map(str, x.shape), *numbers(x)]
    x = pd.Series(x)
    if isinstance(x.index, pd.MultiIndex):
        axes = [x.index.unique(level) for level in range(x.index.nlevels)]
        shape = list(map(len, axes))
        return [*map(str, shape), *(label for axis in axes[1:] for label in axis), *numbers(x.values.reshape(shape))]
    return [*(() if isinstance(x.index, pd.RangeIndex) else x.index), *column(x)]


def checksum(words):
    return zlib.crc32("\n".join(words).encode())


if __name__ == "__main__":
    answers = json.loads(subprocess.run(["Rscript", "-"], input=SCRIPT.encode(), capture_output=True).stdout)
    answers["longley"][:16] = map(str, range(1, 17))  # its rows are numbered here, and named by year in R
    RECORD.write_text(json.dumps({name: checksum(words) for name, words in answers.items()}) + "\n")
    differing = [name for name, words in answers.items() if describe(rl.data(name)) != words]
    print(f"{len(answers) - len(differing)} of {len(answers)} agree", *differing)
