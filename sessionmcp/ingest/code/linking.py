"""Linking new functions to their near copies, and bringing the families up to date."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from itertools import chain, pairwise

from sessionmcp.code.records import Shape
from sessionmcp.code.similarity import Keyed, Link, components, families, find_links
from sessionmcp.store.code import clones
from sessionmcp.store.database import Database

# These three bound the memory that linking takes.
_SHAPES_CACHED = 30_000
_SHAPES_PER_ROUND = 50_000
_MOST_SHAPES_LOADED = 200_000
_SHAPES_WORTH_A_FORK = 3000


def link_shapes(db: Database) -> None:
    if not (new := clones.unlinked_shapes(db)):
        return
    shape: Callable[[int], Shape]
    # A worker cannot share the connection, so it needs every shape in memory.
    if len(new) >= _SHAPES_WORTH_A_FORK and clones.count_shapes(db) <= _MOST_SHAPES_LOADED:
        shape, find = clones.all_shapes(db).__getitem__, _find_on_every_core
    else:
        shape, find = lru_cache(_SHAPES_CACHED)(partial(clones.read_shape, db)), find_links
    for start in range(0, len(new), _SHAPES_PER_ROUND):
        numbers = new[start : start + _SHAPES_PER_ROUND]
        waiting = [(number, shape(number).keys) for number in numbers]
        clones.save_links(db, numbers, list(find(clones.linked_keys(db), waiting, shape)))
    links, changed = clones.all_links(db), set(new)
    groups = (group for group in components(link[:2] for link in links) if not changed.isdisjoint(group))
    touched = set(chain.from_iterable(groups))
    clones.save_families(db, families([link for link in links if link[0] in touched], shape))


def _find_on_every_core(
    known: Iterable[Keyed], new: list[Keyed], shape: Callable[[int], Shape]
) -> Iterator[Link]:
    """The same links as `find_links` gives, since each share knows the shapes before it."""
    from sessionmcp.ingest.code.workers import WORKERS, in_parallel

    def find(share: tuple[int, int]) -> list[Link]:
        start, end = share
        return list(find_links(chain(earlier, new[:start]), new[start:end], shape))

    earlier = list(known)
    # A later share meets more shapes, and so is given fewer.
    cuts = [round(len(new) * (number / WORKERS) ** 0.75) for number in range(WORKERS + 1)]
    for share, links in in_parallel(find, list(pairwise(cuts))):
        yield from find(share) if links is None else links
