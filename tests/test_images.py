"""Reading, describing and segmenting images."""

import numpy as np
import pytest
from PIL import Image

import rlearn as rl

digits = rl.data("digits")


def test_mixed_folders_are_read_and_bad_files_named(tmp_path):
    pictures = {
        "cats/a.PNG": Image.new("RGB", (30, 20), "red"),
        "cats/b.jpg": Image.new("L", (9, 90), 128),
        "dogs/c.png": Image.new("RGBA", (5, 5), (0, 0, 0, 0)),
        "dogs/d.tif": Image.fromarray(np.full((4, 4), 32768, np.uint16)),
        "dogs/e.gif": Image.new("P", (8, 8)),
    }
    for name, picture in pictures.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        picture.save(tmp_path / name)
    for name in ("dogs/broken.png", "dogs/notes.txt", "cats/._a.png"):
        (tmp_path / name).write_text("not a picture")
    with pytest.warns(rl.RlearnWarning, match=r"1 file .*: dogs/broken.png"):
        images = rl.read_images(tmp_path, size=8)
    assert images["label"].tolist() == ["cats"] * 2 + ["dogs"] * 3 and images.shape[1] == 1 + 3 * 64
    np.testing.assert_allclose(
        images[["red_3_3", "green_3_3"]], [[1, 0], [0.5, 0.5], [1, 1], [0.5, 0.5], [0, 0]], atol=0.01
    )
    features = rl.image_features(images)
    assert features["colour.red8"].iloc[0] == 1 and np.isfinite(features.drop(columns="label")).all(axis=None)


def test_pixels_keep_their_places(tmp_path):
    pixels = np.arange(6, dtype=np.uint8).reshape(2, 3) * 51
    Image.fromarray(pixels).save(tmp_path / "a.png")
    assert rl.read_images(tmp_path).iloc[0][["grey_0_2", "grey_1_0"]].tolist() == pytest.approx([0.4, 0.6])


def test_hog_and_svm_read_held_out_digits():
    learning, test = rl.split_data(rl.image_features(digits, "hog"), stratify="digit", seed=1)
    assert rl.accuracy(rl.predict(rl.svm("digit ~ .", learning), test), test["digit"]) >= 0.97


def test_shapes_and_segments():
    row, column = np.indices((40, 70))
    discs = ((row - 20) ** 2 + np.minimum((column - 23) ** 2, (column - 45) ** 2) < 150).astype(float)
    assert (
        rl.segment_image(discs, "watershed").labels.max() == rl.segment_image(1 - discs, "watershed").labels.max() == 2
    )
    for method, options in (("threshold", {}), ("kmeans", {"k": 2, "seed": 1})):
        assert (rl.segment_image(discs, method, **options).labels == 1 + discs).all()
    shape = rl.image_features([discs, 1 - discs], "shape")
    assert shape["shape.area"].tolist() == [discs.mean()] * 2 and shape["shape.objects"].tolist() == [1, 1]
    for picture in (rl.plot(rl.segment_image(discs)), rl.plot_images(digits, 3), rl.plot_hog(digits, 1)):
        assert picture.draw().get_axes()


def test_pixels_out_of_range_are_refused():
    with pytest.raises(rl.DataError, match="from 0 to 1"):
        rl.image_features(np.full((8, 8), 200.0))
