"""Images to and from the rows of a frame."""

import os
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd

from rlearn.arguments import Range, checked
from rlearn.arrays import Floats
from rlearn.core.grids import cell_names, layout_of
from rlearn.errors import ArgumentError, DataError, LimitError, counted, listing, warn
from rlearn.formula.columns import as_frame
from rlearn.language.text import collation_key
from rlearn.running import each

MAX_CELLS, _USUAL_SIDE = 1_000_000_000, 64
_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".pgm", ".ppm", ".heic")


def opened(path: Path, size: tuple[int, int] | None = None) -> Floats:
    """An upright picture on white, as (height, width, 3) from 0 to 1. `size` is a width and a height."""
    from PIL import Image, ImageOps

    try:
        with Image.open(path) as stored:
            stored.draft("RGB", size and (2 * max(size),) * 2)
            picture = ImageOps.exif_transpose(stored)
            if picture.mode[0] in "IF":  # more than 8 bits, which Pillow would clip
                deep = np.asarray(picture, dtype=float)
                brightest = 65535 if picture.mode[0] == "I" else max(deep.max(), 1)
                levels = 255 * (deep / brightest).clip(0, 1)
                picture = Image.fromarray(levels.round().astype(np.uint8))
            paper = Image.new("RGBA", picture.size, "white")
            picture = Image.alpha_composite(paper, picture.convert("RGBA")).convert("RGB")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise DataError(f"{path} cannot be read as an image: {error}") from None
    return np.asarray(picture if size is None else picture.resize(size), dtype=np.float32) / 255


@checked
def read_images(
    folder: str | os.PathLike[str], size: Annotated[int, Range(2, 1024)] | None = None, *, grey: bool | None = None
) -> pd.DataFrame:
    """Read a folder of images into a table, with a row for each.

    Keep each class in a subfolder of its own, whose name becomes the label. Files that cannot be
    read are left out, and named in a warning.

    Parameters
    ----------
    folder : str or path
        The folder. Those below it are read too.
    size
        Images are stretched to this many pixels square: by default their own size if that is shared
        and at most 64, else 64.
    grey
        Whether to keep one grey value for each pixel instead of red, green and blue. By default,
        only if no image has colour.

    Returns
    -------
    DataFrame
        Indexed by file: the `label`, if there are subfolders, then the pixels from 0 to 1.

    Notes
    -----
    In R: `list.files`, then `load.image` of the imager package for each.

    See Also
    --------
    plot_images : Shows them.
    image_features : Turns pixels into features.

    Examples
    --------
    The first lines make a folder with a subfolder for each class. With your own,
    `read_images("photos", size=32)` is enough.

    >>> import os, tempfile
    >>> from PIL import Image
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     for label, colour in {"sea": "navy", "wood": "green"}.items():
    ...         os.mkdir(f"{folder}/{label}")
    ...         Image.new("RGB", (120, 80), colour).save(f"{folder}/{label}/first.png")
    ...     photos = read_images(folder, size=32)
    >>> photos["label"].tolist()
    ['sea', 'wood']
    >>> photos.shape  # the label, and 32 x 32 pixels in 3 colours
    (2, 3073)
    """
    root = Path(folder).expanduser()
    found = (path for path in root.rglob("*") if path.suffix.lower() in _SUFFIXES and path.is_file())
    paths = {path.relative_to(root).as_posix(): path for path in found}
    names = [name for name in paths if "/." not in f"/{name}" and not name.startswith("__MACOSX")]
    names.sort(key=collation_key)
    if not names:
        raise DataError(f"There are no images in {folder}. It must be a folder of files such as .png or .jpg.")
    shape = (size, size) if size else _shared_size([paths[name] for name in names])
    if 3 * len(names) * shape[0] * shape[1] > MAX_CELLS:
        raise LimitError(
            f"{len(names):,} images of this size have more than {MAX_CELLS:,} values. Choose a smaller size."
        )

    def read(name: str) -> Floats | None:
        try:
            return opened(paths[name], shape).transpose(2, 0, 1)
        except DataError:
            return None

    images = dict(zip(names, each(read, names, "Images"), strict=True))
    unreadable = [name for name, image in images.items() if image is None]
    if len(unreadable) == len(names):
        raise DataError(f"No image can be read: {listing(unreadable)}.")
    if unreadable:
        warn(f"{counted(len(unreadable), 'file')} cannot be read, and left out: {listing(unreadable, 50)}.")
    files = [name for name in names if images[name] is not None]
    pixels = np.array([images[name] for name in files])
    is_grey = bool((pixels == pixels[:, :1]).all())
    if grey or (grey is None and is_grey):
        pixels = pixels[:, :1] if is_grey else greyscale(pixels.transpose(0, 2, 3, 1))[:, None]
    columns = cell_names(["grey"] if pixels.shape[1] == 1 else ["red", "green", "blue"], shape[1], shape[0])
    frame = pd.DataFrame(pixels.reshape(len(files), -1), pd.Index(files, name="file"), columns)
    labels = [name.rpartition("/")[0] or None for name in files]
    if any(labels):
        frame.insert(0, "label", pd.Categorical(labels, sorted(filter(None, set(labels)), key=collation_key)))
    return frame


