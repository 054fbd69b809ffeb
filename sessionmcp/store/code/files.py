"""The rows of `files`: trees on disk, and the states that sessions left."""

import json
from array import array
from collections.abc import Iterable
from typing import Literal, NamedTuple

from sessionmcp.code.edits import Edit
from sessionmcp.code.selection import is_test
from sessionmcp.model import Redacted
from sessionmcp.store.archive.messages import number_list
from sessionmcp.store.database import Database, column, rows
from sessionmcp.text.unzstd import unpack
from sessionmcp.text.zstd import pack

Origin = Literal["disk", "written", "edited", "merged", "fragment"]
"""A session's own state began with its write, or with a file that it then edited. A fragment holds
edits that fit no state of that session. A merged state is the newest state plus the fragments' edits."""


class Location(NamedTuple):
    path: Redacted
    project: Redacted
    relative: Redacted


class State(NamedTuple):
    """What transcripts tell of a file."""

    origin: Origin
    session: str
    source: int
    at: int
    settled_at: int = 0
    seen: frozenset[int] = frozenset()
    edits: tuple[Edit, ...] = ()
    contributors: tuple[str, ...] = ()
    id: int | None = None

    @property
    def slot(self) -> tuple[str, str]:
        """A file has at most one state in each slot."""
        if self.origin == "merged":
            return "merged", ""
        return "fragment" if self.origin == "fragment" else "whole", self.session


def states_of(db: Database, location: Location, session: str | None = None) -> list[State]:
    """With `session`, other sessions' whole states are left out, except the newest."""
    sql = """SELECT origin, session, source, at, settled_at, seen, edits, contributors, id
        FROM files JOIN replays ON file = id WHERE relative = ?1 AND path = ?2 AND (
            ?3 ISNULL OR session = ?3 OR origin IN ('merged', 'fragment') OR id = (
                SELECT id FROM files WHERE relative = ?1 AND path = ?2 AND origin IN ('written', 'edited')
                ORDER BY at DESC, id DESC LIMIT 1
            )
        )"""
    found = []
    for origin, author, source, at, settled_at, seen, edits, others, id in rows(
        db, sql, (location.relative, location.path, session)
    ):
        keys, contributors = frozenset(array("q", seen)), tuple(json.loads(others or "[]"))
        found.append(
            State(origin, author, source, at, settled_at, keys, unpack_edits(edits), contributors, id)
        )
    return found


def written_locations(db: Database) -> list[Location]:
    sql = "SELECT path, project, relative FROM files WHERE tree IS NULL GROUP BY relative, path"
    return [Location(*row) for row in db.execute(sql)]


def save_state(db: Database, location: Location, state: State) -> None:
    """Add a state, in place of the row that its id names."""
    contributors = json.dumps(state.contributors) if state.contributors else None
    db.execute(
        "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, NULL, NULL, ?, ?, ?)",
        (
            *(*location, is_test(location.relative), state.source, state.origin, state.at),
            *(state.session, contributors, state.settled_at),
        ),
    )
    seen = array("q", sorted(state.seen)).tobytes()
    db.execute("INSERT INTO replays VALUES (last_insert_rowid(), ?, ?)", (seen, pack_edits(state.edits)))
    delete_state(db, state)


def delete_state(db: Database, state: State) -> None:
    db.execute("DELETE FROM files WHERE id = ?", (state.id,))


def pack_edits(edits: tuple[Edit, ...]) -> bytes | None:
    return pack(json.dumps(edits).encode()) if edits else None


def unpack_edits(packed: bytes | None) -> tuple[Edit, ...]:
    return tuple(Edit(*edit) for edit in json.loads(unpack(packed))) if packed else ()


def save_tree(db: Database, tree: int, folder: Redacted, project: Redacted, chosen: bool) -> None:
    row = (tree, folder, project, chosen)
    if rows(db, "SELECT * FROM trees WHERE id = ?", (tree,)) != [row]:
        db.execute("INSERT OR REPLACE INTO trees VALUES (?, ?, ?, ?)", row)
        db.execute("UPDATE files SET project = ? WHERE tree = ?", (project, tree))


def keep_trees(db: Database, trees: Iterable[int]) -> None:
    kept = number_list(trees)
    db.execute(f"DELETE FROM files WHERE tree IN (SELECT id FROM trees WHERE id NOT IN ({kept}))")
    db.execute(f"DELETE FROM trees WHERE id NOT IN ({kept})")


def tree_versions(db: Database, tree: int) -> set[int]:
    return set(column(db, "SELECT version FROM files WHERE tree = ?", (tree,)))


def tree_sources(db: Database) -> set[int]:
    return set(column(db, "SELECT source FROM files WHERE tree NOTNULL AND source NOTNULL"))


def add_tree_file(
    db: Database, tree: int, version: int, location: Location, source: int | None, at: int
) -> None:
    db.execute(
        "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, 'disk', ?, ?, ?, NULL, NULL, NULL)",
        (*location, is_test(location.relative), source, at, tree, version),
    )


def drop_tree_files(db: Database, tree: int, versions: Iterable[int]) -> None:
    db.execute(f"DELETE FROM files WHERE tree = ? AND version IN ({number_list(versions)})", (tree,))


def remembered_roots(db: Database) -> list[str]:
    return column(db, "SELECT folder FROM remembered_roots")


def remember_root(db: Database, folder: Redacted) -> None:
    db.execute("INSERT OR IGNORE INTO remembered_roots VALUES (?)", (folder,))


def forget_root(db: Database, folder: str) -> None:
    db.execute("DELETE FROM remembered_roots WHERE folder = ?", (folder,))


def stored_projects(db: Database) -> list[str]:
    return column(db, "SELECT DISTINCT project FROM files")
