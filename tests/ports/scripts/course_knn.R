# k nearest neighbours
library(class)
data <- iris
normalize <- function(x) {
  return((x - min(x)) / (max(x) - min(x)))
}
data_n <- as.data.frame(lapply(data[1:4], normalize))
summary(data_n$Sepal.Length)
head(data_n, 3)

set.seed(123)
rows <- sample(nrow(data), 100)
train_x <- data_n[rows, ]
test_x <- data_n[-rows, ]
train_y <- data[rows, 5]
test_y <- data$Species[-rows]

pred <- knn(train = train_x, test = test_x, cl = train_y, k = 5)
table(pred, test_y)
mean(pred == test_y)

acc <- numeric(8)
for (k in 1:8) {
  p <- knn(train_x, test_x, train_y, k = k)
  acc[k] <- mean(p == test_y)
}
results <- data.frame(k = 1:8, accuracy = acc)
results
results[which.max(results$accuracy), ]
plot(results$k, results$accuracy, type = "b", xlab = "k", ylab = "Accuracy")

scaled <- scale(data[, -5])
var(scaled[, 1])
pred_z <- knn(scaled[rows, ], scaled[-rows, ], train_y, k = 7)
cat("Error rate:", mean(pred_z != test_y), "\n")
