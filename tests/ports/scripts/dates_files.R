p <- read.csv("passengers.csv", header=T, na.strings=c("","NA"))
p$Booked <- as.Date(p$Booked, format="%d/%m/%Y"); head(p$Booked,3); range(p$Booked); class(p$Booked); p[1:2,c("Sex","Booked")]
table(format(p$Booked,"%m")); p$Booked[1]-p$Booked[2]; as.numeric(p$Booked[1]); p$Booked[1]+30; sum(p$Booked>"2021-03-01"); weekdays(p$Booked[1]); table(p$Port,useNA="always")
seq(as.Date("2020-01-01"),by="month",length.out=3); t0 <- as.POSIXct("2020-05-01 10:30:00",tz="UTC"); t0; format(t0,"%H"); difftime(t0+7200,t0,units="mins")
notes <- read.table("notes.txt",header=TRUE,dec=",",na.strings="?",row.names=1); notes; apply(notes,2,mean,na.rm=TRUE); round(cor(notes,use="complete.obs"),2)
write.csv(head(p[,2:4],3),"out.csv",row.names=FALSE); read.csv("out.csv"); readLines("out.csv"); file.exists("out.csv"); write.csv(notes[1:2,])
plot(p$Booked,p$Fare)
