"""The models, filters, tests and charts of time series, from the packages stats, forecast, tseries and zoo."""
