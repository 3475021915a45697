"""Numbers that describe images, by scikit-image."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rlearn.arguments import checked, choose
from rlearn.arrays import Floats
from rlearn.errors import require
from rlearn.images.reading import as_images, greyscale
from rlearn.running import each

_BINS, _GREYS, _HOG_SIDE = 8, 16, 16
_SHAPE = ("eccentricity", "solidity", "extent", "euler_number")


def _intensity(image: Floats) -> dict[str, float]:
    grey = greyscale(image)
    low, median, high = np.quantile(grey, [0.1, 0.5, 0.9])
    shares = _shares(grey, _GREYS)
    entropy = -shares @ np.log2(shares + 1e-300)
    return {"mean": grey.mean(), "sd": grey.std(), "q10": low, "median": median, "q90": high, "entropy": entropy}


def _levels(values: Floats, count: int) -> np.ndarray:
    return np.minimum(values * count, count - 1).astype(np.uint8)


def _shares(values: Floats, bins: int) -> Floats:
    return np.bincount(_levels(values, bins).ravel(), minlength=bins) / values.size


def _colour(image: Floats) -> dict[str, float]:
    channels = zip(("red", "green", "blue") if image.shape[2] == 3 else ("grey",), image.T, strict=True)
    return {f"{name}{i + 1}": share for name, values in channels for i, share in enumerate(_shares(values, _BINS))}


def _texture(image: Floats) -> dict[str, float]:
    from skimage.feature import graycomatrix, graycoprops, local_binary_pattern

    grey = greyscale(image)
    pairs = graycomatrix(_levels(grey, _GREYS), [1], np.arange(4) * np.pi / 4, _GREYS, symmetric=True, normed=True)
    patterns = local_binary_pattern(_levels(grey, 256), 8, 1, "uniform").astype(int)
    properties = ("contrast", "homogeneity", "energy", "correlation")
    found = {f"glcm_{name}": graycoprops(pairs, name).mean() for name in properties}
    return found | {f"lbp{i}": count / grey.size for i, count in enumerate(np.bincount(patterns.ravel(), minlength=10))}


def _edges(image: Floats) -> dict[str, float]:
    from skimage.feature import canny, corner_harris, peak_local_max
    from skimage.filters import sobel

    grey = greyscale(image)
    corners = peak_local_max(corner_harris(grey), 2, threshold_abs=1e-3, threshold_rel=0.1, exclude_border=False)
    return {"density": canny(grey).mean(), "strength": sobel(grey).mean(), "corners": len(corners)}


def gradients(grey: Floats, side: int = _HOG_SIDE, visualize: bool = False) -> Any:
    """The histograms of oriented gradients in 4 by 4 cells. An image under `side` pixels is enlarged first."""
    from skimage.feature import hog
    from skimage.transform import rescale

    grey = rescale(grey, -(-side // min(grey.shape)), order=1, mode="edge") if min(grey.shape) < side else grey
    cell = tuple(extent // 4 for extent in grey.shape)
    return hog(grey, 9, cell, (2, 2), visualize=visualize)


def _hog(image: Floats) -> dict[str, float]:
    return {str(number): value for number, value in enumerate(gradients(greyscale(image)).tolist(), 1)}


def foreground(grey: Floats) -> np.ndarray:
    """The side of Otsu's threshold that the image's border mostly is not on."""
    from skimage.filters import threshold_otsu

    bright = grey > threshold_otsu(grey)
    return bright ^ (np.concatenate([bright[0], bright[-1], bright[:, 0], bright[:, -1]]).mean() > 0.5)


def _shape(image: Floats) -> dict[str, float]:
    """Of the largest object."""
    from skimage.measure import label, regionprops

    grey = greyscale(image)
    regions = regionprops(label(foreground(grey)))
    if not regions:
        return dict.fromkeys(("objects", "area", "perimeter", *_SHAPE, *(f"hu{i + 1}" for i in range(7))), 0)
    largest = max(regions, key=lambda region: region.area)
    found = {"objects": len(regions), "area": largest.area / grey.size, "perimeter": largest.perimeter / grey.size**0.5}
    found |= {name: largest[name] for name in _SHAPE}
    return found | {f"hu{i + 1}": moment for i, moment in enumerate(largest.moments_hu)}


_FAMILIES: dict[str, Callable[[Floats], dict[str, float]]] = {
    "intensity": _intensity,
    "colour": _colour,
    "texture": _texture,
    "edges": _edges,
    "hog": _hog,
    "shape": _shape,
}


@checked
def image_features(images: Any, features: str | Sequence[str] = tuple(_FAMILIES)) -> pd.DataFrame:
    """Describe each image by a row of numbers that a model can learn from.

    Single pixels change when an object moves a little. Summaries of brightness, texture and edges
    change less, and are far fewer.

    Parameters
    ----------
    features : str or list of str
        Which to compute, by default all: "intensity", "colour", "texture" (co-occurrence of grey
        levels, and local binary patterns), "edges" (and corners), "hog" (the directions of edges)
        and "shape".

    Returns
    -------
    DataFrame
        The columns that are not pixels, then the features, with names such as "edges.density".

    Notes
    -----
    In R: no single function; the imager and EBImage packages have the parts.

    See Also
    --------
    read_images : Reads a folder of images.
    plot_hog : Shows what the "hog" features see.

    Examples
    --------
    >>> image_features(data("digits").head(), "edges").columns.tolist()
    ['digit', 'edges.density', 'edges.strength', 'edges.corners']
    """
    require("skimage", "image_features", "images")
    chosen = [choose("features", name, _FAMILIES) for name in ([features] if isinstance(features, str) else features)]
    stack, others = as_images(images)
    parts = [
        pd.DataFrame(each(_FAMILIES[name], stack, name, parallel=False), others.index).add_prefix(f"{name}.")
        for name in dict.fromkeys(chosen)
    ]
    return pd.concat([others, *parts], axis=1)
