import pytest
from hypothesis import given
from hypothesis import settings as tuned
from hypothesis import strategies as st

from sessionmcp.model import Filter
from sessionmcp.ops.search.search import search
from sessionmcp.render.search.search import render_search
from sessionmcp.render.style import Style

RED, GREEN, PLUM = "red apple pie", "green apple tart", "pie with red plum"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("apple pie", {RED}),
        ("apple AND pie", {RED}),
        ('"red apple"', {RED}),
        ("“red plum”", {PLUM}),
        ('"apple red"', set()),
        ("tart OR plum", {GREEN, PLUM}),
        ("apple NOT tart", {RED}),
        ("apple AND NOT tart", {RED}),
        ("pie (apple OR plum)", {RED, PLUM}),
        ("red NOT (apple OR tart)", {PLUM}),
        ('("red plum" OR green) NOT pie', {GREEN}),
        ("green apple OR red plum", {GREEN, PLUM}),
        ("ap*", {RED, GREEN}),
        ("ap* gr*", {GREEN}),
        ("apple missing NOT tart", {RED}),
        ('"apple pie', {RED}),
        ("((apple pie", {RED}),
    ],
)
def test_operators(said, query, expected):
    assert set(said(RED, GREEN, PLUM)(query)) == expected


def test_falls_back_to_partial_matches_and_says_so(said, cli):
    find = said(RED, GREEN, PLUM)
    assert find("green tart zeppelin") == [GREEN]
    assert "partial" in cli("search", "green tart zeppelin")
    assert "partial" not in cli("search", "green tart")


def test_any_word(said):
    assert set(said(RED, GREEN, PLUM)("green plum", "--any")) == {GREEN, PLUM}


def test_an_empty_answer_says_what_to_try(said, cli):
    said(RED)
    assert "Try other words" in cli("search", "zeppelin")
    assert "no letters or digits" in cli("search", "=>")


def test_an_overlong_query_is_refused(said, cli):
    said(RED)
    outcome = cli.attempt("search", "word " * 3000)
    assert outcome.status == 2
    assert "10,000 characters" in outcome.err


PIECES = [
    *"\"'()*^:-+{}\\%_,.?…“”\0\n\t",
    " ",
    " ",
    " OR ",
    " NOT ",
    " AND ",
    "NEAR",
    "apple",
    "pie",
    "'s",
    "数",
    "据",
]
PIECES += ["\u0301", "ß", "İ", "ﬃ", "㍿", "ก", "\ud800", "aB", "y"]


def test_no_query_raises(said, settings):
    said(RED, GREEN, "数据库 Straße İstanbul")

    @tuned(max_examples=600)
    @given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text(max_size=30), st.booleans())
    def check(query, any_word):
        assert render_search(search(settings, query, Filter(), any_word=any_word), Style(colour=True))

    check()


@pytest.mark.parametrize(
    "query", ["(" * 4000 + "apple", "(a OR (b " * 900, "a NOT " * 1500, "a OR " * 1900, "数据" * 4000]
)
def test_huge_nested_queries_are_answered(said, cli, query):
    said(RED)
    assert cli.attempt("search", query).status == 0


def test_every_cjk_substring_is_found(history, cli, settings):
    text = "昨天我们把订单服务迁到了新集群，そのあとキャッシュを消した。배포는 성공했다"
    wanted = history.session().user(text).assistant("ok")
    cli("index")
    for start in range(len(text)):
        for end in range(start + 1, len(text) + 1):
            piece = text[start:end]
            if any(character.isalnum() for character in piece) and " " not in piece:
                hits = search(settings, piece, Filter()).hits
                assert [(hit.session_id, hit.partial) for hit in hits] == [(wanted.id, False)], piece
