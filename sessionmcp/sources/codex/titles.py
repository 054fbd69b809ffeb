"""Codex CLI's `session_index.jsonl`, where sessions get their names."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.json import Decoder

from sessionmcp.sources.decoding import decode
from sessionmcp.sources.events import CHOSEN_TITLE, Event, SessionSeen
from sessionmcp.sources.jsonl import LineReader, read_lines
from sessionmcp.sources.locate import Transcript


class _Entry(Struct):
    id: str
    thread_name: str | None = None


_ENTRY = Decoder(_Entry)


def read(transcript: Transcript, cursor: str | None) -> Iterator[Event]:
    return read_lines(transcript, cursor, _Titles(transcript, None))


class _Titles(LineReader):
    def take(self, line: bytes, offset: int) -> None:
        entry = decode(_ENTRY, line)
        self.enter(SessionSeen(entry.id, title_only=True))
        self.name(entry.thread_name, CHOSEN_TITLE)
