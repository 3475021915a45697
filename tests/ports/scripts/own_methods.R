library(dplyr)

# A script's methods for R's generics
x <- structure(1:2, class = "k")
print.k <- function(x, digits = 1, quote = FALSE, n = 0, ...) cat("k:", unclass(x), digits, quote, n, "\n")
format.k <- function(x, ...) paste0("<", format(unclass(x)), ">")
length.k <- function(x) 9L
mean.k <- function(x, ...) "its own mean"
as.character.k <- function(x, ...) "as text"
list(a = x)
x + 1L
print(x, quote = TRUE, n = 3)
format(x)
sapply(list(x), mean)
as.character(x)
length(x)

# Arguments that are no data
c(list(1, 2), recursive = TRUE)
c(a = 1, use.names = FALSE)
d <- data.frame(g = c("b", "a", "b", "a"), x = c(1, NaN, NA, 1), y = 4:1)
tapply(d$y, factor(d$g, c("a", "b", "c")), sum, default = 0)
tapply(d$y, d$g, sum, simplify = FALSE)
apply(diag(2), 1, identity, simplify = FALSE)
tryCatch(vapply(1:2, function(i) "a", 0), error = function(e) "another type")
print(d, row.names = c("p", "q", "r", "s"))
print(summary(d$y / 7), digits = 2)
print(summary(lm(mpg ~ wt, mtcars)), digits = 6)
d %>% summarise(across(c(a = g, b = y), max))
d %>% relocate(a = y)

# NaN is not NA
unique(d$x)
unique(d["x"])
d %>% count(x)
c(min(NaN, 1), max(NaN, NA), median(c(NaN, 1)), as.numeric("NaN"), factorial(NaN))
identical(NA_real_, NaN)
as.logical(NaN)
tryCatch(log(-1), warning = function(w) conditionMessage(w))

# Names and classes that stay, or go
nzchar(c(a = "", b = NA))
startsWith(c(a = "ab"), "a")
rep_len(c(a = 1), 2)
choose(c(a = 4), 2)
rle(c(a = 1, b = 1, c = NA, d = NA))$lengths
rle(c(a = 1, b = 1, c = 2))$values
rle(c(a = 1, b = 1, c = NA, d = 2))
sapply(as.Date("2020-03-01"), identity)
ave(c("a", "b"), c(1, 1), FUN = length)
by(d$y, d$g, sum)[1:2]

# Times of two zones
tokyo <- as.POSIXct("2020-01-01", tz = "Asia/Tokyo")
universal <- as.POSIXct("2019-12-31 23:00", tz = "UTC")
tokyo - universal
tokyo < universal
difftime(universal, tokyo, units = "mins")
as.Date(universal, tz = "Asia/Tokyo")
