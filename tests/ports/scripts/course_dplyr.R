# Data wrangling with dplyr
library(dplyr)
library(ggplot2)
people <- read.csv("passengers.csv")

adults <- people %>%
  filter(!is.na(Age), Age >= 18) %>%
  select(Pclass, Sex, Age, Fare, Survived) %>%
  mutate(FarePerYear = Fare / Age, Status = ifelse(Survived == 1, "lived", "died")) %>%
  arrange(desc(Fare))
head(adults)

by_class <- adults %>%
  group_by(Pclass) %>%
  summarise(n = n(), mean_age = mean(Age), top_fare = max(Fare), rate = mean(Survived))
by_class

people %>% count(Sex, Pclass)
people %>% count(Port, sort = TRUE)
people %>% distinct(Pclass)
people %>% rename(Class = Pclass) %>% select(-Booked, -Port) %>% head(3)
people %>% summarise(age = mean(Age, na.rm = TRUE), sd = sd(Age, na.rm = TRUE))

people %>%
  group_by(Sex, Pclass) %>%
  summarise(fare = median(Fare), .groups = "drop") %>%
  arrange(Pclass, desc(fare))

people <- people %>%
  mutate(Band = case_when(Fare < 20 ~ "low", Fare < 60 ~ "middle", TRUE ~ "high"))
table(people$Band)

decks <- data.frame(Pclass = c(1, 2, 3), Deck = c("A", "C", "F"))
people %>% left_join(decks, by = "Pclass") %>% filter(Deck %in% c("A", "C")) %>% slice(1:4)
fares <- people %>% filter(Sex == "female") %>% pull(Fare)
mean(fares)

ggplot(adults, aes(x = Age, y = Fare, color = Sex)) +
  geom_point() +
  geom_smooth(method = "lm", se = FALSE) +
  labs(title = "Fare by age", x = "Age", y = "Fare") +
  theme_minimal()
