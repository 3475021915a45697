# Tools around clusters, neighbours, forests, the bootstrap and caret.
suppressMessages({library(cluster); library(dbscan); library(e1071); library(nnet); library(class); library(boot)})
suppressMessages({library(randomForest); library(caret); library(pROC)})
tree <- hclust(dist(USArrests[1:7, ]), "average")
cophenetic(tree); d <- as.dendrogram(tree); d; order.dendrogram(d); plot(d); as.hclust(d)$height
plot(tree); groups <- rect.hclust(tree, k = 3); groups
states <- as.matrix(USArrests[1:12, ]); nest <- agnes(states); nest; nest$merge; nest$height; cutree(nest, 3); pltree(nest)
agnes(dist(mtcars), method = "ward")$ac; agnes(USArrests, metric = "manhattan", stand = TRUE, method = "complete")$order
x <- as.matrix(iris[, 1:4]); found <- dbscan(x, .42, minPts = 5); found; found$cluster
dbscan(scale(faithful), .15, 8)$cluster; dbscan(x, .42, borderPoints = FALSE)
head(kNNdist(x, 3)); kNNdistplot(x, k = 4); mclust::adjustedRandIndex(found$cluster, iris$Species)
FNN::knn.reg(USArrests[, 2:4], y = USArrests$Murder); FNN::knn.reg(USArrests[-1, 2:4], USArrests[1, 2:4], USArrests$Murder[-1], 4)
set.seed(1); knn.cv(mtcars[, 3:6], factor(mtcars$gear), 3, prob = TRUE); knn1(x[-1, ], x[1:2, ], iris$Species[-1])
class.ind(c("b", "a", "b")); moment(precip, 3, TRUE); sigmoid(1); dsigmoid(1); d2sigmoid(1); bincombinations(2)
hamming.distance(1:3, 3:1); impute(cbind(c(1, NA, 4), 1:3), "mean"); na.roughfix(airquality[4:7, 1:2])
forest <- randomForest(Species ~ ., iris, ntree = 12, maxnodes = 3, proximity = TRUE)
sum(varUsed(forest)) == sum(treesize(forest) - 1); dim(varUsed(forest, TRUE)); range(treesize(forest, FALSE)) <= 5
partialPlot(forest, iris, Petal.Width, "setosa", n.pt = 4)$x + 0; MDSplot(forest, iris$Species); names(varImp(forest))
set.seed(2); boot(mtcars, function(d, i) mean(d$mpg[i]), 40, strata = mtcars$cyl)
boot(iris, function(d, w) sum(d$Sepal.Width * w), 40, stype = "w", strata = iris$Species)
boot(precip, median, 30, sim = "parametric", ran.gen = function(d, m) rnorm(length(d), m, 10), mle = 35)
d <- data.frame(y = 1:3, f = factor(c("a", "b", "c")), s = c("u", "v", "u"), n = c(1, NA, 2), k = 0)
coder <- dummyVars(y ~ ., d); coder; predict(coder, d); predict(dummyVars("~ f + s", d, fullRank = TRUE), newdata = d)
nearZeroVar(d, saveMetrics = TRUE); nzv(d); createResample(1:5, 2)
varImp(lm(mpg ~ wt + hp, mtcars))
control <- trainControl("cv", 3)
a <- train(mpg ~ wt + hp + qsec, mtcars, method = "lm", trControl = control); varImp(a); plot(varImp(a))
set.seed(4); b <- train(mpg ~ wt, mtcars, method = "lm", trControl = control)
set.seed(4); a <- train(mpg ~ hp, mtcars, method = "lm", trControl = control)
both <- resamples(list(power = a, weight = b)); both; summary(both)
curve <- roc(mtcars$am, mtcars$wt, quiet = TRUE); ci.auc(curve); plot.roc(curve); picture <- ggroc(curve)
set.seed(5); downSample(mtcars[1:7, 1:2], factor(mtcars$am[1:7])); upSample(mtcars[1:5, 1:2], factor(mtcars$am[1:5]))
summary(agnes(women)); coef(nest)
head(predict(rpart::rpart(Species ~ ., iris), iris[c(1, 60), ], type = "vector"))
set.seed(6); weighted <- boot(cars, function(d, w) sum(d$dist * w) / sum(d$speed * w), 199, stype = "w")
boot.ci(weighted, type = "bca")
set.seed(7); net <- nnet(x, class.ind(iris$Species), size = 2, decay = .01, maxit = 20); net
round(predict(net, x[c(1, 60), ]), 4)
for (way in c("single", "complete", "ward", "weighted")) print(agnes(cars, metric = "manhattan", method = way)$ac)
map <- heatmap(as.matrix(mtcars), scale = "column"); map$rowInd; map$colInd
