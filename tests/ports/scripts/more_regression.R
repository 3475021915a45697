library(MASS)

counts <- glm.nb(breaks ~ wool + tension, data = warpbreaks, link = log)
summary(counts)
round(c(counts$theta, counts$SE.theta), 4)
anova(glm.nb(breaks ~ tension, data = warpbreaks), counts)[["LR stat."]][2] > 3

mtcars$gears <- factor(mtcars$gear)
ordinal <- polr(gears ~ mpg + qsec, data = mtcars, Hess = TRUE, method = "probit")
round(coef(summary(ordinal)), 3)
round(ordinal$zeta, 3)
table(predict(ordinal), mtcars$gears)
round(predict(ordinal, mtcars[1:2, ], type = "probs"), 3)

robust <- rlm(dist ~ speed, data = cars, maxit = 50)
round(coef(summary(robust)), 3)
round(robust$s, 3)
round(head(sort(robust$w)), 3)

curve <- nls(mpg ~ a * exp(b * wt), data = mtcars, start = list(a = 40, b = -0.2), control = nls.control(maxiter = 99))
round(coef(curve), 3)
round(summary(curve)$coefficients[, 1:2], 3)
round(predict(curve, data.frame(wt = 2:4)), 2)
round(confint(curve), 2)
enzyme <- nls(rate ~ SSmicmen(conc, Vm, K), data = Puromycin, subset = state == "treated")
round(coef(enzyme), 2)

linear <- lm(mpg ~ wt + hp, data = mtcars)
boxcox(linear)
powers <- boxcox(dist ~ speed, data = cars, lambda = seq(0, 1, 0.1))
powers$x[which.max(powers$y)]
boxcox(linear, lambda = c(-1, 0, 1), plotit = FALSE)
car::avPlots(linear)
car::avPlots(linear, terms = ~ wt)
