a <- 1:20; a[a %% 3 == 0]; a[25] <- 1L; a
rev(seq(0, 1, by=.25)); seq(10, 1, by = -3); seq(5); seq(2, 11, length.out = 4); seq_len(0)
rep(c("a","b"), times=c(2,3)); rep(1:2, each=2, times=2); rep(NA, 3)
v <- c(un=1, deux=2, trois=3); v["deux"]; v[c("un","x")]; v[["trois"]]; names(v)[v>1]; v["quatre"] <- 4; v
sort(v, decreasing=TRUE); order(c(3,1,NA,2)); rank(c(2,2,1)); which(v>2); which.min(v)
cumsum(1:10); cumprod(c(1.5,2,3)); diff(c(1,4,9,16)); range(a, na.rm=T); prod(1:10)
c(1,"a",TRUE); c(1,TRUE,NA); as.integer("12"); as.numeric("abc"); as.logical(c(0,2)); class(1L); class(1); class("a"); class(NULL); typeof(1:2/2)
0/0; 1/0; -1/0; sqrt(-1); NA > 1; NA & FALSE
is.na(c(1,NA,NaN)); c(1.5,NA,NaN,Inf); 5 %/% 0; 5L/2L; 7 %% -2; (-8)^(1/3); 2^-1; 1e-20; 100000; 100000L; 123456.789; 1e15; 0.00001234
union(1:3,2:5); intersect(1:5,4:9); setdiff(1:5,2:3); 3 %in% 1:2; match(c("b","z"),letters[1:3]); unique(c(2,1,2)); duplicated(c(1,1,2))
quantile(1:10); quantile(c(1.5,2,9), c(.1,.333)); summary(c(1,NA,3,10)); median(1:4); IQR(1:9); var(1:10); fivenum(1:10)
any(a>5); all(a>0); xor(TRUE,FALSE); isTRUE(NA); identical(c(1,2),c(1,2)); identical(1L,1); all.equal(1,1+1e-10); head(letters,-23); tail(1:10,3)
numeric(3); character(2); logical(0); vector("list",2); pmin(1:4,c(2,3)); append(1:3,9,after=1); round(-2.5); signif(123456,2); ceiling(2.1); abs(-3:1); choose(5,2); factorial(5)
tp <- 0; fp <- 0; tp/(tp+fp)
