library(FactoMineR)
res <- PCA(iris, ind.sup = 1:2, quanti.sup = 4, quali.sup = 5, graph = FALSE)
summary(res, nbelements = 3, ncp = 2)
round(res$eig, 3)
res$var$coord
res$quali.sup$v.test
head(res$ind$contrib[, 1:2], 3)
names(res$var)
predict(res, iris[51:52, ])$coord
plot(res)
plot.PCA(res, choix = "var")
plot.PCA(res, habillage = 5)

counts <- table(mtcars$cyl, mtcars$carb)
afc <- CA(counts, graph = FALSE)
afc
afc$col$cos2
afc$row$inertia

cars <- data.frame(cyl = factor(mtcars$cyl), gear = factor(mtcars$gear), am = factor(mtcars$am), mpg = mtcars$mpg)
acm <- MCA(cars, ncp = 3, quanti.sup = 4, graph = FALSE)
acm$var$eta2
acm$quanti.sup

groups <- HCPC(PCA(USArrests, graph = FALSE), nb.clust = -1, graph = FALSE)
table(groups$data.clust$clust)
groups$desc.var$quanti.var
groups$desc.var$quanti$`1`
groups$desc.ind$para
groups$desc.ind$dist$`2`
groups$call$t$nb.clust
plot.HCPC(groups, choice = "tree")
