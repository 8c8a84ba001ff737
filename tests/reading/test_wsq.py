"""Our decoder against NIST's, and against streams written bit by bit."""

import pickle
import struct

import _wsq
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from triradius.reading import read_print
from triradius.reading.faults import Fault
from triradius.reading.formats.wsq import huffman, wavelets
from triradius.ridges.resampling import halve

BLOCK, END = b"\xff\xa3\0\3", b"\xff\xa1"


@pytest.fixture(scope="module")
def whorl(examples):
    return np.asarray(Image.open(examples / "whorl.png").convert("L"))


def reference(data):
    pixels, width, height, _ = _wsq.decompress(data)
    return np.frombuffer(pixels, np.uint8).reshape(height, width)


def with_segment(data, marker, body):
    start = data.index(bytes([0xFF, marker]))
    end = start + 2 + int.from_bytes(data[start + 2 : start + 4])
    return data[: start + 2] + (2 + len(body)).to_bytes(2) + body + data[end:]


def filters(lengths, taps):
    return bytes(lengths) + b"".join(struct.pack(">BBI", tap < 0, 6, round(abs(tap) * 1e6)) for tap in taps)


@given(st.integers(96, 200), st.integers(96, 200), st.sampled_from([0.75, 2.25]))
def test_any_size_is_within_a_grey_level_of_nists_decoder(whorl, rows, columns, rate):
    data = _wsq.compress(whorl[150 : 150 + rows, 150 : 150 + columns].tobytes(), rows, columns, rate)
    assert cv2.absdiff(read_print(data).pixels, reference(data)).max() <= 1


@pytest.mark.parametrize("lengths", [(5, 3), (7, 9), (9, 11), (6, 10), (10, 6), (4, 8)])
@pytest.mark.parametrize("shape", [(224, 256), (225, 255), (231, 234)])
def test_other_filters(whorl, make, lengths, shape):
    taps = [tap for length in lengths for tap in (0.75, 0.3, -0.1, 0.05, 0.03, -0.02)[: -(-length // 2)]]
    data = make.file(whorl[100 : 100 + shape[0], 100 : 100 + shape[1]], "wsq")
    data = with_segment(data, 0xA4, filters(lengths, taps))
    assert cv2.absdiff(read_print(data).pixels, reference(data)).max() <= 1


def test_the_fbis_reference_images(data):
    for name in "cmp00001_75", "cmp00010_not_7_9":
        image = read_print(data / f"formats/wsq/{name}.wsq")
        expected = np.asarray(Image.open(data / f"formats/wsq/{name}.ref.png").convert("L"))
        assert cv2.absdiff(image.pixels, expected).max() <= 1
        assert cv2.absdiff(image.halved(), halve(expected)).mean() < 2


@pytest.mark.parametrize("times", [1, 2, 3])
def test_a_halved_image_lies_on_the_block_means_and_needs_no_finer_level(whorl, make, monkeypatch, times):
    data = make.file(cv2.resize(whorl[200:300, 200:300], (403, 389), interpolation=cv2.INTER_CUBIC), "wsq")
    expected = reference(data)
    for _ in range(times):
        expected = halve(expected)
    image = read_print(data)
    monkeypatch.setattr(wavelets, "LEVELS", (None, *wavelets.LEVELS[1:]))
    assert cv2.absdiff(image.halved(times), expected).mean() < 1
    assert np.array_equal(pickle.loads(pickle.dumps(image)).halved(times), image.halved(times))


def test_a_turned_cut_is_the_same_from_the_halved_image(whorl, make):
    finger = read_print(make.file(whorl, "wsq"), mirrored=True).cut(0, (250, 260), (200, 240), 0.4)
    assert cv2.absdiff(finger.halved(), halve(finger.pixels)).mean() < 4


def test_damage_to_the_last_block_is_an_error_before_any_pixel_is_asked_for(whorl, make):
    data = _wsq.compress(whorl.tobytes(), *whorl.shape, 2.25)
    last = data.rindex(BLOCK)
    assert len(data) - last > 400
    assert read_print(data[: last + 200]).reason == "cut_off"
    for damaged in (
        data[:last] + END,
        data[: last + 200] + END,
        data[: last + 200] + data[last + 100 :],
        data[: last + 100] + b"\xff\0" * 8 + data[last + 116 :],
    ):
        assert read_print(damaged).reason == "damaged"


def test_headers_that_make_no_sense(files):
    data = files["wsq"]
    for marker, body in (
        (0xA6, b"\0\3" + bytes(15) + b"\1\2\3"),  # Three codes of one bit.
        (0xA6, b"\7\1" + bytes(15) + b"\1"),  # Not the table that the block names.
        (0xA4, filters((3, 4), [1, 0.5, 1, 0.5])),
        (0xA4, filters((1, 1), [4000, 4000])),
        (0xA5, bytes(30)),
        (0xA2, b"\0\xff\0\x20\0\x20" + bytes(9)),
    ):
        assert read_print(with_segment(data, marker, body)).reason == "damaged", body


def test_the_resolution_is_in_a_comment(files):
    noted = with_segment(files["wsq"], 0xA8, b"NIST_COM 2\nPPI 1000\nNOTE " + b"x" * 5000)
    assert (read_print(files["wsq"]).ppi, read_print(noted).ppi) == (500, 1000)


def coded(lengths, items):
    """A table of these code lengths by symbol, and the block for these pairs of a symbol and its number."""
    symbols, words, code = sorted(lengths, key=lengths.get), {}, 0
    for symbol in symbols:
        words[symbol] = f"{code:016b}"[: lengths[symbol]]
        code += 1 << 16 - lengths[symbol]
    sizes = {101: 8, 102: 8, 103: 16, 104: 16, 105: 8, 106: 16}
    bits = "".join(words[s] + (f"{n:0{sizes[s]}b}" if s in sizes else "") for s, n in items)
    bits += "1" * (-len(bits) % 8)
    counts = bytes(list(lengths.values()).count(length) for length in range(1, 17))
    return counts + bytes(symbols), int(bits, 2).to_bytes(len(bits) // 8)


@pytest.mark.parametrize(
    "lengths",
    [
        {181: 1, 3: 2, 101: 4, 102: 5, 103: 7, 104: 16, 105: 16, 106: 9, 107: 16},
        # With codes all of one length, a lane that starts out of step never falls in.
        dict.fromkeys([1, 100, 179, 181, 254, 107], 7),
    ],
)
@pytest.mark.parametrize("count", [1, 40, 3000])
def test_every_kind_of_symbol(monkeypatch, lengths, count):
    monkeypatch.setattr(huffman, "_AT_ONCE", 701)
    rng = np.random.default_rng(count)
    symbols = rng.choice(list(lengths), count).tolist()
    items = [(s, int(rng.integers(1, 65536 if s in (103, 104, 106) else 256))) for s in symbols]
    values = [{101: n, 103: n, 102: -n, 104: -n}.get(s, s - 180 if s > 106 else 0) for s, n in items]
    advances = [s if s <= 100 else n if s in (105, 106) else 1 for s, n in items]
    found = huffman.decode_blocks([coded(lengths, items)], sum(advances))
    assert [array.tolist() for array in found] == [values, advances]


def test_a_block_that_ends_inside_a_value_or_holds_an_empty_run():
    table, block = coded({101: 1, 105: 2}, [(101, 7)])
    assert huffman.decode_blocks([(table, block)], 1)[0].tolist() == [7]
    for bad in block[:1], coded({101: 1, 105: 2}, [(101, 7), (105, 0)])[1]:
        with pytest.raises(Fault):
            huffman.decode_blocks([(table, bad)], 1)
