# Two names for one frame
first <- mtcars
second <- first
t.test(second$mpg)$data.name
# An analysis of variance is a frame
tab <- anova(lm(mpg ~ wt + hp, second))
rownames(tab)
colnames(tab)
dim(tab)
dimnames(tab)[[1]]
tab$`Sum Sq`[nrow(tab)]
nrow(summary(aov(mpg ~ wt, second))[[1]])
rownames(tab) <- c("a", "b", "c")
tab["b", "Df"]
# The order of merged rows
sizes <- c("small", "medium", "large")
x <- data.frame(size = factor(sizes[c(1, 3, 2)], sizes), i = 1:3)
merge(x, data.frame(size = factor(sizes, sizes), j = 4:6))
merge(x, data.frame(size = factor(sizes[-2], sizes), j = 4:5), all.x = TRUE)
keys <- data.frame(a = c(10, 9, 9), b = c(1, 10, 2))
merge(cbind(keys, i = 1:3), cbind(keys, j = 1:3), all = TRUE)
# A series' clock in a formula
y <- window(UKgas, start = c(1970, 2))
coef(lm(y ~ time(y) + factor(cycle(y))))
boxplot(y ~ cycle(y), plot = FALSE)$stats
