# Sampling distributions, by simulation
set.seed(42)
n <- 30
reps <- 200
means <- numeric(reps)
for (i in 1:reps) {
  x <- rexp(n, rate = 2)
  means[i] <- mean(x)
}
round(c(mean(means), sd(means)), 4)
hist(means, main = "Sample means")

# How often does the interval cover the mean?
covered <- replicate(100, {
  s <- rnorm(n, 10, 3)
  half <- qt(0.975, df = n - 1) * sd(s) / sqrt(n)
  abs(mean(s) - 10) < half
})
cat("Coverage:", mean(covered), "\n")

# The bootstrap, by hand
heights <- c(170, 182, 165, 174, 190, 158, 177, 169)
medians <- c()
for (b in 1:100) {
  rows <- sample(length(heights), replace = TRUE)
  medians <- c(medians, median(heights[rows]))
}
print(paste("Standard error:", round(sd(medians), 3)))
sort(heights, decreasing = TRUE)[1:3]
heights[-1]
heights[length(heights)]
which(heights > 175)
which.max(heights)
size <- ifelse(heights > 172, "tall", "short")
size

# Dice, and birthdays
rolls <- sample(1:6, 600, replace = TRUE)
sum(rolls == 6) / length(rolls)
shared <- function(k) 1 - prod((365 - k + 1):365 / 365)
chances <- sapply(1:30, shared)
min(which(chances > 0.5))
z <- (mean(heights) - 170) / (sd(heights) / sqrt(length(heights)))
p.value <- 2 * pnorm(-abs(z))
cat(sprintf("z = %.2f, p = %.4f\n", z, p.value))
sum(dbinom(0:3, size = 10, prob = 0.5))

# A random walk
walk <- rep(0, 50)
for (t in 2:50) walk[t] <- walk[t - 1] + rnorm(1)
plot(walk, type = "l")
range(walk)
grid <- seq(0, 1, by = 0.25)
cumsum(grid)
steps <- 0
total <- 0
while (total < 5) {
  total <- total + runif(1)
  steps <- steps + 1
}
steps
