import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.wire import FORMATS, Bench
from tests.support.wire_fuzz import Fuzzer

pytestmark = pytest.mark.filterwarnings("error")

KEYS = st.sampled_from(["samples", "sample_rate", "seq", "timestamp", "rpm", "unit", "x", "1"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=12,
)


@pytest.mark.parametrize("name", FORMATS)
def test_damaged_traffic_gives_only_sound_frames(name):
    fuzzer = Fuzzer(name, seed=0)
    for _ in range(500):
        fuzzer.step()
    assert fuzzer.delivered
    assert fuzzer.dropped


@given(st.lists(st.binary(max_size=24) | st.dictionaries(KEYS, JSON)), st.booleans())
def test_every_message_is_delivered_or_dropped_exactly_once(payloads, binary):
    bench = Bench(format="binary" if binary else "json", sample_rate=1000)
    for payload in payloads:
        bench.send(payload)
    bench.wait()
    assert len(bench.deliveries) + len(bench.drops) == len(payloads)
