"""Summaries written by a model. They are kept apart from everything quoted or computed."""

from collections.abc import Sequence

from sessionmcp.light_typing import NamedTuple
from sessionmcp.model import Redacted
from sessionmcp.store.database import Database, rows


class ModelSummary(NamedTuple):
    title: Redacted
    summary: Redacted
    keywords: Sequence[Redacted]
    topics: Sequence[Redacted]
    messages: int
    """How many the session had when it was summarized."""


def summary_of(db: Database, session: int) -> ModelSummary | None:
    sql = "SELECT title, summary, keywords, topics, messages FROM summaries WHERE session = ?"
    for title, summary, keywords, topics, messages in rows(db, sql, (session,)):
        return ModelSummary(title, summary, keywords.splitlines(), topics.splitlines(), messages)
    return None


def save_summary(db: Database, session: int, written: ModelSummary) -> None:
    title, summary, keywords, topics, messages = written
    values = (session, title, summary, "\n".join(keywords), "\n".join(topics), messages)
    db.execute("INSERT OR REPLACE INTO summaries VALUES (?, ?, ?, ?, ?, ?)", values)


def summarized_lengths(db: Database) -> dict[int, int]:
    """For each summarized session, how many messages it had then."""
    return dict(rows(db, "SELECT session, messages FROM summaries"))
