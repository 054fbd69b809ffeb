"""Every column that names a session, and what stands in for an id that cannot be stored."""

import json
from collections.abc import Callable

from sessionmcp.store.database import Database, Schema, column
from sessionmcp.text.hashing import key_of

_COLUMNS = {
    "index.db": ("sessions", ("id", "forked_from")),
    "vault.db": ("sightings", ("session_id",)),
    "code.db": ("files", ("session", "contributors")),
}


def stand_in(id: str) -> str:
    return f"{key_of(id) % (1 << 64):016x}"


def rename_sessions(db: Database, schema: Schema, renamed: Callable[[str], str]) -> int:
    """Returns how many distinct values changed."""

    def all_renamed(ids: str) -> str:
        return json.dumps([renamed(id) for id in json.loads(ids)])

    table, names = _COLUMNS[schema.file]
    # Sightings that become alike are one. A session never replaces another.
    update = "UPDATE OR REPLACE" if table == "sightings" else "UPDATE OR IGNORE"
    count = 0
    with db:
        for name in names:
            for before in column(db, f"SELECT DISTINCT {name} FROM {table} WHERE {name} != ''"):
                if (after := all_renamed(before) if name == "contributors" else renamed(before)) != before:
                    db.execute(f"{update} {table} SET {name} = ? WHERE {name} = ?", (after, before))
                    count += 1
    return count


def drop_cursors(index: Database, holds_secret: Callable[[str], object]) -> int:
    """A cursor can name calls and messages. Without one, a transcript that grows is read from its start."""
    cursors = column(index, "SELECT cursor FROM transcripts WHERE cursor NOTNULL")
    doomed = [(cursor,) for cursor in cursors if holds_secret(cursor)]
    index.executemany("UPDATE transcripts SET cursor = NULL WHERE cursor = ?", doomed)
    return len(doomed)
