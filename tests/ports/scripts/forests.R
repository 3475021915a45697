library(randomForest); library(gbm)
set.seed(1)
ind <- sample(2,nrow(iris),replace=TRUE,prob=c(0.7,0.3))
trainData <- iris[ind==1,]; testData <- iris[ind==2,]
rf <- randomForest(Species~.,data=trainData,ntree=100,proximity=TRUE,importance=TRUE)
# R's forest is another draw, so only what does not depend on the draw is printed
rf$ntree; rf$mtry; rf$type; dimnames(importance(rf)); dim(rf$confusion); colnames(rf$err.rate); class(rf)
plot(rf); varImpPlot(rf)
pred <- predict(rf,newdata=testData); head(pred,3); mean(pred==testData$Species) > .85
rf2 <- randomForest(x=mtcars[-1],y=mtcars$mpg,ntrees=20); length(rf2$mse); names(predict(rf2,mtcars[1:2,-1]))
boost=gbm(Sepal.Length~.,data=iris,distribution="gaussian",n.trees=200,interaction.depth=2,verbose=F)
summary(boost)$var[1]; round(predict(boost,newdata=iris[1:2,],n.trees=200))
