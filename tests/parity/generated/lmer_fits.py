"""lmer and lmerTest on slopes, nested and crossed groups, weights and missing values. R's search is tightened."""

from tests.parity.generated import _mixed
from tests.parity.generated._draw import pick
from tests.parity.harness import Case

SAMPLE = 24
CONTROL = "control=lmerControl(optimizer='bobyqa', optCtrl=list(rhoend=1e-10))"
SHOWN = [
    ("c(fixef(m), logLik(m), AIC(m), sigma(m))", "[fixef(m), log_lik(m), aic(m), sigma(m)]"),
    ("as.matrix(vcov(m))", "vcov(m)"),
    ("as.data.frame(VarCorr(m))$vcov", "tidy(var_corr(m))['vcov']"),
    ("as.matrix(as.data.frame(ranef(m))[4:5])", "tidy(ranef(m))[['condval', 'condsd']]"),
    ("as.matrix(coef(m)[[1]])", "coef(m)[coef(m).keys()[0]]"),
    ("c(fitted(m), residuals(m, 'pearson'))", "[fitted(m), residuals(m, 'pearson')]"),
    ("predict(m, new, allow.new.levels=TRUE)", "predict(m, new, allow_new_levels=True)"),
    ("predict(m, new, re.form=NA)", "predict(m, new, re_form='NA')"),
    ("coef(summary(m))[, 1:4]", "coef(summary(m, ddf='Satterthwaite')).iloc[:, :4]"),
    *(
        (f"as.matrix(anova(m, type={n}))[, 1:5]", f"anova(m, type={n}, ddf='Satterthwaite').table.iloc[:, :5]")
        for n in (1, 2, 3, 3)
    ),
    ("as.matrix(anova(m, ddf='lme4'))", "anova(m).table"),
]


def case(random):
    d, eta = _mixed.grouped(random)
    d["y"] = (10 + eta + random.normal(size=len(d))).round(2)
    r_shown, py_shown = pick(random, SHOWN)
    formula = f"y ~ {_mixed.right_side(random)}"
    if "anova" in r_shown:
        formula = formula.replace("~ 1 +", "~ x * a * b +")
    r, py = pick(random, [("", ""), (", REML=FALSE", ", reml=False"), (", weights=w", ", weights='w'")])
    new = d.dropna().head(8).assign(h=range(5, 13))
    return Case(
        r=f"library(lme4); m <- lmerTest::lmer({formula}, d{r}, {CONTROL}); {r_shown}",
        py=f"m = lmer('{formula}', d{py}); {py_shown}",
        compare="values",
        tolerance=2e-4,
        frames={"d": d, "new": new},
    )
