library(survival)
set.seed(4)
n <- 120
operators <- sample(5:15, n, replace = TRUE)
centre <- sample(c("A", "B", "C"), n, replace = TRUE)
wait <- round(rexp(n, 0.01 * exp(0.1 * operators - 0.5 * (centre == "B"))))
answered <- ifelse(runif(n) < 0.8, 1, 0)
calls <- data.frame(operators, centre, wait, answered)

y <- Surv(wait, answered)
y
head(y)
y[2:3]
length(y)
y[1:3, "time"]
table(strata(centre))
km <- survfit(y ~ centre)
km
plot(km, xlab = "Seconds", ylab = "Still on hold", col = c(2, 4, 5))
legend("topright", c("A", "B", "C"), col = c(2, 4, 5), lty = 1)
summary(km, times = c(10, 50))
summary(km)$table
test <- survdiff(Surv(wait, answered) ~ centre, data = calls)
test
1 - pchisq(test$chisq, 2)

fit <- coxph(Surv(wait, answered) ~ operators + centre, data = calls, method = "breslow")
coef(fit)
fit <- coxph(Surv(wait, answered) ~ operators + centre, data = calls)
summary(fit)
summary(fit)$logtest[1]
summary(fit)$waldtest[1]
exp(confint(fit))
anova(fit)
AIC(fit)
cox.zph(fit)
plot(cox.zph(fit))
new <- data.frame(operators = c(5, 15), centre = "B")
predict(fit, new, type = "risk")
curves <- survfit(fit, newdata = new)
summary(curves, times = 30)$surv
head(residuals(fit, type = "deviance"))
