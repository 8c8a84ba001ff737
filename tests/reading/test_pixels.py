import numpy as np
import pytest
from PIL import Image

from triradius.errors import UsageError
from triradius.reading import read_print


def gap(source, expected):
    return np.abs(read_print(source).pixels.astype(int) - expected).max()


def test_a_grey_array_is_not_copied(grey):
    assert read_print(grey).pixels is grey


def test_arrays_of_any_type_and_depth(grey):
    wide = grey.astype(np.int64)
    for array in (
        *(wide, (wide * 257).astype(np.uint16), (wide * 257).astype(">u2")),
        *((wide << 2).astype(np.uint16), (wide << 4).astype(np.uint16), (wide << 8).astype(np.uint16)),
        *(grey / 255, grey.astype(np.float32), grey.astype(np.float16), np.asfortranarray(grey)),
        *(grey[..., None], grey[None], np.dstack([grey] * 3), np.dstack([grey / 255] * 3)),
    ):
        assert gap(array, grey) <= 1, (array.dtype, array.shape)
    assert gap(grey > 128, (grey > 128) * 255) == 0


def test_deep_data_in_a_narrow_or_signed_range_keeps_its_ridges(grey):
    twelve_bits_in_a_white_frame = grey.astype(np.uint16) << 4
    twelve_bits_in_a_white_frame[1, 1] = 65535
    with_holes = grey / 255
    with_holes[1, 1] = np.nan
    for array in grey + np.uint16(30_000), (grey - 128.0) / 50, twelve_bits_in_a_white_frame, with_holes:
        pixels = read_print(array).pixels
        assert np.corrcoef(pixels.ravel(), grey.ravel())[0, 1] > 0.99
        assert np.ptp(pixels) > 200


def test_files_of_any_mode(grey, make):
    image, deep = Image.fromarray(grey), grey.astype(np.uint16) * 257
    palette = Image.frombytes("P", image.size, (255 - grey).tobytes())
    palette.putpalette([255 - level for level in range(256) for _ in range(3)])
    for picture, formats in (
        (deep, ("png", "tiff", "ppm", "jpeg2000")),
        (deep >> 4, ("png", "tiff")),
        (grey / np.float32(255), ("tiff",)),
        (palette, ("png", "bmp", "tiff")),
        (image.convert("RGBA"), ("png", "bmp", "tiff")),
        (image.convert("CMYK"), ("tiff",)),
    ):
        for format in formats:
            assert gap(make.file(picture, format), grey) <= 1, (picture, format)
    for format, options in ("png", {}), ("bmp", {}), ("ppm", {}), ("tiff", {"compression": "group4"}):
        assert gap(make.file(grey > 128, format, **options), (grey > 128) * 255) == 0


@pytest.mark.parametrize("ink", [(0,), (255,), (0, 0, 0), (20, 30, 200), (255, 255, 255)])
def test_ink_held_in_alpha(grey, make, ink):
    array = np.dstack([*(np.full_like(grey, level) for level in ink), 255 - grey])
    assert gap(array, grey) == gap(make.file(array, "png"), grey) == 0


def test_a_transparent_surround_becomes_paper(grey):
    alpha = np.full_like(grey, 255)
    alpha[:20] = 0
    assert gap(np.dstack([grey * (alpha > 0), alpha]), np.where(alpha, grey, 255)) == 0


@pytest.mark.parametrize("format", ["png", "tiff", "jpeg"])
def test_exif_rotation(grey, make, format, tmp_path):
    stored = {
        2: grey[:, ::-1],
        3: grey[::-1, ::-1],
        4: grey[::-1],
        5: grey.T,
        6: np.rot90(grey),
        7: grey[::-1, ::-1].T,
        8: np.rot90(grey, -1),
    }
    for orientation, pixels in stored.items():
        exif = Image.Exif()
        exif[0x0112] = orientation
        path = tmp_path / f"{orientation}.{format}"
        path.write_bytes(
            make.file(pixels.copy(), format, exif=exif, **{"quality": 100} if format == "jpeg" else {})
        )
        assert gap(path, grey) <= 2 * (format == "jpeg"), orientation
    with Image.open(tmp_path / f"3.{format}") as image:
        assert gap(image, grey) == gap(image, grey) <= 2


def test_what_is_not_an_image():
    assert read_print(np.zeros((0, 5))).reason == "empty"
    for array in np.zeros(9), np.zeros((3, 50, 50)), np.zeros((9, 9), complex), np.array([["a"]]):
        assert read_print(array).reason == "not_an_image"
    with pytest.raises(UsageError, match="not NoneType"):
        read_print(None)


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "BMP"])
def test_dithering_becomes_grey_again_and_thresholded_ridges_stay_sharp(kind, tmp_path):
    grey = (150 + 50 * np.sin(np.hypot(*np.mgrid[:200, :200]) * 2 * np.pi / 9.6)).astype(np.uint8)
    Image.fromarray(grey).convert("1").save(tmp_path / "dots", kind)
    Image.fromarray(grey > 150).save(tmp_path / "ridges", kind)
    assert np.abs(read_print(tmp_path / "dots").pixels - grey.astype(int)).mean() < 15
    assert np.array_equal(read_print(tmp_path / "ridges").pixels, 255 * (grey > 150))
