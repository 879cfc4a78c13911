"""Disjoint sets for kernels. `links[i]` leads towards the lowest member of i's set."""

from ..core.jit import Index, kernel
from .records import Array


@kernel
def find(links: Array, item: Index) -> Index:
    """Return the lowest member of the item's set."""
    while links[item] != item:
        links[item] = links[links[item]]
        item = links[item]
    return item


@kernel
def unite(links: Array, one: Index, other: Index) -> None:
    """Join the sets of two items."""
    one, other = find(links, one), find(links, other)
    links[max(one, other)] = min(one, other)


@kernel
def number_sets(links: Array) -> int:
    """Replace each link by its set's number, counted from 0, and return how many there are."""
    count = 0
    for item in range(len(links)):
        if links[item] == item:
            links[item] = count
            count += 1
        else:
            links[item] = links[links[item]]
    return count
