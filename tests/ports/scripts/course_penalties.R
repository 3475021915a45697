# Ridge, lasso and best subsets
library(glmnet)
library(leaps)
sum(is.na(airquality$Ozone))
Air <- na.omit(airquality)
dim(Air)

regfit <- regsubsets(Ozone ~ ., data = Air, nvmax = 5)
reg.summary <- summary(regfit)
reg.summary$rsq
which.min(reg.summary$bic)
plot(reg.summary$cp, xlab = "Variables", ylab = "Cp", type = "l")
coef(regfit, 3)

x <- model.matrix(Ozone ~ ., Air)[, -1]
y <- Air$Ozone
set.seed(1)
train <- sample(1:nrow(x), 70)
test <- (-train)
y.test <- y[test]

grid <- 10^seq(3, -2, length = 30)
ridge.mod <- glmnet(x[train, ], y[train], alpha = 0, lambda = grid)
ridge.pred <- predict(ridge.mod, s = 4, newx = x[test, ])
round(mean((ridge.pred - y.test)^2), 1)

cv.out <- cv.glmnet(x[train, ], y[train], alpha = 1, nfolds = 5)
bestlam <- cv.out$lambda.min
bestlam
lasso.pred <- predict(cv.out, s = bestlam, newx = x[test, ])
round(mean((lasso.pred - y.test)^2), 1)
