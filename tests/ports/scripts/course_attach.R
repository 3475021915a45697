# Lab: simple and multiple regression
library(MASS)
names(Boston)
attach(Boston)
mean(medv)
sd(lstat)
cor(lstat, medv)
lm.fit <- lm(medv ~ lstat)
lm.fit
summary(lm.fit)
coef(lm.fit)
confint(lm.fit)
predict(lm.fit, data.frame(lstat = c(5, 10, 15)), interval = "confidence")
plot(lstat, medv, pch = 20)
abline(lm.fit, lwd = 3, col = "red")
plot(predict(lm.fit), residuals(lm.fit))
which.max(hatvalues(lm.fit))

lm.fit2 <- lm(medv ~ lstat + I(lstat^2))
anova(lm.fit, lm.fit2)
summary(lm.fit2)$r.squared
summary(lm.fit2)$sigma
lm.fit2$coefficients
rss <- sum(lm.fit2$residuals^2)
rss / lm.fit2$df.residual

train <- (age < 90)
Boston.old <- Boston[!train, ]
dim(Boston.old)
medv.old <- medv[!train]
fit <- lm(medv ~ rm + crim, data = Boston, subset = train)
mean((medv.old - predict(fit, Boston.old))^2)
table(chas)
tapply(medv, chas, median)
detach(Boston)
with(mtcars, cor(mpg, wt))
with(mtcars, tapply(mpg, cyl, mean))
