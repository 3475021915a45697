library(forecast)
level <- ses(Nile, h = 3, alpha = 0.3)
level; round(level$model$aicc, 2); level$method
fit <- ets(Nile)
fit$method; round(coef(fit)[1], 2); round(fit$aic, 1); round(accuracy(fit)[, "RMSE"])
round(forecast(Nile, h = 2)$upper, -1)
round(holt(WWWusage, h = 3, damped = TRUE)$mean)
hw(UKgas, seasonal = "multiplicative")$method
plot(fit); plot(forecast(fit))
library(ranger)
forest <- ranger(Species ~ ., data = iris, num.trees = 50, importance = "impurity")
forest$mtry; forest$treetype; forest$prediction.error < 0.1; sum(forest$confusion.matrix)
names(sort(importance(forest)))[1]
found <- predict(forest, data = iris[c(1, 51, 101), ])
found; found$predictions
ranger(mpg ~ ., data = mtcars, num.trees = 50)$r.squared > 0.6
