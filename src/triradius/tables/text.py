"""File names can hold any bytes. These make them safe to show and to store."""

import re
import unicodedata

_ESCAPED_BYTE = re.compile(r"\\u(dc[89a-f][0-9a-f])")


def printable(text: str) -> str:
    """`text` on one line, with control characters and undecodable bytes spelled out."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def encode(text: str) -> bytes:
    r"""Always valid UTF-8: a byte of a file's name that is not, such as FF, is written `\udcff`."""
    return text.encode("utf-8", "backslashreplace")


def decode(text: str) -> str:
    """The name that `encode` was given."""
    return _ESCAPED_BYTE.sub(lambda match: chr(int(match[1], 16)), text) if "\\u" in text else text


def folded(name: str) -> str:
    """A name without its letter case, and with its accents in one form."""
    return unicodedata.normalize("NFC", name).casefold()
