"""Reading messages."""

from collections.abc import Iterable, Sequence

from sessionmcp.light_typing import Any, NamedTuple
from sessionmcp.model import ACTIONS, KINDS, Action, Kind, Moment, Redacted
from sessionmcp.store.archive.blocks import read_texts
from sessionmcp.store.archive.schema import KIND_MASK, LAST_POSITION, id_range, kind_of, position_of
from sessionmcp.store.database import Database, rows


class StoredMessage(NamedTuple):
    id_: int
    key_: int
    link_: int
    position: int
    kind: Kind
    at: Moment
    tool: str
    action: Action
    text: Redacted


def number_list(numbers: Iterable[int]) -> str:
    """Integers for `IN (…)`, which unlike bound values may be any number of them."""
    return ",".join(map(int.__repr__, numbers))


def kind_clause(id_column: str, kinds: Iterable[Kind]) -> str:
    """By a bit for each kind, which SQLite tests faster than a list."""
    return f"({sum({1 << KINDS.index(kind) for kind in kinds})} >> ({id_column} & {KIND_MASK}) & 1)"


def tool_clause(tool_column: str, tool: str) -> str:
    """`github` names every tool of that MCP server, as in `mcp__github__create_issue`."""
    # LIKE passes all that the exact test does, and turns the rest down in a third of the time.
    rough, exact = _text(f"%{tool.strip('_')[:100]}%"), _text(f"__{tool}__")
    return f"({tool_column} LIKE {rough} AND instr('__' || lower({tool_column}) || '__', lower({exact})))"


def _text(value: str) -> str:
    return f"CAST(X'{value.encode().hex()}' AS TEXT)"


def messages_by_id(db: Database, ids: Iterable[int]) -> dict[int, StoredMessage]:
    found = rows(db, f"SELECT * FROM messages WHERE id IN ({number_list(ids)})")
    return {message.id_: message for message in with_text(db, found)}


def session_messages(
    db: Database,
    session: int,
    *,
    first: int = 1,
    last: int = LAST_POSITION,
    kinds: Sequence[Kind] = KINDS,
    limit: int = -1,
    newest_first: bool = False,
) -> list[StoredMessage]:
    sql = f"""SELECT * FROM messages WHERE id BETWEEN ? AND ? AND {kind_clause("id", kinds)}
        ORDER BY id {"DESC" if newest_first else ""} LIMIT ?"""
    return with_text(db, rows(db, sql, (*id_range(session, first, last), limit)))


def with_text(db: Database, found: Sequence[tuple[Any, ...]]) -> list[StoredMessage]:
    """Whole rows of `messages`, joined with their text."""
    texts = read_texts(db, (row[0] for row in found))
    return [
        StoredMessage(
            id, key, link, position_of(id), kind_of(id), Moment(at), tool, ACTIONS[action], texts[id]
        )
        for id, key, at, tool, action, link in found
    ]


def abandoned_ranges(db: Database, session: int) -> list[range]:
    """The positions that were rewound: from a prompt up to a later one that follows the same point."""
    sql = f"""SELECT min(id), max(id) FROM messages
        WHERE id BETWEEN ? AND ? AND {kind_clause("id", ["user_instruction"])} AND link
        GROUP BY link HAVING count(*) > 1"""
    return [range(position_of(first), position_of(last)) for first, last in rows(db, sql, id_range(session))]
