"""vault.db: its tables, and every statement that changes them."""

import json
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from sessionmcp.model import Redacted
from sessionmcp.store.database import Database, Schema, column, rows, scalar
from sessionmcp.store.text_columns import Scrub, column_strings, rewrite_columns

Role = Literal["secret", "setting"]
Naming = Literal["given", "guessed", "mention"]

ENV_FILE = "env_file"
"""The origin of what `scan-env` read. Every other origin is a part of a transcript."""
RULES_APPLIED = "rules"
"""The fact that names the rules which all stored text has passed."""
KEYS_COPY = "keys"
"""The fact that holds the vault's copy of the keys, once there is a master key."""
SCRUB_UNDER_WAY = "scrubbing"
"""The fact that stands from before a re-scrub's first change until the files have been written afresh."""
LOST = b""
"""In place of a sealed value whose every source was gone by the time the master key was created."""

_FORMAT_1 = """
CREATE TABLE facts (name TEXT PRIMARY KEY, value ANY NOT NULL) STRICT, WITHOUT ROWID;

-- How each known value is recognised. A trace outlives its value, which so stays redacted.
CREATE TABLE traces (
    digest TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    length INTEGER NOT NULL,
    anchor BLOB NOT NULL,
    offset INTEGER NOT NULL,
    scrubbed INTEGER NOT NULL DEFAULT 0,  -- rows stored before it was learned have been rewritten
    PRIMARY KEY (digest, fingerprint)
) STRICT, WITHOUT ROWID;
CREATE INDEX traces_to_scrub ON traces (fingerprint) WHERE NOT scrubbed;

-- One row for each value that was redacted or recorded.
CREATE TABLE entries (
    fingerprint TEXT PRIMARY KEY,
    role TEXT NOT NULL,
    rule TEXT NOT NULL,
    service TEXT NOT NULL,
    masked TEXT NOT NULL,
    holds TEXT NOT NULL,  -- fingerprints of the secrets inside it, separated by spaces
    placeholder INTEGER NOT NULL,
    local INTEGER NOT NULL,
    kept INTEGER NOT NULL,  -- it was admitted as a credential
    sealed BLOB  -- NULL while a kept value waits for the master key to be created
) STRICT;
CREATE INDEX entries_waiting ON entries (fingerprint) WHERE kept AND sealed IS NULL;

CREATE TABLE sightings (
    fingerprint TEXT NOT NULL REFERENCES entries ON DELETE CASCADE,
    name TEXT NOT NULL,
    session_id TEXT NOT NULL,
    project TEXT NOT NULL,
    origin TEXT NOT NULL,
    path TEXT NOT NULL,
    naming TEXT NOT NULL,
    usage TEXT NOT NULL,
    first_at INTEGER NOT NULL,
    last_at INTEGER NOT NULL,
    current INTEGER NOT NULL,  -- the .env file still held it when last read
    UNIQUE (fingerprint, name, session_id, project, origin, path)
) STRICT;
CREATE INDEX sightings_current ON sightings (project) WHERE current;

-- Values that a re-scrub removed, until the sessions that now hold their markers are noted.
CREATE TABLE unplaced (
    fingerprint TEXT PRIMARY KEY, name TEXT NOT NULL, naming TEXT NOT NULL, usage TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE blocked (
    fingerprint TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    reason TEXT NOT NULL,
    at INTEGER NOT NULL,
    asked_for TEXT NOT NULL  -- the fingerprint that the user named, of which this may be a part
) STRICT, WITHOUT ROWID;

-- What another machine's markers call the values imported from it.
CREATE TABLE aliases (alias TEXT PRIMARY KEY, fingerprint TEXT NOT NULL) STRICT, WITHOUT ROWID;
"""

VAULT = Schema("vault.db", (_FORMAT_1,))

_TEXT_COLUMNS = {
    "entries": ("rule", "service", "masked"),
    "sightings": ("name", "project", "path", "usage"),
    "unplaced": ("name", "usage"),
    "blocked": ("name", "reason"),
}
AMONG = "IN (SELECT value FROM json_each(?))"


class EntryRow(NamedTuple):
    fingerprint: str
    role: Role
    rule: Redacted
    service: Redacted
    masked: Redacted
    holds: str
    placeholder: bool
    local: bool
    kept: bool
    sealed: bytes | None


class SightingRow(NamedTuple):
    fingerprint: str
    name: Redacted
    session_id: str
    project: Redacted
    origin: str
    path: Redacted
    naming: Naming
    usage: Redacted
    first_at: int
    last_at: int
    current: bool


def fact(db: Database, name: str) -> str | None:
    value: str | None = scalar(db, "SELECT value FROM facts WHERE name = ?", (name,))
    return value


def set_fact(db: Database, name: str, value: str) -> None:
    db.execute(
        "INSERT INTO facts VALUES (?1, ?2) ON CONFLICT DO UPDATE SET value = ?2 WHERE value != ?2",
        (name, value),
    )


def drop_fact(db: Database, name: str) -> None:
    db.execute("DELETE FROM facts WHERE name = ?", (name,))


def all_traces(db: Database) -> list[tuple[str, str, int, bytes, int]]:
    return rows(db, "SELECT digest, fingerprint, length, anchor, offset FROM traces")


def is_traced(db: Database, fingerprint: str) -> bool:
    return bool(scalar(db, "SELECT 1 FROM traces WHERE digest = ?1 AND fingerprint = ?1", (fingerprint,)))


