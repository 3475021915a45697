library(e1071); library(nnet)
nb <- naiveBayes(Species~., data=iris); nb
predict(nb, iris[c(1,71),-5], type="raw"); predict(nb, iris[c(1,71),]); nb$apriori
nb2 = naiveBayes(x = iris[-5], y = iris$Species); table(predict(nb2, newdata = iris[-5]))
m <- multinom(Species~Sepal.Width, data=iris); m; predict(m, iris[1:2,], type="probs"); predict(m, iris[1:2,]); round(summary(m)$coefficients/summary(m)$standard.errors,2)
set.seed(1); nn <- nnet(Species~., data=iris, size=2, decay=.1, maxit=30, trace=FALSE); nn
table(predict(nn, iris, type="class")); round(predict(nn, iris[1:2,]),3)
library(neuralnet)
maxs <- apply(mtcars, 2, max); mins <- apply(mtcars, 2, min)
scaled <- as.data.frame(scale(mtcars, center = mins, scale = maxs - mins))
n <- names(scaled)[c(1,4,6)]
f <- as.formula(paste("mpg ~", paste(n[!n %in% "mpg"], collapse = " + "))); f
set.seed(2); net <- neuralnet(f,data=scaled,hidden=c(3,2),linear.output=TRUE)
out <- compute(net,scaled[1:3,c(4,6)]); round(out$net.result,3); plot(net)
