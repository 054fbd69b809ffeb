"""Finding the symbols that a question may mean, through the views of `visibility`."""

import json
from collections.abc import Iterable
from typing import Any

from sessionmcp.store.archive.messages import number_list
from sessionmcp.store.database import Database, column, rows

Mask = bytes
"""A set of symbols: the byte at each one's id is 1. SQL tests it far faster than it looks up a file."""

_IN_MASK = "(:mask ISNULL OR substr(:mask, {0} + 1, 1) = x'01')"
_FILES_OF = "symbols AS s CROSS JOIN current AS f ON f.source = s.source"
_IS_CURRENT = f"EXISTS (SELECT 1 FROM {_FILES_OF} WHERE s.id = {{0}})"
_LISTED = "IN (SELECT value FROM json_each(:names))"


def symbols_of_projects(db: Database, projects: list[str]) -> Mask:
    # The symbols of one text have consecutive ids.
    sql = f"""SELECT (SELECT min(id) FROM symbols WHERE source = f.source),
        (SELECT max(id) FROM symbols WHERE source = f.source) FROM files AS f WHERE project {_LISTED}"""
    return _mask([span for span in rows(db, sql, {"names": json.dumps(projects)}) if span[0]])


def mask_of(symbols: Iterable[int]) -> Mask:
    return _mask([(symbol, symbol) for symbol in symbols])


def best_matches(
    db: Database, match: str, mask: Mask | None, limit: int, of_first: int = 0
) -> dict[int, float]:
    """The best symbols of current files for an FTS5 query, with their scores.

    `of_first` scores no more matches than that, for a query that may match a good part of all code.
    """
    found = f"""SELECT rowid AS symbol, -bm25(symbol_terms, 8, 8, 3, 1) AS score FROM symbol_terms
        WHERE symbol_terms MATCH :match AND {_IN_MASK.format("rowid")}"""
    if of_first:
        found += f" AND {_IS_CURRENT.format('symbol_terms.rowid')} LIMIT {of_first:d}"
        sql = f"SELECT * FROM ({found}) ORDER BY score DESC"
    else:
        # The inner LIMIT keeps SQLite from looking up the file of every match before it sorts them.
        sql = f"SELECT * FROM ({found} ORDER BY score DESC LIMIT -1) WHERE {_IS_CURRENT.format('symbol')}"
    return dict(rows(db, f"{sql} LIMIT {limit:d}", {"match": match, "mask": mask}))


def places_of(db: Database, phrases: list[str], among: Iterable[int]) -> dict[int, bytes]:
    """For each symbol and phrase, the first column after `whole` that has it, or 0."""

    def places(row: Any, /, *_: object) -> bytes:
        columns = map(row.phrase_columns, range(row.phrase_count))
        return bytes(min(filter(None, found), default=0) for found in columns)

    db.register_fts5_function("places", places)
    sql = f"""SELECT rowid, places(symbol_terms) FROM symbol_terms
        WHERE symbol_terms MATCH ? AND +rowid IN ({number_list(among)})"""
    return dict(rows(db, sql, (" OR ".join(phrases),)))


def file_symbols(db: Database, name_parts: list[str], mask: Mask | None, limit: int) -> list[int]:
    """The symbols that stand for files whose path has all these words."""
    parts = {f"part{number}": f"%{part}%" for number, part in enumerate(name_parts)}
    wanted = " AND ".join(f"named.relative LIKE :{name}" for name in parts)
    sql = f"""SELECT (SELECT min(id) FROM symbols WHERE source = f.source) AS symbol
        FROM files AS named INDEXED BY files_by_place CROSS JOIN current AS f ON f.id = named.id
        WHERE {wanted} AND symbol NOTNULL AND {_IN_MASK.format("symbol")} LIMIT {limit:d}"""
    return column(db, sql, {**parts, "mask": mask})


def tagged_symbols(db: Database, capabilities: list[str], mask: Mask | None) -> list[tuple[int, str, str]]:
    """Each symbol that uses one of `capabilities`, with that capability and the evidence."""
    sql = f"SELECT * FROM tags WHERE capability {_LISTED} AND {_IN_MASK.format('symbol')}"
    return rows(db, sql, {"names": json.dumps(capabilities), "mask": mask})


def substantial_uses(
    db: Database, capabilities: list[str], mask: Mask | None, lines: int, limit: int
) -> list[int]:
    """Public definitions of at least `lines` lines, outside tests, that use one of `capabilities`."""
    sql = f"""SELECT symbol FROM tags CROSS JOIN {_FILES_OF}
        WHERE s.id = symbol AND capability {_LISTED} AND {_IN_MASK.format("symbol")}
        AND end_line - line >= {lines:d} AND kind NOT IN ('file', 'test') AND NOT is_test
        AND name NOT GLOB '_*' LIMIT {limit:d}"""
    return column(db, sql, {"names": json.dumps(capabilities), "mask": mask})


def files_using(db: Database, projects: list[str] | None, mask: Mask | None) -> dict[str, int]:
    """In how many files each capability is used, the commonest first."""
    sql = f"""SELECT capability, count(DISTINCT project || '/' || relative) AS files FROM (
            SELECT DISTINCT capability, source FROM tags NOT INDEXED CROSS JOIN symbols ON id = symbol
            WHERE {_IN_MASK.format("symbol")}
        ) CROSS JOIN current USING (source) WHERE :mask ISNULL OR +project {_LISTED}
        GROUP BY capability ORDER BY files DESC, capability"""
    return dict(rows(db, sql, {"names": json.dumps(projects), "mask": mask}))


def symbols_under(db: Database, path_part: str, mask: Mask | None) -> list[int]:
    sql = f"""SELECT id FROM symbols WHERE source IN (SELECT source FROM files WHERE instr(path, :part))
        AND {_IN_MASK.format("id")}"""
    return column(db, sql, {"part": path_part, "mask": mask})


def _mask(spans: list[tuple[int, int]]) -> Mask:
    mask = bytearray(max((last for _, last in spans), default=0) + 1)
    for first, last in spans:
        mask[first : last + 1] = b"\1" * (last + 1 - first)
    return bytes(mask)
