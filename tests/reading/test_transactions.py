import struct

import numpy as np
import pytest

from triradius.reading import absent_fingers, finger_positions, read_print, read_prints
from triradius.reading.prints import Print


def outcomes(data):
    return [(row.finger, "read" if isinstance(row, Print) else row.reason) for row in read_prints(data)]


def test_only_finger_images_are_read_and_no_text_leaks(grey, make):
    data = make.transaction(
        (2, {18: "DOE,JANE"}),
        (10, {3: "FACE", 999: make.file(grey, "jpeg")}),
        make.type_4(grey, 1),
        make.type_4(grey, 2, native=1),
        make.type_14(grey, 3, b"DOE,JANE is not an image", {11: "DOE,JANE", 20: "DOE,JANE"}),
        make.type_14(grey, 4, make.file(grey, "jpeg2000"), {6: 999}),
    )
    assert outcomes(data) == [(1, "read"), (2, "read"), (3, "damaged"), (4, "read")]
    rows = list(read_prints(data))
    assert [rows[n].ppi for n in (0, 1, 3)] == [500, 1000, 500]
    assert np.array_equal(rows[3].pixels, grey)
    assert "DOE" not in repr(rows)


@pytest.mark.parametrize("length", [0, 7, 5000, 20_000, 99_999])
def test_a_wrong_length_loses_nothing(grey, make, length):
    tagged = make.transaction(*(make.type_14(grey, finger) for finger in (1, 2, 3)))
    at = tagged.index(b"14.001:", tagged.index(b"14.999:")) + 7
    binary = make.transaction(*(make.type_4(grey, finger) for finger in (1, 2, 3)))
    second = len(binary) - 2 * (18 + grey.size)
    for data in (
        tagged[:at] + b"%05d" % length + tagged[at + 5 :],
        binary[:second] + length.to_bytes(4) + binary[second + 4 :],
    ):
        assert outcomes(data) == [(1, "read"), (2, "read"), (3, "read")]


def test_a_record_without_its_tag_loses_only_itself(grey, make):
    data = make.transaction(*(make.type_14(grey, finger) for finger in (1, 2, 3)))
    at = data.index(b"14.001:", data.index(b"14.999:"))
    assert outcomes(data[:at] + b"??????" + data[at + 6 :]) == [(1, "read"), (2, "damaged"), (3, "read")]


def test_a_cut_off_card_keeps_its_first_fingers(grey, make):
    images = [(finger, grey.tobytes()) for finger in (1, 2, 3)]
    for data in (
        make.transaction(*(make.type_14(grey, finger) for finger in (1, 2, 3))),
        make.transaction(*(make.type_4(grey, finger) for finger in (1, 2, 3))),
        make.iso_2005(grey.shape, images),
        make.iso_2011(grey.shape, images),
    ):
        assert outcomes(data[: len(data) // 2]) == [(1, "read"), (2, "cut_off")]
    whole_records = make.transaction(make.type_4(grey, 1), make.type_4(grey, 2))[: -18 - grey.size]
    assert outcomes(whole_records) == [(1, "read"), (None, "cut_off")]


def test_a_bad_iso_image_loses_no_other(grey, make):
    png = make.file(grey, "png")
    images = [(1, png), (2, png[:500]), (3, png)]
    for data in make.iso_2005(grey.shape, images, compression=5), make.iso_2011(grey.shape, images, 6):
        assert outcomes(data) == [(1, "read"), (2, "cut_off"), (3, "read")]


def test_raw_pixels_of_other_depths(grey, make):
    deep = (grey.astype(np.uint16) * 257).astype(">u2").tobytes()
    nibbles = (grey[:, ::2] & 0xF0 | grey[:, 1::2] >> 4).tobytes()
    for data, expected in (
        (make.transaction(make.type_14(grey, 1, deep, {11: "NONE", 12: 16})), grey),
        (make.transaction(make.type_14(grey, 1, grey.repeat(3).tobytes(), {11: "NONE", 12: 24})), grey),
        (make.iso_2005(grey.shape, [(1, nibbles)], depth=4, compression=1), (grey >> 4) * 17),
    ):
        assert np.array_equal(read_print(data).pixels, expected)


def test_raw_pixels_that_do_not_fit_their_size_are_not_sheared(grey, make):
    assert outcomes(make.transaction(make.type_14(grey, 1, fields={6: 111}))) == [(1, "damaged")]


def test_a_transaction_without_prints(make):
    assert outcomes(make.transaction((2, {18: "DOE,JANE"}))) == [(None, "no_prints")]


def test_amputation_codes(grey, make, tmp_path):
    card = make.transaction(
        (2, {84: [("03", "XX"), ("04", "UP")]}),
        make.type_14(grey, 1),
        make.type_14(grey, 9, fields={18: [("9", "XX")], 999: None}),
    )
    annotations = struct.pack(">HH5B", 2, 9, 2, 5, 1, 6, 2)
    iso = make.iso_2011(grey.shape, [(1, grey.tobytes())], extended=annotations)
    for data, expected in (
        (card, {3: "XX", 4: "UP", 9: "XX"}),
        (iso, {5: "XX", 6: "UP"}),
        (make.file(grey, "png"), {}),
    ):
        (tmp_path / "card").write_bytes(data)
        assert absent_fingers(tmp_path / "card") == absent_fingers(data) == expected
    assert outcomes(card) == [(1, "read")]


def test_unwanted_prints_keep_the_others_indexes(grey, make):
    data = make.transaction(*(make.type_4(grey, finger) for finger in (13, 2)))
    assert finger_positions(data) == [13, 2]
    [image] = read_prints(data, indices=[1])
    assert (image.index, image.finger) == (1, 2)


def test_incits_381(grey, make):
    iso = make.iso_2005(grey.shape, [(2, grey.tobytes()), (7, grey.tobytes())])
    data = iso[:8] + (len(iso) + 4).to_bytes(6) + b"\0\x42\0\1" + iso[14:]
    assert outcomes(data) == [(2, "read"), (7, "read")]
    assert read_print(data, 1).ppi == 500
    assert np.array_equal(read_print(data, 1).pixels, grey)


def test_the_old_record_types_follow_the_others(grey, make):
    white = grey[:, :109] > np.percentile(grey, 30)

    def bits(kind, rows, compression=0):
        header = make.type_4(rows, kind, b"")[1][:-1] + bytes([compression])
        return kind, header + np.packbits(rows, axis=1).tobytes()

    half_grey = 3, make.type_4(grey, 3, native=1)[1]
    data = make.transaction(
        half_grey, make.type_4(grey, 4), bits(5, white), bits(6, ~white), bits(6, white, 1)
    )
    *images, compressed = read_prints(data)
    assert [(image.finger, image.ppi) for image in images] == [(4, 500), (3, 500), (5, 250), (6, 500)]
    assert all(np.array_equal(image.pixels, 255 * white) for image in images[2:])
    assert "Type-6" in compressed.message


@pytest.mark.parametrize("record", [(7, bytes(40)), (9, {3: 1}), (15, {3: 10, 999: b"palm"})])
def test_a_transaction_says_what_it_holds_in_place_of_fingers(make, record):
    [row] = read_prints(make.transaction(record))
    assert (row.reason, f"(Type-{record[0]})" in row.message) == ("no_prints", True)
