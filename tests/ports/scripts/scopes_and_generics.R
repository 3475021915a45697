library(dplyr)
library(tidyr)
x <- 1
f <- function() { assign("x", 2); x }
f()
x
f2 <- function() { for (i in 1:2) assign(paste0("v", i), i * 10); c(v1, get("v2")) }
v1 <- 0
f2()
v1
exists("v2")
f3 <- function() { assign("x", 5, envir = .GlobalEnv); assign("w", 6, pos = 1); assign("u", 7, globalenv()) }
f3()
c(x, w, u)
invisible(lapply(1:2, function(i) assign("x", i)))
x
f4 <- function() { y <- 1; assign("y", 3); try(assign("x", 9)); c(x, y) }
f4()
x
save(x, file = "x.RData")
x <- 0
f5 <- function() { load("x.RData"); x }
f5()
x
try(assign("x", 11))
x
local(assign("x", 12))
x
area <- function(shape, ...) UseMethod("area")
area.sq <- function(s, scale = 1, shift = 0, ...) s$a^2 * scale + shift
q <- structure(list(a = 2), class = "sq")
area(q, shift = 1)
area(q, sc = 2)
g <- function(x, a = 1, b = 2) UseMethod("g")
g.default <- function(x, b = 20, a = 10) c(a, b)
g(0)
g(0, 5)
g(0, a = 5)
g(b = 5, x = 0)
h <- function(x, a, b) UseMethod("h")
h.default <- function(x, a = 1, b = 2) c(a, b)
h(0, b = 7)
k <- function(x, y) UseMethod("k")
k.character <- function(y, x) paste("chr", x, y)
k.numeric <- function(x, y) "num"
k(y = 1, x = "a")
k(y = "a", 1)
m <- function(...) UseMethod("m")
m.numeric <- function(...) sum(...)
m(1, 2)
p <- function(x, y) UseMethod("p", y)
p.character <- function(x, y) "chr"
p.default <- function(x, y) "other"
p(1, "a")
s <- function(x, ...) { x <- as.character(x); UseMethod("s") }
s.numeric <- function(x, ...) x + 1
s.character <- function(x, ...) "chr"
s(1)
sapply(1:2 + 0, s)
ty <- function(x) UseMethod("ty")
ty.double <- function(x) "double"
ty.numeric <- function(x) "numeric"
ty.function <- function(x) "fn"
ty.matrix <- function(x) "mat"
ty(1)
ty(1L)
ty(sum)
ty(diag(2))
af <- function(x) { UseMethod("af"); "after" }
af.default <- function(x) "method"
af(1)
tryCatch(suppressMessages(as.numeric("a")), warning = function(w) "warned")
tryCatch(suppressPackageStartupMessages(warning("a")), warning = function(w) "warned")
tryCatch(tryCatch(as.numeric("a"), error = function(e) 0), warning = function(w) "warned")
tryCatch(try(warning("a")), warning = function(w) "warned")
zz <- file("m.txt", "w")
sink(zz, type = "message")
suppressMessages(message("a"))
message("b")
suppressWarnings(message("c"))
sink(type = "message")
close(zz)
readLines("m.txt")
towns <- data.frame(population = c(10, 20), cars = c(3, 4))
towns %>% mutate(k = population / cars)
attach(towns)
mean(population)
cars
detach(towns)
attach(pressure)
head(pressure)
detach(pressure)
