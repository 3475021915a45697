# Cleaning the passenger list, then a logistic regression
df <- read.csv("passengers.csv", stringsAsFactors = FALSE)
head(df)
str(df)
colSums(is.na(df))
sapply(df, function(x) sum(is.na(x)))
sapply(df, function(x) length(unique(x)))

df$Age[is.na(df$Age)] <- median(df$Age, na.rm = TRUE)
df$Booked <- NULL
df$Sex <- as.factor(df$Sex)
df$Pclass <- factor(df$Pclass, levels = c(1, 2, 3), labels = c("first", "second", "third"))
df$Child <- ifelse(df$Age < 18, 1, 0)
df$LogFare <- log(df$Fare + 1)
df$AgeGroup <- cut(df$Age, breaks = c(0, 18, 40, 100), labels = c("young", "adult", "senior"))
levels(df$Pclass)
df$Pclass <- relevel(df$Pclass, ref = "third")
summary(df)

table(df$Sex, df$Survived)
round(prop.table(table(df$Pclass, df$Survived), 1), 2)
tapply(df$Fare, df$Pclass, mean)
aggregate(Survived ~ Sex + Pclass, data = df, FUN = mean)

df <- subset(df, select = -c(PassengerId, Port))
set.seed(42)
n <- nrow(df)
idx <- sample(1:n, size = floor(0.75 * n))
train <- df[idx, ]
test <- df[-idx, ]

model <- glm(Survived ~ Sex + Age + Pclass, family = binomial(link = "logit"), data = train)
summary(model)
exp(coef(model))
model$aic
probs <- predict(model, newdata = test, type = "response")
test$pred <- ifelse(probs > 0.5, 1, 0)
table(test$Survived, test$pred)
error <- mean(test$pred != test$Survived)
print(paste("Accuracy", 1 - error))
