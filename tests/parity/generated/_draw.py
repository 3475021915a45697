"""Random frames and formulas that several generators share."""

import numpy as np
import pandas as pd


def pick(random, options):
    return options[random.randint(len(options))]


def spread(random, levels, rows):
    """Values in which every level occurs."""
    return [levels[i] for i in random.permutation(np.resize(np.arange(len(levels)), rows))]


def mixed_frame(random, rows, missing=0.0):
    """A response y, and predictors of every type under awkward names."""
    frame = pd.DataFrame(
        {
            "y": random.normal(10, 3, rows).round(2),
            "x": random.normal(0, 2, rows).round(2),
            "z.pos": random.uniform(0.5, 9, rows).round(2),
            "k": spread(random, [1, 2, 3, 7], rows),
            "my var": random.randint(-20, 60, rows),
            "a": pd.Categorical(spread(random, ["lo", "mid", "hi"], rows), ["lo", "mid", "hi"]),
            "class": spread(random, ["Zinc", "acier", "étain"], rows),
            "été": pd.Categorical(spread(random, ["S", "M", "L"], rows), ["S", "M", "L"], ordered=True),
            "flag": spread(random, [True, False], rows),
        }
    )
    if missing:
        frame["flag"] = frame["flag"].astype("boolean")
        for name in ("y", "x", "a", "class", "flag"):
            frame[name] = frame[name].mask(random.uniform(size=rows) < missing)
    return frame


PLAIN = ["x", "z.pos", "k", "`my var`", "a", "class", "été", "flag"]
CALLS = [
    *("log(z.pos)", "I(x^2)", "I(k*x/3)", "sqrt(z.pos+1)", "exp(-x/10)", "I(k%%2)", "I(`my var`%/%7)", "abs(x)"),
    *("log(z.pos,2)", "log10(z.pos)", "I(x>0)", "I(x>0&k<3)", "I(!flag|k==7)", "ifelse(x>0,z.pos,0)", "factor(k)"),
    *("as.factor(k)", "ordered(k)", "relevel(a,ref='hi')", "relevel(factor(k),'3')", "cut(z.pos,3)", "scale(x)"),
    *("cut(`my var`,c(-Inf,0,25.5,Inf))", "cut(z.pos,c(0,4,10),labels=c('p','q'),right=FALSE)", "poly(z.pos,2)"),
    *("poly(x,2,raw=TRUE)", "poly(z.pos,k,degree=2)", "ns(z.pos,3)", "ns(x,knots=c(-0.5,0.5))", "bs(z.pos,df=4)"),
    *("bs(x,degree=2,knots=0)", "cbind(x,k)", "I(class=='acier')", "I(class%in%c('Zinc','étain'))", "pmax(x,0)"),
    *("ifelse(flag,'yes','No')", "as.numeric(a)", "I(été>'S')", "C(a,sum)", "C(a,helmert)", "interaction(a,flag)"),
    *("round(x,1)", "scale(z.pos,scale=FALSE)", "factor(k,levels=c(7,3,2,1),labels=c('w','x','y','z'))", "I(-k^2)"),
]


def right_side(random, depth, variables):
    """A random expression in the operators of formulas."""
    if depth == 0 or random.uniform() < 0.15:
        return pick(random, variables)
    left, right = right_side(random, depth - 1, variables), right_side(random, depth - 1, variables)
    operator = pick(random, ["+"] * 6 + ["*", "*", ":", ":", "/", "-", "%in%", "^"])
    if operator == "^":
        return f"({left} + {right})^{random.randint(2, 4)}"
    return pick(random, ["{} {} {}", "{} {} {}", "({}) {} {}", "{} {} ({})"]).format(left, operator, right)


def additive_frame(random, rows, scales=(1, 1, 1, 1)):
    """y depends on some of u, v, w and the factors g and h. `scales` multiply y, u, v and w."""
    x = random.normal(size=(rows, 3)) + random.normal(size=3) * pick(random, [0, 1, 20])
    g, h = spread(random, list("abc"), rows), spread(random, ["No", "Yes"], rows)
    effects = random.normal(size=5) * random.choice([0, 0.3, 1, 10], 5)
    y = x @ effects[:3] + effects[3] * np.equal(g, "b") + effects[4] * np.equal(h, "Yes") + random.normal(size=rows)
    numbers = np.column_stack([y, x]) * scales
    frame = pd.DataFrame(numbers, columns=list("yuvw"))
    return frame.assign(g=pd.Categorical(g), h=pd.Categorical(h), wt=random.randint(1, 6, rows))
