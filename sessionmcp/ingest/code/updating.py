"""One update of the code index: its trees, then its analyses, then its clones."""

from sessionmcp.config import Settings
from sessionmcp.ingest.code.linking import link_shapes
from sessionmcp.ingest.code.reading import TreeReader
from sessionmcp.ingest.code.roots import wanted_trees
from sessionmcp.ingest.vault.scrubbing import scrubbing_ahead
from sessionmcp.secrets.gate import Gate
from sessionmcp.store.archive.erasing import session_places
from sessionmcp.store.archive.schema import INDEX, is_excluded
from sessionmcp.store.code.contents import forget_project
from sessionmcp.store.code.files import keep_trees, remembered_roots, stored_projects
from sessionmcp.store.code.schema import enlarge_cache
from sessionmcp.store.code.sources import (
    note_change,
    save_configured_capabilities,
    shelve_sources,
    tidy_terms,
)
from sessionmcp.store.code.visibility import Visibility, searchable_sources, visibility_for
from sessionmcp.store.database import Database, flush_log, reading


def update_code(settings: Settings, db: Database, gate: Gate, projects: set[str] | None) -> list[str]:
    """Read the trees of `projects`, or all of them. Returns why any folder could not be read."""
    reader = TreeReader(settings, db, gate)
    trees = wanted_trees(settings, remembered_roots(db))
    enlarge_cache(db)
    if projects is None and settings.exclude_projects:
        _erase_excluded(settings, db)
    with db:
        save_configured_capabilities(db, settings.capabilities)
        keep_trees(db, [tree.id for tree in trees])
    problems = reader.read([tree for tree in trees if projects is None or tree.project in projects])
    with scrubbing_ahead(settings, gate):
        _analyse(settings, db, reader)
    return problems


def _analyse(settings: Settings, db: Database, reader: TreeReader) -> None:
    with reading(settings, INDEX) as index:
        visibility = visibility_for(settings, index, db)
    # With what is hidden too, so that showing it again takes no refresh.
    wanted = searchable_sources(db, Visibility())
    if visibility != Visibility():
        wanted |= searchable_sources(db, visibility)
    reader.analyse_stale(wanted)
    with db:
        shelve_sources(db, wanted)
        tidy_terms(db, reader.symbols_added)
        link_shapes(db)
        note_change(db)


def _erase_excluded(settings: Settings, db: Database) -> None:
    """A project whose sessions are still archived, though hidden, keeps its code until they go."""
    with reading(settings, INDEX) as index:
        archived = {project for _, project, _ in session_places(index)}
    for project in stored_projects(db):
        if project not in archived and is_excluded(settings, project, project):
            forget_project(db, project)
            flush_log(db)
