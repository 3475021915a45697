Nile
mean(Nile)
summary(Nile)
uspop
window(co2, c(1959, 11), c(1960, 2))
window(UKgas, c(1960, 2), c(1960, 3))
round(log(window(AirPassengers, end = c(1950, 12))), 2)
window(EuStockMarkets, end = 1991.5)
window(Seatbelts, end = 1969.1)
c(start(co2), end(co2), frequency(co2))
diff(uspop)
window(EuStockMarkets[, "DAX"], end = 1991.5)
head(longley, 2)
tapply(nottem, cycle(nottem), mean)
plot(lynx)
class(AirPassengers)
Titanic[, , "Adult", "Yes"]
colMeans(state.x77)
table(state.region)
levels(CO2$Plant)
head(precip, 3)
ability.cov$n.obs
dim(iris3)
as.matrix(eurodist)[1:2, 1:3]
str(Nile)
str(co2)
