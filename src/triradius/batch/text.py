"""File names can hold any bytes. These make them safe to show and to store."""


def printable(text: str) -> str:
    """`text` on one line, with control characters and undecodable bytes spelled out."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def encode(text: str) -> bytes:
    r"""Always valid UTF-8: a byte of a file's name that is not, such as FF, is written `\udcff`."""
    return text.encode("utf-8", "backslashreplace")
