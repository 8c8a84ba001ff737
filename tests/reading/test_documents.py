"""PDF, HEIC, and files of many pages."""

import struct
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from triradius.reading import count_images, faults, read_print, read_prints, sources
from triradius.reading.prints import Print

TEXT = b"BT /F 30 Tf 1 1 Td (DOE,JANE) Tj ET "


def stream(data, entries=b""):
    return b"<<%s /Length %d>>\nstream\n%s\nendstream" % (entries, len(data), data)


def scan(pixels, data=None, coding=b"Flate", size=None):
    space = b"RGB" if pixels.ndim == 3 else b"Gray"
    entries = b"/Subtype/Image /Width %d /Height %d /BitsPerComponent 8" % (size or pixels.shape[1::-1])
    entries += b" /ColorSpace/Device%s /Filter/%sDecode" % (space, coding)
    return stream(data or zlib.compress(pixels.tobytes()), entries)


def placed(ppi, left=0, name=b"A"):
    """Draw an image of the size of `grey`."""
    return b"q %f 0 0 %f %f 0 cm /%s Do Q " % (112 * 72 / ppi, 96 * 72 / ppi, left, name)


def pdf(contents, first, second=b"null", page=b"/MediaBox[0 0 595 842]", trailer=b""):
    """A page for each of `contents`, which may draw the two objects as A and B."""
    resources = b"/Resources<</XObject<</A 3 0 R /B 4 0 R>> /Font<</F<</Subtype/Type1 /BaseFont/Courier>>>>>>"
    kids = b" ".join(b"%d 0 R" % (5 + 2 * n) for n in range(len(contents)))
    objects = [
        b"<</Type/Catalog /Pages 2 0 R>>",
        b"<</Type/Pages /Kids[%s] /Count %d>>" % (kids, len(contents)),
    ]
    objects += [first, second]
    for content in contents:
        link = b"/Parent 2 0 R /Contents %d 0 R" % (len(objects) + 2)
        objects += [b"<</Type/Page %s %s %s>>" % (link, page, resources), stream(content)]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % item for item in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R " + trailer + b">>\n%%EOF\n"


@pytest.mark.parametrize("ppi", [300, 500, 1000])
def test_a_pages_only_scan_comes_back_exactly_and_without_the_text_over_it(grey, ppi):
    image = read_print(pdf([placed(ppi, 3.3) + TEXT], scan(grey)))
    assert (image.ppi, image.has_colour) == (ppi, False)
    assert np.array_equal(image.pixels, grey)


def test_every_page_is_read_as_a_viewer_shows_it(grey):
    red = np.dstack([np.full_like(grey, 255), grey, grey])
    page = b"/MediaBox[0 0 72 144] /Rotate 90"
    data = pdf([placed(500), TEXT, placed(500, name=b"B")], scan(grey), scan(red), page)
    first, empty, last = read_prints(data)
    assert np.array_equal(first.pixels, np.rot90(grey, -1))
    assert (empty.shape, empty.pixels.min()) == ((250, 500), 255)
    assert np.array_equal(last.colour, np.rot90(red, -1))
    with ThreadPoolExecutor(4) as threads:
        assert all(
            np.array_equal(again.pixels, last.pixels)
            for again in threads.map(read_print, [data] * 8, [2] * 8)
        )


def test_several_scans_are_drawn_together_at_the_finest_resolution_that_is_not_a_logos(grey):
    content = placed(250) + placed(500, 36) + placed(5000, 60)
    image = read_print(pdf([content], scan(grey), page=b"/MediaBox[0 0 72 36]"))
    assert (image.ppi, image.shape) == (500, (250, 500))
    assert np.abs(image.pixels[-96:, 250:362].astype(int) - grey).mean() < 8


def test_a_scan_inside_a_form_that_is_scaled(grey):
    form = stream(placed(250), b"/Subtype/Form /BBox[0 0 99 99] /Resources<</XObject<</A 3 0 R>>>>")
    image = read_print(pdf([b"0.5 0 0 0.5 100 200 cm /B Do"], scan(grey), form))
    assert image.ppi == 500
    assert np.array_equal(image.pixels, grey)


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK", "P", "1"])
def test_pdfs_that_pillow_writes(grey, make, mode):
    original = Image.fromarray(np.where(grey > 150, 255, 0).astype(np.uint8)).convert(mode)
    image = read_print(make.file(original, "pdf", resolution=500))
    assert image.ppi == 500
    assert np.mean((image.pixels > 128) == (grey > 150)) > 0.99


