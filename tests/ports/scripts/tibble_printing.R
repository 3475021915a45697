library(tibble)
tibble(a = c("x", NA, " pad", "a\nb"), f = factor(c("u", NA, "v", "v")), n = c(1.5, NA, NaN, -Inf), l = list(1, NULL, tibble(a = 1), mtcars))
tibble(a = c("x", "", NA), b = c(1e-10, NA, 0), c = c(1e15, NA, 0), f = c(1e-5, 1e-12, 1e5), g = c(99.95, 999.5, 0.99996))
tibble(a = numeric(), b = character()); tibble()
as_tibble(setNames(as.data.frame(matrix(1, 2, 70)), paste0("column_", 1:70)))
set.seed(1)
words <- function(n, most) sapply(sample(most, n, TRUE), function(k) paste(sample(letters, k, TRUE), collapse = ""))
for (i in 1:25) {
  n <- sample(c(1, 2, 3, 30), 1, prob = c(5, 5, 5, 1))
  columns <- lapply(1:sample(3:20, 1), function(j) switch(sample(5, 1),
    words(n, sample(c(6, 40), 1)), rnorm(n) * 10^sample(-7:9, 1), round(runif(n) * 50, 1) - 3.1, factor(words(n, 9)), sample(1e7, n)))
  names(columns) <- paste0(words(length(columns), sample(c(4, 12, 32), 1)), seq_along(columns))
  print(as_tibble(columns))
}
print(as_tibble(cbind(mtcars, iris[1:32, ])), n = 2, width = Inf)
