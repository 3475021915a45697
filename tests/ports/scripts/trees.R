library(rpart)
library(rpart.plot)
str(kyphosis)
set.seed(3)
tree <- rpart(Kyphosis ~ . , method='class', data= kyphosis, control = rpart.control(minsplit=10, cp=0.001))
printcp(tree)
plotcp(tree)
plot(tree, uniform=TRUE, main="Main Title")
text(tree, use.n=TRUE, all=TRUE)
prp(tree, extra=1)
best <- tree$cptable[which.min(tree$cptable[,"xerror"]),"CP"]; best
pruned <- prune(tree, cp=0.05); print(pruned)
head(predict(tree)); tree$variable.importance
tree.preds <- as.data.frame(predict(tree,kyphosis))
joiner <- function(x){
    if (x>=0.5){
        return('Yes')
    }else{
        return("No")
    }
}
tree.preds$ill <- sapply(tree.preds$present,joiner)
table(tree.preds$ill,kyphosis$Kyphosis)
reg <- rpart(mpg~wt+hp,mtcars,method="anova"); predict(reg,mtcars[1:3,]); summary(reg)
am <- rpart(am~wt,mtcars,method="class"); predict(am,mtcars[1:3,],type="class")
