# A synthetic split plot, and multivariate tests.
set.seed(4)
d <- expand.grid(dose = c("low", "mid", "high"), variety = c("A", "B"), block = paste0("b", 1:4))
d$y <- rnorm(24, 10) + as.numeric(d$dose) + rep(rnorm(8), each = 3)
m <- aov(y ~ dose * variety + Error(block/variety), data = d)
m
s <- summary(m)
s
names(s)
s[["Error: Within"]][[1]][["Pr(>F)"]][1]
s$`Error: block:variety`[[1]]$Df
coef(m)
coef(m)$Within
summary(m$Within)
model.tables(m, se = TRUE)
with(d, interaction.plot(dose, variety, y))
interaction.plot(d$dose, d$variety, d$y, fun = median, type = "b", col = 1:2, xlab = "Dose", trace.label = "Variety")

a <- aov(y ~ dose * variety, data = d)
summary(a, split = list(dose = list(first = 1, second = 2)))
summary(a, split = list(dose = list(both = 1:2)), expand.split = FALSE)
tables <- model.tables(a, type = "means", se = TRUE)
tables
round(tables$tables$dose[["mid"]], 3)

v <- manova(cbind(Sepal.Length, Petal.Length) ~ Species, data = iris)
summary(v)
summary(v, test = "Wilks")$stats
summary(v)$SS$Residuals
summary.aov(v)
Y <- as.matrix(iris[, 1:3])
summary(manova(Y ~ iris$Species), test = "Roy")
big <- lm(cbind(mpg, hp) ~ wt + qsec, data = mtcars)
anova(big)
anova(lm(cbind(mpg, hp) ~ wt, data = mtcars), big, test = "Wilks")

l <- lm(weight ~ group, PlantGrowth)
summary(aov(l))
TukeyHSD(aov(l))
summary(l, correlation = TRUE)$correlation
