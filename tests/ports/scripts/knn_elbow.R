library(class)
options(digits=4, scipen=10)
normalize <- function(x) { return ((x - min(x)) / (max(x) - min(x))) }
iris_n <- as.data.frame(lapply(iris[1:4], normalize)); summary(iris_n$Sepal.Length)
set.seed(9850); gp <- runif(nrow(iris)); iris_n <- iris_n[order(gp),]; target <- iris$Species[order(gp)]
predicted = NULL; error.rate = NULL
for(i in 1:8){
    set.seed(101)
    predicted = knn(iris_n[1:120,],iris_n[121:150,],target[1:120],k=i)
    error.rate[i] = mean(target[121:150] != predicted)
}
print(error.rate); k.values <- 1:8; error.df <- data.frame(error.rate,k.values); error.df[error.df$error.rate==min(error.df$error.rate),]
knn(train=iris_n[1:120,], test=iris_n[121:123,], cl=target[1:120], k=5, prob=TRUE); 1e-8; 1e9; pi*1000
folds <- cut(seq(1,nrow(iris)),breaks=5,labels=FALSE); which(folds==2,arr.ind=TRUE)[1:3]; floor(0.75*nrow(iris))
