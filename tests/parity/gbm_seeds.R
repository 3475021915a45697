# Records gbm_seeds.json: Rscript gbm_seeds.R > gbm_seeds.json
suppressMessages(library(gbm))
d <- iris[(1:150 * 67) %% 151, ][1:140, ]
weights <- list(none = rep(1, 140), some = 1 + sin(1:140) / 2)
formulas <- c(gaussian = "Sepal.Length ~ .", laplace = "Sepal.Length ~ .", multinomial = "Species ~ .")
numbers <- function(x) paste(sprintf("%.10g", x), collapse = ", ")
cases <- character()
for (distribution in names(formulas)) for (kind in names(weights)) for (folds in c(0, 3)) {
  w <- weights[[kind]]
  seed <- length(cases) + 1
  set.seed(seed)
  m <- suppressWarnings(gbm(as.formula(formulas[[distribution]]), distribution, d, w,
    n.trees = 6, interaction.depth = 2, n.minobsinnode = 5, cv.folds = folds, n.cores = 2))
  cases <- c(cases, sprintf(
    '{"formula": "%s", "distribution": "%s", "weights": "%s", "folds": %d, "seed": %d, "train": [%s], "cv": [%s]}',
    formulas[[distribution]], distribution, kind, folds, seed, numbers(m$train.error), numbers(m$cv.error)))
}
cat("[\n", paste(cases, collapse = ",\n"), "\n]\n", sep = "")
