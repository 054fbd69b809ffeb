"""What sessions did: the facts that digests and the journal are made from."""

from collections.abc import Iterator, Sequence
from itertools import islice

from sessionmcp.model import Filter, Kind
from sessionmcp.store.archive.messages import kind_clause, number_list
from sessionmcp.store.archive.schema import LAST_POSITION, id_range
from sessionmcp.store.archive.sessions import Condition, session_condition
from sessionmcp.store.database import Database, column, rows, scalar

_FIRST_BATCH = 8


def worked_sessions(db: Database, filter: Filter) -> list[int]:
    """Top-level sessions in which an agent said or did something, the latest first."""
    clause, values = session_condition(db, filter)
    sql = f"""SELECT number FROM visible AS s WHERE number = root AND messages > prompts AND NOT prompts_only
        AND {clause} ORDER BY ended DESC, number DESC"""
    return column(db, sql, values)


def timed_messages(db: Database, session: int, filter: Filter) -> list[tuple[int, int, int, int]]:
    """The id, key, time and action of each message within the filter's dates."""
    sql = (
        "SELECT id, key, at, action FROM messages WHERE id BETWEEN ? AND ? AND at >= ? AND at < ? ORDER BY id"
    )
    until = 1 << 62 if filter.until is None else filter.until
    return rows(db, sql, (*id_range(session, 1), max(1, filter.since or 0), until))


def message_ids(
    db: Database,
    session: int,
    kinds: Sequence[Kind],
    *,
    first: int = 1,
    last: int = LAST_POSITION,
    limit: int = -1,
    newest_first: bool = False,
) -> list[int]:
    sql = f"""SELECT id FROM messages WHERE id BETWEEN ? AND ? AND {kind_clause("id", kinds)}
        ORDER BY id {"DESC" if newest_first else ""} LIMIT ?"""
    return column(db, sql, (*id_range(session, first, last), limit))


def last_task_list(db: Database, session: int, first: int) -> int | None:
    """The id of the latest to-do list that the agent wrote, from position `first` on."""
    sql = f"""SELECT id FROM messages WHERE id BETWEEN ? AND ? AND {kind_clause("id", ["tool_call"])}
        AND lower(tool) IN ('todowrite', 'write_todos', 'update_plan') ORDER BY id DESC LIMIT 1"""
    found: int | None = scalar(db, sql, id_range(session, first))
    return found


def changed_files(db: Database, sessions: Sequence[int]) -> list[str]:
    sql = f"SELECT DISTINCT path FROM files WHERE changed AND session IN ({number_list(sessions)}) ORDER BY 1"
    return column(db, sql)


def linked_pull_requests(db: Database, sessions: Sequence[int]) -> list[str]:
    return column(db, f"SELECT DISTINCT url FROM pull_requests WHERE session IN ({number_list(sessions)})")


def latest_first(db: Database, among: Condition) -> Iterator[list[int]]:
    """Sessions and subagents, ever more at a time, so that a caller that stops early has read few."""
    sql = f"SELECT number FROM visible AS s WHERE {among.clause} ORDER BY ended DESC"
    found, size = db.execute(sql, among.values), _FIRST_BATCH
    while sessions := [number for (number,) in islice(found, size)]:
        yield sessions
        size *= 2


def family_of(db: Database, root: int, since: int = 0, until: int = 1 << 62) -> list[int]:
    """A session and its subagents, as far as they were at work between these times."""
    sql = """SELECT number FROM visible
        WHERE root = ? AND coalesce(ended, 0) >= ? AND coalesce(started, 0) <= ? ORDER BY number"""
    return column(db, sql, (root, since, until))
