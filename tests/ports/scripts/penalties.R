library(ISLR2); library(glmnet)
Hitters=na.omit(Hitters)
x=model.matrix(Salary~.,Hitters)[,-1]
y=Hitters$Salary
grid=10^seq(10,-2,length=100)
ridge.mod=glmnet(x,y,alpha=0,lambda=grid)
dim(coef(ridge.mod))
ridge.mod$lambda[50]
coef(ridge.mod)[,50]
sqrt(sum(coef(ridge.mod)[-1,60]^2))
predict(ridge.mod,s=50,type="coefficients")[1:20,]
set.seed(1)
train=sample(1:nrow(x), nrow(x)/2)
test=(-train)
lasso.mod=glmnet(x[train,],y[train],alpha=1,lambda=grid)
plot(lasso.mod, xvar="lambda", label=TRUE)
cv.out=cv.glmnet(x[train,],y[train],alpha=1)
plot(cv.out)
(bestlam=cv.out$lambda.min)
lasso.pred=predict(lasso.mod,s=bestlam,newx=x[test,])
mean((lasso.pred-y[test])^2); head(lasso.pred,3)
coef(cv.out); coef(cv.out,s="lambda.min")
lasso.coef=predict(lasso.mod,type="coefficients",s=bestlam)[1:20,]
lasso.coef[lasso.coef!=0]
fit <- glmnet(as.matrix(iris[51:150,1:4]),factor(iris$Species[51:150]),family="binomial",lambda=.05)
table(predict(fit,as.matrix(iris[51:150,1:4]),type="class"))
