"""Small files of every format, made from a synthetic print."""

import io
import struct

import _wsq
import nistitl
import numpy as np
import pytest
from PIL import Image


@pytest.fixture(scope="session")
def grey(examples):
    """96 rows by 112 columns, so that a swapped axis shows."""
    return np.asarray(Image.open(examples / "whorl.png").convert("L"))[200:296, 200:312].copy()


class Make:
    @staticmethod
    def file(pixels, format, **options):
        if format == "wsq":
            return _wsq.compress(pixels.tobytes(), *pixels.shape, 0.75)
        file = io.BytesIO()
        (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(file, format, **options)
        return file.getvalue()

    @staticmethod
    def transaction(*records):
        """Written by nistitl, which shares no code with our reader. A record is its type and its fields."""
        message = nistitl.Message()
        message.TOT = "TEST"
        message[0].NSR = message[0].NTR = "39.37"
        for number, (kind, fields) in enumerate(records):
            if kind in range(3, 9):
                record = nistitl.BinaryRecord(kind)
                record.value = fields
            else:
                record = nistitl.AsciiRecord(kind)
                for tag, value in fields.items():
                    if isinstance(value, list):
                        field = nistitl.Field(kind, tag)
                        field.add_subfields(*(Make._subfield(items) for items in value))
                    else:
                        field = (nistitl.BinaryField if tag == 999 else nistitl.Field)(kind, tag, value)
                    record += field
            record.IDC = number
            message += record
        return message.NIST

    @staticmethod
    def _subfield(items):
        subfield = nistitl.SubField()
        subfield.add_values(*items)
        return subfield

    @staticmethod
    def type_4(pixels, finger, data=None, native=0):
        header = struct.pack(
            ">BB5sBHHB", 1, finger, b"\xff" * 5, native, *pixels.shape[::-1], data is not None
        )
        return 4, header + (pixels.tobytes() if data is None else data)

    @staticmethod
    def type_14(pixels, finger, data=None, fields=()):
        usual = {3: 1, 6: pixels.shape[1], 7: pixels.shape[0], 8: 2, 9: 197, 10: 197, 12: 8, 13: finger}
        image = {11: "NONE" if data is None else "PNG", 999: pixels.tobytes() if data is None else data}
        return 14, {tag: value for tag, value in (usual | image | dict(fields)).items() if value is not None}

    @staticmethod
    def iso_2005(shape, images, depth=8, compression=0):
        body = b"".join(
            struct.pack(">IBBBBBHHx", 14 + len(data), finger, 1, 1, 50, 0, *shape[::-1]) + data
            for finger, data in images
        )
        header = struct.pack(">HHBB4HBB2x", 0, 31, len(images), 1, *[500] * 4, depth, compression)
        return b"FIR\x00010\x00" + (32 + len(body)).to_bytes(6) + header + body

    @staticmethod
    def iso_2011(shape, images, compression=0, extended=b""):
        body = b""
        for finger, data in images:
            rest = bytes(14) + b"\1" + bytes(5) + b"\1" + bytes(3)
            rest += struct.pack(
                ">BBB4H3BHHI", finger, 0, 2, *[197] * 4, 8, compression, 1, *shape[::-1], len(data)
            )
            body += (4 + len(rest + data + extended)).to_bytes(4) + rest + data + extended
        return b"FIR\x00020\x00" + struct.pack(">IHBB", 16 + len(body), len(images), 1, len(images)) + body


@pytest.fixture(scope="session")
def make():
    return Make


@pytest.fixture(scope="session")
def files(grey):
    """One file of each format, holding `grey`."""
    formats = ("png", "jpeg", "tiff", "bmp", "ppm", "jpeg2000", "gif", "wsq")
    made = {name: Make.file(grey, name) for name in formats}
    return made | {
        "webp": Make.file(grey, "webp", lossless=True),
        "j2k": Make.file(grey, "jpeg2000", no_jp2=True),
        "rgb-png": Make.file(np.dstack([grey] * 3), "png"),
        "lzw-tiff": Make.file(grey, "tiff", compression="tiff_lzw"),
        "type-4": Make.transaction(Make.type_4(grey, 2)),
        "type-14": Make.transaction(Make.type_14(grey, 2, made["png"])),
        "iso-2005": Make.iso_2005(grey.shape, [(2, grey.tobytes())]),
        "iso-2011": Make.iso_2011(grey.shape, [(2, made["png"])], compression=6),
    }
