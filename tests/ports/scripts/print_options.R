# The arguments of print for loadings, factor analyses and mixed models.
library(lme4)
p <- princomp(USArrests, cor = TRUE)
print(loadings(p), cutoff = 0.4)
print(p$loadings, digits = 2, cut = 0)
print(summary(p), loadings = TRUE, cutoff = 0.3, digits = 2)
print(summary(p, loadings = TRUE), cutoff = 0.5)
round(p$loadings, 1)
unclass(p$loadings)

f <- factanal(mtcars, factors = 3)
print(f, digits = 2, cutoff = 0.3, sort = TRUE)
print(f, digits = 2)
print(f$loadings, cutoff = 0.6, sort = TRUE)

m <- lmer(len ~ supp + (1 | dose), ToothGrowth)
print(summary(m), corr = FALSE)
print(summary(m), digits = 3)
print(VarCorr(m), comp = "Variance", digits = 3)
print(VarCorr(m), comp = c("Variance", "Std.Dev."), digits = 3)
as.data.frame(VarCorr(m))[, 1:3]

summary(cluster::daisy(iris))

round(attr(VarCorr(m), "sc"), 2)
round(attr(VarCorr(m)$dose, "stddev"), 2)
attr(VarCorr(m)$dose, "correlation")
round(VarCorr(m)$dose[1], 1)
head(princomp(~ len + dose, ToothGrowth)$scores, 2)
head(princomp(ToothGrowth[-2])$scores, 2)
