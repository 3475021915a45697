x = c(1,3,2,5)
y <- c(1,4,3) ; length(x);length(y)
ls()
rm(x,y)
ls()
x=matrix(data=c(1,2,3,4), nrow=2, ncol=2)
x
matrix(c(1,2,3,4),2,2,byrow=TRUE)
sqrt(x); x^2
set.seed(1303)
rnorm(12)
y=rnorm(100)
mean(y);var(y);sqrt(var(y));sd(y)
x=seq(-pi,pi,length=20)
y=x
f=outer(x,y,function(x,y)cos(y)/(1+x^2))
contour(x,y,f)
contour(x,y,f,nlevels=45,add=T)
fa=(f-t(f))/2
image(x,y,fa)
A=matrix(1:16,4,4)
A[2,3];A[c(1,3),c(2,4)];A[1:2,];A[1,];A[-c(1,3),];A[-c(1,3),-c(1,3,4)]
dim(A)
pdf("Figure.pdf")
plot(x,y,col="green")
dev.off() -> closed
