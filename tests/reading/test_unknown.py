"""Files without a signature: sensors' dumps, and things that are mistaken for images."""

import base64

import numpy as np
import pytest

from triradius.errors import UsageError
from triradius.reading import parse_raw, read_print


def test_bare_pixels_are_read_given_their_size(grey, files):
    size = parse_raw("112 X 96")
    assert np.array_equal(read_print(grey.tobytes(), raw=size).pixels, grey)
    twelve_bits = grey.astype(np.uint16) * 16 + 7
    for order in "<>":
        pixels = read_print(twelve_bits.astype(f"{order}u2").tobytes(), raw=size).pixels
        assert np.abs(pixels.astype(int) - grey).max() <= 1
    assert np.array_equal(read_print(files["png"], raw=(5, 5)).pixels, grey)
    assert "--raw WIDTHxHEIGHT" in read_print(grey.tobytes()).message
    assert "10,640 bytes" in read_print(grey.tobytes(), raw=(112, 95)).message


def test_width_and_height_given_the_wrong_way_round_are_not_sheared(grey):
    assert "112x96" in read_print(grey.tobytes(), raw=(96, 112)).message


@pytest.mark.parametrize("size", ["300", "0x300", "-3x3", "99999x99999", (300,), (3.5, 3), 300])
def test_an_impossible_size_is_a_wrong_call(size):
    with pytest.raises(UsageError, match="raw files"):
        parse_raw(size) if isinstance(size, str) else read_print(b"data", raw=size)


def test_the_message_says_what_a_file_is(files):
    encoded = base64.b64encode(files["wsq"])
    for words, data in (
        ("minutiae template", b"FMR\0 20\0" + bytes(300)),
        ("minutiae template", b"12 200 45 80\r\n" * 30),
        ("base64", encoded),
        ("base64", b'"' + encoded + b'"'),
        ("base64", base64.encodebytes(files["png"])),
        ("base64", b"data:image/png;base64," + encoded),
        ("in XML", b'<?xml version="1.0"?>\n<itl:NISTBiometricInformationExchangePackage>'),
        ("--raw", b"z" * 900),
        ("--raw", b"Some notes on the prints of the second study " * 9),
    ):
        row = read_print(data)
        assert row.reason == "not_an_image"
        assert words in row.message, data[:40]
