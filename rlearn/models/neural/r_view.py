"""The networks of nnet and neuralnet, as R sees them."""

from typing import Any

import pandas as pd

from rlearn.core.r_values import from_rlearn
from rlearn.core.r_view import X_AND_Y, Link, Options, RClass, predicted, without_column_names
from rlearn.language.matrices import as_matrix
from rlearn.language.registry import VOCABULARY, package
from rlearn.language.values import Vector, listed, matrix_of, record_of, text, vec


def _predict(model: Any, rows: Any, options: Options) -> Any:
    result = predicted(model, rows, options)
    if options.get("type") == "class":
        return text(vec(result).texts())
    return as_matrix(from_rlearn(result))


CLASSES = {
    "SingleLayerNetwork": RClass(
        "nnet.formula nnet", read={"fitted.values": lambda m: from_rlearn(pd.DataFrame(m.predict()))}, predict=_predict
    ),
    "ResilientNetwork": RClass(
        "nn",
        read={
            "net.result": lambda m: listed([without_column_names(m.net_result)]),
            "result.matrix": lambda m: matrix_of(m.result_matrix.to_numpy()[:, None], rows=m.result_matrix.index),
        },
        predict=lambda model, rows, options: without_column_names(predicted(model, rows, options)),
    ),
}
FUNCTIONS = [
    Link(
        "nnet",
        "nnet",
        "formula data size weights subset na.action contrasts Wts mask linout entropy softmax skip rang decay maxit "
        "Hess trace MaxNWts abstol reltol ...",
        ignored="Hess MaxNWts",
        unsupported="Wts mask entropy softmax skip",
        aliases=X_AND_Y,
    ),
    Link(
        "neuralnet",
        "neuralnet",
        "formula data hidden threshold stepmax rep startweights learningrate lifesign lifesign.step algorithm err.fct "
        "act.fct linear.output likelihood",
        ignored="lifesign lifesign.step likelihood=FALSE",
        unsupported="rep startweights learningrate algorithm",
    ),
]


@package("neuralnet")("compute")
def compute(x: Any, covariate: Any) -> Vector:
    return record_of({"net.result": VOCABULARY["predict"].function(x, covariate)})
