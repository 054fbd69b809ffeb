"""Reading tool calls together with their results."""

from collections.abc import Iterable, Iterator, Sequence

from sessionmcp.light_typing import Literal, NamedTuple
from sessionmcp.model import ACTIONS, KINDS, Action, Filter
from sessionmcp.store.archive.messages import (
    StoredMessage,
    kind_clause,
    messages_by_id,
    number_list,
    tool_clause,
)
from sessionmcp.store.archive.schema import KIND_BITS, KIND_MASK, LAST_POSITION, SESSION_SHIFT, id_range
from sessionmcp.store.archive.sessions import Condition
from sessionmcp.store.database import Database, column, integers, rows

Sort = Literal["calls", "commands", "errors"]

_READ_AT_ONCE, _FEW = 200, 3000
_IS_CALL = kind_clause("m.id", ["tool_call"])
_IS_ERROR = kind_clause("m.id", ["tool_error"])
# Calls made together are answered together, so a result is never far from its call. Only a subagent's
# report may come much later, after an empty result that says it was launched.
_IS_DELEGATED = f"m.action = {ACTIONS.index('delegate')}"
_REACH = f"iif({_IS_DELEGATED}, {5000 << KIND_BITS}, {200 << KIND_BITS})"
_LATER = f"""FROM messages WHERE id BETWEEN m.id + 1 AND m.id + {_REACH} AND link = m.link
    AND {kind_clause("id", ["tool_result", "tool_error"])}"""
_CALL = f"""iif({_IS_CALL}, m.id, (SELECT id FROM messages WHERE id BETWEEN m.id - {_REACH} AND m.id
    AND link = m.link AND {kind_clause("id", ["tool_call"])} ORDER BY id DESC LIMIT 1))"""
_RESULT = f"""iif(NOT {_IS_CALL}, m.id,
    iif({_IS_DELEGATED}, (SELECT max(id) {_LATER}), (SELECT id {_LATER} ORDER BY id LIMIT 1)))"""


class Exchange(NamedTuple):
    call: StoredMessage
    result: StoredMessage | None
    """None where nothing was kept: a file read, a refusal, or a call that was never answered."""

    @property
    def is_error(self) -> bool:
        return self.result is not None and self.result.kind == "tool_error"


class Candidate(NamedTuple):
    """A call or a result, before its text is read."""

    id: int
    is_error: bool
    is_command: bool


def call_ids(
    db: Database,
    session: int,
    actions: Sequence[Action],
    *,
    first: int = 1,
    limit: int = -1,
    newest_first: bool = False,
) -> list[int]:
    sql = f"""SELECT id FROM messages AS m WHERE id BETWEEN ? AND ? AND {_IS_CALL} AND {_does(actions)}
        ORDER BY id {"DESC" if newest_first else ""} LIMIT ?"""
    return column(db, sql, (*id_range(session, first), limit))


def exchanges(db: Database, ids: Iterable[int]) -> list[Exchange]:
    """The exchanges that these calls and results belong to, in the order given, each once."""
    ids = list(ids)
    sql = f"SELECT id, {_CALL}, {_RESULT} FROM messages AS m WHERE id IN ({number_list(ids)})"
    found = {id: (call, result) for id, call, result in rows(db, sql)}
    pairs = {found[id][0]: found[id][1] for id in ids if found[id][0]}
    messages = messages_by_id(db, [*pairs, *filter(None, pairs.values())])
    return [Exchange(messages[call], messages.get(result)) for call, result in pairs.items()]


def each_exchange(db: Database, calls: Sequence[int]) -> Iterator[Exchange]:
    """A few at a time, since a session may hold more text than fits in memory."""
    for start in range(0, len(calls), _READ_AT_ONCE):
        yield from exchanges(db, calls[start : start + _READ_AT_ONCE])


