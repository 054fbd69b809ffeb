"""code.db as a whole: rewriting, listing, erasing and merging what it holds."""

import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from sessionmcp.errors import SessionMcpError
from sessionmcp.model import Redacted
from sessionmcp.store.code.files import (
    Location,
    forget_root,
    pack_edits,
    remembered_roots,
    save_state,
    states_of,
    unpack_edits,
    written_locations,
)
from sessionmcp.store.code.sources import (
    add_source,
    configured_capabilities,
    merge_terms,
    note_change,
    pack_analysis,
    pack_source,
    read_source,
    save_analysis,
    source_text,
    unpack_text,
)
from sessionmcp.store.code.visibility import Visibility, searchable_sources
from sessionmcp.store.database import Database, column, rows
from sessionmcp.store.text_columns import Scrub, column_strings, rewrite_columns
from sessionmcp.text.projects import is_within

_PATH_COLUMNS = {
    "files": ("path", "project", "relative"),
    "trees": ("folder", "project"),
    "remembered_roots": ("folder",),
}


def stored_strings(db: Database) -> Iterator[tuple[str, str]]:
    """Every text in the store, with a description of its place."""
    sql = "SELECT id, (SELECT path FROM files WHERE source = sources.id), text FROM sources"
    for number, path, packed in db.execute(sql):
        yield f"code of {path}", unpack_text(packed)
        names = "SELECT owner, name, signature, doc FROM symbols WHERE source = ?"
        yield f"symbols of {path}", "\0".join(text for row in rows(db, names, (number,)) for text in row)
    for path, packed in db.execute(
        "SELECT path, edits FROM replays JOIN files ON id = file WHERE edits NOTNULL"
    ):
        for edit in unpack_edits(packed):
            yield f"an edit of {path}", edit.old
            yield f"an edit of {path}", edit.new
    for place, text in column_strings(db, _PATH_COLUMNS):
        yield f"code index, {place}", text


def rewrite_code(db: Database, scrub: Scrub) -> int:
    """Pass every stored text through `scrub`, and return how many changed."""
    with db:
        changed = _rewrite_sources(db, scrub) + _rewrite_edits(db, scrub)
        changed += rewrite_columns(db, _PATH_COLUMNS, scrub)
        _finish_erasing(db)
    return changed


def forget_sessions(db: Database, session_ids: Iterable[str]) -> None:
    """Erase what these sessions wrote, and every merged state that holds some of it."""
    sql = """WITH gone AS (SELECT value FROM json_each(?)) DELETE FROM files
        WHERE session IN gone OR EXISTS (SELECT 1 FROM json_each(contributors) WHERE value IN gone)"""
    with db:
        db.execute(sql, (json.dumps(list(session_ids)),))
        # The next refresh then looks again at which trees are wanted.
        db.execute("DELETE FROM meta WHERE name = 'refreshed_at'")
        _finish_erasing(db)


def forget_project(db: Database, root: str) -> None:
    with db:
        db.execute("DELETE FROM files WHERE project = ?", (root,))
        db.execute("DELETE FROM trees WHERE project = ?", (root,))
        for folder in remembered_roots(db):
            if is_within(folder, root):
                forget_root(db, folder)
        _finish_erasing(db)


def merge_written(
    db: Database, other: Database, skipped_sessions: Collection[str] = (), scrub: Scrub = Redacted
) -> int:
    """Copy the code that sessions wrote from another store, and return how many states were new.

    The next refresh analyses them.
    """
    added = 0
    with db:
        for theirs in written_locations(other):
            location = Location._make(map(scrub, theirs))
            for state in states_of(other, theirs):
                if any(session in skipped_sessions for session in (state.session, *state.contributors)):
                    continue
                own = next(
                    (ours for ours in states_of(db, location, state.session) if ours.slot == state.slot), None
                )
                if own and own.at >= state.at:
                    continue
                source = read_source(other, state.source)
                number = add_source(db, pack_source(source.language, scrub(unpack_text(source.packed))))
                edits = tuple(edit._replace(old=scrub(edit.old), new=scrub(edit.new)) for edit in state.edits)
                save_state(
                    db, location, state._replace(source=number, edits=edits, id=own.id if own else None)
                )
                added += 1
        note_change(db)
    return added


def _rewrite_sources(db: Database, scrub: Scrub) -> int:
    changed = 0
    for number, language in rows(db, "SELECT id, language FROM sources"):
        text = source_text(db, number)
        if (clean := scrub(text)) != text:
            replacement = add_source(db, pack_source(language, clean))
            db.execute("UPDATE files SET source = ? WHERE source = ?", (replacement, number))
            # Like a shelved text, it is analysed before this ends, unless the old one still waited too.
            sql = """UPDATE analyses SET stamp = -1
                WHERE source = ? AND stamp = 0 AND (SELECT stamp FROM analyses WHERE source = ?) != 0"""
            db.execute(sql, (replacement, number))
            db.execute("DELETE FROM sources WHERE id = ?", (number,))
            changed += 1
    return changed


def _rewrite_edits(db: Database, scrub: Scrub) -> int:
    changed = 0
    for file, packed in rows(db, "SELECT file, edits FROM replays WHERE edits NOTNULL"):
        edits = unpack_edits(packed)
        clean = tuple(edit._replace(old=scrub(edit.old), new=scrub(edit.new)) for edit in edits)
        if clean != edits:
            db.execute("UPDATE replays SET edits = ? WHERE file = ?", (pack_edits(clean), file))
            changed += 1
    return changed


def _finish_erasing(db: Database) -> None:
    _analyse_uncovered(db)
    merge_terms(db)
    note_change(db)


def _analyse_uncovered(db: Database) -> None:
    """Make a rewritten text, or an earlier state that is now the last, searchable without a refresh."""
    waiting = column(db, "SELECT source FROM analyses WHERE stamp < 0")
    if numbers := searchable_sources(db, Visibility()).intersection(waiting):
        from sessionmcp.code.analysis import Analyser
        from sessionmcp.code.capabilities import capability_table

        analyser = Analyser(capability_table(configured_capabilities(db)))
        for number in sorted(numbers):
            source = read_source(db, number)
            # Nothing may stop an erasure. The next refresh tries again, and reports a broken grammar.
            with suppress(SessionMcpError, ValueError, LookupError, RecursionError):
                analysis = analyser.analyse(source.language, unpack_text(source.packed))
                save_analysis(db, number, pack_analysis(analysis), analyser.stamp)
