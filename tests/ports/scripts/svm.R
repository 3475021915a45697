set.seed(1)
x=matrix(rnorm(20*2), ncol=2)
y=c(rep(-1,10), rep(1,10))
x[y==1,]=x[y==1,] + 1
plot(x, col=(3-y))
dat=data.frame(x=x, y=as.factor(y))
library(e1071)
svmfit=svm(y~., data=dat, kernel="linear", cost=10,scale=FALSE)
plot(svmfit, dat)
svmfit$index
summary(svmfit)
set.seed(1)
tune.out=tune(svm,y~.,data=dat,kernel="linear",ranges=list(cost=c(0.001, 0.01, 0.1, 1,5,10,100)))
summary(tune.out)
bestmod=tune.out$best.model; tune.out$best.parameters; tune.out$best.parameters$cost
ypred=predict(bestmod,dat); ypred
table(predict=ypred, truth=dat$y)
fitted=attributes(predict(svmfit,dat[1:3,],decision.values=TRUE))$decision.values; fitted
model <- svm(iris[,1:4], iris$Species); table(predict(model,iris[1:4]),iris[,5])
tuned <- tune(svm,train.x=iris[1:4],train.y=iris[,5],kernel='radial',ranges=list(cost=10^(0:1), gamma=c(.5,1))); tuned
classifier = svm(formula = Species ~ ., data = iris, type = 'C-classification', kernel = 'polynomial', degree=2); classifier
