t.test(mtcars$mpg, mu=20); a <- sleep$extra[1:10]; b <- sleep$extra[11:20]; tt <- t.test(a,b,paired=TRUE); tt; tt$p.value; tt$statistic; tt$conf.int; tt$estimate
t.test(len~supp,data=ToothGrowth,var.equal=T,alternative="g"); cor.test(cars$speed,cars$dist); shapiro.test(residuals(lm(dist~speed,cars))); wilcox.test(a,b,exact=FALSE)
tab <- table(mtcars$am,mtcars$vs); chisq.test(tab); chisq.test(tab)$expected; fisher.test(tab)$p.value; chisq.test(c(10,20,30)); kruskal.test(weight~group,data=PlantGrowth)
fit <- aov(breaks~wool*tension,data=warpbreaks); summary(fit); summary(fit)[[1]][["Pr(>F)"]]; TukeyHSD(fit,"tension")
qt(.975,df=10); pnorm(1.96); 1-pchisq(3.84,1); qnorm(c(.1,.9),100,15); dbinom(0:3,3,.5); pf(3,2,10,lower.tail=FALSE); dpois(2,3); punif(.3); 2*pt(-abs(tt$statistic),9)
set.seed(5); runif(2); rbinom(3,10,.5); sample(letters,3); sample(5); rpois(2,4); rexp(1); library(e1071); skewness(cars$dist)
