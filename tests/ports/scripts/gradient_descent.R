## descente de gradient "à la main"
sigmoid<-function(z){1/(1+exp(-z))}
X<-as.matrix(cbind(1,scale(mtcars[,c("wt","hp")])));y<-mtcars$am
cost<-function(theta){p<-sigmoid(X%*%theta);-mean(y*log(p)+(1-y)*log(1-p))}
theta<-rep(0,ncol(X));hist<-numeric(0);it=0
while(it<200&&(it<2||abs(hist[it]-hist[it-1])>1e-5)){
	it=it+1
	theta=theta-0.5*t(X)%*%(sigmoid(X%*%theta)-y)/length(y)
	hist[it]=cost(theta)
	if(it%%50==0)cat("itération",it,": coût =",format(hist[it],digits=4),"\n")
}
theta;tail(hist,1)
euclid <- function(a, b) sqrt(sum((a - b)^2))
my.knn <- function(train, cl, point, k=3) {
  d <- apply(train, 1, euclid, b=point)
  votes <- table(cl[order(d)[1:k]])
  names(votes)[which.max(votes)]
}
my.knn(iris[,1:4], iris$Species, c(6,3,4.8,1.8)); my.knn(iris[,1:4], iris$Species, k=7, unlist(iris[1,1:4])); euclid(iris[1,1:4], iris[2,1:4])
entropy = function(p) { p = p[p>0]; -sum(p*log2(p)) }
entropy(prop.table(table(iris$Species)))
fib <- c(1,1); for (i in 3:15) fib <- c(fib, fib[i-1]+fib[i-2]); fib
