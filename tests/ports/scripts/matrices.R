M <- matrix(c(2,1,1,3,0,1,4,2,5), 3, dimnames=list(c("a","b","c"),c("x","y","z")))
M; t(M); M %*% M; solve(M); det(M); diag(M); diag(2); M["a",]; M[,"y",drop=FALSE]; M[M>2]; M>1
apply(M,1,sum); apply(M,2,range); apply(M,c(1,2),function(v) v*2); apply(M,1,function(r) r/sum(r)); rowMeans(M); colSums(M)
rbind(M,total=colSums(M)); cbind(1:3,c(2.5,1,0)); x <- 1:2; y <- c(4,5); cbind(x,y); rbind(x,y,x+y); cbind(a=1,b=c("u","v"))
e <- eigen(cov(iris[,1:4])); e$values; round(abs(e$vectors),3); solve(M, c(1,2,3)); crossprod(M); outer(1:3,1:2); 1:3 %*% 1:3
M[2,2] <- NA; M[1,] <- 0; M; upper.tri(diag(3)); which(M==5, arr.ind=TRUE); sweep(M,2,c(1,2,3)); scale(matrix(c(1,2,3,4,6,8),3))
X <- cbind(1, cars$speed); beta <- solve(t(X)%*%X) %*% t(X) %*% cars$dist; beta; dim(beta); as.vector(beta)
array(1:12,c(2,3,2)); Z <- matrix(0,12,2); tail(Z,2); head(Z,2); Z; colnames(Z) <- c("p","q"); str(Z); class(Z); dimnames(M); max.col(M[3:3,,drop=F]); as.matrix(head(iris,2)); summary(Z)
