# Training and comparing models with caret
library(caret)
dataset <- iris
colnames(dataset) <- c("sl", "sw", "pl", "pw", "species")
set.seed(7)
inTrain <- createDataPartition(dataset$species, p = 0.8, list = FALSE)
training <- dataset[inTrain, ]
testing <- dataset[-inTrain, ]
dim(training)
sapply(training, class)
levels(training$species)
percentage <- prop.table(table(training$species)) * 100
cbind(freq = table(training$species), percentage = percentage)

control <- trainControl(method = "cv", number = 5)
set.seed(7)
fit.lda <- train(species ~ ., data = training, method = "lda", trControl = control)
print(fit.lda)
set.seed(7)
fit.knn <- train(species ~ ., data = training, method = "knn", trControl = control,
                 preProcess = c("center", "scale"), tuneGrid = expand.grid(k = c(3, 5, 7)))
fit.knn$bestTune
max(fit.knn$results$Accuracy)

predictions <- predict(fit.lda, testing)
cm <- confusionMatrix(predictions, testing$species)
cm$table
cm$overall["Accuracy"]

set.seed(1)
folds <- createFolds(mtcars$mpg, k = 4)
errors <- c()
for (fold in folds) {
  m <- lm(mpg ~ wt + hp, data = mtcars[-fold, ])
  held <- mtcars[fold, ]
  errors <- c(errors, RMSE(predict(m, held), held$mpg))
}
mean(errors)
