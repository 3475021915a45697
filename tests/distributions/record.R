# Records R's d, p and q functions on a grid of edges. Run from this folder: Rscript record.R
x <- c(-Inf, -1e5, -40, -1, -1e-12, 0, 1e-200, 1e-9, 0.3, 0.5, (1 - 0.9) * 10, 1, 2.5, 0.1 * 3 * 10, 10, 40, 2000, 1e6, Inf, NA)
p <- c(-0.1, 0, 1e-300, 1e-20, 1e-5, 0.025, 0.171875, 0.5, 0.9453125, 1 - 1e-9, 1, 1.1, NA)
log_p <- c(-Inf, -1e5, -1000, -50, -2, -0.1, -1e-20, 0, 0.1, NA)
families <- list(
  norm = list(c(0, 1), c(3, 0.01), c(1, 0), c(0, -1), c(0, Inf), c(Inf, 1), c(NA, 1)),
  t = list(1, 2.5, 30, 1e7, Inf, 0, c(5, 0), c(5, 1), c(Inf, 1)),
  chisq = list(0, 1, 2, 7, 5000, -1, c(3, 0), c(3, 2), c(0, 2)),
  f = list(c(1, 1), c(2, 7), c(3, 10), c(200, 5000), c(3, Inf), c(Inf, 4), c(Inf, Inf), c(0, 1), c(3, 10, 0), c(3, 10, 2), c(3, Inf, 2)),
  binom = list(c(10, 0.5), c(10, 0), c(10, 1), c(0, 0.3), c(5000, 0.4), c(1e9, 1e-8), c(0.1 * 3 * 10, 0.2), c(2.5, 0.5), c(3, 2)),
  pois = list(0, 1e-5, 3, 2000, -1),
  unif = list(c(0, 1), c(-1, 10), c(1, 1), c(2, 1)),
  exp = list(1, 0.01, 0, -1),
  gamma = list(c(0, 1), c(0.1, 1), c(1, 2), c(3, 0.5), c(1e4, 5), c(-1, 1)),
  beta = list(c(1, 1), c(0.5, 0.5), c(2, 5), c(3000, 20), c(1, 0), c(Inf, Inf), c(-1, 1), c(2, 3, 1.5), c(2, 1, 4))
)
numbers <- function(values) paste(sprintf("%.17g", values), collapse = " ")
out <- xzfile("answers.tsv.xz", "w")
record <- function(name, at, parameters, ...) {
  values <- suppressWarnings(do.call(name, c(list(at), as.list(parameters), list(...))))
  flags <- c(...)
  switches <- paste(sub(".", "_", names(flags), fixed = TRUE), as.integer(flags), sep = "=", collapse = " ")
  cat(name, numbers(parameters), switches, numbers(at), numbers(signif(values, 10)), file = out, sep = "\t")
  cat("\n", file = out)
}
for (family in names(families)) for (parameters in families[[family]]) for (logs in c(FALSE, TRUE)) {
  record(paste0("d", family), x, parameters, log = logs)
  for (lower in c(TRUE, FALSE)) {
    record(paste0("p", family), x, parameters, lower.tail = lower, log.p = logs)
    record(paste0("q", family), if (logs) log_p else p, parameters, lower.tail = lower, log.p = logs)
  }
}
close(out)
