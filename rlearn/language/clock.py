"""pandas' times and durations as R's numbers."""

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

DAY = 86_400
UNITS = {"secs": 1, "mins": 60, "hours": 3600, "days": DAY, "weeks": 7 * DAY}


def is_time(column: pd.Series) -> bool:
    kind = column.dtype.kind
    return kind in "Mm" or (column.dtype == object and infer_dtype(column) in ("date", "datetime", "timedelta"))


def seconds(column: pd.Series) -> np.ndarray:
    """Dates as seconds since 1970, and durations as seconds."""
    if column.dtype.kind == "m" or infer_dtype(column) == "timedelta":
        span = pd.to_timedelta(column)
    else:
        moments = column if isinstance(column.dtype, np.dtype | pd.DatetimeTZDtype) else column.astype(object)
        span = pd.to_datetime(moments, utc=True) - pd.Timestamp(0, unit="s", tz="UTC")
    return span.dt.total_seconds().to_numpy(dtype=float, na_value=np.nan)


def time_unit(column: pd.Series) -> int:
    """Whole days without a time zone count in days, as R's Date does; other times in seconds, as its POSIXct does."""
    return 1 if isinstance(column.dtype, pd.DatetimeTZDtype) or np.nansum(seconds(column) % DAY) else DAY
