"""Favouring the sessions around a date that a question names."""

import time
from collections.abc import Mapping

from sessionmcp.light_typing import NamedTuple
from sessionmcp.store.archive.matching import latest_activity, session_spans
from sessionmcp.store.database import Database
from sessionmcp.text.query import Query
from sessionmcp.text.terms import fold, tokens

_DAY = 86400
# People talk of a day for some time after it, and plan it shortly before.
_HALF_LIFE_AFTER, _HALF_LIFE_BEFORE, _HALF_LIVES = 7 * _DAY, 2 * _DAY, 5
_MONTHS = "january february march april may june july august september october november december"
_UNITS = ("day", "week", "month", "year")
_SIGNS = ("19", "20", "天", "周", "月", "年")


class Timely(NamedTuple):
    query: Query
    """Without words such as "last week"."""
    date: str | None = None
    closeness: Mapping[int, float] = {}
    """By session, up to 1."""


def timely_sessions(db: Database, query: Query) -> Timely:
    text = fold(query.text)
    if not query.is_plain or not _may_name_date(text):
        return Timely(query)
    from sessionmcp.text.named_dates import named_date

    date = named_date(text, time.time(), lambda: latest_activity(db))
    if date is None:
        return Timely(query)
    closeness: dict[int, float] = {}
    since = date.periods[0][0] - _HALF_LIVES * _HALF_LIFE_BEFORE
    for session, started, ended in session_spans(
        db, since, date.periods[-1][1] + _HALF_LIVES * _HALF_LIFE_AFTER
    ):
        for start, end in date.periods:
            distance = max((started - end) / _HALF_LIFE_AFTER, (start - ended) / _HALF_LIFE_BEFORE, 0)
            if distance < _HALF_LIVES:
                closeness[session] = max(closeness.get(session, 0), 0.5**distance)
    if not closeness:
        return Timely(query)
    dropped = set(tokens(date.label) if date.is_relative else ())
    kept = tuple(clause for clause in query.clauses if not dropped.issuperset(clause.words[0].tokens))
    return Timely(query._replace(clauses=kept or query.clauses), date.label, closeness)


def _may_name_date(text: str) -> bool:
    """Every date passes, and asking costs far less than loading the patterns."""
    return any(sign in text for sign in _SIGNS) or any(
        word.removesuffix("s").endswith(_UNITS) or (len(word) > 2 and f" {word}" in f" {_MONTHS}")
        for word in tokens(text)
    )
