# Saves each data set of the named R packages as FOLDER/PACKAGE/NAME.rds, for record_r_types.py.
# Usage: Rscript save_r_sets.R FOLDER PACKAGE...
arguments <- commandArgs(TRUE)
for (package in arguments[-1]) {
  folder <- file.path(arguments[1], package)
  dir.create(folder, recursive = TRUE, showWarnings = FALSE)
  sets <- new.env()
  for (name in unique(sub(".*\\((.*)\\)", "\\1", data(package = package)$results[, "Item"]))) {
    try(data(list = name, package = package, envir = sets))
  }
  for (name in ls(sets)) {
    x <- sets[[name]]
    kind <- if (inherits(x, "tbl")) "tibble" else if (is.data.frame(x)) "data.frame" else class(x)[1]
    columns <- if (is.table(x)) as.data.frame(x) else if (is.factor(x)) data.frame(dat = x) else if (is.data.frame(x)) x
    saveRDS(list(class = kind, type = typeof(x), columns = columns), file.path(folder, paste0(name, ".rds")), compress = FALSE)
  }
}
