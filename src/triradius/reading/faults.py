"""Why a file, or one record in it, gives no pixels. No message quotes anything from the file."""

#: A ten-print card at 1000 ppi has 64 million pixels, and an A4 page 97 million.
MAX_PIXELS = 100_000_000
MAX_BYTES = 1 << 30
MAX_PAGES = 100_000

MESSAGES = {
    "missing": "The file does not exist. Check the path.",
    "unreadable": "The file could not be opened. Check that it is a file that you may read.",
    "empty": "The file is empty. Copy or export it again.",
    "not_an_image": (
        "The file is not an image or a fingerprint record in a known format. "
        "Save it as PNG, JPEG, TIFF, BMP, PGM, JPEG 2000, WSQ, PDF, HEIC, ANSI/NIST-ITL or ISO/IEC 19794-4. "
        "If it is a sensor's bare pixels, give their size with --raw WIDTHxHEIGHT."
    ),
    "cut_off": "The file is cut off before the end of the image. Copy or export it again.",
    "damaged": "The image's data is damaged. Copy or export it again.",
    "too_large": (
        f"The image is too large: the limits are {MAX_PIXELS // 10**6} million pixels "
        f"and {MAX_BYTES >> 30} GiB a file. Crop it to the print."
    ),
    "no_prints": "The record holds no fingerprint image. Export it again with its images.",
}


class Fault(Exception):
    """Raised by a format's reader; `reason` is a key of `MESSAGES`."""

    def __init__(self, reason: str, message: str | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.message = message or MESSAGES[reason]


def check_size(width: int, height: int) -> None:
    """Turn away an image by the size in its header, before any memory is spent on it."""
    if width <= 0 or height <= 0:
        raise Fault("damaged")
    if width * height > MAX_PIXELS:
        raise Fault("too_large")


def check_pages(count: int) -> None:
    if count > MAX_PAGES:
        raise Fault("too_large", f"The file has more than {MAX_PAGES:,} pages. Split it.")


def as_fault(error: Exception) -> Fault:
    """Decoders raise anything, down to a bare `Exception`, and their messages may quote the file."""
    if isinstance(error, Fault):
        return error
    return Fault("too_large" if isinstance(error, MemoryError) else "damaged")
