"""What a session is called when its client gave it no title."""

import pytest


def only_session(cli, *options):
    cli("index")
    (session,) = cli.json("sessions", "--all", *options)["sessions"]
    return session


@pytest.mark.parametrize(
    ("prompts", "title"),
    [
        (["fix the cart", "and then the checkout"], "fix the cart"),
        (["ls", "hi", "why is the cart empty?"], "ls … why is the cart empty?"),
        (["/init", "why is the cart empty?"], "why is the cart empty?"),
        (["修复购物车", "and then the checkout"], "修复购物车"),
        (["ls"], "ls"),
    ],
)
def test_the_title_comes_from_the_prompts(history, cli, prompts, title):
    session = history.session()
    for prompt in prompts:
        session.user(prompt).assistant("ok")
        cli("index")
    assert only_session(cli)["title"] == title


def test_a_private_first_word_keeps_hiding_the_session(history, cli, configure):
    configure('private_titles = ["[private]"]')
    history.session().user("[private]").assistant("ok").user("where is the walrus kept?")
    cli("index")
    assert cli.json("search", "walrus")["hits"] == []


def test_without_a_prompt_the_first_reply_is_the_title(history, cli):
    history.session().bash("make", "done").assistant("The build is green.").assistant("Waiting.")
    assert only_session(cli)["title"] == "The build is green."


def test_subagents_lend_a_title_and_dates_until_the_session_itself_is_read(history, cli):
    session = history.session()
    early = session.subagent("b2", "Audit the cart")
    early.user("look at it").assistant("fine")
    late = session.subagent("a1", "Audit the checkout").wait(hours=1)
    late.user("look at that").assistant("fine")
    borrowed = only_session(cli, "--since", "2026-03-01")
    assert borrowed["title"] == "Audit the cart"
    assert borrowed["started"] < borrowed["ended"]
    assert borrowed["active_seconds"] == 20

    session.user("review the shop").assistant("done")
    own = only_session(cli)
    assert (own["title"], own["active_seconds"]) == ("review the shop", 10)
