from rlearn.formula.lags import lags_in as lags_in
