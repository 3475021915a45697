"""R's random stream, bit for bit, and its distribution functions.

Parameters
----------
mean, sd : number or array
    The centre of the distribution, and its standard deviation.
size, prob : number or array
    The number of trials, and the chance of success in each.

References
----------
Johnson, Kotz and Balakrishnan (1994, 1995), Continuous Univariate Distributions. Johnson, Kemp and
Kotz (2005), Univariate Discrete Distributions.
"""
