"""What keeps erased history out of the archive. A tombstone is a hash and a time, and names nothing."""

import time
from collections.abc import Iterable
from typing import Literal

from sessionmcp.store.database import Database, rows, scalar
from sessionmcp.store.session_ids import stand_in
from sessionmcp.text.hashing import key_of

Burial = Literal["session", "project", "pruned", "gone"]
"""What stays out:

session  all of that session, for good
project  the project's sessions that had begun by then
pruned   what the session held by then, but not turns that it gets later
gone     the same, until its deleted transcript comes back
"""


class Tombstones:
    """Those of one archive, for many look-ups. A subagent is judged by its parent's id."""

    def __init__(self, db: Database, permanent_only: bool = False) -> None:
        self._times = dict(rows(db, "SELECT key, at FROM tombstones WHERE permanent >= ?", (permanent_only,)))

    def __bool__(self) -> bool:
        return bool(self._times)

    def at(self, burial: Burial, name: str) -> int | None:
        return max((self._times[key] for key in _keys(burial, name) if key in self._times), default=None)

    def is_forgotten(self, session_id: str, started: int | None, *project_names: str) -> bool:
        times = (self.at("project", name) for name in project_names)
        is_in_project = any(at is not None and (started or 0) <= at for at in times)
        return is_in_project or self.at("session", session_id.partition("/")[0]) is not None

    def cut_at(self, session_id: str, burials: Iterable[Burial] = ("pruned", "gone")) -> int | None:
        """The time up to which the session's messages stay out, if any do."""
        times = [self.at(burial, session_id.partition("/")[0]) for burial in burials]
        return max((at for at in times if at is not None), default=None)


def bury(db: Database, burial: Burial, name: str, permanent: bool = True, last_at: int = 0) -> None:
    """`last_at` is the time of the latest message to keep out, which a wrong clock may put after now."""
    add_tombstones(db, [(_key(burial, name), max(int(time.time()), last_at), permanent)])


def buried_at(db: Database, burial: Burial, name: str) -> int | None:
    at: int | None = scalar(db, "SELECT max(at) FROM tombstones WHERE key IN (?, ?)", _keys(burial, name))
    return at


def lift(db: Database, burial: Burial, names: Iterable[str]) -> None:
    db.executemany("DELETE FROM tombstones WHERE key IN (?, ?)", [_keys(burial, name) for name in names])


def lift_temporary(db: Database) -> None:
    db.execute("DELETE FROM tombstones WHERE NOT permanent")


def permanent_tombstones(db: Database) -> list[tuple[int, int, bool]]:
    return rows(db, "SELECT * FROM tombstones WHERE permanent ORDER BY key")


def add_tombstones(db: Database, tombstones: Iterable[tuple[int, int, bool]]) -> None:
    sql = """INSERT INTO tombstones VALUES (?, ?, ?)
        ON CONFLICT DO UPDATE SET at = max(at, excluded.at), permanent = max(permanent, excluded.permanent)"""
    db.executemany(sql, tombstones)


def _keys(burial: Burial, name: str) -> tuple[int, int]:
    """An id that spells a secret is buried under its stand-in, if that was known at the time."""
    return _key(burial, name), _key(burial, stand_in(name))


def _key(burial: Burial, name: str) -> int:
    return key_of(f"{burial} {name}")
