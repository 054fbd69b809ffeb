"""OpenCode's SQLite database, opened read-only. Being another program's, its SQL is not in store/."""

import errno
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cache
from typing import NamedTuple

import apsw
import msgspec
from msgspec.json import Decoder

from sessionmcp.sources.decoding import decode_or
from sessionmcp.sources.events import Checkpoint, Event
from sessionmcp.sources.jsonl import CHECKPOINT_BYTES
from sessionmcp.sources.locate import Transcript
from sessionmcp.sources.opencode.parts import PartReader, Session

_MOST_UNFINISHED = 256


class _Layout(NamedTuple):
    sessions: str
    rows: str
    new_rows: str
    """Oldest first, after a given row or among the unfinished ones. Session ids descend with time."""
    one_row: str
    take: Callable[[PartReader, str, bytes, bytes], bool]


_LAYOUTS = (
    _Layout(
        "session",
        "part",
        """SELECT part.rowid FROM part JOIN message ON message.id = part.message_id
        WHERE part.rowid > ? OR part.rowid IN (SELECT value FROM json_each(?))
        ORDER BY part.session_id DESC, message.time_created, message.id, part.id""",
        """SELECT part.session_id, message.id, CAST(message.data AS BLOB), CAST(part.data AS BLOB)
        FROM part JOIN message ON message.id = part.message_id WHERE part.rowid = ?""",
        PartReader.take_part,
    ),
    _Layout(
        "session_v2",
        "session_message",
        """SELECT rowid FROM session_message WHERE rowid > ? OR rowid IN (SELECT value FROM json_each(?))
        ORDER BY +session_id DESC, seq""",
        "SELECT session_id, id, CAST(type AS BLOB), CAST(data AS BLOB) FROM session_message WHERE rowid = ?",
        PartReader.take_message,
    ),
)


class _Progress(msgspec.Struct, array_like=True):
    last_row: int = 0
    last_id: str = ""
    """Row numbers are reused after a deletion, and this shows whether ours was."""
    unfinished_rows: list[int] = []
    sessions_updated: float = 0


_CURSOR = Decoder(dict[str, _Progress])


def read(transcript: Transcript, cursor: str | None) -> Iterator[Event]:
    try:
        with closing(apsw.Connection(transcript.path, flags=apsw.SQLITE_OPEN_READONLY)) as db:
            db.set_busy_timeout(2000)
            db.execute("BEGIN")
            yield from _Reading(db, transcript, cursor).events()
    except (apsw.Error, UnicodeDecodeError) as error:
        reason = f"Not a readable OpenCode database ({type(error).__name__})"
        raise OSError(errno.EIO, reason, transcript.path) from None


class _Reading:
    def __init__(self, db: apsw.Connection, transcript: Transcript, cursor: str | None) -> None:
        self.db, self.transcript = db, transcript
        self.progress = decode_or(_CURSOR, cursor or "", {})
        self.restarted = not self.progress

    def events(self) -> Iterator[Event]:
        tables = {name for (name,) in self.db.execute("SELECT name FROM sqlite_schema")}
        layouts = [layout for layout in _LAYOUTS if {layout.sessions, layout.rows} <= tables]
        if tables and not layouts:
            raise OSError(errno.EIO, "OpenCode's tables are of an unknown version", self.transcript.path)
        for layout in layouts:
            yield from self._read(layout)
        yield self._checkpoint(self.transcript.size)

    def _checkpoint(self, offset: int) -> Checkpoint:
        restarted, self.restarted = self.restarted, False
        return Checkpoint(_encoded(self.progress), offset, restarted)

    def _read(self, layout: _Layout) -> Iterator[Event]:
        db, (sessions, rows, *_) = self.db, layout

        @cache
        def find_session(session_id: str) -> Session:
            query = f"SELECT id, parent_id, directory, title FROM {sessions} WHERE id = ?"
            return Session(*db.execute(query, (session_id,)).get or (session_id,))

        start = self.progress.get(rows, _Progress())
        if db.execute(f"SELECT id FROM {rows} WHERE rowid = ?", (start.last_row,)).get != start.last_id:
            start = _Progress()
        reader = PartReader(find_session, self.transcript.modified_ns // 10**9)
        unfinished: list[int] = []
        taken = committed = 0
        for (row,) in list(db.execute(layout.new_rows, (start.last_row, _encoded(start.unfinished_rows)))):
            session_id, message_id, context, data = db.execute(layout.one_row, (row,)).get
            reader.enter(session_id)
            if not layout.take(reader, message_id, context, data):
                unfinished.append(row)
            yield from reader.events
            reader.events.clear()
            taken += len(data)
            if taken - committed >= CHECKPOINT_BYTES:
                # Rows are taken by session and not by number, so an interrupted reading starts over.
                yield self._checkpoint(min(taken, self.transcript.size - 1))
                committed = taken
        for (renamed,) in db.execute(
            f"SELECT id FROM {sessions} WHERE time_updated > ?", (start.sessions_updated,)
        ):
            reader.enter(renamed)
        yield from reader.events
        last_row, last_id = db.execute(f"SELECT rowid, id FROM {rows} ORDER BY rowid DESC LIMIT 1").get or (
            0,
            "",
        )
        updated = db.execute(f"SELECT max(time_updated) FROM {sessions}").get or 0
        self.progress[rows] = _Progress(last_row, last_id, sorted(unfinished)[-_MOST_UNFINISHED:], updated)


def _encoded(value: object) -> str:
    return msgspec.json.encode(value).decode()
