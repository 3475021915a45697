# First steps with data frames
students <- data.frame(
  name = c("s1", "s2", "s3", "s4", "s5", "s6"),
  group = c("a", "b", "a", "b", "a", "c"),
  maths = c(12, 15, 9, 17, 14, 11),
  physics = c(11, NA, 10, 18, 13, 8)
)
students
ncol(students)
students$maths
students[2, ]
students[2, 3]
students[1:3, c("name", "maths")]
students[students$maths > 11, ]
students[students$group == "a" & students$maths >= 10, "name"]
subset(students, maths < 15, select = c(name, physics))
tail(students, 2)

sum(is.na(students))
students[!complete.cases(students), ]
students[is.na(students)] <- 0
students$average <- rowMeans(students[, c("maths", "physics")])
students$passed <- students$average >= 10
students[order(students$average, decreasing = TRUE), ]
colMeans(students[, 3:5])
unique(students$group)
names(students)[2] <- "class"

backup <- students
students[3, "maths"] <- 10
students$physics[students$physics == 0] <- 5
backup$maths

rooms <- data.frame(class = c("a", "b", "c"), room = c(101, 102, 103))
merged <- merge(students, rooms, by = "class")
merged
extra <- data.frame(class = "d", room = 104)
rooms <- rbind(rooms, extra)
rooms <- cbind(rooms, floor = c(1, 1, 2, 2))
rooms
for (column in c("maths", "physics")) {
  cat(column, mean(students[[column]]), "\n")
}
