"""Splitting an image into regions, and pictures of images."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
import pandas as pd

from rlearn.arguments import Range, checked
from rlearn.arrays import Floats, Integers
from rlearn.errors import ArgumentError, DataError, collected_warnings, counted, require
from rlearn.images.features import foreground, gradients
from rlearn.images.reading import as_images, greyscale
from rlearn.random.stream import Seed
from rlearn.report.base import Block, Report, record
from rlearn.report.layout import frame_layout

if TYPE_CHECKING:
    from plotnine import ggplot

_LONGEST_SIDE_SHOWN = 200


def _shown(image: np.ndarray) -> np.ndarray:
    step = -(-max(image.shape[:2]) // _LONGEST_SIDE_SHOWN)
    return image[::step, ::step]


@record
class ImageSegments(Report):
    """An image, split into segments.

    Attributes
    ----------
    labels
        Each pixel's segment from 1, darkest first. A watershed's background is 0.
    image
        The pixels, from 0 to 1.
    """

    image: Floats
    labels: Integers
    method: str

    def tidy(self) -> pd.DataFrame:
        """Each segment's size and mean brightness."""
        groups = pd.Series(greyscale(self.image).ravel()).groupby(self.labels.ravel())
        return groups.agg(pixels="size", brightness="mean").rename_axis("segment").reset_index()

    def blocks(self) -> Iterator[Block]:
        yield f"{counted(int(self.labels.max()), 'segment')} by {self.method}\n"
        yield frame_layout(self.tidy().set_index("segment"), 3)

    def plot(self) -> "ggplot":
        """The image beside its segments."""
        from matplotlib.colors import to_rgb

        from rlearn.plots.pixels import image_grid
        from rlearn.plots.style import colours

        palette = np.array([(1, 1, 1), *map(to_rgb, colours(max(int(self.labels.max()), 1)))])
        return image_grid([_shown(self.image), palette[_shown(self.labels)]], ["Image", f"Segments by {self.method}"])


@checked
def segment_image(
    image: Any,
    method: Literal["threshold", "kmeans", "watershed"] = "threshold",
    k: Annotated[int, Range(2, 50)] | None = None,
    *,
    seed: Seed | None = None,
) -> ImageSegments:
    """Split one image into regions, by brightness, by colour or into objects.

    Parameters
    ----------
    image : path, array or row
        One image: its file, its pixels, or a row of `read_images`.
    method
        "threshold" cuts the brightness into classes by Otsu's method, "kmeans" clusters the
        colours, and "watershed" finds the objects and separates those that touch.
    k
        The number of segments: by default 2 for "threshold", which allows up to 5, and 3 for
        "kmeans". A watershed finds its own.
    seed : int
        Makes the random starts of "kmeans" repeatable.

    Returns
    -------
    ImageSegments
        `plot` draws the segments.

    Notes
    -----
    In R: `otsu` and `watershed` of the EBImage package, or `kmeans` on the pixels.

    See Also
    --------
    image_features : Describes whole images by numbers.

    Examples
    --------
    >>> segment_image(data("digits").iloc[0]).labels.shape
    (8, 8)
    """
    require("skimage", "segment_image", "images")
    from skimage.filters import threshold_multiotsu, threshold_otsu

    stack = as_images(image)[0]
    if len(stack) != 1:
        raise ArgumentError(f"segment_image takes one image, not {len(stack):,}. Pick one with .iloc[0].")
    most_k = {"watershed": 0, "threshold": 5, "kmeans": 50}[method]
    if (k or 0) > most_k or (method != "kmeans" and seed is not None):
        raise ArgumentError("A watershed takes no k, thresholds take a k of at most 5, and only kmeans takes a seed.")
    grey = greyscale(stack[0])
    if method == "kmeans":
        from rlearn.models.clustering.kmeans import kmeans

        with collected_warnings():  # a few pixels that still move do not show
            labels = kmeans(stack[0].reshape(grey.size, -1), k or 3, 50, 3, "Lloyd", seed=seed).codes
        brightness = np.bincount(labels, grey.ravel()) / np.maximum(np.bincount(labels), 1)
        labels = brightness.argsort().argsort()[labels].reshape(grey.shape) + 1
    elif method == "watershed":
        labels = _objects(foreground(grey))
    elif np.count_nonzero(np.histogram(grey, 256)[0]) < (k or 2):
        raise DataError(f"The image has fewer than {k or 2} shades.")
    else:
        cuts = threshold_multiotsu(grey, k) if k and k > 2 else [threshold_otsu(grey)]
        labels = np.digitize(grey, cuts, right=True) + 1
    return ImageSegments(image=stack[0], labels=labels, method=method)


def _objects(mask: np.ndarray) -> Integers:
    from scipy.ndimage import distance_transform_edt
    from skimage.measure import label
    from skimage.morphology import h_maxima
    from skimage.segmentation import watershed

    depth = distance_transform_edt(mask)
    return watershed(-depth, label(h_maxima(depth, max(1, 0.1 * depth.max()))), mask=mask)


@checked
def plot_images(images: Any, n: Annotated[int, Range(1, 100)] = 24, *, label: Any = None) -> "ggplot":
    """Draw images in a grid, each with a title.

    Parameters
    ----------
    n
        How many images to show, from the first.
    label : str or values
        The titles: a column's name, or a value for each image, such as its prediction. By default,
        the first column that is not a pixel.

    Returns
    -------
    plot
        A plotnine plot.

    Notes
    -----
    In R: `image` or `rasterImage`, for each in turn.

    See Also
    --------
    read_images : Reads a folder of images.

    Examples
    --------
    >>> picture = plot_images(data("digits"), 12)
    """
    from rlearn.plots.pixels import image_grid

    stack, others = as_images(images.head(n) if isinstance(images, pd.DataFrame) else images)
    if isinstance(label, str):
        if label not in others:
            raise ArgumentError(f"label must name a column, and there is no {label!r}.")
        label = others[label]
    elif label is None:
        label = others.iloc[:, 0] if others.shape[1] else others.index
    if len(label) < len(stack[:n]):
        raise ArgumentError("label needs a value for each image.")
    return image_grid([_shown(image) for image in stack[:n]], list(label))


@checked
def plot_hog(images: Any, n: Annotated[int, Range(1, 8)] = 4) -> "ggplot":
    """Draw images above their histograms of oriented gradients.

    Each small cell gets strokes along its edges, brighter for stronger ones. This is what a model
    sees of an image through the "hog" features.

    Parameters
    ----------
    n
        How many images to show, from the first.

    Returns
    -------
    plot
        A plotnine plot.

    Notes
    -----
    In R: no standard function.

    See Also
    --------
    image_features : The features as numbers.

    References
    ----------
    Dalal and Triggs (2005), Histograms of oriented gradients for human detection, CVPR.

    Examples
    --------
    >>> picture = plot_hog(data("digits"), 2)
    """
    require("skimage", "plot_hog", "images")
    from skimage.transform import resize

    from rlearn.plots.pixels import image_grid

    stack, _ = as_images(images.head(n) if isinstance(images, pd.DataFrame) else images)
    greys = [_shown(grey) for grey in greyscale(stack[:n])]
    strokes = [gradients(grey, 80, visualize=True)[1] for grey in greys]
    pictures = [resize(grey, strokes[0].shape, order=0) for grey in greys]
    pictures += [(part / (part.max() or 1)) ** 0.6 for part in strokes]
    return image_grid(pictures, ["Image"] * len(greys) + ["HOG"] * len(greys), columns=len(greys))
