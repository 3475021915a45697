library(car)
library(lmtest)
library(boot)
library(MASS)
smokers <- c(83, 90, 129, 70)
patients <- c(86, 93, 136, 82)
prop.test(smokers, patients)
prop.test(x = c(490, 400), n = c(500, 500), alternative = "g")$conf.int
prop.test(42, 100, p = 1 / 3, correct = FALSE)
prop.test(table(mtcars$am), p = 0.4)
prop.test(table(mtcars$am, mtcars$vs))$estimate
test <- binom.test(c(682, 243), p = 3 / 4)
test
test$parameter
test$null.value
var.test(len ~ supp, data = ToothGrowth)$parameter
var.test(cars$speed, cars$dist)
bartlett.test(mtcars$mpg, mtcars$cyl)
bartlett.test(breaks ~ interaction(wool, tension), data = warpbreaks)
levene <- leveneTest(breaks ~ wool * tension, data = warpbreaks, center = mean)
levene
levene$`Pr(>F)`[1]
leveneTest(mtcars$mpg, factor(mtcars$cyl))
oneway.test(mpg ~ cyl, data = mtcars, subset = hp > 70)
votes <- matrix(c(794, 86, 150, 570), nrow = 2)
mcnemar.test(votes)
means <- aggregate(breaks ~ wool + tension, warpbreaks, mean)
friedman.test(breaks ~ tension | wool, data = means)
friedman.test(means$breaks, means$wool, means$tension)
friedman.test(as.matrix(iris[1:10, 1:3]))
set.seed(1)
x <- rnorm(50)
ks.test(x, runif(30))
ks.test(x + 2, "pgamma", 3, 2, alternative = "gr")
ks.test(x, pnorm, mean = mean(x), sd = sd(x))
ks.test(len ~ supp, data = ToothGrowth)$statistic
model <- lm(mpg ~ wt + hp, data = mtcars)
bptest(model)
bptest(model, ~ wt * hp, data = mtcars, studentize = FALSE)
dwtest(model, alternative = "two.sided")
dwtest(dist ~ speed, data = cars)
dwtest(model, order.by = mtcars$qsec)$statistic
power.t.test(power = 0.9, delta = 1, alternative = "one.sided")
ceiling(power.t.test(delta = 2, sd = 5, power = 0.8, type = "paired")$n)
power.t.test(n = c(10, 20, 40), delta = 1)$power
power.prop.test(n = 50, p1 = 0.5, p2 = 0.75)
power.prop.test(n = 25, p1 = 0.85, power = 0.85, tol = 1e-10)$p2
round(power.prop.test(n = 25, p2 = 0.15, power = 0.85)$p1, 3)

set.seed(2)
result <- boot(cars, function(d, i) cor(d$speed[i], d$dist[i]), R = 300)
boot.ci(result, type = c("perc", "bca"))
boot.ci(result, conf = 0.9, type = "bca")$bca[4:5]
boot.ci(result, type = "norm")$normal
result <- boot(cars$dist, function(d, i) c(mean(d[i]), var(d[i]) / 50), R = 200)
boot.ci(result)
boot.ci(result, type = "basic", index = 2)
