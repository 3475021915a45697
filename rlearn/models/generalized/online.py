"""A logistic regression learns from more rows as a network of one unit."""

import numpy as np
import pandas as pd

from rlearn.core.model import SupervisedModel
from rlearn.errors import ArgumentError
from rlearn.models.generalized.model import GeneralizedModel
from rlearn.models.neural import online


def more_steps(
    model: SupervisedModel, rows: pd.DataFrame, learning_rate: float = 0.05, epochs: int = 1
) -> SupervisedModel:
    if isinstance(model, GeneralizedModel):
        if model.task != "classification" or model.family.link != "logit" or not model.frame.terms.intercept:
            raise ArgumentError(
                "Of glm models, only a logistic regression of two classes with an intercept can be updated."
            )
        coefficients = np.nan_to_num(model.solution.coefficients)
        model = online.single_unit(model, coefficients[0], coefficients[1:])
    return online.more_steps(model, rows, learning_rate, epochs)  # type: ignore[arg-type]
