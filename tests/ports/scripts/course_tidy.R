# Summaries by group, reshaping and plots
library(dplyr)
library(tidyr)
library(ggplot2)

air <- airquality %>% drop_na() %>% mutate(Month = factor(Month), TempC = round((Temp - 32) * 5 / 9, 1))
glimpse(air)

monthly <- air %>%
  group_by(Month) %>%
  summarise(ozone = mean(Ozone), wind = mean(Wind), hot = sum(Temp > 85))
print(monthly)

long <- monthly %>% pivot_longer(cols = c(ozone, wind), names_to = "measure", values_to = "value")
long
long %>% pivot_wider(names_from = measure, values_from = value)

air %>%
  group_by(Month) %>%
  mutate(centred = Ozone - mean(Ozone)) %>%
  ungroup() %>%
  select(Month, Day, centred) %>%
  head(4)

iris %>% group_by(Species) %>% summarise(across(everything(), mean))
iris %>% select(starts_with("Petal")) %>% summary()
mtcars %>% filter(cyl == 4 & mpg > 30) %>% select(mpg:hp)
mtcars %>% count(gear) %>% mutate(share = n / sum(n))
mtcars %>% slice_max(hp, n = 2)

ggplot(long, aes(Month, value, fill = measure)) +
  geom_col(position = "dodge") +
  ggtitle("Monthly means")
p <- ggplot(air, aes(x = Ozone)) + geom_histogram(bins = 15, fill = "steelblue") + facet_wrap(~Month)
p + theme_bw() + theme(axis.text.x = element_text(angle = 45, hjust = 1))
