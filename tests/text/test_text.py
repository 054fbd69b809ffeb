import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sessionmcp.errors import UsageError
from sessionmcp.text.clean import printable
from sessionmcp.text.clip import head_and_tail, one_line
from sessionmcp.text.dates import parse_since, parse_until
from sessionmcp.text.keywords import keywords
from sessionmcp.text.terms import fold, tokens
from sessionmcp.text.width import display_width, fit

MARKER = "⟦SECRET:0123456789ab⟧"
TEXTS = st.lists(st.sampled_from([MARKER, "word", " ", "\n", "数据", "x" * 30]), max_size=60).map("".join)


@given(TEXTS, st.integers(30, 200))
def test_clipping_keeps_to_the_limit_and_splits_no_marker(text, limit):
    for clipped, slack in ((one_line(text, limit), 0), (head_and_tail(text, limit), 60)):
        assert len(clipped) <= limit + slack
        assert not re.search("[⟦⟧]", clipped.replace(MARKER, ""))


@given(st.text(st.characters() | st.sampled_from("\x1b[]0;m\x07\r\n\ud800")))
def test_printable_text_is_valid_and_holds_no_controls(text):
    clean = printable(text)
    assert not re.search("[\0-\x08\x0b-\x1f\x7f-\x9f]", clean.encode().decode())
    assert printable(clean) == clean


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("a\r\nb\rc\u2028d\n", "a\nb\nc\nd\n"),
        ("\ufeff→ \x1b[1mé\x1b[0m\x00\x85\u202e\u2066\t\ud800", "→ é\t?"),
        ("no\xa0break 👩\u200d💻\n", "no\xa0break 👩\u200d💻\n"),
    ],
)
def test_printable_removes_only_what_hides_or_commands(text, clean):
    assert printable(text) == clean


@given(st.text(st.sampled_from("aZ9 _-→—…│™²\xa0\xad\u0301\u0338\ufe0f✅") | st.characters(codec="utf-8")))
def test_a_text_has_the_same_tokens_whatever_script_follows_it(text):
    assert tokens(f"{text} 数") == [*tokens(text), "数"]


@given(st.text("ab 数据é\u0301", max_size=20), st.integers(1, 20))
def test_fitted_text_has_the_exact_width(text, width):
    assert display_width(fit(text, width)) == width


@pytest.mark.parametrize("text", ["2026-03-01", "2026/3/1", " 2026.03.01 ", "20260301", "2026年3月1日"])
def test_spellings_of_a_day(text):
    assert (parse_since(text).minute(), parse_until(text).minute()) == (
        "2026-03-01 00:00",
        "2026-03-02 00:00",
    )


def test_instants_and_relative_dates():
    assert parse_since("2026-03-01t10:00+02:00").minute() == "2026-03-01 08:00"
    assert parse_until("2026-12").day() == "2027-01-01"
    assert abs(parse_since("2W") - parse_since("14 days ago")) <= 1


@pytest.mark.parametrize("text", ["01/02/2026", "2026-13-01", "5m", "soon", "0000"])
def test_unclear_dates_are_refused(text):
    with pytest.raises(UsageError):
        parse_since(text)


def test_keywords_are_the_recurring_subjects():
    prompts = ["please fix the webhook in /src/app/main.py", "webhooks still need a signature", MARKER]
    assert keywords("Stripe", prompts) == ["stripe", "webhook", "signature"]


@given(st.text(st.characters() | st.sampled_from("Aé…ßİⒶ한\u0301か\u3099\u09c7\u09be"), max_size=40))
def test_text_folds_alike_with_few_unusual_characters_and_with_many(text):
    many = "".join(map(chr, range(0x410, 0x430)))
    assert fold(f"{text} {many}") == f"{fold(text)} {fold(many)}"
