data("airquality"); data(state); library(ISLR2)
View <- function(x) invisible(x)
# install.packages("ISLR")
head(state.x77,3); class(state.x77); colnames(state.x77); summary(precip); head(ChickWeight,2); summary(chickwts); levels(InsectSprays$spray); str(esoph$agegp); margin.table(Titanic,1); mean(rivers)
Elite=rep("No",nrow(College)); Elite[College$Top10perc>50]="Yes"; Elite=as.factor(Elite); College=data.frame(College,Elite); summary(College$Elite); College[which.max(College$Apps),1:4]
sapply(Auto[,1:4],range); sapply(Auto[-(10:85),1:3],function(x) c(mean=mean(x),sd=sd(x))); str(Wage); lapply(airquality[1:2],summary); sapply(airquality[1:2],quantile,na.rm=TRUE)
airquality$Ozone = ifelse(is.na(airquality$Ozone), ave(airquality$Ozone, FUN = function(x) mean(x, na.rm = TRUE)), airquality$Ozone); head(airquality$Ozone)
num.cols <- sapply(iris, is.numeric); cor.data <- cor(iris[,num.cols]); cor.data[lower.tri(cor.data)] <- NA; cor.data; sort(cor(mtcars)[,"mpg"])[1:3]; cor(mtcars$mpg, mtcars[,2:3]); var(cars)
for (n in names(cars)) cat(n, ":", class(cars[[n]]), mean(cars[,n]), "\n"); attributes(head(cars,2)); any(is.na(cars)); summary(list(a=1,b="x")); summary(c(TRUE,NA)); summary(letters); summary(cars$dist)["Mean"]; object <- summary(cars$dist); object[[3]]
