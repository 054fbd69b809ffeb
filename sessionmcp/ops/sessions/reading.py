"""Reading a session a page at a time, and listing sessions."""

from sessionmcp.config import Settings
from sessionmcp.errors import UsageError
from sessionmcp.light_typing import NamedTuple
from sessionmcp.model import KINDS, Filter, Kind, Moment
from sessionmcp.ops.limits import checked_limit
from sessionmcp.store.archive import sessions as stored
from sessionmcp.store.archive.matching import Matcher
from sessionmcp.store.archive.messages import (
    StoredMessage,
    abandoned_ranges,
    messages_by_id,
    session_messages,
)
from sessionmcp.store.archive.schema import open_archive, position_of
from sessionmcp.store.archive.sessions import Session
from sessionmcp.store.database import Database
from sessionmcp.text.clip import head_and_tail
from sessionmcp.text.excerpts import excerpt_of
from sessionmcp.text.projects import working_folder
from sessionmcp.text.query import parse_query

PAGE_LIMIT, CONTEXT, LIST_LIMIT = 40, 5, 20
_MOST_MESSAGES, _MOST_SESSIONS = 1000, 10_000
_PAGE_CHARACTERS = 30_000
_TALK_CHARACTERS, _TOOL_CHARACTERS, _FOCUS_CHARACTERS = 3000, 700, 12_000


class Turn(NamedTuple):
    position: int
    kind: Kind
    tool: str
    at: Moment
    text: str
    clipped: bool
    abandoned: bool


class Page(NamedTuple):
    session: Session
    messages: tuple[Turn, ...]
    around: int | None
    next_offset: int | None
    subagents: tuple[Session, ...]
    kind: Kind | None
    match: str | None


class PageRequest(NamedTuple):
    offset: int = 0
    """How many positions to pass over."""
    limit: int = PAGE_LIMIT
    around: int | None = None
    context: int = CONTEXT
    kind: Kind | None = None
    match: str | None = None
    full: bool = False
    """Clip nothing."""


class SessionList(NamedTuple):
    filter: Filter
    sessions: tuple[Session, ...]
    total: int
    is_current_project: bool
    file_uses: dict[str, dict[str, str]]
    """For each session, the paths that the filter's file names, as "read" or "changed"."""


def read_session(settings: Settings, session_id: str, request: PageRequest) -> Page:
    if min(request.offset, request.context, request.around or 0) < 0:
        raise UsageError("The offset, the context and the position cannot be negative.")
    request = request._replace(limit=checked_limit(request.limit, _MOST_MESSAGES))
    with open_archive(settings) as db:
        session = stored.find_session(db, session_id)
        messages, has_more = _chosen(db, session, request)
        rewound = abandoned_ranges(db, session.number_)
        turns = _within_budget([_turn(message, request, rewound) for message in messages], request)
        is_first_page = not request.offset and request.around is None
        subagents = stored.subagents_of(db, session.number_) if is_first_page else []
    next_offset = (
        turns[-1].position if turns and (has_more or turns[-1].position < messages[-1].position) else None
    )
    return Page(
        session, tuple(turns), request.around, next_offset, tuple(subagents), request.kind, request.match
    )


def list_sessions(
    settings: Settings, filter: Filter, limit: int = LIST_LIMIT, everywhere: bool = False
) -> SessionList:
    with open_archive(settings) as db:
        current = (
            None
            if everywhere or filter.project or filter.file
            else stored.current_project(db, working_folder())
        )
        filter = filter._replace(project=current) if current else filter
        sessions = stored.list_sessions(db, filter, checked_limit(limit, _MOST_SESSIONS))
        uses = {
            session.session_id: {
                path: "changed" if changed else "read"
                for path, changed in stored.file_use(db, session.number_, filter.file)
            }
            for session in sessions
            if filter.file
        }
        return SessionList(filter, tuple(sessions), stored.count_sessions(db, filter), bool(current), uses)


def _chosen(db: Database, session: Session, request: PageRequest) -> tuple[list[StoredMessage], bool]:
    """The page's messages, and whether more follow."""
    number, kinds = session.number_, [request.kind] if request.kind else KINDS
    first, limit, before = request.offset + 1, request.limit, []
    if request.around is not None:
        if request.around > session.messages:
            raise UsageError(f"Session {session.short_id_} ends at position {session.messages}.")
        context = min(request.context, _MOST_MESSAGES)
        earlier = session_messages(
            db, number, last=request.around - 1, kinds=kinds, limit=context, newest_first=True
        )
        first, limit, before = request.around, context + 1, earlier[::-1]
    if request.match:
        query = parse_query(request.match)
        ids = Matcher(db, Filter(), kinds).ids(query.match(), -1, [number]) if query.clauses else []
        wanted = sorted(id for id in ids if position_of(id) >= first)[: limit + 1]
        found = sorted(messages_by_id(db, wanted).values())
    else:
        found = session_messages(db, number, first=first, kinds=kinds, limit=limit + 1)
    return before + found[:limit], len(found) > limit


def _turn(message: StoredMessage, request: PageRequest, rewound: list[range]) -> Turn:
    room = _TOOL_CHARACTERS if message.action else _TALK_CHARACTERS
    if message.position == request.around:
        room = _FOCUS_CHARACTERS if request.context else _PAGE_CHARACTERS
    text: str = message.text
    if not request.full and len(text) > room:
        is_matching = request.match and request.around is None
        words = parse_query(request.match or "").words
        text = excerpt_of(text, words, room).text if is_matching else head_and_tail(text, room)
    abandoned = any(message.position in positions for positions in rewound)
    return Turn(
        message.position, message.kind, message.tool, message.at, text, text != message.text, abandoned
    )


def _within_budget(turns: list[Turn], request: PageRequest) -> list[Turn]:
    """As many as fit, nearest first to the position asked for."""
    kept: list[Turn] = []
    spent = 0
    for turn in sorted(turns, key=lambda turn: abs(turn.position - (request.around or 0))):
        spent += len(turn.text) + 2 * turn.text.count("\n") + 50
        if kept and spent > _PAGE_CHARACTERS and not request.full:
            break
        kept.append(turn)
    return sorted(kept)
