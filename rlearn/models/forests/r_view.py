"""Random forests, as R sees them."""

from functools import partial
from typing import Any

from rlearn.core.r_values import from_rlearn
from rlearn.core.r_view import X_AND_Y, CaretMethod, Link, Picture, RClass, predictions, unnamed, unnumbered


def _fields(model: Any) -> str:
    shared = "importance importanceSD localImportance proximity ntree mtry forest"
    if model.task == "regression":
        return f"call type predicted mse rsq oob.times {shared} coefs y test inbag terms"
    return f"call type predicted err.rate confusion votes oob.times classes {shared} y test inbag terms"


CLASSES = {
    "RandomForest": RClass(
        "randomForest.formula randomForest",
        fields=_fields,
        read={
            "importance": lambda m: from_rlearn(m.importance(scale=False)),
            "err.rate": lambda m: unnumbered(m.err_rate.reset_index(drop=True)),
            "mse": lambda m: unnamed(m.mse),
            "rsq": lambda m: unnamed(m.rsq),
        },
        predict=partial(predictions, named_classes=True),
    )
}
FUNCTIONS = [
    Link(
        "randomForest",
        "randomForest",
        "formula data subset na.action xtest ytest ntree mtry weights replace classwt cutoff strata sampsize nodesize "
        "maxnodes importance localImp nPerm proximity oob.prox norm.votes do.trace keep.forest corr.bias "
        "keep.inbag ...",
        ignored="localImp=FALSE do.trace keep.forest keep.inbag",
        unsupported="xtest ytest weights cutoff strata nPerm norm.votes corr.bias",
        aliases=X_AND_Y,
    ),
    Link("importance", "randomForest", "x type scale", unnamed=1, result=from_rlearn),
    Picture("varImpPlot", "randomForest", "var_imp_plot"),
]
CARET = {"rf": CaretMethod("rf", is_default=True)}
RIVALS = {"ranger": "importance"}
