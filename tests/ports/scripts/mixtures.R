library(mclust)
fit <- Mclust(iris[, 1:4])
fit
summary(fit)
fit$G; fit$modelName; table(fit$classification, iris$Species)
head(fit$z, 3); fit$parameters$pro; fit$parameters$mean; fit$parameters$variance$sigma[, , 1]
round(fit$BIC[1:4, ], 1); summary(fit$BIC); logLik(fit)
predict(fit, iris[c(1, 51), 1:4])
geyser <- Mclust(faithful, G = 1:4)
summary(geyser, parameters = TRUE); geyser$BIC; unname(head(geyser$uncertainty))
plot(geyser, what = "BIC"); plot(geyser, what = "classification"); plot(geyser, what = "uncertainty"); plot(geyser, what = "density")
waiting <- Mclust(faithful$waiting)
summary(waiting, parameters = TRUE); waiting$BIC; waiting$parameters$variance$sigmasq
summary(Mclust(trees, G = 1))
mclustBIC(USArrests, G = 2:3, modelNames = c("VEI", "EEE"))
set.seed(1); x <- c(rnorm(1500), rnorm(900, 4))
summary(Mclust(x, G = 2))
