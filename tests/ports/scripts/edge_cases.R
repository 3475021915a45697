# Dates: a time begins its text, and a field out of range gives NA.
as.Date(c("13/25/2020", "12/25/2020", "1/2/2020 10:00", NA), "%m/%d/%Y")
as.Date(c("32/01/2020", "31/01/2020"), "%d/%m/%Y")
as.Date(c("", "2020-01-32", "2020-1-3 10:00", "x 2020-01-02")[c(1, 3, 2, 4)])
as.Date(factor(c("2020-01-02 10:00:00", "2020-01-03")))
as.Date("3 March 2021", "%d %B %Y")
as.Date("20210304", "%Y%m%d")
as.Date("1/2/2021", "%m/%d/%y")
format(as.POSIXct(c("2020-01-02 10:00:00", "2020-01-03"), tz = "UTC"))
days <- as.Date("2020-01-01") + 0:2
c(days, "2020-02-01")
pmax(days, as.Date("2020-01-02"))
days[2] <- "2021-01-01"
days
rbind(data.frame(a = days), data.frame(a = "2020-02-02"))
seq(as.Date("2020-01-31"), by = "month", length.out = 4)
seq(as.Date("2020-01-15"), as.Date("2020-04-14"), by = "month")
seq(days[1], as.Date("2020-01-20"), by = as.difftime(1, units = "weeks"))
hours <- as.difftime(2, units = "hours")
minutes <- as.difftime(30, units = "mins")
hours + minutes
hours > minutes
c(hours, minutes)

# Vectors
order(c(1, 1, 2), c(NA, 1, 2), na.last = NA)
order(c(1, 1, NA), c(1, NA, 2), na.last = FALSE)
sort(c(2, NA, 1), decreasing = TRUE, na.last = FALSE)
weighted.mean(c(1, NA, 3), c(1, 0, 1))
choose(c(4, 5), 0:3)
union(factor(c("a", "b")), "c")
length(unique(list(1, "1", 1)))
strsplit(c("a-b", "c d"), c("-", " "))

# Frames
counts <- as.data.frame(table(mtcars$cyl), stringsAsFactors = FALSE)
as.numeric(counts$Var1)
write.csv(table(mtcars$cyl, mtcars$am))
stack(iris[1:2, 4:5])
reshape2::melt(matrix(c(1, NA, 3, 4), 2), na.rm = TRUE)
reshape2::melt(table(cyl = mtcars$cyl, big = ifelse(mtcars$wt > 3, "yes", "no")))$cyl + 1

# A script's own methods
describe <- function(x) UseMethod("describe")
describe.numeric <- function(x) "numbers"
describe.default <- function(x) "other"
c(describe(1L), describe(matrix(1.5)), describe(factor(1)), describe(cars))
print.share <- function(x, digits = 7, ...) cat(digits, "\n")
print(structure(1, class = "share"), digits = 3)

# Keys match by value, however they print.
whole <- data.frame(id = c(100000L, 2L), a = 1:2)
real <- data.frame(id = c(1e5, 2), b = 3:4)
merge(whole, real)$b
dplyr::left_join(whole, real, by = "id")$b
nrow(merge(data.frame(id = c("NA", NA)), data.frame(id = c("NA", "b"))))
nrow(merge(whole, real, by = NULL))
interaction(c("a", "b", "a", "b"), c("x", "y"))
gsub("(a)(b)(c)", "\\U\\1\\2\\E\\3", "abc", perl = TRUE)
c(format(1e10, scientific = -2), format(1e-10, scientific = 20), format(1e-30, scientific = 3))
