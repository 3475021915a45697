# Linear algebra
X <- cbind(one = 1, wt = mtcars$wt, twice = 2 * mtcars$wt, hp = mtcars$hp)[1:6, ]; y <- mtcars$mpg[1:6]
q <- qr(X); q$rank; q$pivot; qr.coef(q, y); qr.fitted(q, y); qr.resid(q, y)
A <- matrix(c(4, 1, 2, 1, 3, 0, 2, 0, 5), 3); q <- qr(A); q; qr.Q(q); qr.R(q); qr.qy(q, 1:3); qr.qty(q, 1:3)
qr.solve(A, 1:3); solve(q); qr.solve(X[, -3], y); round(qr.Q(qr(X[, 1:2]), complete = TRUE), 5)
R <- chol(A); backsolve(R, 1:3); forwardsolve(t(R), 1:3); backsolve(R, 1:3, transpose = TRUE); chol2inv(R)
kronecker(diag(2), matrix(1:4, 2)); 1:2 %x% t(1:2); determinant(A); isSymmetric(A); eigen(A, only.values = TRUE)
svd(A, nu = 0, nv = 1); La.svd(A)$vt

# Contrasts set on a factor
d <- warpbreaks
contrasts(d$tension) <- contr.sum(3); contrasts(d$tension); coef(lm(breaks ~ tension + wool, d))
coef(lm(breaks ~ tension, d[-1, ])); coef(lm(d$breaks ~ d$tension))
contrasts(d$tension) <- cbind(low = c(2, -1, -1), rest = c(0, 1, -1)); d$z <- 1; coef(glm(breaks ~ tension, poisson, d))
predict(lm(breaks ~ tension, d), data.frame(tension = "M"))
f <- warpbreaks$tension; y <- warpbreaks$breaks
contrasts(f) <- c(1, 0, -1); contrasts(f); coef(lm(y ~ f)); coef(lm(y ~ f, data.frame(y, f)))
contrasts(f) <- "contr.helmert"; coef(lm(y ~ f)); contrasts(f) <- contr.treatment(3, base = 2); coef(aov(y ~ f))
d$tension <- factor(d$tension); coef(lm(breaks ~ tension, d))
coef(lm(breaks ~ unclass(tension), d))

# Wide and long
w <- data.frame(who = c("p", "q"), age = c(30, 40), x.1 = 1:2, y.1 = 3:4, x.2 = 5:6, y.2 = 7:8)
long <- reshape(w, direction = "long", varying = 3:6, idvar = "who"); long; reshape(long)
reshape(w, direction = "long", varying = 3:6, v.names = c("z", "a"), times = c("pre", "post"), timevar = "when")
reshape(w, direction = "long", varying = list(c(3, 5)), v.names = "x", drop = c("y.1", "y.2"), new.row.names = 1:4)
reshape(long[-2, ], direction = "wide", idvar = "who", timevar = "time", v.names = c("x", "y"), sep = "_")
