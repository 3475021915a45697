# Validation set and k-fold cross-validation by hand
cars <- mtcars[, c("mpg", "hp", "wt", "qsec")]
round(cor(cars), 2)
pairs(cars)

set.seed(10)
train <- sample(1:nrow(cars), nrow(cars) / 2)
fit <- lm(mpg ~ hp, data = cars, subset = train)
mean((cars$mpg - predict(fit, cars))[-train]^2)

k <- 4
cars <- cars[sample(nrow(cars)), ]
folds <- cut(seq(1, nrow(cars)), breaks = k, labels = FALSE)
mse <- matrix(NA, k, 3)
for (i in 1:k) {
  test_rows <- which(folds == i)
  test <- cars[test_rows, ]
  learn <- cars[-test_rows, ]
  for (degree in 1:3) {
    model <- lm(mpg ~ poly(hp, degree), data = learn)
    pred <- predict(model, newdata = test)
    mse[i, degree] <- mean((test$mpg - pred)^2)
  }
}
colMeans(mse)
which.min(colMeans(mse))

full <- lm(mpg ~ ., data = cars)
best <- step(full, direction = "backward", trace = 0)
summary(best)$adj.r.squared
summary(best)$coefficients
AIC(best)
cars$fitted <- best$fitted.values
cars$residual <- resid(best)
head(cars[order(-abs(cars$residual)), ], 3)
rmse <- sqrt(mean(cars$residual^2))
cat("RMSE:", round(rmse, 2), "\n")
