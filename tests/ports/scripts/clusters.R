set.seed(2)
x=matrix(rnorm(50*2), ncol=2)
x[1:25,1]=x[1:25,1]+3
x[1:25,2]=x[1:25,2]-4
km.out=kmeans(x,2,nstart=20)
km.out$cluster; km.out
plot(x, col=(km.out$cluster+1), main="K-Means Clustering Results with K=2", xlab="", ylab="", pch=20, cex=2)
points(km.out$centers, pch=8, cex=3)
hc.complete=hclust(dist(x), method="complete"); hc.single=hclust(dist(x), method="single")
par(mfrow=c(1,2))
plot(hc.complete,main="Complete Linkage", xlab="", sub="", cex=.9); abline(h=5,col="red")
plot(hc.single, hang=-1, labels=paste0("p",1:50))
cutree(hc.complete, 2); table(cutree(hc.single, h=1)); head(hc.single$merge); hc.single$order[1:5]
x=matrix(rnorm(4*3), ncol=3); dd=as.dist(1-cor(t(x))); dd; hclust(dd); round(dist(x),2); as.matrix(dist(x))[1:2,]
wcss = vector()
for (i in 1:4) wcss[i] = sum(kmeans(iris[3:4], i)$withinss)
wcss
kmeans = kmeans(x = iris[3:4], centers = 3); kmeans$centers; table(kmeans$cluster, iris$Species)
library(cluster); clusplot(iris[3:4], kmeans$cluster, lines = 0, shade = TRUE, color = TRUE, labels = 2)
head(cutree(hclust(dist(USArrests)),3))
summary(km.out); head(silhouette(km.out$cluster, dist(1:50))[, 3])
