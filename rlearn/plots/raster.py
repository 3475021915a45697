"""A picture of values on an even grid."""

import numpy as np
import pandas as pd
import plotnine as p9


class Raster(p9.geom_raster):
    """plotnine's own takes the rounding errors of large coordinates for uneven steps, and warns."""

    def setup_data(self, data: pd.DataFrame) -> pd.DataFrame:
        for axis in ("x", "y"):
            steps = np.diff(np.unique(data[axis]))
            width = steps.min() if len(steps) else 1
            data[f"{axis}min"] = data[axis] - width / 2
            data[f"{axis}max"] = data[axis] + width / 2
        return data
