"""Features of signals, classical models of a series, and forecasts.

Parameters
----------
x : values, Series or DataFrame
    The series, in order of time: a column, a Series, or a frame of times and values.
period
    The number of steps in a season, such as 12 for months. By default it is read from the dates.

References
----------
Hyndman and Athanasopoulos (2021), Forecasting: Principles and Practice, 3rd edition.
"""
