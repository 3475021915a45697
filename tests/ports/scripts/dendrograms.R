# A dendrogram as a list of branches.
d <- as.dendrogram(hclust(dist(USArrests[1:8, ]), "average"))
d
str(d)
str(d, max.level = 1)
length(d)
d[[2]]
d[[2]][[1]]
labels(d[[2]])
order.dendrogram(d[[1]])
attr(d, "height")
attr(d, "members")
attr(d[[2]], "midpoint")
plot(d[[2]])
str(reorder(d, 8:1))
labels(reorder(d, c(3, 9, 1, 4, 7, 2, 8, 5), mean))
labels(reorder(d, c(3, 9, 1, 4, 7, 2, 8, 5), agglo.FUN = max))
as.hclust(reorder(d, 8:1))$order
e <- as.dendrogram(hclust(dist(c(1, 3, 10))))
str(e)
e[[1]]
attr(e[[1]], "leaf")

a <- aov(yield ~ N * P + Error(block), npk)
names(a)
coef(a[[3]])

library(MASS)
plot(corresp(caith, nf = 2), type = "rows")
