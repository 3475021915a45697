"""The networks of nnet and neuralnet, as R sees them."""

from typing import Any

import numpy as np
import pandas as pd

from rlearn.core.r_values import from_rlearn, to_frame
from rlearn.core.r_view import X_AND_Y, Link, Options, RClass, predicted, unnumbered, without_column_names
from rlearn.language.factors import to_factor
from rlearn.language.matrices import as_matrix
from rlearn.language.registry import VOCABULARY, package
from rlearn.language.values import RError, Vector, listed, matrix_of, record_of, text, vec


def _predict(model: Any, rows: Any, options: Options) -> Any:
    result = predicted(model, rows, options)
    if options.get("type") == "class":
        return text(vec(result).texts())
    return as_matrix(from_rlearn(result))


def _predict_targets(model: Any, rows: Any, options: Options) -> Vector:
    if options.get("type", "raw") != "raw":
        raise RError('A network fitted to a matrix of targets predicts only type = "raw".')
    outputs = model.predict(None if rows is None else to_frame(rows))
    return without_column_names(outputs) if isinstance(outputs.columns, pd.RangeIndex) else unnumbered(outputs)


CLASSES = {
    "TargetNetwork": RClass("nnet", predict=_predict_targets, predict_formals="type", takes_raw_rows=True),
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


@package("nnet")("class.ind")
def class_ind(cl: Vector) -> Vector:
    classes = to_factor(cl)
    levels = classes.levels or ()
    return matrix_of(classes.coded()[0][:, None] == np.arange(len(levels)), rows=cl.names, columns=levels)
