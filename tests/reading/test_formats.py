import csv
import struct
import subprocess
import sys
import zlib
from itertools import groupby

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageFile

from triradius.errors import UsageError
from triradius.reading import read_print, read_prints
from triradius.reading.faults import MESSAGES
from triradius.reading.prints import Print

LOSSY = {"jpeg": 6, "wsq": 25}


def test_every_format_is_known_by_its_content(files, grey, tmp_path):
    for name, data in files.items():
        path = tmp_path / "print.dat"
        path.write_bytes(data)
        [image] = read_prints(path)
        assert (image.source, image.pixels.dtype, image.pixels.flags.c_contiguous) == (
            str(path),
            "uint8",
            True,
        )
        assert np.abs(image.pixels.astype(int) - grey).mean() <= LOSSY.get(name, 0), name


def test_the_reference_files_match_their_manifest(data, capfd):
    with (data / "formats/manifest.csv").open() as manifest:
        for name, rows in groupby(csv.DictReader(manifest), lambda row: row["file"]):
            columns = ("index", "finger_position", "impression", "width", "height", "ppi")
            # A tag of 96 means nothing, and is not passed on.
            expected = [[int(row[c]) if row[c] not in ("", "96") else None for c in columns] for row in rows]
            images = read_prints(data / "formats" / name)
            found = [[i.index, i.finger, i.impression, *i.pixels.shape[::-1], i.ppi] for i in images]
            assert found == expected, name
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("lenient_pillow", [False, True])
def test_a_cut_off_file_is_never_half_an_image(files, monkeypatch, capfd, lenient_pillow):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", lenient_pillow)
    for name, data in files.items():
        for kept in 0.1, 0.5, 0.9:
            [row] = read_prints(data[: int(len(data) * kept)])
            assert getattr(row, "reason", None) == "cut_off", (name, kept)
    assert capfd.readouterr().err == ""


def test_each_kind_of_bad_file_has_its_reason(tmp_path):
    (tmp_path / "empty.png").touch()
    (tmp_path / "notes.png").write_text("BMI and P1 values, 1.01: notes\n")
    paths = {"empty": "empty.png", "not_an_image": "notes.png", "missing": "gone.png", "unreadable": "."}
    for reason, name in paths.items():
        [row] = read_prints(tmp_path / name)
        assert (row.reason, row.source) == (reason, str(tmp_path / name))


def patched(data, marker, offset, new):
    at = data.index(marker) + offset
    return data[:at] + new + data[at + len(new) :]


def test_a_huge_image_is_turned_away_by_its_header(files):
    header = b"IHDR" + struct.pack(">II5B", 20_000, 20_000, 8, 0, 0, 0, 0)
    huge = {
        "png": patched(files["png"], b"IHDR", 0, header + zlib.crc32(header).to_bytes(4)),
        "jpeg": patched(files["jpeg"], b"\xff\xc0", 5, struct.pack(">HH", 20_000, 20_000)),
        "wsq": patched(files["wsq"], b"\xff\xa2\0\x11", 6, struct.pack(">HH", 20_000, 20_000)),
        "bmp": patched(files["bmp"], b"BM", 18, struct.pack("<II", 20_000, 20_000)),
        "jpeg2000": patched(files["jpeg2000"], b"\xff\x4f\xff\x51", 8, struct.pack(">II", 20_000, 20_000)),
        "tiff": patched(files["tiff"], b"\0\1\4\0\1\0\0\0", 8, struct.pack("<I", 2_000_000)),
        "pgm": b"P5 20000 20000 255\n",
        "array": np.broadcast_to(np.uint8(0), (20_000, 20_000)),
    }
    assert {name: read_print(source).reason for name, source in huge.items()} == dict.fromkeys(
        huge, "too_large"
    )


def test_png_with_a_flipped_bit_is_damaged(files):
    for name in "png", "rgb-png":
        assert read_print(patched(files[name], b"IDAT", 900, b"\x55\xaa")).reason == "damaged"


