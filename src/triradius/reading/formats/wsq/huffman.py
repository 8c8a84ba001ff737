"""WSQ's Huffman codes, decoded a byte at a time and in many places at once.

A decoder's state between two bytes is a node of the code's tree, or a count of the value bits still to come.
A table gives the next state for each state and byte. That chain looks serial, but a decoder that starts in
the wrong state soon falls into step with the right one. So the data is cut into lanes, which NumPy runs side
by side, each from a little before its start. The few that had not fallen into step are mended afterwards.
"""

from collections.abc import Iterator
from math import isqrt

import cv2
import numpy as np

from triradius.reading.faults import Fault

#: Symbols 1 to 100 are runs of so many zeros, and 107 to 254 are the values from -73 to 74. Those between are
#: followed by a number of these many bits: a value, a negative value, or a run.
_NUMBER_BITS = {101: 8, 102: 8, 103: 16, 104: 16, 105: 8, 106: 16}
_FIRST_ESCAPE, _FIRST_LONG_RUN, _FIRST_VALUE, _ZERO, _INVALID = 101, 105, 107, 180, 255
_LONGEST = 16

_SYMBOLS = np.arange(256)
_VALUES = np.where(_SYMBOLS >= _FIRST_VALUE, _SYMBOLS - _ZERO, 0).astype(np.float32)
_ADVANCES = np.where(_SYMBOLS < _FIRST_ESCAPE, _SYMBOLS, 1).astype(np.int32)
_BITS = np.array([_NUMBER_BITS.get(symbol, 0) for symbol in range(256)])
_SIGNS = np.array([{101: 1, 102: -1, 103: 1, 104: -1}.get(symbol, 0) for symbol in range(256)])

#: The bytes that a lane runs before its own, and the bytes decoded at once, which bounds the memory.
_RUN_UP, _AT_ONCE = 12, 1 << 16


