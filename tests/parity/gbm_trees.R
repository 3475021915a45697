# Records gbm's fits for tests/test_boosting.py, on synthetic data. Run from the project's root.
suppressMessages(library(gbm))
set.seed(1)
n <- 400
d <- data.frame(a = round(rlnorm(n), 4), b = round(rnorm(n), 1), f = sample(letters[1:6], n, TRUE),
                o = sample(1:5, n, TRUE), w = round(runif(n, 0.2, 3), 2), stringsAsFactors = TRUE)
signal <- log(d$a) * (d$b > 0) + (d$f %in% c("b", "e")) + d$o / 4 - 1
d$y <- round(signal + rnorm(n), 3)
d$event <- rbinom(n, 1, plogis(signal))
d$count <- rpois(n, exp(signal / 2))
d$class <- cut(d$y, c(-Inf, -0.5, 0.7, Inf), c("p", "q", "r"))
for (name in c("a", "b", "f")) d[sample(n, 35), name] <- NA
responses <- c(gaussian = "y", bernoulli = "event", poisson = "count")
cases <- list()
for (distribution in names(responses)) for (bag in c(1, 0.5)) for (weighted in c(FALSE, TRUE)) {
  formula <- paste(responses[[distribution]], "~ a + b + f + ordered(o)")
  depth <- if (weighted) 4 else 2
  d$weight <- if (weighted) d$w else 1
  set.seed(7)
  m <- suppressWarnings(gbm(as.formula(formula), distribution, d, weight, n.trees = 25, interaction.depth = depth,
                            bag.fraction = bag, train.fraction = if (weighted) 0.9 else 1))
  cases[[length(cases) + 1]] <- list(
    formula = formula, distribution = distribution, bag = bag, weighted = weighted, depth = depth,
    link = c(t(matrix(predict(m, d[seq(10, n, 10), ], 25), 40))), train = m$train.error[c(1, 25)],
    valid = if (weighted) m$valid.error[25], gains = unname(relative.influence(m, 25)))
}
d$weight <- NULL
jsonlite::write_json(list(data = d, cases = cases), "tests/parity/gbm_trees.json", dataframe = "columns",
                     digits = 10, auto_unbox = TRUE, na = "null", null = "null")
