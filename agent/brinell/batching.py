"""Working on many like things at once, which NumPy does for far less than one at a time."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_alike(
    together: Callable[[list[Item]], Iterable[Result]],
    items: Sequence[Item],
    key: Callable[[Item], Hashable],
) -> list[Result]:
    """A result for each item, in order, from one call for each group of items with equal keys."""
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for index, item in enumerate(items):
        groups[key(item)].append(index)
    results: dict[int, Result] = {}
    for indices in groups.values():
        results.update(zip(indices, together([items[index] for index in indices]), strict=True))
    return [results[index] for index in range(len(items))]


def batches(items: Iterable[Item], size: Callable[[Item], int], most: int) -> Iterator[list[Item]]:
    """Runs of items, each ending with the one that brings it to a size of `most`."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += size(item)
        if total >= most:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
