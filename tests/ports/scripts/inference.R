# Tests after a fit, with car, sandwich and lmtest.
library(car)
library(sandwich)
library(lmtest)

m <- lm(mpg ~ factor(cyl) * wt + hp, data = mtcars)
Anova(m)
Anova(m, type = "II", white.adjust = TRUE)
a <- Anova(lm(breaks ~ wool * tension, warpbreaks, contrasts = list(wool = "contr.sum", tension = "contr.sum")), type = 3)
a[["Pr(>F)"]]
g <- glm(breaks ~ wool + tension, family = poisson, data = warpbreaks)
Anova(g, test = "Wald")
Anova(g, test.statistic = "Wald", vcov. = vcovHC(g))

linearHypothesis(m, c("hp = 0", "factor(cyl)6 = factor(cyl)8"))
linearHypothesis(g, c(0, 0, 1, -1), vcov = vcovHC(g, type = "HC1"))
linearHypothesis(m, "wt = -3", vcov. = hccm)

s <- lm(mpg ~ wt + hp, data = mtcars)
sqrt(diag(vcovHC(s, type = "HC1")))
coeftest(s, vcov = vcovHC)
coeftest(s, vcov. = vcovHC, type = "HC0")
coeftest(s, vcov = vcovCL, cluster = ~ carb)
tests <- coeftest(s, vcovCL(s, cluster = mtcars$carb))
tests[, 2]
confint(tests)
vcovCL(s, cluster = ~ carb + gear)
