"""The rules for frames and models, with no trial to hold a wrong one back."""

import random

import pandas as pd
import pytest

from rlearn.porter.chains import one_step_to_a_line
from rlearn.porter.drafts import formatted

from .harness import FOLDER, fresh_session
from .plainness import differences, helpers_by_line, observed

COURSES = sorted(FOLDER.glob("course_*.R"))
DATA = """library(dplyr); library(stringr); library(lubridate)
d <- read.csv("passengers.csv"); cars <- mtcars
"""


def checked(source):
    port, wrong = differences(*observed(source))
    assert wrong == []
    return port.text


def test_course_scripts_are_plain_and_print_the_same():
    lines = [line for script in COURSES for line in helpers_by_line(checked(script.read_text("utf-8")))]
    assert sum(map(bool, lines)) / len(lines) < 0.08


FORMS = {
    "d[d$Sex == 'male' & d$Fare > 60, 'Age']": "d.loc[(d['Sex'] == 'male') & (d['Fare'] > 60), 'Age']",
    "nrow(subset(d, Age != 30))": "d['Age'].notna() & (d['Age'] != 30)",
    "e <- d; e$Old[e$Fare > 50] <- 'yes'; table(e$Old, useNA = 'ifany'); names(d)": "e = d.copy()",
    "e <- d; e$Age[is.na(e$Age)] <- 0.5; head(e$Age)": "e['Age'].astype(float).fillna(0.5)",
    "head(cars[order(-cars$cyl, cars$am), 1:2])": "cars.sort_values(['cyl', 'am'], ascending=[False, True])",
    "e <- d; e[e == 'Q'] <- NA; colSums(is.na(e))": "e = e.replace('Q', np.nan)",
    "mean(as.numeric(substr(d$Booked, 1, 2)))": "pd.to_numeric(",
    "head(cars[, -which(names(cars) %in% c('hp', 'wt'))], 1)": "cars.drop(columns=['hp', 'wt'])",
    "attach(cars); which.max(hatvalues(lm(mpg ~ wt)))": "rl.lm('mpg ~ wt')",
    "set.seed(1); f <- caret::createFolds(cars$mpg, k = 2); for (i in f) print(cars[i, 1])": "for i in f:",
    "head(sort(table(d$Pclass), decreasing = TRUE), 2)": ".sort_values(ascending=False)[:2]",
    "names(which.max(table(d$Sex))); p <- table(d$Sex) / 9; sum(p * log(p))": "(p * np.log(p)).sum()",
    "h <- na.omit(d$Age); sd(h); sum(d$Age > 30, na.rm = TRUE)": "d['Age'].dropna()",
    "sapply(split(d$Age, d$Sex), mean, na.rm = TRUE); for (g in split(d, d$Sex)) print(nrow(g))": "d.groupby('Sex')",
    "a <- anova(lm(mpg ~ wt, cars)); a$Df; rownames(a); a['wt', 'Sum Sq']": "a.table.loc['wt', 'Sum Sq']",
    "sum(ifelse(is.na(d$Age), ave(d$Age, FUN = function(x) mean(x, na.rm = TRUE)), d$Age))": ".fillna(",
    "m <- as.matrix(cars[1:2, 5:6]); m[1, ] <- colMeans(m); apply(m, 1, function(v) sum(v^2))": "m.iloc[0] = ",
    "dim(read.csv('passengers.csv')[, -(1:2)])": ".drop(columns=['",
    "head(read.csv('passengers.csv')[, c('Sex', 'Fare')], 2)": "[['Sex', 'Fare']]",
    "cars$mpg / cars$wt": "names=False",
    "predict(lm(Fare ~ Pclass, d), d[3:4, ])": "names=True",
    "d %>% group_by(Age) %>% summarise(top = max(Fare)) %>% tail(2)": "dropna=False",
    "d %>% group_by(Sex, Pclass) %>% summarise(n = n())": "tibble=True, groups=['Sex']",
    "d %>% group_by(Sex) %>% filter(Fare == max(Fare)) %>% pull(Fare)": "transform('max')",
    "exp(cbind(odds = coef(lm(mpg ~ wt, cars)), confint(lm(mpg ~ wt, cars))))": "pd.concat(",
    "sum(str_detect(d$Sex, '^f')); head(str_replace_all(d$Sex, '[ae]', '_'))": ".str.replace('[ae]', '_', regex=True)",
    "table(month(dmy(d$Booked)))": "pd.to_datetime(d['Booked'], dayfirst=True).dt.month",
    "attach(women); mean(height); coef(lm(weight ~ height))": "rl.lm('weight ~ height', data=women)",
    "q <- quantile(d$Fare, 0.75); nrow(filter(d, Fare > q * 2)); nrow(subset(d, Fare < q))": "d['Fare'].quantile(0.75)",
    "h <- na.omit(d$Age); z <- (h - mean(h)) / sd(h); sum(abs(z) < 1)": "d['Age'].dropna()",
    "h <- na.omit(d$Age[1:9]); h * 2": "r.na_omit(",
    "tapply(d$Fare, list(d$Sex, factor(d$Pclass)), mean); tapply(d$Fare, list(d$Sex, d$Sex), max)": "r.tapply(",
    "d$Class <- factor(d$Pclass); tapply(d$Fare, list(d$Sex, d$Class), mean)": "d.pivot_table('Fare', index='Sex'",
    "d <- d[c('Age', 'Pclass')]; for (i in 1:2) d[is.na(d[, i]), i] <- mean(d[, i], na.rm = TRUE); str(d)": ".hasnans:",
    "S <- cov(cars[1:3]); det(S); sum(diag(S)); diag(S); round(solve(S + 2 * S), 4); solve(S)": "np.linalg.det(S)",
    "do.call(rbind, lapply(split(d, d$Sex), function(g) data.frame(n = nrow(g))))": ".droplevel(1)",
    "parts <- split(d[c('Fare', 'Pclass')], d$Sex); sapply(parts, colMeans); lapply(parts, nrow)": "value.mean() for",
    "merge(aggregate(Fare ~ Sex, d, max), data.frame(k = 1:2, s = c('male', 'female')), by.x = 'Sex', by.y = 's')": (
        ".rename(columns={'s': 'Sex'})"
    ),
    "d %>% group_by(Sex) %>% mutate(step = Fare - lag(Fare)) %>% head(4)": ".groupby('Sex')['Fare'].shift()",
    "sapply(cars[1:2], e1071::skewness); e1071::kurtosis(cars$hp)": ".apply(rl.skewness)",
    "m <- lm(mpg ~ wt, cars); anova(m)[1, 5]; df.residual(m)": ".table.iloc[0, 4]",
    "k <- dist(cars[1:5, ]); cor(k, cophenetic(hclust(k)))": "r.cor(k",
    "f <- function(a, b) table(a, b)[1, 1]; f(d$Sex, d$Sex); f(factor(d$Sex), d$Sex)": "rl.table(a, b)",
}