def test_bad_pdfs_are_errors(grey, files):
    good, packed = pdf([placed(500)], scan(grey)), zlib.compress(grey.tobytes())
    lock = b"/ID[(a)(a)] /Encrypt<</Filter/Standard /V 1 /R 2 /P -4 /O(%s) /U(%s)>>" % (b"o" * 32, b"u" * 32)
    locked = pdf([placed(500)], scan(grey), trailer=lock)
    assert "encrypted" in read_print(locked).message
    for reason, data in (
        ("unreadable", locked),
        ("cut_off", good[: len(good) // 2]),
        ("damaged", b"%PDF-1.4\nDOE,JANE\n%%EOF"),
        ("damaged", pdf([placed(500)], scan(grey, packed[:3000]))),
        ("damaged", pdf([placed(500)], scan(grey, packed[:3000] + bytes(50) + packed[3050:]))),
        ("damaged", pdf([placed(500)], scan(grey, zlib.compress(bytes(10**6))))),
        ("damaged", pdf([placed(500)], scan(grey, files["jpeg"][:2000], b"DCT"))),
        ("damaged", pdf([placed(500)], scan(grey, b"no JPEG\xff\xd9", b"DCT"))),
        ("too_large", pdf([placed(500)], scan(grey, size=(30_000, 30_000)))),
        ("too_large", pdf([TEXT], b"null", page=b"/MediaBox[0 0 14400 14400]")),
    ):
        [row] = read_prints(data)
        assert getattr(row, "reason", None) == reason, data[-900:]
        assert "DOE" not in row.message


def test_heic_is_set_upright_and_keeps_its_colour(grey, monkeypatch):
    data = Path(__file__).with_name("red-sideways.heic").read_bytes()
    assert np.abs(read_print(data).colour[:, :, 1].astype(int) - grey).mean() < 15
    assert [read_print(data[:kept]).reason for kept in (100, len(data) - 100)] == ["cut_off"] * 2
    huge = data.replace(
        b"ispe\0\0\0\0" + struct.pack(">II", 96, 112), b"ispe\0\0\0\0" + struct.pack(">II", 20_000, 20_000)
    )
    assert read_print(huge).reason == "too_large"
    assert read_print(data.replace(b"Exif", b"\xffxif", 1)).reason == "damaged"
    monkeypatch.setitem(sys.modules, "pi_heif", None)
    assert "pi-heif" in read_print(data).message


def numbered_pages(make, count, first=0, **options):
    pages = [Image.new("L", (4, 4), first + number) for number in range(count)]
    return make.file(pages[0], "tiff", save_all=True, append_images=pages[1:], **options)


@pytest.mark.parametrize("options", [{}, {"compression": "tiff_lzw"}, {"big_tiff": True}])
def test_chosen_pages(make, options):
    data = numbered_pages(make, 5, **options)
    rows = read_prints(data, indices={4, 1, 7})
    assert [(r.index, r.pixels[0, 0] if isinstance(r, Print) else r.reason) for r in rows] == [
        (1, 1),
        (4, 4),
        (7, "missing"),
    ]
    assert count_images(data) == 5
    assert [row.reason for row in read_prints(data[:6], indices=[0, 3])] == ["cut_off"] * 2


def test_a_long_file_is_read_once_for_all_its_pages_and_again_when_it_changes(make, tmp_path, monkeypatch):
    path, reads, read = tmp_path / "long.tif", [], sources.file_bytes
    monkeypatch.setattr(sources, "file_bytes", lambda *given: reads.append(given) or read(*given))
    path.write_bytes(numbered_pages(make, 60))
    assert [read_print(path, page).pixels[0, 0] for page in range(40, 60)] == list(range(40, 60))
    assert len(reads) == 1
    path.write_bytes(numbered_pages(make, 61, first=100))
    assert read_print(path, 50).pixels[0, 0] == 150


def test_thumbnails_are_no_pages_and_a_loop_of_pages_ends(make):
    assert count_images(numbered_pages(make, 3, tiffinfo={254: 1})) == 1
    data = bytearray(numbered_pages(make, 1))
    link = 10 + 12 * data[8]
    data[link : link + 4] = data[4:8]
    assert count_images(bytes(data)) == 1


def test_too_many_pages(make, monkeypatch):
    monkeypatch.setattr(faults, "MAX_PAGES", 2)
    assert [getattr(row, "reason", None) for row in read_prints(numbered_pages(make, 4))] == [
        None,
        None,
        "too_large",
    ]
    assert [row.reason for row in read_prints(pdf([TEXT] * 3, b"null"))] == ["too_large"]
