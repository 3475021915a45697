df <- data.frame(id=1:5, name=c("e","d","c","b","a"), score=c(9.5,NA,7,8.25,6), pass=c(T,F,T,NA,F))
df; str(df); summary(df); dim(df); df[2,]; df[,2]; df[2]; df[["score"]]; df[df$score>7,]; df[which(df$score>7),c("id","name")]; df[-1,-2]; df[0,]; df[c(1,1),]; df[3,"score"]; df$sc
df$half <- df$score/2; df[2,"score"] <- 5; df$id <- NULL; df[order(df$name),]; names(df)[1] <- "who"; df
df[is.na(df)] <- 0; df; df[6,] <- list("z",1,1,0.5); df; rownames(df) <- df$who; df["c",]; t(df[1:2,-1])
sapply(df,class); sapply(iris,is.numeric); colMeans(iris[,-5]); nrow(na.omit(airquality)); sum(complete.cases(airquality)); head(is.na(airquality),2); str(na.omit(head(airquality)))
a <- data.frame(k=c("x","y","z"),u=1:3); b <- data.frame(k=c("z","x","w"),v=c(10,20,30)); merge(a,b); merge(a,b,all=TRUE); merge(a,b,by="k",all.x=TRUE); rbind(a,data.frame(k="q",u=9L)); cbind(a,w=3:1); cbind(a,a$u)
subset(mtcars,mpg>30 & cyl==4,select=c(mpg,hp:wt)); with(mtcars,tapply(mpg,list(cyl,am),mean)); head(transform(cars,ratio=dist/speed),2); unique(mtcars[,c("cyl","am")]); expand.grid(a=1:2,b=c("u","v"))
head(cars,2)*2; head(cars,2)-tail(cars,2); head(cars,2)>3; data.frame(1:2,a$u[1:2],m=matrix(1:4,2)); as.data.frame(matrix(1:4,2)); print(a,row.names=FALSE); rbind(iris[c(3,5),],iris[100,])[,1:2]; out <- data.frame(); for (i in 1:2) out <- rbind(out,data.frame(i,z=i/4)); out
iris2 <- iris; iris2[,1:4] <- lapply(iris2[,1:4],function(x) (x-min(x))/(max(x)-min(x))); head(iris2,2); iris2[-5] <- scale(iris2[-5]); tail(iris2,1); unlist(cars[1,]); lapply(a,max); ncol(a); length(a)
within(head(cars,2), {a <- speed*2; b <- a+dist}); write.table(head(iris,2), sep="\t"); set.seed(1); MASS::mvrnorm(2, c(0,1), matrix(c(1,.5,.5,2),2))
