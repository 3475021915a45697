"""Factor analyses and their clusters, as FactoMineR's objects."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
import pandas as pd

import rlearn
from rlearn.core.r_values import from_rlearn, to_frame, to_rlearn
from rlearn.core.r_view import Options, Picture, RClass, unnamed
from rlearn.errors import warn
from rlearn.language.registry import package, snake
from rlearn.language.values import RError, Vector, record_of, vec
from rlearn.models.correspondence import r_scores  # noqa: F401 (fills the vocabulary)
from rlearn.syntax.nodes import Constant
from rlearn.syntax.parser import parse

factominer = package("FactoMineR", spelled="all")

_PICTURES = {"ind": "map", "CA": "map", "var": "variables", "varcor": "variables", "quanti.sup": "quanti_sup"}


def _picked(value: Any) -> list[Any] | None:
    """R's names, or its positions counted from 0."""
    if value is None:
        return None
    return vec(value).words() if vec(value).is_textual else [int(place) - 1 for place in vec(value).values]


def _argument(name: str, value: Any) -> Any:
    if name.endswith("_sup"):
        return _picked(value)
    if name.endswith("_w") and value is not None:
        return vec(value).numbers()
    return value


def _tell_of_graphs(name: str, graph: bool) -> None:
    if graph:
        warn(f"{name} draws nothing by itself here. Call plot on its result, or give graph = FALSE.")


def _analysed(
    name: str, analyse: Callable[..., Any], X: Any, graph: bool, called: list[str] | None, **arguments: Any
) -> Any:
    """The analysis, with the script's own words in its Call."""
    _tell_of_graphs(name, graph)
    arguments = {argument: _argument(argument, value) for argument, value in arguments.items()}
    if arguments["ncp"] == np.inf:
        arguments["ncp"] = 2**31
    model = analyse(to_frame(X), **arguments)
    spelled = dict(model.training.request.spelled)
    if called:
        spelled["x"] = parse(called[0])
    if not graph:
        spelled["graph"] = Constant(False)
    request = dataclasses.replace(model.training.request, spelled=spelled)
    return dataclasses.replace(model, training=dataclasses.replace(model.training, request=request))


@factominer("PCA")
def factominer_pca(
    X: Any,
    scale_unit: bool = True,
    ncp: float = 5,
    ind_sup: Any = None,
    quanti_sup: Any = None,
    quali_sup: Any = None,
    row_w: Any = None,
    col_w: Any = None,
    graph: bool = True,
    called: list[str] | None = None,
) -> Any:
    return _analysed("PCA", rlearn.weighted_pca, **locals())


@factominer("CA")
def factominer_ca(
    X: Any,
    ncp: float = 5,
    row_sup: Any = None,
    col_sup: Any = None,
    quanti_sup: Any = None,
    quali_sup: Any = None,
    graph: bool = True,
    called: list[str] | None = None,
) -> Any:
    return _analysed("CA", rlearn.ca, **locals())


@factominer("MCA")
def factominer_mca(
    X: Any,
    ncp: float = 5,
    ind_sup: Any = None,
    quanti_sup: Any = None,
    quali_sup: Any = None,
    *,
    graph: bool = True,
    row_w: Any = None,
    called: list[str] | None = None,
) -> Any:
    return _analysed("MCA", rlearn.mca, **locals())


@factominer("HCPC", spelled="none")
def factominer_hcpc(
    res: Any,
    nb_clust: int = 0,
    consol: bool = True,
    iter_max: int = 10,
    min: int = 3,
    max: int | None = None,
    *,
    nb_par: int = 5,
    graph: bool = True,
    proba: float = 0.05,
    cluster_ca: Literal["rows", "columns"] = "rows",
) -> Any:
    _tell_of_graphs("HCPC", graph)
    source = to_frame(res) if isinstance(res, Vector) else res
    return rlearn.hcpc(source, nb_clust, consol, iter_max, min, max, nb_par=nb_par, proba=proba, cluster_ca=cluster_ca)


def _points(field: str, parts: str) -> Callable[[Any], Vector | None]:
    """The reader of a set of points, as a list of these parts."""

    def read(model: Any) -> Vector | None:
        points = getattr(model, snake(field))
        return None if points is None else _as_list(points, parts)

    return read


def _as_list(points: Any, names: str) -> Vector:
    parts = points.parts()
    return record_of({name: (unnamed if name == "inertia" else from_rlearn)(parts[name]) for name in names.split()})