def decode_blocks(blocks: list[tuple[bytes, bytes]], count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each symbol's value, and how many coefficients it stands for; these must come to `count`.

    A block is its table and its coded data. Damage nearly always changes the sum, so it is the check.
    """
    values, advances = [np.empty(0, np.float32)], [np.empty(0, np.int32)]
    table = None
    for own_table, coded in blocks:
        if own_table != table:
            table, code = own_table, _Code(own_table)
        for some_values, some_advances in code.decode(coded):
            count -= int(cv2.sumElems(some_advances)[0])
            if count < 0:
                raise Fault("damaged")
            values.append(some_values)
            advances.append(some_advances)
    if count:
        raise Fault("damaged")
    return np.concatenate(values), np.concatenate(advances)


class _Code:
    """One Huffman table. States are held times 256, so that adding a byte gives a place in the tables."""

    def __init__(self, table: bytes) -> None:
        following, symbols = _bit_tables(table)
        for bits, kind in (1, "<u2"), (2, "<u4"), (4, "<u8"):
            later = symbols.astype(kind) << 8 * bits
            symbols = later.take(following, axis=0).reshape(len(later), -1) | symbols.repeat(
                1 << bits, axis=1
            )
            following = (
                (following << 8 if bits == 4 else following).take(following, axis=0).reshape(symbols.shape)
            )
        self._following = following.ravel()
        #: A byte for each of the eight bits: the symbol whose code ends there, or 0.
        self._symbols = symbols.ravel()

    def decode(self, coded: bytes) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The values and advances of a block's symbols, a stretch at a time."""
        data, state = np.frombuffer(coded + bytes(3), np.uint8), 0
        for start in range(0, len(coded), _AT_ONCE):
            places = self._walk(data[start : min(start + _AT_ONCE, len(coded))], state)
            state = self._following[places[-1]]
            by_bit = self._symbols.take(places).view(np.uint8)
            if start + _AT_ONCE >= len(coded):
                # The last byte is filled up with ones, which are no code.
                by_bit[-7:][by_bit[-7:] == _INVALID] = 0
            ends = np.flatnonzero(by_bit != 0)
            if ends.size:
                yield _interpret(by_bit.take(ends), ends, data[start:])

    def _walk(self, data: np.ndarray, state: int) -> np.ndarray:
        """For each byte, its place in the tables: itself, plus the state that it is met in."""
        length = max(_RUN_UP, isqrt(len(data)) // 4)
        lanes = -(-len(data) // length)
        padded = np.zeros((lanes + 1) * length, np.uint8)
        padded[length : length + len(data)] = data
        grid = padded.reshape(-1, length).T
        places = grid[:, 1:].astype(np.intp, order="C")
        follow, states = self._following.take, np.zeros(lanes, np.intp)
        for row in grid[-_RUN_UP:, :-1].astype(np.intp, order="C"):
            states = follow(states + row)
        states[0] = state
        assumed = states
        for row in places:
            row += states
            states = follow(row)
        places = places.T.ravel()
        self._mend(places, (np.flatnonzero(assumed[1:] != states[:-1]) + 1) * length)
        return places[: len(data)]

    def _mend(self, places: np.ndarray, seams: np.ndarray) -> None:
        """From each seam between two lanes that disagree, carry on the earlier until it meets the later."""
        chain, following, at = places.data, self._following.data, 0
        for seam in seams.tolist():
            for at in range(max(seam, at), len(chain)):  # noqa: B020
                right = following[chain[at - 1]] | chain[at] & 0xFF
                if right == chain[at]:
                    break
                chain[at] = right


def _bit_tables(table: bytes) -> tuple[np.ndarray, np.ndarray]:
    """For each state and one bit: the next state, and the symbol that the bit completes, or 0.

    The root is state 0, and the other nodes follow it level by level. The last states count down value bits.
    """
    counts, listed = table[:_LONGEST], table[_LONGEST:].replace(b"\0", bytes([_INVALID]))
    nodes = [0] * (_LONGEST + 1)
    for depth in reversed(range(_LONGEST)):
        nodes[depth] = -(-(counts[depth] + nodes[depth + 1]) // 2)
    if nodes[0] > 1:
        raise Fault("damaged")
    nodes[0] = 1
    # A level holds its codes first, then its nodes; a branch that is left over leads to no code.
    branches = b""
    for depth, count in enumerate(counts):
        branches += (listed[:count] + bytes(nodes[depth + 1])).ljust(2 * nodes[depth], bytes([_INVALID]))
        listed = listed[count:]
    symbols = np.frombuffer(branches + bytes(2 * _LONGEST), np.uint8)
    tree, last_node = symbols[: len(branches)], sum(nodes) - 1
    following = np.empty(len(symbols), np.intp)
    following[: len(tree)] = np.where(
        _BITS[tree], last_node + _BITS[tree], (tree == 0).cumsum() * (tree == 0)
    )
    following[len(tree) :] = np.repeat([0, *range(last_node + 1, last_node + _LONGEST)], 2)
    return following.reshape(-1, 2), symbols.reshape(-1, 2)


def _interpret(symbols: np.ndarray, ends: np.ndarray, data: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Values and advances for the codes that end at these bits of `data`, which has three spare bytes."""
    if symbols.max() == _INVALID:
        raise Fault("damaged")
    values, advances = cv2.LUT(symbols[None], _VALUES)[0], cv2.LUT(symbols[None], _ADVANCES)[0]
    escapes = np.flatnonzero(symbols - _FIRST_ESCAPE < _FIRST_VALUE - _FIRST_ESCAPE)
    if escapes.size:
        kinds, starts = symbols[escapes], ends[escapes] + 1
        bits = _BITS[kinds]
        words = data[(starts >> 3)[:, None] + (0, 1, 2)] @ (1 << 16, 1 << 8, 1)
        numbers = (words << (starts & 7) & 0xFFFFFF) >> 24 - bits
        counts = np.where(kinds >= _FIRST_LONG_RUN, numbers, 1)
        if starts[-1] + bits[-1] > 8 * (len(data) - 3) or not counts.all():
            raise Fault("damaged")
        values[escapes], advances[escapes] = numbers * _SIGNS[kinds], counts
    return values, advances
