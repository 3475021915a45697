"""What depends on the installed pandas."""

import pandas as pd
import pytest

from rlearn.arrays import TEXT

TIME = str(pd.to_datetime(["2000-01-01"]).dtype)
COPIES_ON_WRITE = TEXT is not object
needs_pandas_3 = pytest.mark.skipif(TEXT is object, reason="pandas 2 cannot read the pickles of pandas 3")
