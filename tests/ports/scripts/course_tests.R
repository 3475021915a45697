# Describing data and testing hypotheses
tg <- ToothGrowth
tg$dose <- as.factor(tg$dose)
summary(tg$len)
mean(tg$len); median(tg$len); var(tg$len)
quantile(tg$len)
quantile(tg$len, c(0.1, 0.9))
range(tg$len)
IQR(tg$len)
hist(tg$len, main = "Tooth length", xlab = "Length", col = "grey")
boxplot(len ~ supp, data = tg)

oj <- tg$len[tg$supp == "OJ"]
vc <- tg[tg$supp == "VC", "len"]
shapiro.test(oj)
result <- t.test(oj, vc)
result$p.value
if (result$p.value < 0.05) {
  print("The means differ")
} else {
  print("No evidence of a difference")
}
t.test(len ~ supp, data = tg, var.equal = TRUE)

model <- aov(len ~ supp + dose, data = tg)
summary(model)
TukeyHSD(model, "dose")

tg$long <- factor(ifelse(tg$len > median(tg$len), "yes", "no"))
counts <- table(tg$supp, tg$long)
addmargins(counts)
chisq.test(counts)
xtabs(~ dose + long, data = tg)
barplot(counts, beside = TRUE)
cor.test(mtcars$mpg, mtcars$wt)
nlevels(tg$dose)
