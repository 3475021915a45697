# R's side of the parity tests: cases arrive as JSON on standard input, and each answer leaves as a line of JSON.
cases <- jsonlite::fromJSON(file("stdin"), simplifyVector = FALSE)
code <- paste(vapply(cases, `[[`, "", "r"), collapse = "\n")
needed <- c(
  splines = "ns\\(|bs\\(", MASS = "Pima|[lq]da\\(|Boston", boot = "cv\\.glm\\(|boot\\(", rpart = "rpart|kyphosis",
  class = "knn", nnet = "multinom|nnet", e1071 = "svm|naiveBayes|tune|skewness|kurtosis", glmnet = "glmnet",
  cluster = "silhouette", mclust = "Mclust", car = "vif\\(", broom = "tidy\\(|glance\\(|augment\\(", pROC = "roc\\(",
  caret = "train|create[DF]|confusionMatrix|postResample|preProcess|findCorr", ggplot2 = "ggplot"
)
for (package in names(needed)) {
  if (grepl(needed[[package]], code)) suppressPackageStartupMessages(library(package, character.only = TRUE))
}
options(useFancyQuotes = FALSE, width = 80, warn = -1)
icuSetCollate(locale = "en_US")  # levels sort as on a desktop, not by code point
pdf(NULL)

as_frame <- function(stored) {
  columns <- lapply(stored$columns, function(column) {
    values <- vapply(column$values, function(value) if (is.null(value)) NA_character_ else value, "")
    if (is.null(column$levels)) return(as.vector(values, column$type))
    factor(values, unlist(column$levels), ordered = column$type == "ordered")
  })
  data.frame(columns, row.names = unlist(stored$rows), check.names = FALSE)
}

answer <- function(case) {
  scope <- list2env(lapply(case$frames, as_frame), parent = globalenv())
  as_text <- startsWith(case$compare, "text")
  text <- capture.output(suppressMessages({
    result <- withVisible(eval(parse(text = case$r), scope))
    if (result$visible && as_text) print(result$value)
  }))
  if (as_text) return(list(text = I(text)))
  value <- result$value
  flat <- unname(if (is.null(dim(value))) as.vector(value) else as.vector(t(as.matrix(value))))
  if (is.numeric(flat) && any(is.infinite(flat))) flat <- lapply(flat, function(x) if (is.infinite(x)) format(x) else x)
  labels <- if (is.null(dim(value))) names(value) else colnames(value)
  c(list(values = I(flat)), if (case$compare == "values and names") list(names = I(as.character(labels))))
}

for (case in cases) {
  found <- tryCatch(answer(case), error = function(e) list(error = conditionMessage(e)))
  cat(jsonlite::toJSON(found, digits = NA, na = "null", auto_unbox = TRUE), "\n", sep = "")
}