def _shared_size(paths: list[Path]) -> tuple[int, int]:
    from PIL import Image

    sizes = set()
    for path in paths:
        try:
            with Image.open(path) as stored:
                sizes.add(stored.size)
        except (OSError, ValueError, Image.DecompressionBombError):
            continue  # it is named when its pixels are read
        if len(sizes) > 1 or max(stored.size) > _USUAL_SIDE:
            break
    return sizes.pop() if len(sizes) == 1 and max(next(iter(sizes))) <= _USUAL_SIDE else (_USUAL_SIDE, _USUAL_SIDE)


def as_images(images: Any) -> tuple[Floats, pd.DataFrame]:
    """A frame, a row, a path or an array as (image, height, width, channel) from 0 to 1, and the other columns."""
    if isinstance(images, str | os.PathLike):
        images = opened(Path(images).expanduser())[None]
    if isinstance(images, np.ndarray | list):
        is_array = isinstance(images, np.ndarray)
        stack = np.asarray(images if is_array or len(set(map(np.shape, images))) == 1 else [])
        if stack.ndim == 2 or (stack.ndim == 3 and stack.shape[2] == 3 and is_array):
            stack = stack[None]
        if stack.ndim == 3:
            stack = stack[..., None]
        others = pd.DataFrame(index=range(len(stack)))
    else:
        frame = images.to_frame().T.infer_objects() if isinstance(images, pd.Series) else as_frame(images, "images")
        layout = layout_of(frame.columns.tolist())
        if layout is None or layout.positions.ndim != 3:
            raise ArgumentError("images must have a column for each pixel, as read_images gives, or be an array.")
        cells = layout.positions.ravel()
        stack = frame.iloc[:, cells].to_numpy(float).reshape(len(frame), *layout.positions.shape).transpose(0, 2, 3, 1)
        others = frame.drop(columns=frame.columns[cells])
    is_stack = stack.ndim == 4 and stack.size and stack.dtype.kind in "buif"
    if not is_stack or stack.shape[3] not in (1, 3) or min(stack.shape[1:3]) < 2:
        raise DataError("The images must share one size, of at least 2 by 2, with one channel or three.")
    stack = stack / (256**stack.itemsize - 1 if stack.dtype.kind == "u" else 1)
    if not ((stack >= 0) & (stack <= 1 + 1e-6)).all():
        raise DataError("Pixels must be from 0 to 1, with none missing. Divide them by their largest possible value.")
    return stack, others


def greyscale(stack: Floats) -> Floats:
    return stack[..., 0] if stack.shape[-1] == 1 else stack @ np.array([0.299, 0.587, 0.114])
