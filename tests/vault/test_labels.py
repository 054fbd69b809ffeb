"""Ids and project paths that spell a secret which is only learned later."""

import pytest

from sessionmcp.store.session_ids import rename_sessions
from tests.support.fake_secrets import fake
from tests.vault.helpers import is_stored, listed, made_up

LATER, OTHER = fake("job-{hex:24}"), made_up(2)
CODE = "def refund(order):\n    total = order.total\n    return total\n"


def teach(cli, history, secret=LATER):
    history.session("/code/other").user(f"API_KEY={secret}")
    cli("index")


def found(cli, word):
    return [hit["session_id"] for hit in cli.json("search", word)["hits"]]


def assert_clean(cli, settings, secret=LATER):
    assert not is_stored(settings, secret) and cli.json("verify-redaction")["ok"]


@pytest.mark.parametrize("secret", [LATER, fake("{hex:32}")], ids=["letters", "hex"])
@pytest.mark.parametrize("goes_on_meanwhile", [False, True])
def test_a_subagent_keeps_one_row_without_the_secret(cli, settings, history, secret, goes_on_meanwhile):
    session = history.session().user("delegate it")
    agent = session.subagent(f"a-{secret}").user("count the invoices")
    cli("index")
    assert is_stored(settings, secret)
    history.session("/code/other").user(f"API_KEY={secret}")
    if goes_on_meanwhile:
        agent.assistant("counting")
    cli("index")
    agent.assistant("twelve")
    cli("index", "--force")
    (stored,) = cli.json("session", session.id)["subagents"]
    texts = [message["text"] for message in cli.json("session", stored["session_id"])["messages"]]
    assert texts == ["count the invoices", *["counting"] * goes_on_meanwhile, "twelve"]
    assert_clean(cli, settings, secret)


def test_a_session_is_renamed_in_every_store(cli, settings, history):
    session = history.session(id=LATER).user(f"invoices need MAIL_TOKEN={OTHER}")
    session.write("/code/shop/refund.py", CODE).subagent("a1").user("count them")
    fork = history.session().user("carry on", forkedFrom={"sessionId": LATER})
    history.session().edit("/code/shop/refund.py", "order.total", "order.sum")
    cli("index")
    assert found(cli, "invoices") == [LATER]
    teach(cli, history)
    assert_clean(cli, settings)
    (renamed,) = found(cli, "invoices")
    assert cli.json("session", fork.id)["session"]["forked_from"] == renamed
    assert cli.json("code", "find", "refund")["results"]
    cli("forget", renamed, "--yes")
    cli("index", "--force")
    assert found(cli, "invoices") == found(cli, "count") == [] and "MAIL_TOKEN" not in listed(cli)
    assert not is_stored(settings, "...return total...")


def test_a_session_is_forgotten_whole_after_its_renaming_was_interrupted(cli, history, monkeypatch):
    history.session(id=LATER).user(f"invoices need MAIL_TOKEN={OTHER}").write("/code/shop/refund.py", CODE)
    history.session().user("keep the project")
    cli("index")

    def stop_at_the_archive(db, schema, renamed):
        if schema.file == "index.db":
            raise KeyboardInterrupt
        return rename_sessions(db, schema, renamed)

    with monkeypatch.context() as patch:
        patch.setattr("sessionmcp.ingest.vault.labels.rename_sessions", stop_at_the_archive)
        history.session("/code/other").user(f"API_KEY={LATER}")
        assert cli.attempt("index").status == 130
    cli("forget", LATER, "--yes")
    assert "MAIL_TOKEN" not in listed(cli)
    assert not cli.json("code", "find", "refund")["results"]


@pytest.mark.parametrize(
    "line", ["export CLAUDE_SESSION={}", "session_key = '{}'", 'sessionKey: "{}"', "resume_token: {}"]
)
def test_a_script_that_prints_a_sessions_id_does_not_rename_it(cli, history, home, line):
    session, stranger = history.session(home).user("count the invoices"), fake("{uuid}")
    history.session().bash("cat hook.log", f"{line.format(session.id)}\n{line.format(stranger)}")
    history.session().user(f"compare {session.id} with {stranger}")
    cli("index")
    assert found(cli, "invoices") == [session.id]
    assert f"claude --resume {session.id}" in cli("resume", session.id, "--print")
    assert cli.json("verify-redaction")["ok"]
    assert found(cli, session.id) and not found(cli, stranger)


