"""Generalized linear models.

Parameters
----------
link
    The function of the mean that the terms add up to. Under "identity" effects add, under "log"
    they multiply the mean, and under "logit" they multiply the odds.
family : str, function or Family
    The kind of response: `binomial` for two classes, `poisson` for counts, or `gamma` for
    positive amounts. Give a name, the function, or a call such as `gamma(link="log")`. By
    default, gaussian.
epsilon
    The fit stops when the deviance changes by less than this share.

References
----------
McCullagh and Nelder (1989), Generalized Linear Models.
"""
