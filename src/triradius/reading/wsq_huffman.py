"""WSQ's Huffman tables, and the two ways in which damaged data would crash NIST's decoder through them."""

from collections.abc import Iterator
from typing import NamedTuple

from triradius.reading.faults import Fault

_TABLES, _LONGEST, _MOST_CODES = 8, 16, 256
#: The symbols that are followed by a value, and its length in bits.
_ESCAPES = {101: 8, 102: 8, 103: 16, 104: 16, 105: 8, 106: 16}


class Table(NamedTuple):
    number: int
    #: How many codes there are of each length from 1, and their symbols in that order.
    counts: list[int]
    symbols: bytes

    def to_bytes(self) -> bytes:
        return bytes([self.number, *self.counts]) + self.symbols

    def ends_one_bit_short(self, coded: bytes) -> bool:
        """Whether the last value lacks its last bit, on which the decoder writes to a null pointer."""
        following, code, symbols = {}, 0, iter(self.symbols)
        for length, count in enumerate(self.counts, 1):
            for each in range(code, code + count):
                following[f"{each:0{length}b}"] = _ESCAPES.get(next(symbols), 0)
            code = (code + count) << 1
        # Nearly always, the last few bytes show that no such value can start there.
        tail = _bits(coded[-12:])
        if not any(size and tail[: 1 - size].endswith(word) for word, size in following.items()):
            return False
        bits, start, end = _bits(coded), 0, 1
        while end <= len(bits):
            if (size := following.get(bits[start:end])) is not None:
                start = end = end + size
            end += 1
        return start == len(bits) + 1


def completed_tables(body: bytes) -> Iterator[Table]:
    """The tables in a segment, with every unused code given the invalid symbol 0.

    The decoder follows a code that its table lacks off the end of the table.
    """
    while body:
        number, counts = body[0], list(body[1 : 1 + _LONGEST])
        start, end = 1 + _LONGEST, 1 + _LONGEST + sum(counts)
        unused = (1 << _LONGEST) - sum(count << (_LONGEST - length) for length, count in enumerate(counts, 1))
        if number >= _TABLES or not start < end <= len(body) or unused < 0:
            raise Fault("damaged")
        # The code of all ones comes out sixteen bits long, so that a block's padding is never a whole code.
        for length in range(len(bytes(counts).rstrip(b"\0")), _LONGEST + 1):
            added = max(0, (unused >> (_LONGEST - length)) - (length < _LONGEST))
            counts[length - 1] += added
            unused -= added << (_LONGEST - length)
        if sum(counts) > _MOST_CODES:
            raise Fault("damaged")
        yield Table(number, counts, body[start:end].ljust(sum(counts), b"\0"))
        body = body[end:]


def _bits(coded: bytes) -> str:
    """As 0s and 1s, without the zero byte that is stuffed after each FF."""
    return f"{int.from_bytes(bytes([1]) + coded.replace(bytes([0xFF, 0]), bytes([0xFF]))):b}"[1:]
