banana <- function(x) 100 * (x[2] - x[1]^2)^2 + (1 - x[1])^2
slope <- function(x) c(-400 * x[1] * (x[2] - x[1]^2) - 2 * (1 - x[1]), 200 * (x[2] - x[1]^2))
optim(c(-1.2, 1), banana)
optim(c(3, -2), banana, control = list(maxit = 40))[1:4]
optim(c(-1.2, 1), banana, slope, method = "BFGS")[c(1, 3, 4)]
optim(c(-1.2, 1), banana, method = "BFGS")[1:4]
deviance_of <- function(p, y) -sum(dnorm(y, p["mean"], exp(p["log_sd"]), log = TRUE))
for (column in c("mpg", "wt", "qsec")) for (method in c("Nelder-Mead", "BFGS", "L-BFGS-B")) {
  found <- optim(c(mean = 10, log_sd = 1), deviance_of, y = mtcars[[column]], method = method, hessian = TRUE)
  cat(method, found$par, found$value, found$counts, found$convergence, signif(diag(found$hessian), 6), "\n")
}
squares <- function(b) sum((mtcars$mpg - b[1] - b[2] * mtcars$wt - b[3] * mtcars$drat)^2)
optim(c(0, 0, 0), squares)[1:3]
optim(c(1, 1, 1), function(b) -squares(b), control = list(fnscale = -1, parscale = c(10, 1, 1)))[1:3]
found <- optim(c(1, -1, 1), squares, method = "L-BFGS-B", lower = c(0, -3, 0), upper = c(20, 0, Inf))
round(found$par, 4); found$value  # at a bound, R's older version of the algorithm takes other steps
optim(1, function(x) (x - 2)^2 + sin(x), method = "Brent", lower = -5, upper = 5)
optim(c(5, 5), function(x) sum(abs(x - 1:2)) + floor(3 * x[1])^2)[1:4]
optimize(function(x, a) -cosh(x - a), lower = 0, upper = 3, a = 1.2, maximum = TRUE)

found <- nlm(banana, c(-1.2, 1), hessian = TRUE)
found$estimate; found$code; found$iterations; round(found$hessian, 3)
found <- nlm(function(p, y) -sum(dgamma(y, p[1], p[2], log = TRUE)), c(5, 1), y = mtcars$wt)
found$minimum; round(found$estimate, 3); found$code
nlm(function(x) structure(banana(x), gradient = slope(x)), c(2, 2))[c("estimate", "iterations")]

uniroot(function(x) x^2 - 2, c(0, 2))
unlist(uniroot(function(x, a) exp(x) - a, lower = 0, upper = 1, a = 30, extendInt = "yes"))
unlist(uniroot(function(x) 5 - x^3, c(3, 4), extendInt = "downX", tol = 1e-3))
unlist(uniroot(function(x) x, c(0, 4)))
unlist(uniroot(function(x) x - 1, c(0, 4)))
integrate(dnorm, -Inf, 1, mean = 2); integrate(function(x) x * dexp(x, 3), 0, Inf)
integrate(sin, 0, pi)$value; integrate(function(x) 1 / sqrt(x), 0, 1)$subdivisions
integrate(function(x) 1 / x, 0, 1, stop.on.error = FALSE)
inherits(try(integrate(function(x) 1, 0, 1), silent = TRUE), "try-error")
mad(precip, 30); mad(1:6, low = TRUE); mad(c(1, 2, 4, 8), high = TRUE); mad(c(1, NA))
