states=row.names(USArrests)
apply(USArrests, 2, var)
pr.out=prcomp(USArrests, scale=TRUE)
names(pr.out); pr.out; pr.out$center; pr.out$scale; pr.out$rotation; dim(pr.out$x); head(pr.out$x,3)
biplot(pr.out, scale=0)
pr.out$rotation=-pr.out$rotation
pr.out$x=-pr.out$x
biplot(pr.out, scale=0)
pr.var=pr.out$sdev^2
pve=pr.var/sum(pr.var); pve
plot(cumsum(pve), xlab="Principal Component", ylab="Cumulative Proportion", ylim=c(0,1),type='b')
p <- prcomp(iris[,1:4], center=TRUE, scale.=TRUE); summary(p)$importance[2,]; head(p$x,2); predict(p,newdata=tail(iris,2)); plot(p); screeplot(p,type="l")
Cols=function(vec){ cols=rainbow(length(unique(vec))); return(cols[as.numeric(as.factor(vec))]) }
plot(p$x[,1:2], col=Cols(iris$Species), pch=19,xlab="Z1",ylab="Z2")
round(abs(cmdscale(dist(USArrests[1:4,]))),2)