def _plot_options(second: Any, named: Options) -> Options:
    """`plot`'s own names for FactoMineR's. `second` is `axes`."""
    options = dict(named)
    choix = options.pop("choix", "ind")
    if choix not in _PICTURES:
        raise RError(f"choix must be one of {', '.join(_PICTURES)}.")
    if second is not None:
        options["axes"] = second
    if "invisible" in options:
        options["invisible"] = [snake(name) for name in vec(options["invisible"]).words() if name != "none"]
    habillage = options.pop("habillage", "none")
    if habillage not in ("none", "quali", "ind"):
        options["group"] = habillage if isinstance(habillage, str) else int(habillage) - 1
    return options | {"which": _PICTURES[choix]}


def _cluster_options(second: Any, named: Options) -> Options:
    options = dict(named)
    if second is not None:
        options["axes"] = second
    options["which"] = options.pop("choice", "map").removeprefix("3D.")
    return options


def _analysis(classes: str, predicted: str, **sets: str) -> RClass:
    fields = {name.replace("_", "."): parts for name, parts in sets.items()}
    return RClass(
        classes,
        " ".join(["eig", *fields]),
        read={field: _points(field, parts) for field, parts in fields.items()},
        predict=lambda model, rows, _: _as_list(model.project(rows), predicted),
        plot_options=_plot_options,
    )


def _by_cluster(field: str, description: Any) -> Vector | None:
    tables = getattr(description, field)
    return None if tables is None else _numbered(tables)


def _cluster_call(model: Any) -> Vector:
    tree = {"nb.clust": model.nb_clust, "within": unnamed(model.tree.within)}
    tree["inert.gain"] = unnamed(model.tree.inert_gain)
    placed = model.placed.iloc[model.tree.order]
    return record_of({"t": record_of(tree), "X": _with_factor(placed)})


def _with_factor(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(clust=table["clust"].cat.rename_categories(str))


def _numbered(parts: dict[int, Any], **attributes: Any) -> Vector:
    """A list with a part for each cluster."""
    values = {str(cluster): from_rlearn(part) if len(part) else None for cluster, part in parts.items()}
    return record_of(values, **attributes)


def _printed_as(report: Any, parts: dict[int, Any]) -> Vector:
    return _numbered(parts, classes=("printout",), extras={"text": repr(report)})


def _by_variables(model: Any) -> Any:
    """The clusters of a plain table are described by a list of frequencies."""
    found = model.desc_var
    is_plain = found.frequency is not None and found.category is None and found.quanti is None
    return _printed_as(found, found.frequency) if is_plain else found


def _members(field: str, individuals: Any) -> Vector:
    examples = getattr(individuals, field)
    return _printed_as(examples, examples.members)


def _drawn(x: Any, options: Options) -> Any:
    return x.plot(**{name: to_rlearn(value) for name, value in options.items() if value is not None})


def _plot_analysis(
    x: Any, axes: Any = None, choix: str = "ind", *, invisible: Any = "none", habillage: Any = "none"
) -> Any:
    return _drawn(x, _plot_options(axes, {"choix": choix, "invisible": invisible, "habillage": habillage}))


def _plot_clusters(x: Any, axes: Any = None, choice: str = "map") -> Any:
    return _drawn(x, _cluster_options(axes, {"choice": choice}))


CLASSES = {
    "WeightedComponents": _analysis(
        "PCA list",
        "coord cos2 dist",
        var="coord cor cos2 contrib",
        ind="coord cos2 contrib dist",
        ind_sup="coord cos2 dist",
        quanti_sup="coord cor cos2",
        quali_sup="coord cos2 v.test dist eta2",
    ),
    "Correspondence": _analysis(
        "CA list",
        "coord cos2",
        row="coord contrib cos2 inertia",
        col="coord contrib cos2 inertia",
        row_sup="coord cos2",
        col_sup="coord cos2",
        quanti_sup="coord cos2",
        quali_sup="coord cos2 v.test eta2",
    ),
    "MultipleCorrespondence": _analysis(
        "MCA list",
        "coord cos2",
        ind="coord contrib cos2",
        var="coord contrib cos2 v.test eta2",
        ind_sup="coord cos2",
        quali_sup="coord cos2 v.test eta2",
        quanti_sup="coord",
    ),
    "FactorClusters": RClass(
        "HCPC",
        "data.clust desc.var desc.axes desc.ind call",
        read={
            "data.clust": lambda model: _with_factor(model.data_clust),
            "desc.var": _by_variables,
            "call": _cluster_call,
        },
        plot_options=_cluster_options,
    ),
    "Description": RClass(
        "catdes list",
        "test.chi2 category quanti.var quanti frequency",
        read={field: functools.partial(_by_cluster, field) for field in ("category", "quanti", "frequency")},
    ),
    "Individuals": RClass(
        "list", "para dist", read={field: functools.partial(_members, field) for field in ("para", "dist")}
    ),
}
FUNCTIONS = [
    Picture("plot.PCA plot.CA plot.MCA", "FactoMineR", _plot_analysis),
    Picture("plot.HCPC", "FactoMineR", _plot_clusters),
]
