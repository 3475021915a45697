library(dplyr)
library(lubridate)
library(tidyr)
d <- data.frame(t = as.POSIXct(c("2020-01-01","2020-01-03","2020-01-10"), tz="UTC"), g=c("a","b","a"), y=c(1,3,4))
class(d$t)
d$t
as.numeric(d$t)
d$t + 60
str(d)
summary(d)
summary(d$t)
coef(lm(y ~ t, d))
as_tibble(d)
d %>% rename(w = t) %>% filter(y > 1) %>% pull(w)
rbind(d, d)$t
merge(d, d, by="g")$t.x
cbind(d, z=1)$t
e <- data.frame(t = as.POSIXct(c("2020-01-01 00:00:00","2020-01-03 10:30:00"), tz="GMT"))
e$t
e[1, "t"]
e[1, , drop=FALSE]$t
e$f <- e$t + 0.5
as.numeric(e$f) %% 1
d$h <- difftime(d$t, d$t[1], units="hours")
d$w <- difftime(d$t, d$t[1], units="weeks")
d$x <- as.difftime(c(1.5,2,NA), units="days")
d$m <- as.difftime(c(1,20,300), units="mins")
d$s <- as.difftime(c(86400,0,86400), units="secs")
d
d$h
d$w
d$x
d$m
d$s
str(d)
summary(d)
coef(lm(y ~ h, d))
coef(lm(h ~ y, d))
coef(lm(y~s,d))
mean(d$h)
sum(d$h)
max(d$h)
range(d$h)
median(d$h)
sd(d$h)
quantile(d$h)
summary(d$h)
round(d$w, 1)
abs(-d$h)
-d$h
d$h + d$m
d$h - d$h
d$h * 2
2 * d$h
d$h > d$m
d$h/2
c(d$h, d$m)
rev(d$h)
sort(d$h)
unique(d$h)
rep(d$h[2], 2)
head(d$h, 2)
diff(d$t)
diff(d$h)
diff(as.Date(d$t))
as.numeric(d$h, units="days")
units(d$m)
as.integer(d$h)
as.character(d$h)
paste(d$h)
format(d$h)
d %>% group_by(g) %>% summarise(m = mean(h), k = max(t) - min(t), f = first(t))
d %>% mutate(l = t - lag(t), z = lag(h)) %>% select(l, z)
d %>% arrange(desc(h)) %>% select(h, m)
bind_rows(d, d)$m
left_join(d[c("g","y")], d[c("y","m","t")], by="y")
x <- d$h
x[2] <- as.difftime(30, units="mins")
x
d2 <- d
d2[2, "m"] <- as.difftime(1, units="hours")
d2$m
d2$t[2] <- as.POSIXct("2021-01-01", tz="UTC")
d2$t
aggregate(h ~ g, d, mean)
aggregate(t ~ g, d, max)
tapply(d$h, d$g, mean)
ifelse(d$y > 1, d$h, 0)
if_else(d$y > 1, d$h, d$h * 2)
sapply(d, class)
is.numeric(d$h)
is.numeric(d$t)
pmin(d$h, d$h[2])
pmax(d$t, d$t[2])
mean(d$t)
median(d$t)
range(d$t)
min(d$t)
days(2)
weeks(1)
as.numeric(days(1))
d$t + days(1)
as.Date("2020-01-01") + weeks(1)
as.Date("2020-01-01") + as.difftime(36, units="hours")
as.Date("2020-01-01") + as.difftime(12, units="hours") == as.Date("2020-01-01")
write.csv(d)
readr::write_csv(d[c("t","h")], "a.csv")
readLines("a.csv")
z <- readr::read_csv("a.csv", show_col_types=FALSE)
z$t
saveRDS(d, "a.rds")
z <- readRDS("a.rds")
z$t
z$h
z$x
writeLines(c("t,u", "2020-01-01,2020-01-01"), "b.csv")
z <- read.csv("b.csv", colClasses=c("POSIXct","Date"))
class(z$t)
class(z$u)
table(d$t)
table(d$h)
as.matrix(d[c("t","h")])
d %>% select(y, h, m) %>% pivot_longer(-y)
split(d$h, d$g)
seq(d$t[1], by="day", length.out=2)
seq(d$t[1], d$t[2], by="1 day")
as.POSIXct("2020-01-01 10:00", tz="America/New_York")
as.POSIXct("2020-07-01 10:00", tz="Europe/Paris")
difftime(d$t[2], d$t[2])
difftime(c(d$t[2], NA), d$t[1])
difftime(d$t[NA_integer_], d$t[1])
x <- c(a=d$t[1], b=d$t[2])
x - d$t[1]
as.Date(x)
unlist(lapply(d[c("t","h")], function(v) class(v)[1]))
do.call(c, list(d$h, d$h))
for (v in d$h) print(v)
cut(d$t, "week")
trunc(d$w)
floor(d$w)
signif(d$w, 2)
dput(d$h)
dput(d$t)
attributes(d$h)
unclass(d$h)
str(d$h)
str(d$t)
glimpse(d)
colMeans(d[c("y","y")])
na.omit(d)$h
weighted.mean(d$h, d$y)
