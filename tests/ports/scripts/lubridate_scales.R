library(lubridate); library(scales)
d <- ymd(c("2021-03-14", "20200229", "99/1/2", "2021 Feb 30", NA)); d
mdy("July 4th, 1976"); dmy(31122019); ym("2020-05"); ymd_hm("2020-01-02 03:04"); mdy_hm("1/2/2020 3:04 PM"); dmy_hm("1.2.2020 13:04")
t <- ymd_hms("2021-12-31T23:59:30Z"); t; mdy_hms("1/2/20 12:00:01 AM"); dmy_hms("1 Mar 2020 1:2:3")
tibble::tibble(year(d), month(d), day(d), mday(d), yday(d), wday(d), quarter(d), week(d), isoweek(d))
month(d, label = TRUE); month(2, TRUE, FALSE); wday(d, label = TRUE, week_start = 1); hour(t); minute(t); second(t)
floor_date(d, "month"); floor_date(d, "week"); ceiling_date(d, "quarter"); floor_date(t, "hour"); ceiling_date(t, "day")
make_date(2021, 1:3, 30); as_date(t); date(t); as_datetime("2020-01-01 10:00:00"); d + days(2); d - weeks(1); is.Date(today()); year(now()) > 2000
percent(c(0.1234, 0.5, NA)); percent(0.256); percent(c(0.1, 0.25)); percent(c(0.3333, 0.3341)); percent(0.256, accuracy = 0.1)
percent(c(0.11, 0.13, 0.76)); percent(1:3 / 7); comma(c(1234567.8, -1000)); comma(c(1.5, 2.25)); number(12345.678, 0.01)
dollar(c(-1.5, 1000)); dollar(c(2, 3e6)); dollar(123456.78)
label_percent(1)(0.5); percent_format()(0.25); label_comma()(1e6); comma_format()(1e3); label_dollar(prefix = "EUR ")(5); dollar_format()(5.5)
label_number(scale = 1e-3, suffix = "k")(c(1500, 2500)); number_format(0.1)(2)
