"""The fast encoder writes what the rfc8785 package does."""

import math
import random
import struct
import tracemalloc

import rfc8785
from hypothesis import given, settings
from hypothesis import strategies as st

from forecast_ledger.proofs import canonical

NUMBERS = st.floats(allow_nan=False, allow_infinity=False) | st.integers(-(10**15), 10**15)
KEYS = st.text() | st.text("a1\x7f\ufb33\uffff\U0001f600", max_size=3)
VALUES = st.recursive(
    NUMBERS | st.text() | st.booleans(),
    lambda inner: (
        st.lists(inner | st.none(), max_size=4) | st.dictionaries(KEYS, inner, max_size=4)
    ),
    max_leaves=12,
)


def encode(value):
    return canonical.encode(canonical.form(value))


@settings(max_examples=400)
@given(VALUES)
def test_any_value(value):
    assert encode(value) == rfc8785.dumps(value)


@given(st.dictionaries(KEYS | st.text("aB10 "), st.floats(0, 1) | st.floats(1, 1e9), max_size=6))
def test_numbers_by_label(stated):
    assert canonical.encode(canonical.numbers(stated)) == rfc8785.dumps(stated)


def test_numbers_of_every_size_and_at_every_change_of_notation():
    seeded = random.Random(8785)
    edges = [float(f"1e{power}") for power in range(-323, 309)]
    numbers = [math.nextafter(edge, side) for edge in edges for side in (0, edge, math.inf)]
    numbers += [seeded.random() * 10 ** seeded.randint(-8, 22) for _ in range(20_000)]
    numbers += filter(math.isfinite, struct.unpack("5000d", seeded.randbytes(40_000)))
    numbers += [0.0, *(-number for number in numbers), -0.0]
    assert encode(numbers).split(b",") == rfc8785.dumps(numbers).split(b",")


def test_every_character():
    text = "".join(chr(code) for code in range(0x11000) if not 0xD800 <= code <= 0xDFFF)
    assert encode(text) == rfc8785.dumps(text)


def test_a_short_encoding_takes_little_memory():
    tracemalloc.start()
    try:
        rows = [encode([number]) for number in range(1_000)]
        assert tracemalloc.get_traced_memory()[0] < 200 * len(rows)
    finally:
        tracemalloc.stop()
