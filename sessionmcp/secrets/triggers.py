"""One pass over a text that says where each rule should look."""

import contextlib
import os
import zlib
from collections.abc import Iterator
from functools import cache

import hyperscan

from sessionmcp.config import replace_private

CACHE_FILE = "rules.cache"
_END_BITS = 12


class Triggers:
    """Patterns compiled into one Hyperscan database. Not for use by two threads at once."""

    def __init__(self, patterns: tuple[str, ...], cache_folder: str | None, file: str = CACHE_FILE) -> None:
        """An empty pattern only keeps the place of one that is left out."""
        path = os.path.join(cache_folder, file) if cache_folder else None
        self._database = _load(path, patterns) if path else None
        if self._database is None:
            serialized = _compile(patterns)
            self._database = _open(serialized)
            if path:
                # A read-only data folder only makes the next start slower.
                with contextlib.suppress(OSError):
                    replace_private(path, _seal(patterns, serialized) + serialized)
        self._scan = self._database.scan
        self._ends: list[int] = []
        note = self._ends.append
        self._on_match = lambda index, _start, end, _flags, _context: note(end << _END_BITS | index)

    def scan(self, text: str) -> list[tuple[int, int]]:
        """(character offset at which a pattern ended, its index), in order of offset."""
        data = text.encode("utf-8", "surrogatepass")
        self._scan(data, self._on_match)
        if not self._ends:
            return []
        ends = [divmod(packed, 1 << _END_BITS) for packed in sorted(self._ends)]
        self._ends.clear()
        return ends if len(data) == len(text) else list(_in_characters(data, ends))


_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))


def _in_characters(data: bytes, ends: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    counted = characters = 0
    for end, index in ends:
        characters += len(data[counted:end].translate(None, _CONTINUATION_BYTES))
        counted = end
        yield characters, index


@cache
def _compile(patterns: tuple[str, ...]) -> bytes:
    database = hyperscan.Database(mode=hyperscan.HS_MODE_BLOCK)
    places = [place for place, pattern in enumerate(patterns) if pattern]
    database.compile([patterns[place].encode() for place in places], places, flags=0)
    return bytes(hyperscan.dumpb(database))


def _open(serialized: bytes) -> hyperscan.Database:
    database = hyperscan.loadb(serialized, hyperscan.HS_MODE_BLOCK)
    database.scratch = hyperscan.Scratch(database)
    return database


def _seal(patterns: tuple[str, ...], serialized: bytes) -> bytes:
    """Ties a cached database to its patterns, and shows damage before Hyperscan reads it."""
    return b"%08x%08x" % (zlib.crc32("\0".join(patterns).encode()), zlib.crc32(serialized))


def _load(path: str, patterns: tuple[str, ...]) -> hyperscan.Database | None:
    """None if the file is missing, stale, damaged, or made by another version or for another CPU."""
    try:
        with open(path, "rb") as file:
            seal, serialized = file.read(16), file.read()
        return _open(serialized) if seal == _seal(patterns, serialized) else None
    except (OSError, hyperscan.error):
        return None
