# Least squares, from the normal equations
set.seed(1)
n <- 50
x1 <- runif(n, -2, 2)
x2 <- rnorm(n)
y <- 1 + 2 * x1 - x2 + rnorm(n, sd = 0.5)
X <- cbind(1, x1, x2)
beta <- solve(t(X) %*% X) %*% t(X) %*% y
res <- y - X %*% beta
sigma2 <- sum(res^2) / (n - ncol(X))
cat("Estimates:", beta, "\n")
cat("Errors:", sqrt(diag(sigma2 * solve(crossprod(X)))), "\n")

# The same by gradient descent
descend <- function(X, y, alpha = 0.1, iterations = 100) {
  theta <- matrix(0, nrow = ncol(X), ncol = 1)
  history <- rep(NA, iterations)
  for (i in 1:iterations) {
    error <- X %*% theta - y
    theta <- theta - alpha * t(X) %*% error / length(y)
    history[i] <- sum(error^2) / (2 * length(y))
  }
  list(theta = theta, history = history)
}
fit <- descend(X, y, iterations = 200)
as.vector(fit$theta)
tail(fit$history, 1)

# Ridge, with folds made by hand
folds <- sample(rep(1:5, length.out = n))
lambdas <- 10^seq(-2, 1, length.out = 4)
errors <- matrix(NA, 5, length(lambdas))
for (k in 1:5) {
  for (j in seq_along(lambdas)) {
    A <- X[folds != k, ]
    b <- solve(t(A) %*% A + lambdas[j] * diag(3), t(A) %*% y[folds != k])
    errors[k, j] <- mean((y[folds == k] - X[folds == k, ] %*% b)^2)
  }
}
cv <- apply(errors, 2, mean)
lambdas[which.min(cv)]
round(errors[1:2, ], 3)

# k-means
points <- matrix(rnorm(40), ncol = 2)
points[1:10, ] <- points[1:10, ] + 3
centres <- points[sample(nrow(points), 2), ]
for (step in 1:5) {
  cluster <- apply(points, 1, function(p) which.min(colSums((t(centres) - p)^2)))
  for (k in 1:2) centres[k, ] <- colMeans(points[cluster == k, ])
}
centres

# Newton's method, and a list of results
newton <- function(start, tol = 1e-8) {
  x <- start
  repeat {
    new <- x - (x^3 - 2) / (3 * x^2)
    if (abs(new - x) < tol) break
    x <- new
  }
  x
}
roots <- list()
for (s in c(1, 5)) roots[[paste0("from", s)]] <- newton(s)
roots
clip <- function(v) {
  v[v < 0] <- 0
  v
}
before <- c(-1, 2.5, -3)
after <- clip(before)
before
after
