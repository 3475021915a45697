"""Reading the files that R's `saveRDS` and `save` write."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rlearn.arguments import checked
from rlearn.errors import DataError, LimitError, RlearnError, listing, warn
from rlearn.io.sheets import existing_file

if TYPE_CHECKING:
    from rlearn.io.r_nodes import Node

Converter = Callable[["Node", str, list[str]], Any]


@checked
def read_rds(file: Any) -> Any:
    """Read the object in an .rds file, which R's `saveRDS` wrote.

    Parts that are not data, such as functions and models, are left out with a warning that names
    them.

    Returns
    -------
    DataFrame, or the nearest Python value
        A data frame is a frame, and a list is a list or, with names, a dict. A plain vector or
        matrix is an array, and a factor a Categorical. With names, times, text or missing integers,
        they are a Series or a frame.

    Notes
    -----
    In R: `readRDS`.

    See Also
    --------
    load : For .RData files.

    Examples
    --------
    The first lines stand for R's `saveRDS(cars, "cars.rds")`. With your own file,
    `read_rds("cars.rds")` is enough.

    >>> import rdata, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     rdata.write_rds(f"{folder}/cars.rds", data("cars"))
    ...     cars = read_rds(f"{folder}/cars.rds")
    >>> cars.head(2)
       speed  dist
    0    4.0   2.0
    1    4.0  10.0
    """
    from rlearn.io.r_columns import converted

    return saved_object(file, converted)


@checked
def load(file: Any) -> dict[str, Any]:
    """Read the objects in an .RData or .rda file, which R's `save` wrote.

    Unlike R, it creates no variables: take what you need from the result, as in
    `load("lab.RData")["train"]`.

    Returns
    -------
    dict
        The objects by name, each as `read_rds` gives it.

    Notes
    -----
    In R: `load`.

    See Also
    --------
    read_rds : For a file of one object.
    load_model : Opens a model that `save_model` wrote.

    Examples
    --------
    The first lines stand for R's `save(train, test, file = "lab.RData")`.

    >>> import rdata, tempfile
    >>> learning, test = data("cars").head(40), data("cars").tail(10)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     rdata.write_rda(f"{folder}/lab.RData", {"train": learning, "test": test})
    ...     objects = load(f"{folder}/lab.RData")
    >>> list(objects)
    ['train', 'test']
    >>> objects["train"].shape
    (40, 2)
    """
    from rlearn.io.r_columns import converted

    return saved_objects(file, converted)


def saved_object(file: Any, convert: Converter) -> Any:
    """What an .rds file holds. A workspace under that name gives its objects."""
    from rlearn.io.r_columns import described, is_data

    path = existing_file(file)
    root, is_workspace = _parsed(path)
    if is_workspace:
        return _workspace(root, path, convert)
    if not is_data(root):
        raise DataError(f"{path.name} holds an R object of class {described(root)}, which is not data.")
    skipped: list[str] = []
    try:
        value = convert(root, path.stem, skipped)
    except (ValueError, LookupError, TypeError) as error:
        raise DataError(f"{path.name} holds a malformed {described(root)}: {error}") from None
    _report(skipped, path)
    return value


def saved_objects(file: Any, convert: Converter) -> dict[str, Any]:
    path = existing_file(file)
    root, is_workspace = _parsed(path)
    if not is_workspace:
        raise DataError(f"{path.name} holds a single object. Use read_rds.")
    return _workspace(root, path, convert)


def _workspace(root: "Node", path: Path, convert: Converter) -> dict[str, Any]:
    from rlearn.io.r_columns import described, is_data

    objects = {}
    skipped: list[str] = []
    for name, node in zip(root.words("names"), root.values or (), strict=True):
        if not is_data(node):
            skipped.append(f"{name} ({described(node)})")
            continue
        try:
            objects[name] = convert(node, name, skipped)
        except (ValueError, LookupError, TypeError):  # R lets any object claim any class
            skipped.append(f"{name} (malformed {described(node)})")
    _report(skipped, path)
    return objects


def _report(skipped: list[str], path: Path) -> None:
    if skipped:
        warn(f"Left out of {path.name}, because only data can be read: {listing(skipped, 50)}.")


def _parsed(path: Path) -> tuple["Node", bool]:
    from rlearn.io.r_objects import parse

    try:
        return parse(path.read_bytes())
    except RlearnError:
        raise
    except RecursionError:
        raise LimitError(f"{path.name} holds an object that is nested too deeply to read.") from None
    except Exception as error:  # the parser raises whatever it trips on
        raise DataError(f"{path.name} cannot be read as R data: {str(error) or 'it is damaged'}.") from None
