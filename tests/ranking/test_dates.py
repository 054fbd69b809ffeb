from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sessionmcp.ops.search.timeliness import _may_name_date
from sessionmcp.text.named_dates import named_date

WEDNESDAY = datetime(2026, 3, 18, 15, tzinfo=UTC).timestamp()


def days(text):
    """The first and last day of the latest period that the text names."""
    if date := named_date(text, WEDNESDAY, lambda: WEDNESDAY):
        start, end = date.periods[-1]
        return " ".join(datetime.fromtimestamp(at).strftime("%y-%m-%d") for at in (start, end - 1))
    return None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the bug of 3rd february, 2025", "25-02-03 25-02-03"),
        ("on feb 3", "26-02-03 26-02-03"),
        ("back in may 2024", "24-05-01 24-05-31"),
        ("the january release", "26-01-01 26-01-31"),
        ("on 29 february", "24-02-29 24-02-29"),
        ("the outage on 2025-12-24", "25-12-24 25-12-24"),
        ("during 2025", "25-01-01 25-12-31"),
        ("2025年3月的问题", "25-03-01 25-03-31"),
        ("yesterday's fix", "26-03-17 26-03-17"),
        ("last week", "26-03-09 26-03-15"),
        ("上周的问题", "26-03-09 26-03-15"),
        ("this month", "26-03-01 26-03-18"),
        ("last month", "26-02-01 26-02-28"),
        ("last wednesday", "26-03-11 26-03-11"),
        ("two weeks ago", "26-02-28 26-03-08"),
        ("it may fail", None),
        ("use dec and sep", None),
        ("port 2024", None),
        ("claude-2025-01-01", None),
        ("on 31 february", None),
        ("2025-13", None),
    ],
)
def test_the_period_that_a_question_names(text, expected):
    assert days(text) == expected


PIECES = ["0", "00", "31", "99", "999", "2026", "-", " ", "may", "in ", " years ago", "年", "月", "日", "٣"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_period_ends_after_it_starts(text):
    date = named_date(text, WEDNESDAY, lambda: WEDNESDAY)
    assert date is None or all(start < end for start, end in date.periods)


@pytest.mark.parametrize(
    "date",
    [
        "on sept 3",
        "in march",
        "during 2025",
        "today",
        "on friday",
        "two weeks ago",
        "last year",
        "3月",
        "上周",
    ],
)
def test_a_search_notices_each_sort_of_date(date):
    assert days(date) and _may_name_date(f"what broke {date}?")


def test_a_named_date_favours_its_sessions_and_hides_no_others(history, ranked, cli):
    ids = [
        history.session(at=f"2025-{month}-10T09:00:00Z").user("the webhook is slow").assistant("ok").id
        for month in ("02", "06", "10")
    ]
    assert ranked("what was wrong with the webhook in February?")[0] == ids[0]
    found = ranked("what was wrong with the webhook on 8 June 2025?")
    assert (found[0], set(found)) == (ids[1], set(ids))
    assert "around “8 June 2025”" in cli("search", "what was wrong with the webhook on 8 June 2025?")


def test_yesterday_is_a_day_and_not_a_word(history, ranked):
    at = (datetime.now(UTC) - timedelta(days=1)).replace(hour=12).isoformat()
    wanted = history.session(at=at).user("the webhook is slow").assistant("ok").id
    history.session(at="2020-01-01T09:00:00Z").user("yesterday the webhook was slow").assistant("ok")
    assert ranked("why was the webhook slow yesterday?")[0] == wanted
