# Writes the files beside it. All values are made up, but for R's own data sets.
d <- data.frame(x = c(1, 2, 4), i = c(1L, NA, 3L), b = c(TRUE, NA, FALSE), s = c("é", NA, "NA"), down = 3:1)
d$level <- addNA(factor(c("b", NA, "a"), c("b", "a")))
d$rank <- ordered(c("lo", "hi", NA), c("lo", "hi"))
d$day <- as.Date(c("1500-03-01", NA, "2024-02-29"))
d$paris <- as.POSIXct(c("2020-06-01 00:30:00.25", NA, "2020-01-01 12:00:00"), tz = "Europe/Paris")
d$lt <- as.POSIXlt(d$paris)
d$wait <- as.difftime(c(1.5, NA, 3), units = "hours")
d$series <- ts(5:7, start = 2000)
d$z <- scale(d$x)
d$m <- cbind(p = 1:3, q = 4:6)
d$inner <- data.frame(u = 7:9)
d$asis <- I(c("a", "b", "c"))
d$cells <- list(1, 1:2, NULL)
d$latin <- iconv(c("süß", "a", "b"), "UTF-8", "latin1")
d$big <- bit64::as.integer64(c("9007199254740993", NA, "1"))
d$answer <- haven::labelled_spss(c(1, 2, 9), c(yes = 1, no = 2), na_values = 9)
coded <- warpbreaks
contrasts(coded$tension) <- contr.sum(3)
contrasts(coded$wool) <- "contr.helmert"
twice <- data.frame(a = 1:2, a = 3:4, check.names = FALSE)
picked <- women[c(3, 5), ]
empty <- iris[0, ]
tibble <- dplyr::group_by(tibble::tibble(g = c("a", "b"), x = 1:2), g)
table <- data.table::data.table(x = 1:2)
down <- 10:1
spelled <- as.character(c(1L, NA, 100000L))
decimals <- as.character(c(0.1 + 0.2, NA, NaN, 1e5))
sorted <- sort(c(b = 2, a = 1))
gaps <- c(1L, NA, 3L)
bytes <- as.raw(c(1, 255))
letter_grid <- matrix(letters[1:6], 2)
named_grid <- matrix(c(1:3, NA), 2, dimnames = list(c("r", "s"), c("a", "b")))
cube <- array(1:24, 2:4)
counts <- table(am = mtcars$am, vs = mtcars$vs)
titanic <- Titanic
air <- AirPassengers
several <- ts(cbind(a = 1:3, b = 4:6), start = c(2000, 2), frequency = 4)
daily <- zoo::zoo(1:2, as.Date("2020-01-01") + 0:1)
nested <- list(a = 1, 2, a = list(b = NULL, c = "x"), f = sum)
compiled <- compiler::cmpfun(function(x, ...) { g <- function(y) y ~ x; for (i in x) g(i); switch(x, a = , b = 2) })
model <- lm(dist ~ speed, cars[1:4, ])
formula <- y ~ x
place <- list2env(list(base = .BaseNamespaceEnv, stats = as.environment("package:stats"), space = asNamespace("stats")))
place$self <- place
weak <- rlang::new_weakref(place)
s4 <- setClass("Point", representation(x = "numeric"))(x = 1)
zzz <- "read to the end"
saved <- ls()
suppressWarnings({
  save(list = saved, file = "gzip3.RData")
  save(list = saved, file = "bzip2.RData", compress = "bzip2", version = 2)
  save(list = saved, file = "xz3.RData", compress = "xz")
  save(list = saved, file = "ascii3.RData", ascii = TRUE, compress = "xz")
})
saveRDS(counts, "plain2.rds", compress = FALSE, version = 2)
saveRDS(ts(1:30, frequency = 7), "weekly.rds")
saveRDS(model, "model.rds")
unmarked <- rawToChar(as.raw(c(0x73, 0xfc, 0xdf)))
saveRDS(factor(1, labels = unmarked), "windows2.rds", version = 2)
