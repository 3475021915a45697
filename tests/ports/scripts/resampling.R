library(ISLR2); library(boot)
set.seed(1)
train=sample(392,196)
lm.fit=lm(mpg~horsepower,data=Auto,subset=train)
attach(Auto)
mean((mpg-predict(lm.fit,Auto))[-train]^2)
glm.fit=glm(mpg~horsepower,data=Auto)
cv.err=cv.glm(Auto,glm.fit)
cv.err$delta
set.seed(17)
cv.error.10=rep(0,4)
for (i in 1:4){
 glm.fit=glm(mpg~poly(horsepower,i),data=Auto)
 cv.error.10[i]=cv.glm(Auto,glm.fit,K=10)$delta[1]
 }
cv.error.10
alpha.fn=function(data,index){
 X=data$X[index]
 Y=data$Y[index]
 return((var(Y)-cov(X,Y))/(var(X)+var(Y)-2*cov(X,Y)))
 }
alpha.fn(Portfolio,sample(100,100,replace=T))
boot(Portfolio,alpha.fn,R=200)
boot.fn=function(data,index)
 return(coef(lm(mpg~horsepower,data=data,subset=index)))
boot.fn(Auto,1:392)
b <- boot(Auto,boot.fn,50); b; b$t0; sd(b$t[,2])
Auto[32:34,]
store=rep(NA, 2000); for(i in 1:2000) store[i]=sum(sample(1:100, rep=TRUE)==4)>0
mean(store)
mean(replicate(50, {s <- sample(mpg, replace=TRUE); median(s)}))
