# Records R's p-values for exact and simulated tests. Run from this folder: Rscript record_tests.R
out <- file("tests.tsv", "w")
record <- function(...) writeLines(paste(sapply(list(...), paste, collapse = " "), collapse = "\t"), out)
set.seed(1)
shapes <- list(c(2, 3, 2000), c(2, 5, 300), c(2, 8, 120), c(2, 12, 80), c(3, 3, 12), c(3, 3, 250), c(4, 3, 120), c(3, 5, 80),
               c(3, 7, 50), c(4, 4, 60), c(4, 5, 45), c(5, 5, 35), c(6, 6, 25), c(8, 8, 18))
tables <- list()
for (shape in shapes) for (power in c(0.2, 1)) {
  x <- matrix(rmultinom(1, shape[3], runif(shape[1] * shape[2])^power), shape[1])
  tables <- c(tables, list(x[rowSums(x) > 0, colSums(x) > 0]))
}
near_tie <- rbind(c(39, 12, 15, 7), c(62, 16, 16, 14), c(70, 17, 24, 8))
for (x in c(tables, list(near_tie))) {
  p <- tryCatch(fisher.test(x)$p.value, error = function(e) NULL)
  if (!is.null(p)) record("exact", nrow(x), t(x), p)
}
for (x in tables[c(1, 5, 9, 10, 14, 26, 28)]) for (test in c("fisher", "chisq")) {
  set.seed(2)
  record(test, nrow(x), t(x), c(match.fun(paste0(test, ".test"))(x, simulate.p.value = TRUE, B = 200)$p.value, runif(1)))
}
for (x in list(c(5, 3, 9), c(20, 31, 25, 18, 0))) {
  set.seed(2)
  record("chisq", 1, x, c(chisq.test(x, simulate.p.value = TRUE, B = 200)$p.value, runif(1)))
}
for (n in c(9, 10, 49, 50, 1289, 1290, 1291)) {
  x <- sin(1:n)
  y <- cos((1:n)^2) + x / sqrt(n)
  record("ranks", 1, n, c(wilcox.test(x)$p.value, wilcox.test(x, y)$p.value, wilcox.test(x, y[1:5])$p.value,
                          cor.test(x, y, method = "kendall")$p.value, cor.test(x, y, method = "spearman")$p.value))
}
close(out)
