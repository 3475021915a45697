library(tree)
grown <- tree(Species ~ ., iris, control = tree.control(150, mindev = 0.01))
grown
plot(grown)
text(grown, pretty = 0)
grown <- tree(Species ~ ., iris)
set.seed(7)
errors <- cv.tree(grown, FUN = prune.misclass, K = 5)
errors
best <- errors$size[which.min(errors$dev)]
small <- prune.misclass(grown, best = best)
summary(small)
summary(small)$misclass
table(predict(small, iris, type = "class"), iris$Species)
head(predict(small, iris), 2)
cars <- tree(mpg ~ wt + hp, data = mtcars)
deviance(cars)
head(predict(cars))
head(residuals(cars))
cars$frame$dev
head(cars$where)
prune.tree(cars, newdata = mtcars[1:10, ])$dev
