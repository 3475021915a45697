# Records R's answers for tests/test_smooths.py, on synthetic data. Run it from this directory.
library(ggplot2)
made <- function(n) {
  i <- seq_len(n)
  d <- data.frame(x = round(exp(2 * sin(i * 1.7)), 2), z = cos(i * 2.3), u = sin(i * 0.9), v = cos(i * 0.4), w = 1 + i %% 4)
  transform(d, y = sin(x) + z^2 + tan(1.4 * sin(i * 5.1)) / 4, g = "a")
}
spaced <- function(x) unname(unlist(x))[floor(seq(0, 1, 0.125) * (length(unlist(x)) - 1)) + 1]
local <- function(formula, n, ..., se = TRUE) {
  m <- loess(formula, made(n), ...)
  c(m$enp, m$trace.hat, m$s, m$two.delta, spaced(fitted(m)), if (se) predict(m, made(5), se = TRUE)$se.fit)
}
drawn <- function(n, mapping, layer, columns) {
  rows <- layer_data(ggplot(made(n), mapping) + layer)
  if ("violinwidth" %in% columns) rows <- rows[is.na(rows$quantile), ]
  if ("ecdf" %in% names(rows)) rows <- rows[order(rows$x), ]
  lapply(rows[columns], spaced)
}
xy <- aes(x, y, weight = w)
gy <- aes(g, y, weight = w)
answers <- list(
  loess = list(
    "5001" = local(y ~ x + z, 5001),
    "10001" = local(y ~ x + z, 10001, se = FALSE),
    wide = local(y ~ x, 80, span = 1.6),
    approximate = local(y ~ x + z + u + v, 400, span = 0.2, degree = 1, trace.hat = "approximate")
  ),
  lowess = lapply(c(0.05, 0.2, 0.7), function(f) spaced(with(made(90), lowess(round(x), y, f)$y))),
  layers = list(
    boxplot = drawn(41, gy, geom_boxplot(), c("ymin", "lower", "middle", "upper", "ymax", "notchupper")),
    density = drawn(41, aes(x, weight = w), geom_density(adjust = 0.5), c("x", "density", "count")),
    violin = drawn(41, gy, geom_violin(trim = FALSE), c("y", "density", "violinwidth")),
    ecdf = drawn(41, aes(x, weight = w), stat_ecdf(), "y"),
    ellipse = drawn(41, xy, stat_ellipse(), c("x", "y")),
    normal_ellipse = drawn(41, xy, stat_ellipse(type = "norm"), c("x", "y")),
    bin_2d = drawn(41, xy, geom_bin_2d(bins = 5), c("xmin", "ymax", "count")),
    histogram = drawn(41, aes(x, weight = w), geom_histogram(bins = 6), c("count", "density")),
    bar = drawn(41, aes(w, weight = x), geom_bar(), "count"),
    quantile = drawn(41, xy, geom_quantile(), c("x", "y")),
    lm = drawn(41, xy, geom_smooth(method = lm), c("y", "ymin")),
    loess = drawn(999, xy, geom_smooth(), c("y", "ymin")),
    gam = drawn(1000, xy, geom_smooth(), c("y", "ymin"))
  )
)
jsonlite::write_json(answers, "smooths.json", digits = I(11))
