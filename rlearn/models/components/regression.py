"""Principal component regression and partial least squares, as in R's package pls.

Parameters
----------
formula : str
    The model, such as "y ~ .". "cbind(a, b) ~ ." has several responses.
ncomp
    The largest number of components. By default, as many as the data allow.
scale
    Whether to divide each column by its standard deviation, as predictors in different units
    need.
center
    Whether to subtract the means of the predictors and the response.
validation
    "CV" for cross-validation, "LOO" to leave one row out at a time, or "none". The default is
    "none", but `fit` without `ncomp` chooses the number of components by "CV".
segments
    For "CV", the number of segments, by default 10; or lists of row numbers, from 1, among the
    rows in use.
segment_type
    How rows are dealt to segments: "random", the default, "consecutive" or "interleaved".
seed : int
    Gives the segments that R draws after `set.seed(seed)`.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Literal, TypeAlias

import numpy as np

from rlearn.arguments import Count, checked
from rlearn.arrays import Data, Floats, Integers, PerRow
from rlearn.core.method import ByDoor, Method
from rlearn.core.request import Training
from rlearn.core.tuning import Path, Tuning
from rlearn.engines import latent
from rlearn.errors import ArgumentError, DataError, FormulaError, counted, listing, warn
from rlearn.models.components.model import ComponentModel
from rlearn.models.components.validation import SegmentType, Validation, make_segments, read_segments
from rlearn.random.stream import Seed

Scheme: TypeAlias = Literal["none", "CV", "LOO"]
Segments: TypeAlias = int | Iterable[Any]

_ALGORITHMS = {"pcr": latent.principal_components, "plsr": latent.partial_least_squares}
_SEGMENTS = 10


def _predictors(training: Training, scale: bool) -> Floats:
    names = training.frame.blueprint.design("predictors").names
    if not names:
        raise FormulaError("Components are made of predictors, but the formula has none.")
    if len(training.frame) < 2:
        raise DataError("Components need at least 2 complete rows.")
    x = training.frame.matrix("predictors")
    constant = [name for name, spread in zip(names, np.ptp(x, axis=0), strict=True) if not spread]
    if len(constant) == len(names):
        raise DataError("Every predictor is constant, so there are no components.")
    if scale and constant:
        raise DataError(f"A constant column cannot be scaled: {listing(constant, 5)}. Leave it out of the formula.")
    return x


def _count(ncomp: int | None, rows: int, width: int, held_out: list[Integers]) -> int:
    """How many components to fit."""
    if ncomp is not None and ncomp > width:
        raise ArgumentError(f"ncomp is {ncomp}, but the predictors make only {counted(width, 'column')}.")
    if ncomp is not None and ncomp >= rows:
        raise ArgumentError(f"ncomp is {ncomp}, but {rows:,} rows allow at most {counted(rows - 1, 'component')}.")
    most = min(width, rows - 1 - max(map(len, held_out), default=0))
    if most < 1:
        raise DataError(f"With {rows} rows, a segment leaves fewer than 2 to fit on. Use more rows or more segments.")
    if ncomp is not None and ncomp > most:
        warn(f"ncomp is reduced to {most}, which is all that the rows outside a segment allow.")
    return min(ncomp or most, most)


def _held_out(
    rows: int, validation: Scheme, segments: Segments | None, kind: SegmentType | None, seed: int | None
) -> tuple[list[Integers], str]:
    if validation != "CV" and (segments is not None or kind is not None):
        raise ArgumentError('segments and segment_type go with validation="CV".')
    if validation == "none":
        return [], ""
    if validation == "LOO":
        return make_segments(rows, rows, "interleaved", None)
    if isinstance(segments, Iterable):
        return read_segments(rows, segments), "user supplied"
    return make_segments(rows, min(rows, _SEGMENTS) if segments is None else segments, kind or "random", seed)


def _learn(
    training: Training,
    *,
    ncomp: Count | None = None,
    scale: bool = False,
    center: bool = True,
    validation: Scheme | None = None,
    segments: Segments | None = None,
    segment_type: SegmentType | None = None,
    seed: Seed | None = None,
) -> ComponentModel:
    chooses = ByDoor(r=False, fit=ncomp is None).of(training)
    if validation is None:
        validation = "CV" if chooses else "none"
    algorithm = _ALGORITHMS[training.request.method.name]
    x = _predictors(training, scale)
    rows, width = x.shape
    y = training.y.reshape(rows, -1)
    held_out, kind = _held_out(rows, validation, segments, segment_type, seed)
    count = _count(ncomp, rows, width, held_out)
    validated = None
    if held_out:
        training.require_validation()
        pred, adj = latent.cross_validate(x, y, held_out, algorithm, count, center, scale)
        validated = Validation(method=validation, kind=kind, held_out=held_out, pred=pred, adj=adj)

    x_means = x.mean(axis=0) if center else np.zeros(width)
    y_means = y.mean(axis=0) if center else np.zeros(y.shape[1])
    x_scales = x.std(axis=0, ddof=1) if scale else np.ones(width)
    x = (x - x_means) / x_scales
    found = algorithm(x[None], (y - y_means)[None], count)
    model = ComponentModel(
        training=training,
        found=found,
        x_means=x_means,
        x_scales=x_scales,
        y_means=y_means,
        x_var=np.square(x @ found.projection[0]).sum(axis=0) * np.square(found.loadings[0]).sum(axis=0),
        x_total_var=float(np.square(x).sum()),
        validation=validated,
        chosen=count,
    )
    if chooses and held_out:
        errors = model.mean_squares_for("CV")[0][:, 1:].sum(axis=0)
        return replace(model, chosen=int(errors.argmin()) + 1)
    return model


def _grid(training: Training, length: int) -> dict[str, list[int]]:
    """As in caret, one component fewer than columns at most; and no more than half of the rows can fit."""
    most = min(length, training.frame.blueprint.design("predictors").width - 1, len(training.frame) // 2 - 1)
    return {"ncomp": list(range(1, max(most, 1) + 1))}


def _method(name: str, title: str, caret_title: str) -> Method[ComponentModel]:
    return Method(
        name,
        title,
        _learn,
        ("regression",),
        ("contrasts", "empty levels"),
        call_order=("formula", "ncomp", "data", "subset", "na_action", "scale", "center", "validation"),
        matrix_response=True,
        tuning=Tuning(grid=_grid, path=Path("ncomp", max), caret_title=caret_title),
    )


PCR = _method("pcr", "Principal component regression", "Principal Component Analysis")
PLSR = _method("plsr", "Partial least squares", "Partial Least Squares")


@checked
def pcr(
    formula: str,
    data: Data | None = None,
    ncomp: Count | None = None,
    *,
    subset: PerRow | None = None,
    na_action: Literal["omit", "exclude", "fail"] = "omit",
    scale: bool = False,
    center: bool = True,
    validation: Scheme | None = None,
    segments: Segments | None = None,
    segment_type: SegmentType | None = None,
    seed: Seed | None = None,
    env: Mapping[str, Any] | None = None,
) -> ComponentModel:
    """Regression on the first principal components of the predictors.

    A few components stand in for many correlated predictors, which steadies the fit. They are found
    without looking at the response.

    Returns
    -------
    ComponentModel
        `predict` and `coef` take `ncomp`, which `summary`, `rmsep` and `validationplot` help to
        choose.

    Notes
    -----
    In R: `pcr`, of the pls package.

    See Also
    --------
    plsr : Components that also follow the response.

    References
    ----------
    Mevik and Wehrens (2007), "The pls package", Journal of Statistical Software 18(2).

    Examples
    --------
    >>> model = pcr("mpg ~ .", data("mtcars"), ncomp=3, scale=True, validation="CV", seed=2)
    >>> rmsep(model)
           (Intercept)  1 comps  2 comps  3 comps
    CV           6.123    2.663    2.680    2.516
    adjCV        6.123    2.651    2.669    2.504
    """
    return PCR.fit(**locals())


@checked
def plsr(
    formula: str,
    data: Data | None = None,
    ncomp: Count | None = None,
    *,
    subset: PerRow | None = None,
    na_action: Literal["omit", "exclude", "fail"] = "omit",
    scale: bool = False,
    center: bool = True,
    validation: Scheme | None = None,
    segments: Segments | None = None,
    segment_type: SegmentType | None = None,
    seed: Seed | None = None,
    env: Mapping[str, Any] | None = None,
) -> ComponentModel:
    """Partial least squares regression.

    Its components are chosen to covary with the response, so it usually needs fewer than `pcr`,
    whose parameters and result it shares.

    Returns
    -------
    ComponentModel
        `predict` and `coef` take `ncomp`, which `summary`, `rmsep` and `validationplot` help to
        choose.

    Notes
    -----
    In R: `plsr`, of the pls package.

    See Also
    --------
    pcr : Components of the predictors alone.

    References
    ----------
    Dayal and MacGregor (1997), "Improved PLS algorithms", Journal of Chemometrics 11.

    Examples
    --------
    >>> model = plsr("mpg ~ wt + hp + disp", data("mtcars"), scale=True)
    >>> coef(model, ncomp=1).round(1).to_dict()
    {'wt': -2.0, 'hp': -1.8, 'disp': -2.0}
    """
    return PLSR.fit(**locals())
