# Classification template: SVM and naive Bayes
dataset = read.csv('passengers.csv')
dataset = dataset[c(2, 4, 5, 8)]
dataset$Age = ifelse(is.na(dataset$Age), mean(dataset$Age, na.rm = TRUE), dataset$Age)
dataset$Survived = factor(dataset$Survived, levels = c(0, 1))

library(caTools)
set.seed(123)
split = sample.split(dataset$Survived, SplitRatio = 0.75)
training_set = subset(dataset, split == TRUE)
test_set = subset(dataset, split == FALSE)

# Feature scaling
training_set[-4] = scale(training_set[-4])
test_set[, 1:3] = scale(test_set[, 1:3])

library(e1071)
classifier = svm(formula = Survived ~ ., data = training_set, type = 'C-classification', kernel = 'linear')
y_pred = predict(classifier, newdata = test_set[-4])
cm = table(test_set[, 4], y_pred)
cm
(cm[1, 1] + cm[2, 2]) / sum(cm)

bayes = naiveBayes(x = training_set[-4], y = training_set$Survived)
y_bayes = predict(bayes, newdata = test_set[-4])
table(test_set$Survived, y_bayes)

library(MASS)
lda.fit = lda(Survived ~ Age + Fare, data = training_set)
lda.fit$prior
lda.pred = predict(lda.fit, test_set)
lda.class = lda.pred$class
mean(lda.class == test_set$Survived)
sum(lda.pred$posterior[, 1] >= 0.5)
