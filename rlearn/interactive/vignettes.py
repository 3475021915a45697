"""The vignettes that ship with the package."""

import os
import re
from importlib.resources import files
from pathlib import Path

import pandas as pd

from rlearn.arguments import checked, choose
from rlearn.io.notebooks import notebook
from rlearn.io.writing import write_new


def sources() -> dict[str, str]:
    """Each vignette's Markdown without its header, in the course's order. "07-trees.md" is called "trees"."""
    pages = sorted((page for page in files("rlearn._vignettes").iterdir() if page.name.endswith(".md")), key=str)
    return {page.name[3:-3]: page.read_text("utf-8").split("---\n", 2)[2].lstrip() for page in pages}


def as_notebook(source: str) -> str:
    parts = re.split(r"^```python\n(.*?)^```\n", source, flags=re.M | re.S)
    return notebook(("code" if number % 2 else "markdown", part) for number, part in enumerate(parts))


@checked
def vignette(name: str | None = None, path: str | os.PathLike[str] = ".") -> pd.DataFrame | Path:
    """List the lessons that come with the package, or copy one as a notebook.

    Open the copy in Jupyter to run it and change it.

    Parameters
    ----------
    name
        The lesson to copy. Without one, they are listed.
    path : path
        A folder, or the file to write. Nothing is overwritten.

    Returns
    -------
    DataFrame or Path
        The names and titles of the lessons, or the path of the new notebook.

    Notes
    -----
    In R: `vignette`.

    See Also
    --------
    data : Lists the data sets.
    methods : Lists the methods.

    References
    ----------
    R's help page for `vignette`.

    Examples
    --------
    >>> vignette().loc["trees", "title"]
    'Trees, forests and boosting'
    """
    pages = sources()
    if name is None:
        titles = {name: text.partition("\n")[0].removeprefix("# ") for name, text in pages.items()}
        return pd.DataFrame({"title": titles}).rename_axis("name")
    name = choose("name", name, pages)
    target = Path(path, f"{name}.ipynb") if Path(path).is_dir() else Path(path)
    write_new(target, as_notebook(pages[name]), "Move it, or give another path.")
    return target
