library(cluster)
p <- princomp(USArrests, cor = TRUE)
summary(p)
loadings(p)
head(p$scores, 2)
p$sdev^2
f <- factanal(mtcars[, 1:7], 2, scores = "regression", rotation = "promax")
f$loadings
round(f$uniquenesses, 3)
round(f$PVAL, 3)
m <- pam(USArrests[1:12, ], 3)
summary(m)
m$medoids
m$silinfo$avg.width
table(m$clustering)
d <- daisy(iris[c(1, 2, 51, 52, 101, 102), ], metric = "gower")
d
g <- pam(d, 2)
g
g$medoids
round(as.matrix(d)[1, ], 3)
cutree(hclust(d), 2)
summary(pam(women, 2))
pam(dist(as.matrix(unname(cars))), 2)$id.med
