"""The bounded text that a model is given to summarize, and which sessions still need it."""

from itertools import pairwise
from typing import NamedTuple

from sessionmcp.config import Settings
from sessionmcp.errors import SessionMcpError
from sessionmcp.model import Filter
from sessionmcp.ops.limits import checked_limit
from sessionmcp.ops.search.topics import synthesize
from sessionmcp.ops.sessions.digests import digest_of
from sessionmcp.store.archive.activity import message_ids, worked_sessions
from sessionmcp.store.archive.messages import abandoned_ranges, messages_by_id
from sessionmcp.store.archive.schema import kind_of, open_archive, position_of
from sessionmcp.store.archive.sessions import Session, find_session, sessions_by_number
from sessionmcp.store.archive.summaries import summarized_lengths
from sessionmcp.store.database import Database
from sessionmcp.text.clip import head_and_tail, one_line
from sessionmcp.text.shares import both_ends, fair_share

BACKLOG_LIMIT, LONGEST_REQUEST = 20, 24_000
_CONVERSATION_CHARACTERS, _FACT_CHARACTERS, _MOST_MESSAGES = 17_000, 1000, 60
_SPEAKERS = {"user_instruction": "User", "assistant_text": "Assistant", "compact_summary": "Summary so far"}


class Request(NamedTuple):
    text: str
    session: Session | None = None
    topic: str | None = None
    sources: tuple[str, ...] = ()
    """For a topic, the sessions that the text comes from."""


class Backlog(NamedTuple):
    session_ids: list[str]
    total: int


def backlog(settings: Settings, filter: Filter, limit: int = BACKLOG_LIMIT) -> Backlog:
    """The latest sessions that have no summary, or have grown since it was written."""
    limit = checked_limit(limit, 10_000)
    with open_archive(settings) as db:
        lengths = summarized_lengths(db)
        numbers = worked_sessions(db, filter)
        sessions = sessions_by_number(db, numbers)
    due = [
        sessions[number].session_id for number in numbers if lengths.get(number) != sessions[number].messages
    ]
    return Backlog(due[:limit], len(due))


def session_request(settings: Settings, session_id: str) -> Request:
    with open_archive(settings) as db:
        session = find_session(db, session_id)
        if not session.messages:
            raise SessionMcpError(f"Session {session.short_id_} holds nothing to summarize.")
        digest = digest_of(db, session)
        conversation = _conversation(db, session)
    facts = {
        "Project": session.project,
        "Title": session.title,
        "Files changed": ", ".join(digest.files_changed),
        "Commits": "; ".join(commit.subject for commit in reversed(digest.commits)),
        "Commands": "; ".join(
            f"{one_line(runs.command, 80)} ({runs.outcome})" for runs in digest.commands[::-1]
        ),
    }
    lines = [f"{name}: {one_line(value, _FACT_CHARACTERS)}" for name, value in facts.items() if value]
    return Request("\n\n".join(["A coding session.", "\n".join(lines), *conversation]), session)


def topic_request(settings: Settings, topic: str, filter: Filter) -> Request:
    from sessionmcp.ops.vault.echoes import without_secrets

    found = synthesize(settings, topic, filter, _CONVERSATION_CHARACTERS)
    topic = without_secrets(found.query, topic)
    if not found.hits:
        raise SessionMcpError(f"Nothing matches {one_line(topic, 120)!r}, so there is nothing to summarize.")
    blocks = [f"Excerpts of several coding sessions, oldest first, on this topic: {one_line(topic, 200)}"]
    for hit in found.hits:
        lines = [f"{_SPEAKERS.get(quote.kind, 'Tool')}: {quote.snippet.text}" for quote in hit.quotes]
        blocks.append(
            "\n".join([f"Session {hit.short_id_}, {hit.at.day()}, {hit.project}: {hit.title}", *lines])
        )
    return Request("\n\n".join(blocks), topic=topic, sources=tuple(hit.session_id for hit in found.hits))


def _conversation(db: Database, session: Session) -> list[str]:
    """Each prompt with the last reply to it, which is the one that reports. Rewound turns are left out."""
    rewound = abandoned_ranges(db, session.number_)
    talk = message_ids(db, session.number_, ["user_instruction", "assistant_text", "compact_summary"])
    telling = [
        id
        for id, following in pairwise([*talk, 0])
        if not kind_of(id) == kind_of(following) == "assistant_text"
        and not any(position_of(id) in span for span in rewound)
    ]
    messages = sorted(messages_by_id(db, both_ends(telling, _MOST_MESSAGES)).values())
    share = fair_share(
        [len(message.text) for message in messages], _CONVERSATION_CHARACTERS - 60 * len(messages)
    )
    blocks = [f"{_SPEAKERS[message.kind]}: {head_and_tail(message.text, share)}" for message in messages]
    if cut := len(telling) - len(messages):
        blocks.insert(_MOST_MESSAGES // 3, f"[… {cut:,} messages cut …]")
    return blocks
