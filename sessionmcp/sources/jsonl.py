"""Streaming a file of JSON lines in bounded memory, and resuming where the last reading stopped.

A cursor holds an offset, a checksum of the bytes at both ends of what was read, and the offsets
of the lines that still matter, such as a call that awaits its result. Resuming replays those
lines to rebuild the reader's state, so the cursor needs none of their text.
"""

import errno
import io
import os
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any, cast

import msgspec
from msgspec.json import Decoder

from sessionmcp.model import Kind
from sessionmcp.sources.calls import Calls
from sessionmcp.sources.decoding import UNDECODABLE, decode_or, why_undecodable
from sessionmcp.sources.events import Checkpoint, Event, Message, SessionSeen, Skipped, Title
from sessionmcp.sources.locate import Transcript

LINE_LIMIT = 64 << 20
DOCUMENT_LIMIT = 256 << 20
CHECKPOINT_BYTES = 8 << 20
UNKNOWN_RECORD = Skipped("unknown record type")

_BLOCK_BYTES = 256 << 10
_CHECKED_BYTES = 4096
# Raise this when a `memo` changes shape: older cursors then stop fitting, and files are read again.
_CURSOR_FORMAT = 1


class LineReader(ABC):
    """Turns the lines of one file into events, which it appends to `events`."""

    def __init__(self, transcript: Transcript, session: SessionSeen | None) -> None:
        self.events: list[Event] = []
        self.calls = Calls(self.events)
        self.session = session
        self.header: list[int] = []
        """The offsets of the lines that say whose file this is."""
        self.at = transcript.modified_ns // 10**9
        """The time of the last record that had one."""
        self.is_replaying = False

    @abstractmethod
    def take(self, line: bytes, offset: int) -> None:
        """May raise one of `UNDECODABLE`, and the line is then counted as skipped."""

    def enter(self, session: SessionSeen) -> None:
        if session != self.session:
            self.session = session
            self.events.append(session)

    def say(self, key: str, kind: Kind, text: str | None, follows: str = "") -> None:
        if text and (text := text.strip()):
            self.events.append(Message(key, kind, text, self.at, follows=follows))

    def name(self, text: str | None, rank: int, of_message: str = "") -> None:
        if text and (text := text.strip()):
            self.events.append(Title(text, rank, of_message))

    def open_lines(self) -> list[int]:
        """The offsets of the lines to replay on resuming."""
        return [*self.header, *self.calls.open_lines()]

    def memo(self) -> Any:
        """State that replaying cannot rebuild: offsets, hashes and ids only."""
        return None

    def recall(self, memo: Any) -> None:  # noqa: B027
        """Take back a `memo`, after the open lines have been replayed."""


class _Cursor(msgspec.Struct, array_like=True):
    offset: int = 0
    check: int = 0
    open_lines: list[int] = []
    open_calls: list[str] = []
    memo: Any = None


_CURSOR = Decoder(_Cursor)
_ANY_OBJECT = Decoder(dict[str, msgspec.Raw])


def read_lines(transcript: Transcript, cursor: str | None, reader: LineReader) -> Iterator[Event]:
    with _open(transcript.path) as file:
        head = file.read(_CHECKED_BYTES)
        offset, tail = _resume(file, head, cursor, reader)
        opening, committed, is_resumed = reader.session, offset, offset > 0

        def checkpoint() -> Checkpoint:
            open_lines = sorted(set(reader.open_lines()))
            saved = _Cursor(
                offset, _checksum(head[:offset], tail), open_lines, [*reader.calls.open], reader.memo()
            )
            return Checkpoint(msgspec.json.encode(saved).decode(), offset, restarted=not committed)

        for block, size in _taken_runs(reader, file, offset):
            offset += size
            tail = (tail + block[-_CHECKED_BYTES:])[-_CHECKED_BYTES:]
            if len(head) < min(offset, _CHECKED_BYTES):
                # A short file has grown since it was opened.
                head += block[len(head) - offset :][: _CHECKED_BYTES - len(head)]
            if opening and reader.events:
                yield opening if is_resumed else _opening(opening, reader.events)
                opening = None
            yield from reader.events
            reader.events.clear()
            if offset - committed >= CHECKPOINT_BYTES or reader.calls.characters >= CHECKPOINT_BYTES:
                yield checkpoint()
                committed, reader.calls.characters = offset, 0
        if opening:
            yield opening
        yield checkpoint()


