# Predicting house prices: a tree against a linear model
library(MASS)
library(rpart)
library(ggplot2)
housing <- Boston
any(is.na(housing))
housing <- housing[, !(names(housing) %in% c("black", "zn"))]
housing <- housing[housing$medv < 50, ]
num.cols <- sapply(housing, is.numeric)
correlations <- cor(housing[, num.cols])
round(correlations[, "medv"], 2)
housing$chas <- factor(housing$chas, labels = c("no", "yes"))
housing$rad <- as.numeric(as.character(housing$rad))

set.seed(101)
smp_size <- floor(0.7 * nrow(housing))
train_ind <- sample(seq_len(nrow(housing)), size = smp_size)
train <- housing[train_ind, ]
test <- housing[-train_ind, ]

rmse <- function(actual, predicted) {
  sqrt(mean((actual - predicted)^2))
}
linear <- lm(log(medv) ~ lstat + rm + chas, data = train)
tree <- rpart(medv ~ ., data = train, method = "anova")
tree$variable.importance
test$linear <- exp(predict(linear, test))
test$tree <- predict(tree, test)
scores <- data.frame(model = c("linear", "tree"),
                     rmse = c(rmse(test$medv, test$linear), rmse(test$medv, test$tree)))
print(scores)

SSE <- sum((test$tree - test$medv)^2)
SST <- sum((mean(train$medv) - test$medv)^2)
1 - SSE / SST
results <- cbind(test$tree, test$medv)
colnames(results) <- c("predicted", "actual")
results <- as.data.frame(results)
head(results)
ggplot(results, aes(actual, predicted)) + geom_point(alpha = 0.5) + geom_abline(color = "red")
