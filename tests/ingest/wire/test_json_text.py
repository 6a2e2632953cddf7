"""The packed parser reads what the plain one reads."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brinell.ingest.wire.drops import RejectedError
from brinell.ingest.wire.json_text import parse, parse_packed

NUMBERS = st.floats(allow_nan=False, allow_infinity=False) | st.integers(-(2**53), 2**53)
WAVEFORMS = st.lists(NUMBERS, min_size=15, max_size=20)
DOCUMENTS = st.recursive(
    st.none() | st.booleans() | NUMBERS | st.text(max_size=5) | WAVEFORMS,
    lambda inner: st.lists(inner, max_size=16) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=25,
)


def unpacked(value):
    return json.loads(json.dumps(value, default=list))


@given(DOCUMENTS)
def test_any_document_has_the_same_values(document):
    text = json.dumps(document).encode()
    assert unpacked(parse_packed(text)) == parse(text) == document


def test_waveforms_are_packed_wherever_sensors_put_them():
    text = json.dumps({"sensor_data": {"data": {"x": [0.5] * 100}}}).encode()
    assert isinstance(parse_packed(text)["sensor_data"]["data"]["x"], memoryview)


@pytest.mark.parametrize("odd", [True, None, "1", {}, [], [1, 2], 2**70])
@pytest.mark.parametrize("place", [0, 30])
def test_one_odd_value_among_numbers_stays_what_it_is(odd, place):
    values = [0.5] * 40
    values[place] = odd
    assert parse_packed(json.dumps(values).encode()) == values


def test_rows_of_one_number_stay_rows():
    assert parse_packed(json.dumps([[1]] * 40).encode()) == [[1]] * 40


@pytest.mark.parametrize(
    ("text", "words"),
    [(b"[1, NaN]", "byte 4"), (b'{"a": "\xff"}', "not valid JSON"), (b"[" * 9999, "too deeply")],
)
def test_an_error_says_what_is_wrong(text, words):
    with pytest.raises(RejectedError, match=words):
        parse_packed(text)


def test_the_last_value_of_a_repeated_key_counts():
    text = b'{"seq": 1, "data": {"x": [1], "x": [2]}, "seq": 2}'
    assert parse_packed(text) == parse(text) == {"seq": 2, "data": {"x": [2]}}
