# Tools of MASS, and functions as printouts
library(MASS)
contr.sdif(c("low", "mid", "high")); dose.p(glm(am ~ wt, binomial, mtcars), p = c(0.1, 0.5))
huber(precip); hubers(precip); hubers(precip, s = 10)
counts <- warpbreaks$breaks; means <- fitted(glm(breaks ~ tension, poisson, warpbreaks))
theta.ml(counts, means); theta.md(counts, means, 51); theta.mm(counts, means, 51)
corresp(caith, nf = 2); corresp(~ cyl + gear, data = mtcars)
scores <- mca(warpbreaks[-(1:4), 2:3]); scores; scores$d
str(list(a = c(x = 1), b = list(c = 2)), max.level = 1); str(c(x = 1), give.attr = FALSE)
f <- function(x, n = 2, ...) { for (i in 1:n) { x <- x + 1 }; if (x > 1) { y <- 1 } else if (x < 0) y <- 2; sapply(x, function(v) v, ...) }
f
round(coef(nls(mpg ~ a + b / wt, mtcars, start = c(a = 1, b = 10))), 3)
chosen <- stepAIC(lm(mpg ~ wt + hp + qsec + drat + disp, mtcars), trace = 0); chosen$anova; chosen$anova$AIC
cat("a", "b", sep = "\n"); cat("c", "d", sep = ",\n"); cat("end\n")
waits <- faithful$waiting; c(ucv(waits), bcv(waits), bw.ucv(waits), bw.bcv(waits), width.SJ(waits))
coef(rlm(stack.loss ~ ., stackloss, psi = psi.bisquare)); area(function(x, k) x^k, 0, 3, 2); head(accdeaths, 2)[[2]]
if (FALSE) never_defined()
width.SJ(precip); width.SJ(rivers, method = "dpi")
pairwise <- loglm(~ Hair * Eye + Eye * Sex + Hair * Sex, HairEyeColor); pairwise; pairwise$df; residuals(pairwise)[1:3]
loglm(~ Admit + Gender + Dept, UCBAdmissions); cells <- as.data.frame(UCBAdmissions)[-1, ]
loglm(Freq ~ Admit * Dept + Gender, cells); loglm(Freq ~ .^2, as.data.frame(Titanic))$lrt
contour(kde2d(faithful$waiting, faithful$eruptions))
fitted(loglm(~ Hair + Eye, HairEyeColor[, , 1], fit = TRUE))
