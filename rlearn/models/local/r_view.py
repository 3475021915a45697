"""Local regression, as R sees it."""

from typing import Any

import numpy as np

from rlearn.core.r_values import from_rlearn
from rlearn.core.r_view import Link, Options, RClass, predictions
from rlearn.language.values import vec


def _predict(model: Any, rows: Any, options: Options) -> Any:
    """R's list has `df` last."""
    result = predictions(model, rows, options, numbered_rows=False)
    return result.take(np.array([0, 1, 3, 2])) if vec(result).kind == "list" else result


CLASSES = {
    "Loess": RClass(
        "loess",
        read={"x": lambda m: from_rlearn(m.frame.to_pandas().iloc[:, 1:])},
        predict=_predict,
    )
}
FUNCTIONS = [
    Link(
        "loess",
        "stats",
        "formula data weights subset na.action model span enp.target degree parametric drop.square normalize family "
        "method surface",
        control="list loess.control",
        ignored="model method=loess",
        unsupported="enp.target parametric drop.square",
    )
]
