"""Sharing a budget of characters among texts."""

from collections.abc import Sequence

from sessionmcp.light_typing import TypeVar

Item = TypeVar("Item")


def fair_share(sizes: Sequence[int], budget: int) -> int:
    """The highest limit at which all of these fit the budget, so that only the longest are cut."""
    for done, size in enumerate(sorted(sizes)):
        if size * (len(sizes) - done) > budget:
            return budget // (len(sizes) - done)
        budget -= size
    return max(sizes, default=0)


def both_ends(items: list[Item], most: int) -> list[Item]:
    """At most this many: a third from the start, and the rest from the end."""
    return items if len(items) <= most else items[: most // 3] + items[most // 3 - most :]
