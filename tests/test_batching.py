from itertools import chain

from hypothesis import given
from hypothesis import strategies as st

from brinell.batching import batches, map_alike


@given(st.lists(st.integers(0, 50)))
def test_like_items_go_together_and_results_keep_their_places(numbers):
    groups = []

    def doubled(group):
        groups.append(group)
        return [2 * number for number in group]

    assert map_alike(doubled, numbers, lambda number: number % 3) == [2 * n for n in numbers]
    assert sorted(group[0] % 3 for group in groups) == sorted({n % 3 for n in numbers})


@given(st.lists(st.integers(0, 50)))
def test_batches_lose_nothing_and_stop_at_their_size(sizes):
    cut = list(batches(sizes, int, 40))
    assert list(chain.from_iterable(cut)) == sizes
    assert all(batch and sum(batch[:-1]) < 40 for batch in cut)
    assert all(sum(batch) >= 40 for batch in cut[:-1])