def add_traces(db: Database, traces: Iterable[tuple[str, str, int, bytes, int]]) -> None:
    db.executemany("INSERT OR IGNORE INTO traces VALUES (?, ?, ?, ?, ?, 0)", traces)


def unscrubbed(db: Database) -> list[str]:
    return column(db, "SELECT DISTINCT fingerprint FROM traces INDEXED BY traces_to_scrub WHERE NOT scrubbed")


def mark_scrubbed(db: Database, fingerprints: list[str]) -> None:
    db.execute(f"UPDATE traces SET scrubbed = 1 WHERE fingerprint {AMONG}", (json.dumps(fingerprints),))


def entry(db: Database, fingerprint: str) -> EntryRow | None:
    found = rows(db, "SELECT * FROM entries WHERE fingerprint = ?", (fingerprint,))
    return EntryRow(*found[0]) if found else None


def put_entry(db: Database, row: EntryRow) -> None:
    updates = ", ".join(f"{name} = excluded.{name}" for name in EntryRow._fields[1:])
    db.execute(
        f"INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET {updates}", row
    )


def waiting(db: Database) -> list[str]:
    return column(db, "SELECT fingerprint FROM entries WHERE kept AND sealed IS NULL")


def places_of_waiting(db: Database) -> list[tuple[str, str]]:
    """The session and project of every sighting of a value that is not sealed yet."""
    return rows(
        db,
        "SELECT DISTINCT session_id, project FROM entries JOIN sightings USING (fingerprint) "
        "WHERE kept AND sealed IS NULL",
    )


def give_up_waiting(db: Database) -> None:
    db.execute("UPDATE entries SET sealed = ? WHERE kept AND sealed IS NULL", (LOST,))


def set_sealed(db: Database, fingerprint: str, sealed: bytes | None) -> None:
    db.execute("UPDATE entries SET sealed = ? WHERE fingerprint = ?", (sealed, fingerprint))


def add_sighting(db: Database, row: SightingRow) -> None:
    """Repeating one changes nothing. The line shown is the earliest that names the value best."""
    db.execute(
        """INSERT INTO sightings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
            usage = iif((excluded.naming, excluded.first_at) < (naming, first_at), excluded.usage, usage),
            naming = min(naming, excluded.naming),  -- the names sort from best to worst
            first_at = min(first_at, excluded.first_at),
            last_at = max(last_at, excluded.last_at),
            current = max(current, excluded.current)""",
        row,
    )


def retire_env_files(db: Database, project: str) -> None:
    db.execute("UPDATE sightings SET current = 0 WHERE current AND project = ?", (project,))


def add_unplaced(db: Database, fingerprint: str, name: Redacted, naming: Naming, usage: Redacted) -> None:
    db.execute(
        "INSERT INTO unplaced VALUES (?1, ?2, ?3, ?4) "
        "ON CONFLICT DO UPDATE SET name = ?2, naming = ?3, usage = ?4 WHERE ?3 < naming",
        (fingerprint, name, naming, usage),
    )


def unplaced(db: Database) -> list[tuple[str, Redacted, Naming, Redacted]]:
    return rows(db, "SELECT * FROM unplaced")


def clear_unplaced(db: Database) -> None:
    """A value that no session turned out to hold, as in a file on disk, keeps only its trace."""
    db.execute(
        "DELETE FROM entries WHERE fingerprint IN (SELECT fingerprint FROM unplaced) "
        "AND fingerprint NOT IN (SELECT fingerprint FROM sightings); DELETE FROM unplaced"
    )


def is_blocked(db: Database, fingerprints: Iterable[str]) -> bool:
    return any(scalar(db, "SELECT 1 FROM blocked WHERE fingerprint = ?", (one,)) for one in fingerprints)


def block(db: Database, fingerprint: str, name: Redacted, reason: Redacted, at: int, asked_for: str) -> None:
    db.execute("REPLACE INTO blocked VALUES (?, ?, ?, ?, ?)", (fingerprint, name, reason, at, asked_for))
    db.execute("DELETE FROM entries WHERE fingerprint = ?", (fingerprint,))


def unblock(db: Database, asked_for: str) -> None:
    db.execute("DELETE FROM blocked WHERE asked_for = ?", (asked_for,))


def add_alias(db: Database, alias: str, fingerprint: str) -> None:
    db.execute("REPLACE INTO aliases VALUES (?, ?)", (alias, fingerprint))


def forget_sessions(db: Database, session_ids: Iterable[str]) -> int:
    """Erase what was seen only in these sessions, and say how many credentials that was."""
    return _forget(db, f"session_id {AMONG}", json.dumps(list(session_ids)))


def forget_project(db: Database, root: str) -> int:
    """Erase what was seen only in this project, its .env files included."""
    return _forget(db, "project = ?", root)


def _forget(db: Database, condition: str, value: str) -> int:
    with db:
        seen = column(db, f"DELETE FROM sightings WHERE {condition} RETURNING fingerprint", (value,))
        erased = column(
            db,
            f"DELETE FROM entries WHERE fingerprint {AMONG} "
            "AND fingerprint NOT IN (SELECT fingerprint FROM sightings) RETURNING kept",
            (json.dumps(seen),),
        )
    return sum(erased)


def stored_strings(db: Database) -> Iterator[tuple[str, str]]:
    """(place, text) for every string that came from outside."""
    return column_strings(db, _TEXT_COLUMNS)


def rewrite_vault(db: Database, scrub: Scrub) -> int:
    return rewrite_columns(db, _TEXT_COLUMNS, scrub)