def candidates(db: Database, ids: Iterable[int], tool: str | None, filter: Filter) -> list[Candidate]:
    """Those of the calls and results that are of this tool and within these dates, the latest first."""
    sql = f"""SELECT id, {_RESULT} & {KIND_MASK} IS {KINDS.index("tool_error")}, {_does(["run"])}
        FROM messages AS m WHERE id IN ({number_list(ids)}) AND {_passes(tool, filter)}
        ORDER BY at DESC, id DESC"""
    return [Candidate(*row) for row in rows(db, sql)]


def commands_among(db: Database, ids: Iterable[int]) -> list[int]:
    """Oldest first."""
    sql = (
        f"SELECT id FROM messages AS m WHERE id IN ({number_list(ids)}) AND {_does(['run'])} ORDER BY at, id"
    )
    return column(db, sql)


def sessions_with_few(db: Database, tool: str, sorts: Iterable[Sort]) -> set[int] | None:
    """Those that hold a tool's messages of these sorts. None where there are too many to narrow a search."""
    sql = f"""SELECT id >> {SESSION_SHIFT} FROM messages AS m
        WHERE {tool_clause("tool", tool)} AND ({" OR ".join(map(_is_of, sorts))}) LIMIT {_FEW}"""
    found = integers(db, sql)
    return set(found) if len(found) < _FEW else None


def latest_ids(
    db: Database, sessions: Sequence[int], tool: str | None, filter: Filter, limit: int, sort: Sort
) -> list[int]:
    """Each session's last messages of one sort."""
    sql = f"""SELECT latest.id FROM sessions AS s JOIN messages AS latest ON latest.id IN (
            SELECT id FROM messages AS m
            WHERE id >= s.number << {SESSION_SHIFT} AND id < (s.number + 1) << {SESSION_SHIFT}
            AND {_is_of(sort)} AND {_passes(tool, filter)} ORDER BY id DESC LIMIT ?)
        WHERE s.number IN ({number_list(sessions)})"""
    return column(db, sql, (limit,))


def copies_of(db: Database, call: StoredMessage, among: Condition) -> list[int]:
    """The ids under which a session and its forks hold one call, the original first."""
    sql = f"""SELECT m.id FROM messages AS m CROSS JOIN visible AS s ON s.number = m.id >> {SESSION_SHIFT}
        WHERE m.key = ? AND {among.clause} ORDER BY s.forked_from NOTNULL, s.number"""
    return column(db, sql, (call.key_, *among.values))


def times_of(db: Database, ids: Iterable[int]) -> list[tuple[int, int]]:
    """Each message's time and id, in the order of the ids."""
    return rows(db, f"SELECT at, id FROM messages WHERE id IN ({number_list(ids)}) ORDER BY id")


def doings(
    db: Database, session: int, since: int, until: int, first: int = 1, last: int = LAST_POSITION
) -> list[tuple[int, int]]:
    """The time and id of each command, edit and prompt within these times and positions."""
    sql = f"""SELECT at, id FROM messages AS m WHERE id BETWEEN ? AND ? AND at BETWEEN ? AND ?
        AND ({_IS_CALL} AND {_does(["run", "write"])} OR {kind_clause("id", ["user_instruction"])})
        ORDER BY id"""
    return rows(db, sql, (*id_range(session, first, last), since, until))


def _is_of(sort: Sort) -> str:
    return {"calls": _IS_CALL, "commands": f"{_IS_CALL} AND {_does(['run'])}", "errors": _IS_ERROR}[sort]


def _does(actions: Sequence[Action]) -> str:
    return f"m.action IN ({number_list(map(ACTIONS.index, actions))})"


def _passes(tool: str | None, filter: Filter) -> str:
    clauses = [tool_clause("m.tool", tool)] if tool else []
    clauses += [f"m.at >= {filter.since:d}"] if filter.since is not None else []
    clauses += [f"m.at < {filter.until:d}"] if filter.until is not None else []
    return " AND ".join(clauses) or "true"
