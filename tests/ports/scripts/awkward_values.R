library(dplyr)
library(tidyr)
library(lubridate)
library(readr)
fails <- function(f) tryCatch({ f(); FALSE }, error = function(e) TRUE)

fails(function() mtcars %>% group_by(cyl) %>% mutate(y = range(mpg)))
fails(function() mtcars %>% mutate(y = range(mpg)))
fails(function() mtcars %>% filter(c(TRUE, FALSE)))
fails(function() iris %>% rename(Species = Sepal.Length))
fails(function() tibble::add_column(as_tibble(iris), Species = 1))
fails(function() lag(1:3, -1))
fails(function() stringr::str_trunc("abcdef", 2))
fails(function() prop.table(table(mtcars$cyl, mtcars$am), 3))
fails(function() MASS::mvrnorm(1, c(0, 0), matrix(c(1, 2, 2, 1), 2)))

iris %>% select(s = starts_with("Sepal"), Species = Petal.Width) %>% head(2)
recode(c(1, 2, 100000), `100000` = "big", .default = "small")
separate(tibble(x = "a-b-c"), x, "p", extra = "merge")
separate_rows(tibble(x = "1, 2"), x, sep = "(,) ", convert = TRUE)

stamps <- c("2020-03-01T10:00:00+02:00", "2020-03-01 10:00:00.5", "2020-03-01 10:00:00-0330", "2020-03-01T10:00:00.25Z")
as.numeric(ymd_hms(stamps)) %% 86400
scales::percent(c(0.123, 0.5), accuracy = 0.25)
scales::number(12.3, accuracy = 2.5)

as.vector(suppressWarnings(parse_number(c("$1,234.5", "-$5", "$-5"))))
read_csv("zip,share,n\n02134,0.5,0\n10001,0.25,10\n", show_col_types = FALSE)
read_csv("a,a,\n1,2,3\n", show_col_types = FALSE)
read_csv2("a;b\n1,5;1.000\n2,5;2.000\n", col_types = "dn")
dim(read_csv("a,b\n", show_col_types = FALSE))

set.seed(1)
sample(1e9, 2)
jitter(numeric(0))
qqnorm(c(3, NA, 1, 2))$x
adjustcolor(c("#FF000080", "blue"), 0.5)
round(confint(arima(lh, c(1, 0, 0)), 1), 3)
