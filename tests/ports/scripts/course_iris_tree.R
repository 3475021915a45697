# Decision tree and random forest on the iris data
library(rpart)
library(randomForest)
data(iris)
str(iris)
summary(iris)
dim(iris)
names(iris)
head(iris)
table(iris$Species)

set.seed(1234)
ind <- sample(2, nrow(iris), replace = TRUE, prob = c(0.7, 0.3))
trainData <- iris[ind == 1, ]
testData <- iris[ind == 2, ]
nrow(trainData)
prop.table(table(trainData$Species))

myFormula <- Species ~ Sepal.Length + Sepal.Width + Petal.Length + Petal.Width
iris_tree <- rpart(myFormula, data = trainData, control = rpart.control(minsplit = 10))
print(iris_tree)
iris_tree$cptable
opt <- which.min(iris_tree$cptable[, "xerror"])
cp <- iris_tree$cptable[opt, "CP"]
pruned <- prune(iris_tree, cp = cp)

pred <- predict(pruned, newdata = testData, type = "class")
cm <- table(Predicted = pred, Actual = testData$Species)
cm
accuracy <- sum(diag(cm)) / sum(cm)
print(paste("Accuracy:", round(accuracy, 3)))
sum(pred == testData[, 5]) / length(pred)

rf <- randomForest(Species ~ ., data = trainData, ntree = 50)
rfPred <- predict(rf, testData[, -5])
length(rfPred)
mean(rfPred != testData$Species) < 0.2
plot(iris$Petal.Length, iris$Petal.Width, col = iris$Species, pch = 19, main = "Iris")
