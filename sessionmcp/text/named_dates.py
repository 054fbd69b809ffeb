"""The period that a question names: "on 3 May", "in March 2026", "last week"."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from sessionmcp.light_typing import NamedTuple
from sessionmcp.text.dates import calendar_period

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_SEASONS = ("spring", "summer", "autumn", "winter")
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_DAYS_BACK = {"today": 0, "yesterday": 1, "今天": 0, "昨天": 1, "前天": 2}
_IN_CHINESE = {"本周": "this week", "上周": "last week", "上个月": "last month", "去年": "last year"}
_YEARS_BACK = 5

_YEAR, _DAY = r"(?:19|20)\d\d", r"(\d\d?)(?:st|nd|rd|th)?"
_NUMERIC = rf"(?<![\w.-])({_YEAR})-(\d\d)(?:-(\d\d))?(?![\d.-]\d)|(?:({_YEAR})年)?(\d\d?)月(?:(\d\d?)[日号])?"


class NamedDate(NamedTuple):
    periods: Sequence[tuple[int, int]]
    """Start and end. A date with no year has one period for each recent year."""
    label: str
    is_relative: bool = False
    """If so, the label is its words, which are left out of the search: an old "yesterday" was another day."""


def named_date(text: str, now: float, latest: Callable[[], float]) -> NamedDate | None:
    """`text` is folded. "Last week" counts from `now`, and a date with no year from `latest()`."""
    try:
        return _calendar_date(text, latest) or _relative_date(text, now)
    except (ValueError, OverflowError):
        return None


def _calendar_date(text: str, latest: Callable[[], float]) -> NamedDate | None:
    found = _numeric(text) or _worded(text)
    if not found:
        year = re.search(rf"\b(?:in|of|during|early|late|{'|'.join(_SEASONS)}) ({_YEAR})\b", text)
        return NamedDate([calendar_period(int(year[1]))], year[1]) if year else None
    named_year, month, day = found
    last = named_year or datetime.fromtimestamp(latest()).year
    recent = range(named_year or last - _YEARS_BACK, last + 1)
    years = [year for year in recent if (month, day) != (2, 29) or year % 4 == 0]
    periods = [calendar_period(year, month, day or None) for year in years]
    label = " ".join(map(str, filter(None, (day, _MONTHS.split()[month - 1].title(), named_year))))
    return NamedDate(periods, label) if periods else None


def _numeric(text: str) -> tuple[int, int, int] | None:
    if not (found := re.search(_NUMERIC, text)):
        return None
    year, month, day = (int(part or 0) for part in (found.groups()[:3] if found[1] else found.groups()[3:]))
    return year, month, day


def _worded(text: str) -> tuple[int, int, int] | None:
    for number, month in enumerate(_MONTHS.split(), 1):
        if month[:3] not in text:
            continue
        pattern = rf"\b(?:(in|of|last|during|early|late) )?(?:{_DAY} (?:of )?)?({month}|{month[:3]}t?)\b"
        for found in re.finditer(rf"{pattern}(?: {_DAY}\b)?(?:,? ?({_YEAR})\b)?", text):
            cue, before, name, after, year = found.groups()
            # "May", "dec" and "sep" are everyday words too, so they need more to go on.
            if cue or before or after or year or (name == month and len(month) > 3):
                return int(year or 0), number, int(before or after or 0)
    return None


def _relative_date(text: str, now: float) -> NamedDate | None:
    today = datetime.fromtimestamp(now).replace(hour=0, minute=0, second=0, microsecond=0)
    words = next((words for words in _IN_CHINESE if words in text), "")
    english = _IN_CHINESE.get(words, text)
    if found := re.search(r"\b(this|last|past) (week|month|year)\b", english):
        start = _start_of(found[2], today)
        first = start if found[1] == "this" else _start_of(found[2], start - timedelta(days=1))
        last = start - timedelta(days=1) if found[1] == "last" else today
    elif found := re.search(r"\b(\d{1,3}|[a-z]{1,6}) (?:of )?(day|week|month|year)s? ago\b", text):
        count = int(found[1]) if found[1].isdigit() else _count(found[1])
        middle, slack = count * _DAYS[found[2]], (_DAYS[found[2]] + 1) // 2
        first, last = today - timedelta(days=middle + slack), today - timedelta(days=middle - slack)
    elif found := re.search(rf"\b(?:on|last) ({'|'.join(_WEEKDAYS)})\b", text):
        first = last = today - timedelta(days=(today.weekday() - _WEEKDAYS.index(found[1]) - 1) % 7 + 1)
    elif found := re.search(rf"(?<![a-z])(?:{'|'.join(_DAYS_BACK)})(?![a-z])", text):
        first = last = today - timedelta(days=_DAYS_BACK[found[0]])
    else:
        return None
    return NamedDate(
        [(int(first.timestamp()), int((last + timedelta(days=1)).timestamp()))], words or found[0], True
    )


def _count(word: str) -> int:
    """A vague count, as in "a few days ago", is taken as three."""
    return _NUMBERS.index(word) + 1 if word in _NUMBERS else {"a": 1, "couple": 2}.get(word, 3)


def _start_of(unit: str, day: datetime) -> datetime:
    if unit == "week":
        return day - timedelta(days=day.weekday())
    return day.replace(day=1, month=day.month if unit == "month" else 1)
