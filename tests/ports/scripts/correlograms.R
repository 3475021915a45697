acf(lh, plot = FALSE)
pacf(ldeaths, 6, plot = FALSE)
acf(ldeaths, lag.max = 14, plot = FALSE)
a <- acf(residuals(lm(dist ~ speed, cars)), main = "Residuals")
a$acf[2:3]
pacf(lh)
