# synthetic passengers
rm(list=ls())
df.train <- read.csv('passengers.csv', stringsAsFactors = T)
head(df.train)
str(df.train)
summary(df.train)
sapply(df.train, function(x) sum(is.na(x)))
impute_age <- function(age,class){
    out <- age
    for (i in 1:length(age)){
        if (is.na(age[i])){
            if (class[i] == 1){
                out[i] <- 37   # first class
            }else if (class[i] == 2){
                out[i] <- 29
            }else{
                out[i] <- 24
            }
        }
    }
    return(out)
}
df.train$Age <- impute_age(df.train$Age,df.train$Pclass)
library(dplyr)
df.train <- select(df.train,-PassengerId,-Booked,-Port)
df.train$Survived <- factor(df.train$Survived)
df.train$Pclass <- factor(df.train$Pclass)
library(caTools)
set.seed(101)
split = sample.split(df.train$Survived, SplitRatio = 0.70)
final.train = subset(df.train, split == TRUE)
final.test = subset(df.train, split == FALSE)
log.model <- glm(formula=Survived ~ . , family = binomial(link='logit'),data = final.train)
summary(log.model)
fitted.probabilities <- predict(log.model,newdata=final.test,type='response')
fitted.results <- ifelse(fitted.probabilities > 0.5,1,0)
misClasificError <- mean(fitted.results != final.test$Survived)
print(paste('Accuracy',1-misClasificError))
table(final.test$Survived, fitted.probabilities > 0.5)
