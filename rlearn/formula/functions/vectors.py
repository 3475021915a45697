from rlearn.arrays import Floats
from rlearn.formula.variables import Value, to_vector
from rlearn.language.ranks import average_ranks as rank  # noqa: F401
from rlearn.language.strict import strictly


def as_numeric(x: Value) -> Floats:
    with strictly():
        return to_vector(x).converted("double")
