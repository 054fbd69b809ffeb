"""Linking functions that are near copies of each other, without comparing every pair."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, compress, repeat
from operator import ge

from sessionmcp.code.records import LITERAL, Shape

_LEAST_SHARED_KEYS = 4
_LONGEST_POSTING = 16
_CANDIDATES = 5
_LINKS_PER_SHAPE = 2
_LEAST_SIMILARITY = 0.72
_LEAST_STRENGTH = 1.22
_FAMILY_SIMILARITY = 0.76
_FAMILY_STRENGTH = 1.2
_LEAST_ANCHORS = 3
_MOSTLY_DATA = 0.12
_TELLING_LENGTH = 60
_TELLING_SIMILARITY = 0.92
_RENAMED_LENGTH = 30

Keyed = tuple[int, bytes]
"""A shape and its keys."""
Link = tuple[int, int, float]
"""A shape, a later one that matched it, and how strong the evidence is."""


def find_links(known: Iterable[Keyed], new: list[Keyed], shape: Callable[[int], Shape]) -> Iterator[Link]:
    """Join each new shape to its closest matches among the known ones and the new ones before it."""
    uses = Counter(chain.from_iterable(memoryview(keys).cast("I") for _, keys in new))
    postings: defaultdict[int, list[int]] = defaultdict(list)
    for number, keys in known:
        for key in uses.keys() & memoryview(keys).cast("I"):
            postings[key].append(number)
    for others in postings.values():
        del others[:-_LONGEST_POSTING]
    # Most keys belong to one function alone, and need no list.
    for key, count in uses.items():
        if count > 1:
            postings.setdefault(key, [])
    del uses
    for number, keys in new:
        naming, *sample = map(postings.get, memoryview(keys).cast("I"))
        lists = [others for others in (naming, *sample) if others is not None]
        shared = Counter(chain.from_iterable(lists))
        # Whatever shares the naming is a renamed copy.
        if naming:
            shared.update(naming * _LEAST_SHARED_KEYS)
        for others in lists:
            others.append(number)
            # A key that many functions share tells little, and reading all of them would be quadratic.
            if len(others) > _LONGEST_POSTING:
                del others[0]
        candidates = compress(shared, map(ge, shared.values(), repeat(_LEAST_SHARED_KEYS)))
        found = 0
        for other in sorted(candidates, key=shared.__getitem__, reverse=True)[:_CANDIDATES]:
            if found < _LINKS_PER_SHAPE and (evidence := strength(shape(number), shape(other))):
                found += 1
                yield other, number, evidence


def strength(one: Shape, other: Shape) -> float:
    """0 unless two functions are clones. The fewer words they share, the closer their form must be."""
    short, long = sorted((len(one.structure), len(other.structure)))
    overlap = _shared_words(one, other)
    if one.naming == other.naming and short >= _RENAMED_LENGTH:
        return 2 + overlap
    needed = max(_LEAST_SIMILARITY, _LEAST_STRENGTH - overlap)
    if short >= _TELLING_LENGTH:
        needed = min(needed, _TELLING_SIMILARITY)
    if 2 * short / (short + long) < needed:
        return 0
    alike = similarity(one.structure, other.structure)
    return alike + overlap if alike >= needed else 0


def similarity(one: bytes, other: bytes) -> float:
    """The share of their tokens that two structures have in common, in order."""
    if one == other:
        return 1.0
    total = len(one) + len(other)
    head = _common_start(one, other)
    tail = _common_start(one[head:][::-1], other[head:][::-1])
    one, other = one[head : len(one) - tail], other[head : len(other) - tail]
    # The longest common subsequence, a row of the usual table at a time in one big integer.
    positions = [0] * 256
    bit = 1
    for token in one:
        positions[token] |= bit
        bit += bit
    row = everything = bit - 1
    for token in other:
        matched = row & positions[token]
        row = (row + matched) | (row - matched)
    return 2 * (head + tail + len(one) - (row & everything).bit_count()) / total


def families(links: list[Link], shape: Callable[[int], Shape]) -> dict[int, int]:
    """Each shape's family, named after its central member.

    The strongest links join first, and only while the two centres are still alike. Otherwise a
    chain of small differences would lead from any function to any other.
    """
    forest = _Forest()
    refused = set()
    strongest_first = sorted(links, key=lambda link: (-link[2], shape(link[0]).digest, shape(link[1]).digest))
    for one, other, _ in strongest_first:
        first, second = centres = forest.top(one), forest.top(other)
        if first == second or centres in refused:
            continue
        if centres == (one, other) or _are_related(shape(first), shape(second)):
            forest.join(first, second)
        else:
            refused.add(centres)
    members = forest.tops()
    # A function left alone goes with its closest match. That is one step, and so starts no chain.
    sizes = Counter(members.values())
    alone = {number for number in members if sizes[number] == 1}
    for one, other, _ in strongest_first:
        for stray, match in ((one, other), (other, one)):
            if stray in alone:
                members[stray] = members[match]
                alone -= {stray, match}
    return members


def components(pairs: Iterable[tuple[int, ...]]) -> list[list[int]]:
    """The groups that pairs connect."""
    forest = _Forest()
    for one, other in pairs:
        forest.join(forest.top(one), forest.top(other))
    groups = defaultdict(list)
    for number, top in forest.tops().items():
        groups[top].append(number)
    return list(groups.values())


def _common_start(one: bytes, other: bytes) -> int:
    length = min(len(one), len(other))
    difference = int.from_bytes(one[:length]) ^ int.from_bytes(other[:length])
    return length - (difference.bit_length() + 7) // 8


def _are_related(one: Shape, other: Shape) -> bool:
    needed = min(_FAMILY_STRENGTH - _shared_words(one, other), _TELLING_SIMILARITY)
    return similarity(one.structure, other.structure) >= max(_FAMILY_SIMILARITY, needed)


def _shared_words(one: Shape, other: Shape) -> float:
    # Where literals carry the meaning, as in a list of options, using the same few names proves nothing.
    if min(shape.structure.count(LITERAL) / len(shape.structure) for shape in (one, other)) >= _MOSTLY_DATA:
        return _overlap(one.anchors, other.anchors)
    has_anchors = int.from_bytes(one.anchors).bit_count() >= _LEAST_ANCHORS
    return max(_overlap(one.names, other.names), _overlap(one.anchors, other.anchors) * has_anchors)


def _overlap(one: bytes, other: bytes) -> float:
    first, second = int.from_bytes(one), int.from_bytes(other)
    return (first & second).bit_count() / ((first | second).bit_count() or 1)


class _Forest:
    """Disjoint sets, in which the larger set's top stays the top."""

    def __init__(self) -> None:
        self._parents: dict[int, int] = {}
        self._sizes: dict[int, int] = {}

    def top(self, number: int) -> int:
        while (parent := self._parents.setdefault(number, number)) != number:
            number = parent
        return number

    def tops(self) -> dict[int, int]:
        return {number: self.top(number) for number in self._parents}

    def join(self, one: int, other: int) -> None:
        if one != other:
            if self._sizes.get(one, 1) < self._sizes.get(other, 1):
                one, other = other, one
            self._parents[other] = one
            self._sizes[one] = self._sizes.get(one, 1) + self._sizes.pop(other, 1)