def read_document(transcript: Transcript, reader: LineReader) -> Iterator[Event]:
    """A file that is one JSON value, and is rewritten whenever it changes."""
    opening = reader.session
    with open(transcript.path, "rb") as file:
        if os.fstat(file.fileno()).st_size > DOCUMENT_LIMIT:
            reader.events.append(Skipped("file too long"))
        else:
            _take_lines(reader, [file.read()], 0)
    if opening:
        yield _opening(opening, reader.events)
    yield from reader.events
    yield Checkpoint("", transcript.size, restarted=True)


def _opening(named: SessionSeen, events: list[Event]) -> SessionSeen:
    """A file's name says less than its first records do, so what they say is moved to the front."""
    opening = named
    for event in [event for event in events if type(event) is SessionSeen]:
        renames = opening is named and event.id != named.id
        completes = not opening.cwd and (event.id, event.subagent) == (opening.id, opening.subagent)
        if not (renames or completes):
            break
        events.remove(event)
        opening = event
    return opening


@contextmanager
def _open(path: str) -> Iterator[IO[bytes]]:
    with open(path, "rb") as file:
        if not path.endswith(".zst"):
            yield file
            return
        from sessionmcp.text.zstd import zstd

        try:
            with zstd.open(file) as unpacked:
                yield cast(IO[bytes], unpacked)
        except (zstd.ZstdError, EOFError):
            raise OSError(errno.EIO, "Damaged or unfinished Zstandard file", path) from None


def _resume(file: IO[bytes], head: bytes, cursor: str | None, reader: LineReader) -> tuple[int, bytes]:
    """Move to the cursor, or to the start of a changed file. Gives the offset and the bytes before it."""
    saved = decode_or(_CURSOR, cursor or "", _Cursor())
    start = max(saved.offset - _CHECKED_BYTES, 0)
    file.seek(start)
    tail = file.read(saved.offset - start) if saved.offset > 0 else b""
    if not tail or _checksum(head[: saved.offset], tail) != saved.check:
        file.seek(0)
        return 0, b""
    reader.is_replaying = True
    for offset in saved.open_lines:
        file.seek(offset)
        _take_lines(reader, [file.readline(LINE_LIMIT)], offset)
    reader.is_replaying = False
    reader.calls.keep_only(saved.open_calls)
    reader.recall(saved.memo)
    reader.events.clear()
    file.seek(saved.offset)
    return saved.offset, tail


def _checksum(head: bytes, tail: bytes) -> int:
    return zlib.crc32(head + tail, _CURSOR_FORMAT)


def _taken_runs(reader: LineReader, file: IO[bytes], offset: int) -> Iterator[tuple[bytes, int]]:
    """Each run of lines and its size, once `reader` has taken it."""
    for block, size in _blocks(file):
        if size > len(block):
            reader.events.append(Skipped("line too long"))
            yield block, size
        else:
            lines = io.BytesIO(block)
            while (start := lines.tell()) < size:
                _take_lines(reader, lines, offset + start)
                yield block[start : lines.tell()], lines.tell() - start
        offset += size


def _take_lines(reader: LineReader, lines: Iterable[bytes], offset: int) -> None:
    """Stops early once side files have brought in enough text for a checkpoint."""
    take, calls = reader.take, reader.calls
    for line in lines:
        try:
            take(line, offset)
        except UNDECODABLE as error:
            if line.strip(b"\xef\xbb\xbf \t\r\n"):
                reader.events.append(Skipped(why_undecodable(error)))
        offset += len(line)
        if calls.characters >= CHECKPOINT_BYTES:
            return


def _blocks(file: IO[bytes]) -> Iterator[tuple[bytes, int]]:
    """Runs of whole lines, each with its size. Of a line past the limit, only the last bytes are given."""
    while block := file.read(_BLOCK_BYTES):
        whole = block.rfind(b"\n") + 1
        if whole:
            yield block[:whole], whole
        if whole == len(block):
            continue
        line = block[whole:] + file.readline(LINE_LIMIT - len(block) + whole)
        size = len(line)
        if size >= LINE_LIMIT:
            while not line.endswith(b"\n") and (more := file.readline(_BLOCK_BYTES)):
                line, size = line[-_CHECKED_BYTES:] + more, size + len(more)
        # A last line without its newline is still being written, unless it already parses.
        if not line.endswith(b"\n") and (size > len(line) or not decode_or(_ANY_OBJECT, line, {})):
            return
        yield line, size
