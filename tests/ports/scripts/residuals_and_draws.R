library(car); library(MASS); library(caret)
# car's tests of residuals
m <- lm(mpg ~ wt + hp, mtcars)
outlierTest(m)
outlierTest(lm(medv ~ ., Boston))
outlierTest(lm(y ~ x, data.frame(x = 1:20, y = c(rep(c(0, 1), 9), 0, 0.9))))
outlierTest(glm(am ~ wt, binomial, mtcars))$p
ncvTest(m)
ncvTest(m, ~ wt + hp)
ncvTest(lm(mpg ~ wt, mtcars, weights = hp))$p
set.seed(1)
durbinWatsonTest(m)
durbinWatsonTest(m, max.lag = 2, reps = 200, alternative = "positive")
durbinWatsonTest(m, reps = 200, alternative = "negative")$p
dwt(resid(m))

# Choosing among three classes uses up random numbers
set.seed(1)
table(predict(lda(Species ~ ., iris))$class); runif(1)
table(predict(qda(Species ~ ., iris), iris)$class); runif(1)
table(predict(polr(factor(gear) ~ wt, mtcars))); runif(1)
table(predict(nnet::multinom(Species ~ Petal.Width, iris, trace = FALSE), iris)); runif(1)

# caret scales the indicators of a factor too
set.seed(1)
train(Sepal.Length ~ ., iris, method = "knn", preProcess = c("center", "scale"),
      trControl = trainControl("cv", 3), tuneGrid = data.frame(k = c(5, 9)))

ar(lh, order.max = 2)
ar.ols(lh, order.max = 2)
levels(reorder(factor(airquality$Month), airquality$Ozone, median, na.rm = TRUE))