def test_a_key_that_is_also_a_sessions_id_stays_a_secret(cli, settings, history, home):
    session = history.session(home).user("count the invoices")
    teach(cli, history, session.id)
    assert_clean(cli, settings, session.id)
    outcome = cli.attempt("resume", *found(cli, "invoices"), "--print")
    assert outcome.status == 1 and "holds a secret" in outcome.err


def test_an_open_request_for_a_password_does_not_bring_an_id_back(cli, settings, history):
    teach(cli, history)
    session = history.session(id=LATER).user("connect").assistant("Please paste your database password.")
    cli("index")
    session.user(OTHER)
    assert_clean(cli, settings)
    cli("index")
    assert_clean(cli, settings, OTHER)


def test_a_pattern_that_comes_and_goes_makes_no_second_session(cli, settings, history, configure):
    session = history.session(id="acme-launch-7731").user("count the invoices")
    cli("index")
    for patterns in ("['acme-launch-[0-9]+']", "[]"):
        configure(f"secret_patterns = {patterns}")
        session.assistant("more")
        cli("index")
        (only,) = cli.json("sessions", "--all")["sessions"]
        assert "acme" not in only["session_id"]


@pytest.mark.parametrize(
    "erase", [["forget", LATER], ["prune", "--older-than", "1d"]], ids=["forget", "prune"]
)
def test_an_erased_session_stays_out_once_its_id_is_a_secret(cli, history, erase):
    history.session(id=LATER).user("count the invoices")
    cli("index")
    cli(*erase, "--yes")
    teach(cli, history)
    cli("index", "--force")
    assert found(cli, "invoices") == []


@pytest.mark.parametrize("folder", [LATER, f"{fake('ghp_{b62:36}')}/{LATER}"], ids=["alone", "second"])
def test_a_forgotten_project_stays_out_once_its_path_holds_a_secret(cli, history, folder):
    history.session(f"/code/{folder}/shop").user("count the invoices")
    cli("index")
    assert LATER in cli.json("forget", "--project", "shop", "--yes")["project_path"]
    teach(cli, history)
    history.session(f"/code/{folder}/shop").user("an old ledger, copied in late")
    history.session(f"/code/{folder}/shop", at="2099-01-01T00:00:00Z").user("a new beginning")
    cli("index")
    assert found(cli, "ledger") == [] and found(cli, "beginning")


def test_an_excluded_project_stays_out_once_its_path_holds_a_secret(cli, history, configure):
    configure(f"exclude_projects = ['/code/{LATER}']")
    teach(cli, history)
    history.session(f"/code/{LATER}").user("count the invoices")
    cli("index")
    assert found(cli, "invoices") == []


def test_an_import_follows_what_this_machine_knows(cli, settings, history, home, monkeypatch):
    ours = history.session(f"/code/{LATER}/shop").user("hello")
    cli("index")
    cli("forget", "--project", "shop", "--yes")
    teach(cli, history)
    with monkeypatch.context() as there:
        there.setenv("SESSIONMCP_HOME", str(home / "theirs"))
        there.setenv("CLAUDE_CONFIG_DIR", str(home / "their-history"))
        theirs = type(history)(home / "their-history")
        theirs.session(ours.fields["cwd"], id=fake("{uuid}")).user("an old ledger")
        theirs.session(id=LATER).user("count the invoices").write("/code/shop/refund.py", CODE)
        cli("index")
        cli("backup", "theirs.zip")
    added = [cli.json("import", "theirs.zip")["sessions_added"] for _ in range(2)]
    assert added == [1, 0] and found(cli, "ledger") == [] and len(found(cli, "invoices")) == 1
    assert_clean(cli, settings)


def test_the_id_of_a_call_that_was_never_answered(cli, settings, history):
    call = {"type": "tool_use", "id": LATER, "name": "Bash", "input": {"command": "make"}}
    session = history.session().user("build it").assistant([call])
    cli("index")
    assert is_stored(settings, LATER)
    teach(cli, history)
    assert_clean(cli, settings)
    session.user([{"type": "tool_result", "tool_use_id": LATER, "content": "built"}])
    cli("index")
    assert len(cli.json("session", session.id, "--full")["messages"]) == 3
