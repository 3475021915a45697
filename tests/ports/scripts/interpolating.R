x <- c(1, 2, 2, 4, 7, 9, NA); y <- c(2, 5, 3, 1, 8, 6, 1); at <- c(0, 1, 1.5, 4, 8.2, 9, 11)
approx(x, y, at); approx(x, y, n = 4, ties = max)$y; approx(x, y, at, "constant", rule = 2:1, f = 0.25)$y
approxfun(x, y, yleft = 0, yright = -1)(c(at, NA))
spline(x, y, n = 6); spline(x, y, xout = at, method = "natural")$y; spline(1:3, c(1, 4, 2))$y
for (method in c("fmm", "natural")) for (order in 0:2) print(round(splinefun(x, y, method)(at, deriv = order), 8))
splinefun(0:4, c(0, 1, 0, -1, 0), method = "periodic")(c(0.5, 5.2))
below <- ecdf(precip); below; below(c(7, 30, NA, 100)); summary(below); class(below); head(knots(below))
ecdf(c(2, 1, 2)); sapply(1:2, ecdf(1:4))
stepfun(1:3, c(1, 2, 4, 3)); steps <- stepfun(1:3, c(1, 2, 4, 3), right = TRUE); steps(at)
density(precip, "SJ", from = 0, adjust = 2, na.rm = TRUE); bw.SJ(precip, method = "dpi"); bw.SJ(faithful$eruptions); bw.nrd(precip); bw.ucv(precip); bw.bcv(faithful$waiting); bw.nrd0(precip)
for (kernel in c("rectangular", "triangular", "epanechnikov", "biweight", "cosine", "optcosine")) {
  print(density(precip, kernel = kernel, n = 3, from = 10, to = 50)$y)
}
density(sapply(1:9, function(i) i^2), bw = if (TRUE) 3 else 4)$n
str(density(1:9, width = 2))
density(1:4, bw = 1, weights = 1:4 / 10, n = 3, cut = 1)$y
ksmooth(cars$speed, cars$dist, "normal", 3, n.points = 4); ksmooth(x[1:6], y[1:6], bandwidth = 2, x.points = at)$y
MASS::kde2d(cars$speed, cars$dist, n = c(3, 2)); contour(MASS::kde2d(cars$speed, cars$dist)); MASS::bandwidth.nrd(precip)
for (type in 1:9) print(quantile(mtcars$wt[1:10], c(0, 0.1, 0.25, 0.5, 0.55, 1), type = type, names = FALSE))
quantile(1:5, c(0.3, NA))
