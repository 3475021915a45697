nom <- "Élodie Martin"; nchar(nom); toupper(nom); substr(nom,1,6); strsplit(nom," "); strsplit(c("a,b","c"),",")[[1]][2]
paste("x",1:3,sep="_"); paste0("v",1:3,collapse="+"); paste(c(1.5,NA,TRUE)); paste("a",NULL,"b"); paste(1/3, 1e6, 1e5, 123456.7)
gsub("[aeiou]","",c("banana","kiwi")); sub("(\\w+) (\\w+)","\\2 \\1","hello world"); grepl("^S",names(iris)); grep("Width",names(iris)); grep("W",names(iris),value=TRUE); gsub(".","_","a.b",fixed=TRUE); gsub("[[:punct:]]","","a.b!")
sprintf("%d items at %.2f = %8.1f%%", 3L, pi, 45.678); sprintf("%5s|%-5s|%05d", "a","b",42); sprintf("%s", 1.5); sprintf("%e", 12345.678); sprintf("%d", 1:3)
format(3.14159, nsmall=2); format(2, nsmall=2); format(1234567.891, big.mark=","); format(c(1,10,100)); format(TRUE); format("a", width=5); format(0.000012345, scientific=FALSE); format(123.456, digits=4); formatC(3.14159, digits=2, format="f"); formatC(7, width=3, flag="0"); prettyNum(1e6+1, big.mark=",")
cat("a",1,TRUE,NULL,NA,2.50,1/3,"\n"); cat("x","y",sep=""); cat("\n"); cat(1:3,sep=", "); cat("\n"); cat("tab\there\n"); cat(c(a=1e-10, b=1e5), factor("u"), "\n")
print("a \"quoted\" \\ word\n"); print(c("a","bb"), quote=FALSE); noquote("hi"); writeLines(c("one","two")); toString(1:4); trimws("  a "); LETTERS; month.abb[1:3]
print(pi, digits=3); print(c(a=1.123456789,b=22.1), digits=4); message("to stderr"); rev(unlist(strsplit("abc",""))); sort(c("b","A","a","B")); "a" < "B"; make.names(c("a b","1x"))
