"""Erasing sessions from all three stores. For the holder of the writer lock."""

import json
from contextlib import suppress

from sessionmcp.config import Settings, replace_private
from sessionmcp.ingest.code.roots import wanted_trees
from sessionmcp.store import vault
from sessionmcp.store.archive import erasing
from sessionmcp.store.archive.schema import INDEX
from sessionmcp.store.archive.tombstones import permanent_tombstones
from sessionmcp.store.code import contents as code
from sessionmcp.store.code.files import keep_trees, remembered_roots
from sessionmcp.store.code.schema import CODE
from sessionmcp.store.database import Database, compact, flush_log, writing
from sessionmcp.store.holdings import projects_left_empty
from sessionmcp.store.session_ids import stand_in

TOMBSTONES = "tombstones"
"""A second copy of them, so that losing index.db does not bring back what was forgotten."""


def finish_erasing(settings: Settings) -> int:
    """Erase the sessions and projects marked for it, and return how many sessions that was.

    The marks are in the index, which goes last, so the next refresh finishes a run that was killed.
    """
    with writing(settings, INDEX) as index:
        if not erasing.erasure_is_due(index):
            return 0
        session_ids, projects = erasing.marked_for_erasure(index), erasing.marked_projects(index)
        # Their .env files and folders were read only because of these sessions.
        emptied = projects_left_empty(index, session_ids)
        save_tombstones(settings, index)
    # An interrupted re-scrub may have renamed a session in the other stores only.
    names = [*session_ids, *map(stand_in, session_ids)]
    with writing(settings, vault.VAULT) as db:
        vault.forget_sessions(db, names)
        for root in {*projects, *emptied}:
            vault.forget_project(db, root)
        compact(db)
    with writing(settings, CODE) as db:
        with db:
            for root in projects:
                code.forget_project(db, root)
            keep_trees(db, [tree.id for tree in wanted_trees(settings, remembered_roots(db))])
            code.forget_sessions(db, names)
        compact(db)
    with writing(settings, INDEX) as index:
        erasing.erase_marked(index)
        flush_log(index)
        compact(index)
        erasing.end_erasure(index)
    return len(session_ids)


def save_tombstones(settings: Settings, index: Database) -> None:
    tombstones = permanent_tombstones(index)
    if tombstones != saved_tombstones(settings):
        replace_private(settings.path(TOMBSTONES), json.dumps([row[:2] for row in tombstones]).encode())


def saved_tombstones(settings: Settings) -> list[tuple[int, int, bool]]:
    with suppress(FileNotFoundError, ValueError, TypeError), open(settings.path(TOMBSTONES), "rb") as file:
        return [(int(key), int(at), True) for key, at in json.load(file)]
    return []
