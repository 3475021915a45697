"""The classical tests, printed as R prints them.

Parameters
----------
data : DataFrame
    The table in which a formula finds its columns.
simulate_p_value
    Whether to find the p-value from random tables with the same totals.
b
    The number of random tables. More give a steadier p-value.
"""
