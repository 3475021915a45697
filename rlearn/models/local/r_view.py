"""Local regression, as R sees it."""

from functools import partial

from rlearn.core.r_values import from_rlearn
from rlearn.core.r_view import Link, RClass, predictions

CLASSES = {
    "Loess": RClass(
        "loess",
        read={"x": lambda m: from_rlearn(m.frame.to_pandas().iloc[:, 1:])},
        predict=partial(predictions, numbered_rows=False),
    )
}
FUNCTIONS = [
    Link(
        "loess",
        "stats",
        "formula data weights subset na.action model span enp.target degree parametric drop.square normalize family "
        "method control",
        ignored="model method=loess",
        unsupported="enp.target parametric drop.square",
    )
]
