"""Reading the code index, through the views of `code_visibility`."""

from collections.abc import Iterable
from typing import NamedTuple

from sessionmcp.code.records import SymbolKind
from sessionmcp.store.archive.messages import number_list
from sessionmcp.store.archive.sessions import NAMES_FILE, file_values
from sessionmcp.store.code.files import Origin
from sessionmcp.store.database import Database, column, rows, scalar


class Occurrence(NamedTuple):
    """A symbol in a file. Identical files share their symbols."""

    symbol: int
    source: int
    shape: int | None
    family: int | None
    name: str
    owner: str
    kind: SymbolKind
    line: int
    end_line: int
    signature: str
    doc: str
    language: str
    path: str
    project: str
    relative: str
    is_test: bool
    origin: Origin
    session: str | None
    at: int


class File(NamedTuple):
    path: str
    project: str
    source: int
    origin: Origin
    session: str | None


class WholeFile(NamedTuple):
    project: str
    relative: str
    source: int
    language: str
    lines: int
    functions: int
    """Those that are large enough to compare."""
    on_disk: bool


class Counts(NamedTuple):
    projects: int
    files_on_disk: int
    files_from_transcripts: int
    lines: int
    symbols: int
    capabilities: int


_OCCURRENCES = """
SELECT s.id, s.source, s.shape, coalesce((SELECT family FROM families WHERE shape = s.shape), s.shape),
    name, owner, kind, line, end_line, signature, doc,
    (SELECT language FROM sources INDEXED BY sources_without_text WHERE id = s.source),
    path, project, relative, is_test OR kind = 'test', origin, session, at
FROM symbols AS s CROSS JOIN current AS f ON f.source = s.source
"""


def visible_projects(db: Database) -> list[str]:
    sql = """SELECT project FROM trees WHERE id NOT IN hidden_trees AND project NOT IN hidden_projects
        UNION SELECT name FROM (SELECT DISTINCT project AS name FROM files)
        WHERE EXISTS (SELECT 1 FROM permitted WHERE project = name AND tree ISNULL)"""
    return [project for project in column(db, sql) if project]


def occurrences(db: Database, symbols: Iterable[int]) -> list[Occurrence]:
    return _occurrences(db, f"s.id IN ({number_list(symbols)})")


def family_members(db: Database, families: Iterable[int]) -> list[Occurrence]:
    listed = number_list(families)
    shapes = f"""SELECT shape FROM families WHERE family IN ({listed})
        UNION SELECT id FROM shapes WHERE id IN ({listed})"""
    return _occurrences(db, f"s.shape IN ({shapes})")


def repeated_functions(db: Database) -> list[Occurrence]:
    """Every function that may have a copy: by a link, by its shape, or by an identical file."""
    shapes = """SELECT shape FROM families UNION SELECT shape FROM symbols JOIN files USING (source)
        WHERE shape NOTNULL GROUP BY shape HAVING count(*) > 1"""
    return _occurrences(db, f"s.shape IN ({shapes})")


def all_tags(db: Database) -> list[tuple[int, str]]:
    return rows(db, "SELECT symbol, capability FROM tags")


def capabilities_of(db: Database, symbol: int) -> list[str]:
    return column(db, "SELECT capability FROM tags WHERE symbol = ?", (symbol,))


def authors_of(db: Database, found: Occurrence) -> list[tuple[str, int, Origin, int]]:
    """Session, time, origin and source of a file's states: writers before editors, the earliest first."""
    sql = """SELECT session, at, origin, source FROM permitted
        WHERE relative = ? AND +project = ? AND tree ISNULL ORDER BY origin != 'written', at"""
    return rows(db, sql, (found.relative, found.project))


def symbols_in(db: Database, source: int) -> list[tuple[int, str, str, int, int]]:
    """Id, owner, name, first and last line of each symbol, starting with the file's own."""
    return rows(
        db, "SELECT id, owner, name, line, end_line FROM symbols WHERE source = ? ORDER BY id", (source,)
    )


def files_named(db: Database, whole: str, ending: str, session: str | None = None) -> list[File]:
    """The file at `whole`, or else those whose path ends in `ending`. The best state of each comes first."""
    files, values = ("permitted WHERE session = ? AND", (session,)) if session else ("current WHERE", ())
    sql = f"""SELECT path, project, source, origin, session FROM {files} {{}}
        ORDER BY origin = 'fragment', at DESC"""
    found = rows(db, sql.format("path = ?"), (*values, whole))
    found = found or rows(db, sql.format(NAMES_FILE), (*values, *file_values(ending)))
    return list(map(File._make, found))


def whole_files(db: Database) -> list[WholeFile]:
    """One version of each file of each project, the one on disk if there is one."""
    sql = """SELECT project, relative, source, language, lines,
        (SELECT count(shape) FROM symbols WHERE source = f.source), max(tree NOTNULL)
        FROM current AS f JOIN sources ON sources.id = f.source WHERE origin != 'fragment'
        GROUP BY project, relative"""
    return list(map(WholeFile._make, db.execute(sql)))


def counts(db: Database) -> Counts:
    sql = """SELECT count(DISTINCT project), count(tree), count(DISTINCT iif(tree ISNULL, path, NULL)),
        coalesce(sum((SELECT lines FROM sources INDEXED BY sources_without_text WHERE id = source)), 0),
        coalesce(sum((SELECT max(0, count(*) - 1) FROM symbols WHERE source = f.source)), 0)
        FROM current AS f"""
    in_use = """SELECT count(*) FROM (SELECT DISTINCT capability AS wanted FROM tags) WHERE EXISTS (
        SELECT 1 FROM tags CROSS JOIN symbols AS s ON s.id = symbol
        CROSS JOIN current AS f ON f.source = s.source WHERE capability = wanted
    )"""
    return Counts._make((*rows(db, sql)[0], scalar(db, in_use)))


def _occurrences(db: Database, condition: str) -> list[Occurrence]:
    return list(map(Occurrence._make, db.execute(f"{_OCCURRENCES} WHERE {condition}")))
