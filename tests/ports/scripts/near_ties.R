library(caret)
odd <- seq(1, 150, 2)
halves <- trainControl(method = "cv", number = 2)
for (k in c(1, 2, 3, 5)) {
  classes <- train(Species ~ Sepal.Length + Sepal.Width, iris[odd, ], method = "knn", trControl = halves, tuneGrid = data.frame(k = k))
  numbers <- train(Petal.Length ~ Sepal.Length + Sepal.Width, iris[odd, ], method = "knn", trControl = halves, tuneGrid = data.frame(k = k))
  cat(k, sum(predict(classes, iris[-odd, ], type = "prob")[, 2] * 1:75), sum(predict(numbers, iris[-odd, ]) * 1:75), "\n")
}

# The first intercept is a mean, whose last bit decides how an exact half prints.
library(glmnet)
for (n in 27:32) cat(sprintf("%.15f", glmnet(as.matrix(mtcars[1:n, 5:6]), mtcars$mpg[1:n])$a0[1]), "\n")

# The last bits of the centres and scales decide which rows tie
steps <- c("center", "scale")
set.seed(1)
train(eruptions ~ waiting, faithful, method = "knn", preProcess = steps, trControl = trainControl("cv", 5))$results$RMSE
set.seed(5)
hearts <- train(Hwt ~ Bwt + Sex, MASS::cats, method = "knn", preProcess = steps, trControl = trainControl("cv", 4))
hearts$results$RMSE
predict(hearts, MASS::cats[c(2, 60, 140), ])