@pytest.mark.parametrize(("source", "form"), FORMS.items())
def test_form(source, form):
    assert form in checked(DATA + source).replace('"', "'")


def test_attach_goes_only_if_nothing_needs_it():
    assert "attach" not in checked("attach(women); mean(height); detach(women)")
    assert "r.attach(" in checked("attach(women); lm(weight ~ height)")  # its Call has no data
    assert "r.attach(" in checked("attach(women); if (mean(height) < 0) print(weight)")
    assert "r.get(" in checked("attach(women); women$height <- 0; mean(height)")


def test_a_frame_is_plain_after_a_helper():
    variables = {}
    text = checked("both <- expand.grid(a = 1:2, b = c('x', 'y')); both$c <- both$a * 2; both")
    with fresh_session():
        exec(text, variables)
    assert "r.expand_grid" in text
    assert type(variables["both"]) is pd.DataFrame


STEPS = (
    *("filter(Fare > 30)", "filter(Age < 40 | Sex == 'male')", "filter(!is.na(Age))", "filter(Pclass %in% c(1, 3))"),
    *("arrange(desc(Pclass))", "arrange(Age)", "arrange(Sex, desc(Fare))", "group_by(Sex)", "group_by(Pclass, Sex)"),
    *("mutate(gap = Fare - min(Fare))", "mutate(Fare = Fare * 2, half = Fare / 4)", "ungroup()", "as_tibble()"),
    *("select(Sex, Pclass, Age, Fare)", "distinct()", "slice_head(n = 9)", "na.omit()", "head(30)"),
)
ENDS = ("head(4)", "count(Pclass)", "summarise(m = mean(Age, na.rm = TRUE), n = n())", "pull(Fare)", "nrow()")


def test_generated_pipelines():
    chance = random.Random(1)
    pipelines = (" %>% ".join(["d", *chance.sample(STEPS, 3), chance.choice(ENDS)]) for _ in range(40))
    checked(DATA + "\n".join(pipelines))


def test_a_long_chain_has_a_step_to_a_line():
    short = "top = d.dropna().head(3)\n"
    text = formatted(short + "é = d.dropna().assign(b=1).sort_values('b').head(3)")
    steps = 'é = (\n    d\n    .dropna()\n    .assign(b=1)\n    .sort_values("b")\n    .head(3)\n)\n'
    assert one_step_to_a_line(text, formatted) == short + steps
