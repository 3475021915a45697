l <- list(a=1, b="x", c=list(d=1:3, e=NULL)); l; str(l); l$c$d[2]; l[["b"]]; l[1]; names(l); l$z; l$b <- NULL; length(l); unlist(l)
res <- list(); for (k in 1:2) res[[k]] <- k^2; res; res[["n"]] <- "new"; names(res)
f <- function(x, y = x*2, ...) { if (missing(y)) cat("no y\n"); sum(x, y, ...) }
f(1); f(1,2,3,4); f(y=1,5); f(NA,1,na.rm=TRUE)
fact <- function(n) if (n<=1) 1 else n*fact(n-1)
fact(10)
counter <- function() { i <- 0; function() { i <<- i+1; i } }
tick <- counter(); tick(); tick()
total <- 0; add <- function(v) total <<- total+v; add(3); add(4); total
g <- function() { total <- total + 1; total }; g(); total
quiet <- function(x) invisible(x); quiet(1); (quiet(2)); show <- function(x) print(x); show(3)
maybe <- function(x) if (x>0) "pos"
maybe(1); maybe(-1)
kind <- function(s) switch(s, a=, b="ab", c={z <- 3; z}, "other")
kind("a"); kind("c"); kind("q"); switch(2,"x","y")
sapply(1:3,function(i) c(min=i,max=i^2)); sapply(c("a","b"),toupper); lapply(split(1:6,c(1,2)),sum); mapply(function(a,b) a+b,1:3,4:6); do.call(rbind,lapply(1:2,function(i) data.frame(i=i,sq=i^2))); Reduce(`+`,1:4,accumulate=TRUE); Filter(function(v) v>1,1:3); vapply(1:2,sqrt,numeric(1)); sapply(list(),length); sapply(list(1:2,3:5),"[",1)
r <- tryCatch({ stop("boom"); 1 }, error=function(e) conditionMessage(e)); r
tryCatch(as.numeric("a"), warning=function(w) "warned", finally=cat("done\n"))
n <- 0; repeat { n <- n+1; if (n>=3) break }; n
`%+%` <- function(a,b) paste(a,b); "a" %+% "b"
p <- structure(list(name="Ann"), class="pupil"); print.pupil <- function(x, ...) cat("Person", x$name, "\n"); p
area <- function(s, ...) UseMethod("area"); area.pupil <- function(s, ...) nchar(s$name); area(p)
lambda <- 2; class <- "a"; `in` <- 3; is <- lambda*`in`; is; a.b <- 1; a_b <- 2; a.b+a_b; c <- c(1,2); c(c,c); 5 -> five; five; x <- y <- 2; x*y
