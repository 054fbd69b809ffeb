"""Stored source texts, and their analyses."""

import json
import os
from collections.abc import Mapping
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple

from sessionmcp.code.names import joined
from sessionmcp.code.records import Analysis, Symbol
from sessionmcp.model import Redacted
from sessionmcp.store.archive.messages import number_list
from sessionmcp.store.archive.schema import read_meta, write_meta
from sessionmcp.store.database import Database, column, rows, scalar
from sessionmcp.text.terms import fold, index_terms
from sessionmcp.text.unzstd import unpack
from sessionmcp.text.zstd import pack

_MOST_TERM_ROWS_PER_SYMBOL = 1.15


class Source(NamedTuple):
    digest: bytes
    language: str
    lines: int
    packed: bytes


class AnalysisRows(NamedTuple):
    """An analysis as the tables take it. Plain tuples pass between processes many times faster."""

    imports: str
    symbols: list[tuple[Any, ...]]
    terms: list[tuple[Any, ...]]
    shapes: list[tuple[Any, ...]]
    tags: list[tuple[Any, ...]]


def pack_source(language: str, text: Redacted) -> Source:
    data = text.encode()
    digest = blake2b(data, digest_size=16, person=language.encode()).digest()
    return Source(digest, language, data.count(b"\n") + (data[-1:] != b"\n"), pack(data))


def pack_analysis(analysis: Analysis) -> AnalysisRows:
    """Each row but a shape's starts with its symbol's place in the file."""
    numbered = list(enumerate(analysis.symbols))
    return AnalysisRows(
        "\n".join(analysis.imports),
        [(at, one.shape and one.shape.digest, *one[:7]) for at, one in numbered],
        [(at, *_name_terms(one.name), _about_terms(one), one.uses) for at, one in numbered],
        [tuple(one.shape) for one in analysis.symbols if one.shape],
        [(at, *tag) for at, one in numbered for tag in one.tags],
    )


def unpack_text(packed: bytes) -> Redacted:
    return Redacted(unpack(packed).decode())


def add_source(db: Database, source: Source) -> int:
    """The id of this text. A new one waits for its analysis."""
    number = scalar(db, "SELECT id FROM sources WHERE digest = ?", (source.digest,))
    if number is None:
        db.execute("INSERT INTO sources VALUES (NULL, ?, ?, ?, ?)", source)
        number = db.last_insert_rowid()
        db.execute("INSERT INTO analyses VALUES (?, 0, '')", (number,))
    return int(number)


def read_source(db: Database, number: int) -> Source:
    return Source(*rows(db, "SELECT digest, language, lines, text FROM sources WHERE id = ?", (number,))[0])


def source_text(db: Database, number: int) -> Redacted:
    return unpack_text(read_source(db, number).packed)


def source_lines(db: Database, number: int, first: int, last: int) -> str:
    return "\n".join(source_text(db, number).split("\n")[first - 1 : last])


def source_imports(db: Database, number: int) -> list[str]:
    return str(scalar(db, "SELECT imports FROM analyses WHERE source = ?", (number,))).splitlines()


def stale_sources(db: Database, stamp: int, wanted: set[int]) -> list[int]:
    stale = column(db, "SELECT source FROM analyses WHERE stamp < ?1 OR stamp > ?1", (stamp,))
    return sorted(wanted.intersection(stale))


def shelve_sources(db: Database, wanted: set[int]) -> None:
    """Drop the analysis of every other text."""
    others = number_list(set(column(db, "SELECT source FROM analyses WHERE stamp >= 0")) - wanted)
    db.execute(f"DELETE FROM symbols WHERE source IN ({others})")
    db.execute(f"UPDATE analyses SET stamp = -1, imports = '' WHERE source IN ({others})")


def save_analysis(db: Database, source: int, analysis: AnalysisRows, stamp: int) -> None:
    before = scalar(db, "SELECT stamp FROM analyses WHERE source = ?", (source,))
    if before == stamp:
        return
    if before > 0:
        db.execute("DELETE FROM symbols WHERE source = ?", (source,))
    db.execute(
        "UPDATE analyses SET stamp = ?, imports = ? WHERE source = ?", (stamp, analysis.imports, source)
    )
    sql = "SELECT (SELECT coalesce(max(id), 0) + 1 FROM symbols), (SELECT coalesce(max(id), 0) FROM shapes)"
    ((first, last_shape),) = rows(db, sql)
    db.executemany("INSERT OR IGNORE INTO shapes VALUES (NULL, ?, ?, ?, ?, ?, ?)", analysis.shapes)
    # Row by row: a statement that can add several makes FTS5 write out the terms that it is gathering.
    added = rows(db, "SELECT id FROM shapes WHERE id > ?", (last_shape,))
    db.executemany("INSERT INTO unlinked VALUES (?)", added)
    sql = (
        "INSERT INTO symbols VALUES (? + ?, ?, (SELECT id FROM shapes WHERE digest = ?), ?, ?, ?, ?, ?, ?, ?)"
    )
    db.executemany(sql, [(first, row[0], source, *row[1:]) for row in analysis.symbols])
    sql = "INSERT INTO symbol_terms (rowid, whole, name, about, uses) VALUES (? + ?, ?, ?, ?, ?)"
    db.executemany(sql, [(first, *row) for row in analysis.terms])
    db.executemany("INSERT INTO tags VALUES (? + ?, ?, ?)", [(first, *row) for row in analysis.tags])


def tidy_terms(db: Database, symbols_added: int) -> None:
    """Merge the search terms once many belong to deleted symbols, since every search reads those too."""
    held = int(str(read_meta(db, "term_rows") or 0)) + symbols_added
    if held > _MOST_TERM_ROWS_PER_SYMBOL * scalar(db, "SELECT count(*) FROM symbols"):
        merge_terms(db)
    elif symbols_added:
        write_meta(db, "term_rows", held)


def merge_terms(db: Database) -> None:
    """FTS5 only marks a deleted row. Its terms stay in the file until the index is merged."""
    db.execute("INSERT INTO symbol_terms (symbol_terms) VALUES ('optimize')")
    write_meta(db, "term_rows", scalar(db, "SELECT count(*) FROM symbols"))


def _about_terms(symbol: Symbol) -> str:
    owner = _name_terms(symbol.owner)[1]
    return f"{owner} {index_terms(symbol.doc)}" if symbol.doc else owner


@lru_cache(10_000)
def _name_terms(name: str) -> tuple[str, str]:
    return fold(joined(name)), index_terms(name)


def configured_capabilities(db: Database) -> Mapping[str, Any]:
    """The user's capabilities as of the last refresh, for writers that are given no settings."""
    table: dict[str, Any] = json.loads(str(read_meta(db, "capabilities") or "{}"))
    return table


def save_configured_capabilities(db: Database, configured: Mapping[str, object]) -> None:
    if configured != configured_capabilities(db):
        write_meta(db, "capabilities", json.dumps(configured))


def note_change(db: Database) -> None:
    """Tell readers that what they have worked out from this store is out of date."""
    write_meta(db, "generation", os.urandom(8).hex())
