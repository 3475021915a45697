# Functions that look at themselves
tidy_up <- function(x) { on.exit(cat("first\n")); on.exit(cat("second\n"), add = TRUE); if (x < 0) stop("no"); x }
tidy_up(1); try(tidy_up(-1), silent = TRUE)
(function(n) if (n < 2) 1 else n * Recall(n - 1))(5)
label <- function(x, ..., name = deparse(substitute(x))) paste(name, length(x))
label(cars$speed + 1); label(1:3, name = "own")
counter <- function() { n <- 0; function() { n <<- n + 1; n } }; tick <- counter(); tick(); tick()
keep <- function() assign("kept", 3, envir = .GlobalEnv); keep(); mget("kept"); get0("nothing", ifnotfound = 0)
stopifnot(exprs = { TRUE; 1 < 2 }); tryCatch(stopifnot("too small" = 1 > 2), error = conditionMessage)
conditionMessage(simpleError("e")); class(simpleWarning("w")); .Machine$double.eps; .Machine$integer.max
old <- options(show.signif.stars = FALSE, repr.plot.width = 4, mine = 2); anova(lm(dist ~ speed, cars)); getOption("mine")
options(old)
bar <- txtProgressBar(0, 4, width = 8); for (i in 1:4) setTxtProgressBar(bar, i); close(bar); getTxtProgressBar(bar)

# The sampler of R before 3.6
set.seed(1, sample.kind = "Rounding"); sample(10); sample(5, 8, TRUE); RNGkind()
sample(300, 5, TRUE, prob = 1:300)
RNGkind(sample.kind = "default"); set.seed(1); sample(10)
RNGversion("3.5.0"); set.seed(2); sample(392, 4); RNGkind(sample.kind = "Rejection")

# Values as code
dput(data.frame(Sepal.Length = c(5.1, 4.9, 4.7), Sepal.Width = c(3.5, 3, 3.2), f = gl(3, 1))); dput(c(a = 1.5, `b c` = NA)); dput(list(1:3, "x", NULL)); dput(matrix(1:4, 2)); dput(letters)
deparse(y ~ x + z); deparse1(c(1, 2)); dput(mtcars$mpg)
structure(list(a = 1:2, f = structure(2:1, levels = c("u", "v"), class = "factor")), class = "data.frame", row.names = c(NA, -2L))

# Text
words <- c("a12 b345", "none", "7")
regexpr("[0-9]+", words); regmatches(words, regexpr("[0-9]+", words)); regmatches(words, gregexpr("[0-9]+", words))
regmatches(words, regexec("([a-z])([0-9]+)", words)); gregexpr("a", "banana", fixed = TRUE)
abbreviate(state.name, 2); abbreviate(state.name); abbreviate(c("international business", "Statistics"), 8, named = FALSE)
strwrap("One two three.  Four five six seven. Eight nine\n\nten", 20, indent = 2, prefix = "> ")
iconv("café", "UTF-8", "ASCII"); iconv("café", "UTF-8", "ASCII", sub = ""); enc2utf8("a"); enc2native("a")
strtoi("101", base = 2); utf8ToInt("Az"); intToUtf8(c(72, 105)); strtrim("abcdef", 3); casefold("Ab", upper = TRUE)
sQuote("a", FALSE); dQuote("a", FALSE); pmatch(c("me", "med", "x"), c("mean", "median")); nchar("é", "bytes")

# Dates
day <- as.Date(c("2021-02-14", "2021-11-30")); quarters(day); julian(day[1]); ISOdate(2020, 2, 29)
ISOdatetime(2020, 1, 2, 3, 4, 5, tz = "UTC"); as.POSIXlt(day)$year + 1900; as.POSIXlt(day)$wday
gap <- as.difftime(90, units = "mins"); units(gap) <- "hours"; gap; units(gap)

# Rearranging
x <- c(a = 3, b = 1, c = 2); is.na(x) <- 2; x; labels(x); data.class(1L); is.unsorted(c(1, 3, 2))
attributes(x) <- NULL; mode(x) <- "character"; x; m <- diag(2); storage.mode(m) <- "integer"; storage.mode(m)
g <- c("u", "v", "u", "v"); unsplit(lapply(split(1:4, g), cumsum), g); unsplit(split(head(cars, 4), g), g)
rowsum(1:4, g); rowsum(iris[1:2], iris$Species); head(unstack(PlantGrowth), 2); unstack(chickwts, weight ~ feed)[1:2]
aperm(HairEyeColor, c(3, 1, 2))[, , 1]; sweep(array(1:8, c(2, 2, 2)), c(1, 3), matrix(1:4, 2)); as.array(c(a = 1))
modifyList(list(a = 1, b = list(c = 2)), list(a = NULL, b = list(d = 3))); hasName(cars, "dist")
Position(function(v) v > 1, 1:3); Find(function(v) v > 1, 1:3, right = TRUE); Reduce(`-`, 1:3, accumulate = TRUE, right = TRUE)
sequence(c(2, 3)); inverse.rle(rle(c(1, 1, 2))); arrayInd(5, c(2, 3)); simplify2array(list(1:2, 3:4)); tapply(1:4, g)
setNames(nm = c("p", "q")); all.equal(1, 1.1, scale = 1); all.equal(list(1, "a"), list(1 + 1e-10, "a"))
within(head(cars, 3), { size <- "small"; size[dist > 5] <- "big" })
with(InsectSprays, reorder(spray[1:24], count[1:24]))
