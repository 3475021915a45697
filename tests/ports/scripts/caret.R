library(caret)
set.seed(998)
inTraining <- createDataPartition(iris$Species, p = .75, list = FALSE); head(inTraining,3)
training <- iris[ inTraining,]; testing  <- iris[-inTraining,]
fitControl <- trainControl(method = "cv", number = 5)
set.seed(1); fit <- train(Species ~ ., data = training, method = "lda", trControl = fitControl); fit
pred <- predict(fit, testing); cm <- confusionMatrix(pred, testing$Species); cm; cm$overall["Accuracy"]; cm$table; cm$byClass[,1]
set.seed(1); tr <- train(Species ~ ., data = training, method = "rpart", trControl = fitControl, tuneGrid=expand.grid(cp=c(.01,.5))); tr$bestTune; tr$results
pp <- preProcess(training[,-5], method=c("center","scale")); head(predict(pp,testing),2)
set.seed(2); folds <- createFolds(mtcars$mpg, k=3); sapply(folds,length); cv = lapply(folds, function(x) { m <- lm(mpg~wt,mtcars[-x,]); RMSE(predict(m,mtcars[x,]),mtcars$mpg[x]) }); mean(as.numeric(cv))
confusionMatrix(table(factor(mtcars$vs),factor(mtcars$am)))$byClass[1:2]; postResample(1:3,c(1.5,2,2))
library(pROC); ro <- roc(mtcars$am, mtcars$wt); auc(ro); plot(ro)
