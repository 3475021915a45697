# Environments
e <- new.env(); e$a <- 1; bump <- function() e$a <- e$a + 1; bump(); e$a; e[["b"]] <- 5; assign("c", 0, envir = e)
ls(e); get("b", envir = e); exists("z", envir = e); is.environment(e); is.null(e$z)

# Arguments that are not data
data.frame(a = 1:2, check.rows = FALSE); expand.grid(a = 1:2, KEEP.OUT.ATTRS = FALSE); x <- 1:2
rbind(x, 3:4, deparse.level = 0); cbind(x, deparse.level = 0); rbind(cars[5, ], cars[9, ], make.row.names = FALSE)
do.call(rbind.data.frame, list(list(a = 1), list(a = 2)))

# Dates
seq(as.POSIXct("2020-01-01", tz = "UTC"), by = "2 hours", length.out = 2); seq(as.Date("2020-01-15"), by = "month", length.out = 2)
days <- as.Date(c("2020-01-15", "2020-03-02")); cut(days, "month"); as.integer(cut(days, "week"))
as.numeric(days[2] - days[1], units = "weeks")

# Numbers
beta(2, 3); lbeta(2, 3); lchoose(c(5, 2000), c(2, 1000)); lfactorial(5); digamma(1); trigamma(1)
bitwAnd(5L, 3L); bitwOr(5L, 3L); bitwXor(5L, 3L); is(1L, "numeric"); mean.default(1:3)
rank(c(2, 1, 2), ties.method = "last"); set.seed(1); rank(c(2, 2, 2, 1), ties.method = "random")
unique(c(1, 2, 1), fromLast = TRUE); findInterval(c(0, 3), 1:3, rightmost.closed = TRUE)
dim(diag(2) %o% 1:3); dim(sapply(1:3, function(i) diag(2), simplify = "array"))
y <- 1:4; split(y, c(1, 2, 1, 2)) <- list(0, 9); y

# Text
word <- "hello"; substr(word, 1, 1) <- "J"; word; trimws("..a.", whitespace = "\\."); shQuote("a b"); glob2rx("*.csv")
cat(1:12, fill = 20); cat("a", "b", fill = TRUE); format(c(0.001, 0.1, 2), drop0trailing = TRUE); format.pval(c(0.1, 0.0001), digits = 2)
write.csv2(head(iris, 1)); write.table(head(cars, 1), col.names = NA, sep = "\t"); str(logLik(lm(dist ~ speed, cars)))
print(table(mtcars$cyl, mtcars$gear), zero.print = "."); as.data.frame(ftable(Titanic))[1:2, ]; options("na.action")
old <- options(max.print = 10); 1:30; head(cars, 8); options(old)
