library(ROCR)
library(pROC)
fit <- glm(am ~ wt, data = mtcars, family = binomial)
p <- predict(fit, type = "response")
pred <- prediction(p, mtcars$am)
perf <- performance(pred, "tpr", "fpr")
plot(perf, main = "ROC")
plot(performance(prediction(mtcars$mpg, mtcars$am), "tpr", "fpr"), add = TRUE, col = "red")
abline(0, 1, lty = 2)
performance(pred, "auc")@y.values[[1]]
performance(pred, measure = "auc", fpr.stop = 0.3)@y.values
as.numeric(performance(pred, "auc")@y.values)
perf@x.name
head(perf@x.values[[1]], 15)
head(perf@alpha.values[[1]])
head(pred@cutoffs[[1]], 3)
pred@n.pos
acc <- performance(pred, "acc")
best <- which.max(slot(acc, "y.values")[[1]])
acc@x.values[[1]][best]
unlist(performance(pred, "cost", cost.fp = 2, cost.fn = 5)@y.values)[1:5]
gears <- prediction(mtcars$gear, ifelse(mtcars$vs == 1, "straight", "bent"))
for (m in c("err", "prec", "npv", "pcfall", "pcmiss", "rnp", "phi", "odds", "lift", "f", "spec", "miss")) {
  print(performance(gears, m)@y.values[[1]][2:3])
}
prediction(mtcars$gear, mtcars$vs, label.ordering = c(1, 0))@tp
performance(prediction(cbind(mtcars$mpg, mtcars$hp), cbind(mtcars$am, mtcars$vs)), "auc")@y.values
curve <- roc(am ~ wt, data = mtcars)
curve
coords(curve, "best")
coords(curve, "best", best.method = "closest.topleft", ret = c("threshold", "accuracy", "ppv"))
coords(curve, "best", ret = "threshold")$threshold
coords(curve, c(2, 3.44), ret = c("threshold", "sens", "tn"))
coords(curve, 3, ret = c("threshold", "accuracy"))
coords(curve, c(0.5, 0.9), input = "specificity")
coords(curve, "local maximas")
plot(curve)
plot(roc(mtcars$am, mtcars$mpg), add = TRUE, col = "red")
