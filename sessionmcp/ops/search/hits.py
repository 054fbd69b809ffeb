"""What the answers to a query share: a session with its quoted matches."""

from collections.abc import Iterable

from sessionmcp.light_typing import NamedTuple
from sessionmcp.model import Agent, Excerpt, Kind, Moment
from sessionmcp.ops.search.ranking import Match, RankedSession
from sessionmcp.store.archive.messages import abandoned_ranges
from sessionmcp.store.archive.schema import session_of
from sessionmcp.store.archive.sessions import Session, sessions_by_number
from sessionmcp.store.database import Database


class Quote(NamedTuple):
    address: str
    """The session or subagent in which `position` opens."""
    position: int
    kind: Kind
    tool: str
    at: Moment
    snippet: Excerpt
    abandoned: bool
    short_id_: str


class Hit(NamedTuple):
    """A session, with its best quote's fields beside its own."""

    session_id: str
    title: str
    project: str
    branch: str
    agent: Agent
    machine: str | None
    address: str
    position: int
    kind: Kind
    at: Moment
    snippet: Excerpt
    partial: bool
    """No message of the session holds every word."""
    matches: int
    quotes: tuple[Quote, ...]
    short_id_: str


class Meaning(NamedTuple):
    """What search by meaning added to an answer."""

    sessions_covered: int
    sessions: int
    problem: str | None
    """Why only the words were used."""
    found: tuple[str, ...] = ()
    """The hits that the words alone would have missed."""


def hit_of(db: Database, ranked: RankedSession, quoted: Iterable[Match], width: int) -> Hit:
    session = ranked.session
    quotes: dict[str, Quote] = {}
    owners: dict[int, tuple[Session, list[range]]] = {}
    for match in quoted:
        if (number := session_of(match.message.id_)) not in owners:
            owner = session if number == session.number_ else sessions_by_number(db, [number])[number]
            owners[number] = owner, abandoned_ranges(db, number)
        quote = _quote(match, *owners[number], width)
        quotes.setdefault(quote.snippet.text, quote)
    best = next(iter(quotes.values()))
    return Hit(
        *(session.session_id, session.title, session.project, session.branch, session.agent, session.machine),
        *(best.address, best.position, best.kind, best.at, best.snippet),
        partial=not any(match.is_complete for match in ranked.matches),
        matches=ranked.match_count,
        quotes=tuple(quotes.values()),
        short_id_=session.short_id_,
    )


def _quote(match: Match, owner: Session, rewound: list[range], width: int) -> Quote:
    message = match.message
    return Quote(
        address=owner.session_id,
        position=message.position,
        kind=message.kind,
        tool=message.tool,
        at=message.at or owner.started,
        snippet=match.marked.excerpt(width),
        abandoned=any(message.position in span for span in rewound),
        short_id_=owner.short_id_,
    )