def test_png_rows_with_and_without_filters_give_the_same_pixels(grey):
    for choice in cv2.IMWRITE_PNG_FILTER_NONE, cv2.IMWRITE_PNG_FILTER_PAETH, cv2.IMWRITE_PNG_ALL_FILTERS:
        data = cv2.imencode(".png", grey, [cv2.IMWRITE_PNG_FILTER, choice])[1].tobytes()
        assert np.array_equal(read_print(data).pixels, grey)


def test_each_page_of_a_tiff_is_a_print_and_a_bad_one_loses_no_other(grey, make, capfd):
    pages = [Image.fromarray(grey[::-1].copy()), Image.fromarray(grey.T.copy())]
    data = make.file(grey, "tiff", save_all=True, append_images=pages, compression="tiff_deflate")
    for image, expected in zip(read_prints(data), [grey, *pages], strict=True):
        assert np.array_equal(image.pixels, expected)
    middle = len(data) // 2
    rows = read_prints(data[:middle] + bytes(200) + data[middle + 200 :])
    assert [isinstance(row, Print) for row in rows] == [True, False, True]
    assert np.array_equal(read_print(data, 2).pixels, grey.T)
    assert read_print(data, 3).reason == "missing"
    assert sys.platform == "win32" or capfd.readouterr().err == ""


@pytest.mark.parametrize("format", ["png", "jpeg", "tiff", "bmp"])
def test_resolution_tags(grey, make, format):
    def read(dpi, **options):
        return read_print(make.file(grey, format, dpi=dpi), **options)

    assert [read((dpi, dpi)).ppi for dpi in (72, 96, 500, 1000)] == [None, None, 500, 1000]
    oblong = read((500, 250))
    assert (oblong.ppi, oblong.pixels.shape, oblong.file_shape) == (500, (192, 112), (96, 112))
    overridden = read((500, 250), ppi=300)
    assert (overridden.ppi, overridden.ppi_given, overridden.pixels.shape) == (300, True, grey.shape)


@pytest.mark.parametrize("ppi", [0, -500, float("nan"), float("inf"), 1e9, "500"])
def test_an_impossible_ppi_is_a_wrong_call(grey, ppi):
    with pytest.raises(UsageError, match="pixels per inch"):
        list(read_prints(grey, ppi=ppi))


def test_mirrored_flips_left_to_right(grey):
    image = read_print(grey, mirrored=True)
    assert image.mirrored
    assert np.array_equal(image.pixels, grey[:, ::-1])


def test_a_grey_png_needs_neither_pillow_nor_other_formats(examples):
    script = (
        "import sys; from triradius.reading import read_print; read_print(sys.argv[1]).pixels; "
        "print([name for name in sys.modules if 'reading.formats.' in name or name.endswith('ImagePlugin')])"
    )
    run = subprocess.run(
        [sys.executable, "-c", script, examples / "arch.png"], capture_output=True, text=True
    )
    assert run.stdout.strip() == "['triradius.reading.formats.png']"


@settings(max_examples=400)
@given(st.data())
def test_any_damage_gives_rows(files, draw):
    data = bytearray(files[draw.draw(st.sampled_from(sorted(files)))])
    for at, new in draw.draw(st.lists(st.tuples(st.integers(0, 700), st.binary(max_size=4)), max_size=3)):
        data[at : at + 2] = new
    rows = list(read_prints(bytes(data)))
    assert [row.index for row in rows] == list(range(max(1, len(rows))))
    assert all(row.pixels.ndim == 2 if isinstance(row, Print) else row.reason in MESSAGES for row in rows)


@pytest.mark.parametrize("table", [0, 16])
def test_lossless_jpeg_with_its_table_numbered_by_the_standard_or_by_nist(table):
    """Eight pixels in a row. The one code, 0, is followed by a bit that adds or takes away 1."""
    frame = b"\xff\xc3\0\x0b\x08\0\1\0\x08\1\0\x11\0"
    codes = b"\xff\xc4\0\x14" + bytes([table, 1]) + bytes(15) + b"\1"
    data = b"\xff\xd8" + frame + codes + b"\xff\xda\0\x08\1\0\0\1\0\0" + b"\x55\0\xff\xd9"
    assert read_print(data).pixels.tolist() == [[129, 130, 131, 132, 131, 130, 129, 128]]
