"""A session or a topic with nothing clipped, to keep or to hand on."""

import time
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from sessionmcp.config import Settings
from sessionmcp.errors import SessionMcpError
from sessionmcp.model import Action, Filter, Kind, Moment
from sessionmcp.ops.limits import checked_limit
from sessionmcp.ops.search.ranking import RankedSession, rank_sessions
from sessionmcp.ops.sessions.commands_run import outcome
from sessionmcp.ops.sessions.digests import WHOLE, digest_of
from sessionmcp.ops.sessions.work_done import Commit
from sessionmcp.store.archive.activity import family_of, message_ids
from sessionmcp.store.archive.calls import Exchange, exchanges
from sessionmcp.store.archive.matching import Matcher
from sessionmcp.store.archive.messages import (
    StoredMessage,
    abandoned_ranges,
    messages_by_id,
    session_messages,
)
from sessionmcp.store.archive.schema import kind_of, open_archive, position_of, session_of
from sessionmcp.store.archive.sessions import Session, find_session, subagents_of
from sessionmcp.store.archive.summaries import ModelSummary
from sessionmcp.store.database import Database
from sessionmcp.text.clip import one_line
from sessionmcp.text.query import parse_query

TOPIC_LIMIT = 20


class Message(NamedTuple):
    position: int
    kind: Kind
    at: Moment
    tool: str
    text: str
    abandoned: bool
    answers: int | None
    """For a result, the position of its call."""
    failed: bool
    action_: Action


class Thread(NamedTuple):
    """A subagent's messages."""

    session: Session
    messages: list[Message]


class SessionExport(NamedTuple):
    session: Session
    model_written: ModelSummary | None
    files_changed: list[str]
    commits: list[Commit]
    pull_requests: list[str]
    messages: list[Message]
    subagents: list[Thread]


class TopicExport(NamedTuple):
    topic: str
    filter: Filter
    exported: Moment
    total: int
    partial: bool
    """No message holds every word."""
    sessions: list[SessionExport]
    """Oldest first."""


def export_session(settings: Settings, session_id: str) -> SessionExport:
    with open_archive(settings) as db:
        return _exported(db, find_session(db, session_id), None)


def export_topic(
    settings: Settings, topic: str, filter: Filter, limit: int = TOPIC_LIMIT, whole: bool = False
) -> TopicExport:
    """Of the best sessions, each matching message with its turn's prompt and last reply."""
    from sessionmcp.ops.vault.echoes import without_secrets

    query = parse_query(topic)
    with open_archive(settings) as db:
        ranking = rank_sessions(db, query, filter, checked_limit(limit, 1000))
        complete = [one for one in ranking.sessions if any(match.is_complete for match in one.matches)]
        if not ranking.sessions:
            raise SessionMcpError(f"Nothing matches {one_line(topic, 120)!r}, so there is nothing to export.")
        matcher = Matcher(db, filter)
        sessions = []
        for ranked in sorted(complete or ranking.sessions, key=lambda one: one.session.started):
            matches = matcher.ids(query.match(), -1, family_of(db, ranked.session.number_))
            sessions.append(
                _exported(db, ranked.session, None if whole else _in_context(db, ranked, matches))
            )
    total = max(ranking.total, len(sessions))
    shown = without_secrets(query.text, topic)
    return TopicExport(shown, filter, Moment(time.time()), total, not complete, sessions)


def _in_context(db: Database, ranked: RankedSession, matches: list[int]) -> dict[int, set[int]]:
    """The ids to export, by session or subagent."""
    chosen: dict[int, set[int]] = defaultdict(set)
    for id in (*matches, *(match.message.id_ for match in ranked.matches)):
        chosen[session_of(id)].add(id)
    for number, ids in chosen.items():
        prompts = message_ids(db, number, ["user_instruction"])
        # The last reply of a turn is the one that reports.
        replies = {bisect_right(prompts, id): id for id in message_ids(db, number, ["assistant_text"])}
        for turn in {bisect_right(prompts, id) if position_of(id) else 1 for id in ids}:
            ids.update(prompts[max(0, turn - 1) : turn], [replies[turn]] if turn in replies else [])
        for exchange in exchanges(db, [id for id in ids if kind_of(id).startswith("tool")]):
            ids.update(message.id_ for message in exchange if message)
    return chosen


def _exported(db: Database, session: Session, chosen: dict[int, set[int]] | None) -> SessionExport:
    def messages(of: Session) -> list[Message]:
        number = of.number_
        found = (
            session_messages(db, number) if chosen is None else messages_by_id(db, chosen[number]).values()
        )
        return _messages(sorted(found), abandoned_ranges(db, number))

    digest = digest_of(db, session, WHOLE._replace(prompts=1, commands=0, subagents=0))
    agents = [agent for agent in subagents_of(db, session.number_) if chosen is None or chosen[agent.number_]]
    return SessionExport(
        *(session, digest.model_written, sorted(digest.files_changed), digest.commits, digest.pull_requests),
        messages=messages(session),
        subagents=[Thread(agent, messages(agent)) for agent in agents],
    )


def _messages(stored: Iterable[StoredMessage], rewound: list[range]) -> list[Message]:
    calls: dict[int, StoredMessage] = {}
    messages = []
    for one in stored:
        if one.kind == "title":
            continue
        call = calls.get(one.link_) if one.kind in ("tool_result", "tool_error") else None
        if one.kind == "tool_call":
            calls[one.link_] = one
        failed = outcome(Exchange(call, one)) == "failed" if call else one.kind == "tool_error"
        abandoned = any(one.position in span for span in rewound)
        answers = call.position if call else None
        messages.append(
            Message(
                one.position, one.kind, one.at, one.tool, one.text, abandoned, answers, failed, one.action
            )
        )
    return messages
