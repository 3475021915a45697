fligner.test(weight ~ feed, data = chickwts); fligner.test(mtcars$mpg, mtcars$cyl)
mood.test(len ~ supp, data = ToothGrowth); mood.test(women$height, cars$speed * 4, alternative = "less")
prop.trend.test(c(15, 10, 5), c(30, 31, 32), c(1, 2, 5))
poisson.test(10, 2, r = 3, alternative = "g"); poisson.test(3, 4, 2); poisson.test(9, r = 4.5)$p.value; poisson.test(0)
poisson.test(c(12, 30), c(100, 130), conf.level = 0.9)
mantelhaen.test(Titanic[1:3, , 2, ]); mantelhaen.test(aperm(Titanic[, , 2, ], c(2, 3, 1)))
mantelhaen.test(mtcars$am, mtcars$vs, mtcars$mpg > 19, alternative = "less", correct = FALSE)
pairwise.wilcox.test(chickwts$weight, chickwts$feed, "BH", exact = FALSE)
pairwise.prop.test(c(a = 15, b = 10, c = 25), c(40, 41, 42)); pairwise.prop.test(table(mtcars$cyl, mtcars$am), p.adjust.method = "bonf")
power.anova.test(3, 8, 2, 5); power.anova.test(3, between.var = 2, within.var = 9, power = 0.9)$n
p.adjust.methods

ftable(HairEyeColor); ftable(Sex + Hair ~ Eye, HairEyeColor); flat <- ftable(am ~ cyl + vs, data = mtcars); flat
ftable(flat, row.vars = "am"); with(mtcars, ftable(gear, am, vs)); as.table(flat)[, , 1]
round(prop.table(flat, 1), 2); summary(xtabs(~ am + vs, mtcars))
xtabs(cbind(mpg, wt) ~ am, mtcars); xtabs(~cyl, mtcars, subset = am == 1)
gaps <- data.frame(g = c("a", "b", NA, "b"), n = c(1, NA, 3, 4))
is.na(xtabs(n ~ g, gaps)[["b"]]); xtabs(n ~ g, gaps, na.rm = TRUE); xtabs(~g, gaps, addNA = TRUE)
na.action(na.omit(c(1, NA))); inherits(try(na.fail(gaps), silent = TRUE), "try-error"); na.fail(1:2)
gaps[cbind(c(1, 4), 2)] <- c(7, 8); gaps
polished <- medpolish(VADeaths); polished; plot(polished)
