"""Telling the user what a file is that holds no image."""

import re

from triradius.reading.faults import Fault

_TEMPLATE = (
    "The file is a minutiae template, which holds no image. A class needs the ridges: "
    "export the print as an image or a finger image record."
)
_KINDS = (
    # ISO/IEC 19794-2 and INCITS 378, then the lines of x, y, angle and quality that NIST's tools write.
    (rb"FMR\0|(?:[ \t]*[0-9]{1,4}(?:[ \t]+-?[0-9]{1,4}){2,3}[ \t]*\r?\n){5}", _TEMPLATE),
    (
        rb"""(?:\xef\xbb\xbf)?\s*["']?(?:data:[-+./\w]*;base64,|(?=\S*[A-Z])(?=\S*[a-z])[-+/\w]{60}[-+/=\w\s"']*\Z)""",
        "The file is base64 text. Decode it first, as with `base64 --decode`, without any `data:` prefix.",
    ),
    (
        rb"(?s)(?:\xef\xbb\xbf)?\s*<.*NISTBiometricInformationExchangePackage",
        "The file is an ANSI/NIST-ITL transaction in XML. Export it in the traditional encoding (.an2).",
    ),
)


def unknown_format(data: bytes) -> Fault:
    """The fault for a file with none of our signatures."""
    if not data:
        return Fault("empty")
    return Fault("not_an_image", next((text for start, text in _KINDS if re.match(start, data[:512])), None))
